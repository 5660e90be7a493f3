#include <fmt/format.h>

#include <memory>
#include <optional>

#include "core/require.hpp"
#include "felsic/device.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/overwriting.hpp"
#include "interfaces/cli/common/printing.hpp"
#include "interfaces/cli/common/progress.hpp"
#include "matrices/summary.hpp"

namespace felsic::cli {
namespace {

struct InfoArguments {
  std::optional<std::string> path;
  bool json = false;
};

std::string describe_matrix(const std::string& path, bool json) {
  const Progress progress("Reading");
  detail::MatrixReader reader(input_path(path));
  const detail::FileHeader& header = reader.header();
  const detail::MatrixSummary summary = detail::summarize(reader);
  if (json) {
    return json_text({{"rows", header.rows},
                      {"columns", header.columns},
                      {"format", keyword(header.format)},
                      {"field", keyword(header.field)},
                      {"declared_symmetry", keyword(header.symmetry)},
                      {"stored_entries", header.entries},
                      {"symmetry", keyword(summary.symmetry)},
                      {"nonzeros", summary.nonzeros},
                      {"smallest_magnitude", or_null(summary.smallest_magnitude)},
                      {"largest_magnitude", or_null(summary.largest_magnitude)}});
  }
  std::string text = labelled("size", fmt::format("{} x {}", header.rows, header.columns));
  text += labelled("stored as", fmt::format("{} {} {}, {} entries", keyword(header.format),
                                            keyword(header.field), keyword(header.symmetry), header.entries));
  text += labelled("symmetry",
                   summary.symmetry == detail::Symmetry::general ? "none" : keyword(summary.symmetry));
  text += labelled("nonzeros", fmt::to_string(summary.nonzeros));
  if (summary.smallest_magnitude && summary.largest_magnitude) {
    text += labelled("magnitudes", fmt::format("{:.3g} to {:.3g}", *summary.smallest_magnitude,
                                               *summary.largest_magnitude));
  }
  return text;
}

/// The reason that no GPU can be used, or an empty string if one can.
std::string why_no_gpu() {
  try {
    Device::gpu();
    return {};
  } catch (const Error& error) {
    return error.what();
  }
}

std::string describe_machine(bool json) {
  auto devices = Device::gpus();
  devices.insert(devices.begin(), Device::cpu());
  const std::string no_gpu = why_no_gpu();
  Json listed = Json::array();
  std::string text = labelled("version", version()) + labelled("blas", blas_description());
  for (const Device device : devices) {
    const char* kind = device.is_gpu() ? "gpu" : "cpu";
    const std::size_t memory = device.available_memory();
    listed.push_back({{"device", kind},
                      {"number", device.is_gpu() ? Json(device.index()) : Json()},
                      {"name", device.name()},
                      {"available_bytes", memory}});
    text += labelled(
        kind,
        fmt::format("{}{} of memory available",
                    device.is_gpu() ? fmt::format("{}, number {}, ", device.name(), device.index()) : "",
                    detail::format_bytes(static_cast<double>(memory))));
  }
  if (!no_gpu.empty()) text += labelled("gpu", no_gpu);
  if (!json) return text;
  return json_text({{"version", version()},
                    {"blas", blas_description()},
                    {"devices", listed},
                    {"no_gpu_reason", or_null(no_gpu)}});
}

}  // namespace

Command add_info(CLI::App& app) {
  auto arguments = std::make_shared<InfoArguments>();
  CLI::App* parser = app.add_subcommand("info", "Describe a matrix, or this build and its devices");
  parser->add_option("A", arguments->path, "Without it: the version, the BLAS and the devices")
      ->type_name("FILE");
  parser->add_flag("--json", arguments->json, "Print one JSON object");
  return {parser, [arguments] {
            const auto& [path, json] = *arguments;
            if (path) require_apart(standard_output(), {"A", *path});
            print(path ? describe_matrix(*path, json) : describe_machine(json));
            return ExitCode::success;
          }};
}

}  // namespace felsic::cli
