#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <vector>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/output.hpp"
#include "interfaces/cli/common/overwriting.hpp"
#include "interfaces/cli/solve/request.hpp"
#include "interfaces/cli/validate/examination.hpp"
#include "interfaces/cli/validate/page.hpp"
#include "interfaces/cli/validate/table.hpp"
#include "matrices/collection.hpp"
#include "validation/verdict.hpp"

namespace felsic::cli {
namespace {

namespace fs = std::filesystem;
using detail::require;

struct ValidateArguments {
  std::vector<std::string> paths;
  SolveArguments solver;
  bool json = false;
  std::optional<std::string> html;
  double timeout = 600;
  std::optional<double> max_memory;
};

Limits limits_of(const ValidateArguments& arguments) {
  require(arguments.timeout > 0, "--timeout must be positive, not {}", arguments.timeout);
  require(arguments.max_memory.value_or(1) > 0, "--max-memory must be positive");
  return {.seconds = arguments.timeout,
          .bytes = arguments.max_memory.value_or(static_cast<double>(Device::cpu().available_memory()))};
}

/// Refuses bad options and a missing GPU once, and not for each file. Only a child may touch the GPU.
void check_solver_options(const SolveArguments& solver) {
  SolveArguments on_cpu = solver;
  on_cpu.device = "cpu";
  request_for(on_cpu);
  if (solver.device != "gpu") return;
  const auto open_gpu = [](const Send& send) {
    try {
      Device::gpu();
    } catch (const Error& error) {
      send(printable(error.what()));
    }
  };
  const ChildOutcome outcome =
      run_in_child(open_gpu, {.seconds = 120, .bytes = HUGE_VAL}, "Starting the GPU");
  if (outcome.end != ChildOutcome::End::finished) throw Error(ErrorCode::device, "the GPU did not start");
  if (!outcome.message.empty()) throw Error(ErrorCode::device, outcome.message);
}

detail::FoundFiles find_files(const ValidateArguments& arguments) {
  // This catches `--html *.mtx`, in which the page's name was forgotten and a matrix would be overwritten.
  require(!arguments.html || detail::matrix_name(*arguments.html).empty(),
          "--html needs the name of a page, and {} is that of a matrix",
          printable(arguments.html.value_or("")));
  std::vector<fs::path> paths(arguments.paths.size());
  std::ranges::transform(arguments.paths, paths.begin(), input_path);
  detail::FoundFiles found;
  try {
    found = detail::find_matrix_files(paths);
  } catch (const Error& error) {
    throw Error(error.code(), printable(error.what()));
  }
  require(
      !found.matrices.empty(), "no matrix was found: {}",
      found.companions.empty()
          ? "in a folder, the names must end in .mtx, .rb, .rua, .csv, .npy, .npz, .mat, .tar.gz or the like"
          : printable(found.companions.front().native()) + " is the companion of another file");
  return found;
}

/// The files NAME_b.* beside the matrices, which are read even if they were not named.
std::vector<fs::path> right_hand_sides_of(const std::vector<fs::path>& matrices) {
  std::map<fs::path, std::set<std::string>> names_by_folder;
  for (const fs::path& file : matrices)
    names_by_folder[file.has_parent_path() ? file.parent_path() : "."].insert(detail::matrix_name(file) +
                                                                              "_b");
  std::vector<fs::path> files;
  for (const auto& [folder, names] : names_by_folder) {
    std::error_code error;
    for (fs::directory_iterator entry(folder, error), end; !error && entry != end; entry.increment(error)) {
      if (names.contains(detail::matrix_name(entry->path()))) files.push_back(entry->path());
    }
  }
  return files;
}

void require_matrices_kept(const ValidateArguments& arguments, const detail::FoundFiles& found) {
  for (const auto& files : {found.matrices, found.companions, right_hand_sides_of(found.matrices)}) {
    for (const fs::path& file : files) {
      if (arguments.html) require_apart({"--html", *arguments.html}, {"the matrix", file});
      require_apart(standard_output(), {"the matrix", file});
    }
  }
}

/// The files' names in printable form, without the leading folders that all of them share.
std::vector<std::string> short_names(const std::vector<fs::path>& files) {
  std::string shared = files.front();
  for (const fs::path& file : files)
    shared.erase(std::ranges::mismatch(shared, file.native()).in1, shared.end());
  const std::size_t cut = shared.rfind('/') + 1;
  std::vector<std::string> names;
  names.reserve(files.size());
  for (const fs::path& file : files)
    names.push_back(printable(file.native().substr(cut < file.native().size() ? cut : 0)));
  return names;
}

ExitCode validate(const ValidateArguments& arguments) {
  const detail::Stopwatch stopwatch;
  const Limits limits = limits_of(arguments);
  check_solver_options(arguments.solver);
  const detail::FoundFiles found = find_files(arguments);
  require_matrices_kept(arguments, found);
  std::optional<Output> page;
  if (arguments.html) page.emplace(*arguments.html);
  std::FILE* const stream = page && page->is_standard_output() ? stderr : stdout;

  const std::vector<std::string> names = short_names(found.matrices);
  std::size_t name_width = std::string_view("file").size();
  for (const std::string& name : names) name_width = std::max(name_width, name.size());
  Json report{{"matrices", Json::array()}, {"companions", Json::array()}};
  for (const fs::path& file : found.companions) report["companions"].push_back(file.native());
  for (const char* verdict : detail::validation::verdict_names) report["summary"][verdict] = 0;

  if (!arguments.json) print(table_heading(name_width), stream);
  for (std::size_t k = 0; k < names.size(); ++k) {
    Json row = validate_file(found.matrices[k], arguments.solver, limits, page.has_value(),
                             fmt::format("{} of {}, {:.50}", k + 1, names.size(), names[k]));
    if (row["verdict"] == "unreadable" && found.may_be_other_tables.contains(found.matrices[k]))
      row["verdict"] = "skipped";
    if (!arguments.json) print(table_line(names[k], name_width, row), stream);
    Json& count = report["summary"][row["verdict"].get<std::string>()];
    count = count.get<int>() + 1;
    report["matrices"].push_back(std::move(row));
  }
  report["seconds"] = stopwatch.seconds();

  const std::string html = page ? validation_page(report, names) : "";
  for (Json& row : report["matrices"]) {
    row.erase("sparsity");
    row.erase("comments");
  }
  print(arguments.json ? json_text(report) : '\n' + summary_line(report) + '\n', stream);
  if (page) {
    page->append(html);
    page->commit();
  }
  return report["summary"]["wrong"] == 0 && report["summary"]["unreadable"] == 0 ? ExitCode::success
                                                                                 : ExitCode::not_solved;
}

std::map<std::string, double> memory_units() {
  std::map<std::string, double> units;
  double bytes = 1;
  for (const std::string letter : {"K", "M", "G", "T"}) {
    bytes *= 1024;
    units[letter] = units[letter + "B"] = units[letter + "iB"] = bytes;
  }
  return units;
}

}  // namespace

Command add_validate(CLI::App& app) {
  using Unit = CLI::AsNumberWithUnit;
  auto arguments = std::make_shared<ValidateArguments>();
  CLI::App* parser = app.add_subcommand(
      "validate", "Solve every matrix in files and folders, and check each answer independently");
  parser->add_option("PATH", arguments->paths, "Matrix files, archives, and folders to search for them")
      ->type_name("PATH")
      ->required();
  parser->add_flag("--json", arguments->json, "Print one JSON object in place of the table");
  parser
      ->add_option("--html", arguments->html,
                   "Write a page with the table, sparsity pictures and convergence curves")
      ->type_name("FILE");
  parser->add_option("--timeout", arguments->timeout, "Skip a matrix that takes longer")
      ->type_name("SECONDS")
      ->capture_default_str();
  parser
      ->add_option("--max-memory", arguments->max_memory,
                   "Skip a matrix that needs more, as in 500M or 1.5G. By default, what is available")
      ->type_name("SIZE")
      ->transform(
          Unit(memory_units(), Unit::Options(Unit::CASE_INSENSITIVE | Unit::UNIT_REQUIRED)).description(""));
  declare_solver_options(*parser, arguments->solver);
  parser->get_option("--precision")
      ->description("auto solves in both mixed and double precision; another value, in that one alone");
  parser->footer(
      "Verdicts: pass, singular, skipped, unreadable, wrong.\n"
      "Exit codes: 1 if any matrix is wrong or unreadable, 2 if none is found.");
  return {parser, [arguments] { return validate(*arguments); }};
}

}  // namespace felsic::cli
