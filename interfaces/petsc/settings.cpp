#include "interfaces/petsc/settings.hpp"

#include <fmt/format.h>

#include <vector>

#include "interfaces/names.hpp"

namespace felsic::petsc {
namespace {

/// Leaves `value` as it is if the option is not given. PETSc refuses a name that is not among the choices.
template <class Choice>
PetscErrorCode read_choice(PetscOptionItems* PetscOptionsObject, const std::string& option, const char* help,
                           const names::Table<Choice>& choices, Choice& value) {
  // PETSc needs terminated strings.
  std::vector<std::string> words;
  std::vector<const char*> list;
  words.reserve(choices.size());
  PetscInt chosen = 0;
  for (const auto& [name, choice] : choices) {
    if (choice == value) chosen = static_cast<PetscInt>(list.size());
    list.push_back(words.emplace_back(name).c_str());
  }
  PetscBool is_given = PETSC_FALSE;
  PetscCall(PetscOptionsEList(option.c_str(), help, nullptr, list.data(), static_cast<PetscInt>(list.size()),
                              list[chosen], &chosen, &is_given));
  if (is_given) value = choices[chosen].value;
  return 0;
}

/// The text of a report's field, which is empty for one that has no value or takes more than a line.
template <class Field>
std::string field_text(const Field& field) {
  if constexpr (requires { field.has_value(); })
    return field ? field_text(*field) : "";
  else if constexpr (std::floating_point<Field>)
    return fmt::format("{:.3g}", field);
  else if constexpr (std::integral<Field> || std::same_as<Field, std::string_view>)
    return fmt::format("{}", field);
  else
    return "";
}

}  // namespace

PetscErrorCode read_common_options(PetscOptionItems* PetscOptionsObject, const std::string& stem,
                                   Options& options) {
  enum class Place : std::uint8_t { automatic, cpu, gpu };
  Place place = !options.device ? Place::automatic : options.device->is_gpu() ? Place::gpu : Place::cpu;
  PetscCall(read_choice(PetscOptionsObject, stem + "device", "Where Felsic works",
                        {{"auto", Place::automatic}, {"cpu", Place::cpu}, {"gpu", Place::gpu}}, place));
  options.device.reset();
  if (place != Place::automatic) options.device = place == Place::gpu ? Device::gpu() : Device::cpu();
  return read_choice(PetscOptionsObject, stem + "precision", "The precision that Felsic begins in",
                     names::precisions(), options.precision);
}

PetscErrorCode read_direct_options(PetscOptionItems* PetscOptionsObject, const std::string& stem,
                                   Options& options) {
  names::Table<Method> direct;
  for (const MethodInfo& method : methods()) {
    if (method.family == Family::direct) direct.push_back({method.name, method.value});
  }
  PetscCall(read_choice(PetscOptionsObject, stem + "method", "The factorization", direct, options.method));
  PetscCall(read_choice(PetscOptionsObject, stem + "ordering", "The fill-reducing ordering",
                        names::orderings(), std::get<Ordering>(options.ordering)));
  return read_choice(PetscOptionsObject, stem + "accuracy", "The error that refinement makes small",
                     names::accuracies(), options.accuracy);
}

PetscErrorCode view_report(const Report& report, PetscViewer viewer, const std::set<std::string_view>& keys) {
  PetscBool is_text = PETSC_FALSE;
  PetscCall(PetscObjectTypeCompare(reinterpret_cast<PetscObject>(viewer), PETSCVIEWERASCII, &is_text));
  if (!is_text) return 0;
  std::vector<std::string> lines{"Felsic " + version() + ":"};
  for_each_field(report, [&](const char* key, const auto& field) {
    if (!keys.empty() && !keys.contains(key)) return;
    if (const std::string text = field_text(field); !text.empty())
      lines.push_back(fmt::format("  {}: {}", key, text));
  });
  for (const std::string& line : lines) PetscCall(PetscViewerASCIIPrintf(viewer, "%s\n", line.c_str()));
  return 0;
}

}  // namespace felsic::petsc
