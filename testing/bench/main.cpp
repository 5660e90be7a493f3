#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <exception>
#include <map>

#include "core/backend.hpp"
#include "core/require.hpp"
#include "testing/bench/cases.hpp"
#include "testing/bench/kernel_matrices.hpp"
#include "testing/bench/output.hpp"
#include "testing/bench/sparse_matrices.hpp"
#include "testing/bench/variant.hpp"

namespace felsic::bench {
namespace {

constexpr int bad_usage = 2;
constexpr int machine_failed = 3;

struct Arguments {
  std::vector<std::string> cases{"lu"};
  std::vector<Index> sizes;
  std::string device = "auto";
  std::string matrix;
  std::string preconditioner = "none";
  std::string precision = "auto";
  std::string accuracy = "backward";
  std::vector<std::string> tunings;
  bool json = false;
  Settings settings;
};

const std::map<std::string, Precision> precisions{
    {"auto", Precision::automatic}, {"mixed", Precision::mixed}, {"double", Precision::double_precision}};

void declare(CLI::App& app, Arguments& arguments) {
  std::vector<std::string> names;
  std::string summaries = "Cases:\n";
  for (const Case& one : cases) {
    names.emplace_back(one.name);
    summaries += fmt::format("  {:<15}{}\n", one.name, one.summary);
  }
  app.footer(summaries);
  app.option_defaults()->always_capture_default();

  Settings& settings = arguments.settings;
  const auto positive = CLI::Range(1, std::numeric_limits<int>::max()).description("");
  app.add_option("cases", arguments.cases, "What to measure")->check(CLI::IsMember(names));
  app.add_option("-n,--sizes", arguments.sizes, "Sizes, with commas between them")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(positive)
      ->default_str(
          "16384 on a GPU, 4000 on the CPU; sparse cases 256 and 128, but direct 64; batched cases 32");
  app.add_option("--device", arguments.device)->check(CLI::IsMember({"auto", "cpu", "gpu"}));
  app.add_option("--type", settings.type, "LAPACK's letter")->check(CLI::IsMember({"s", "d", "c", "z"}));
  std::vector<std::string> kinds{"uniform", "dominant"};
  kinds.insert(kinds.end(), kernel_kinds.begin(), kernel_kinds.end());
  kinds.insert(kinds.end(), sparse_kinds.begin(), sparse_kinds.end());
  auto* matrix =
      app.add_option("--matrix", arguments.matrix, "The first five are dense, and uniform is their default")
          ->check(CLI::IsMember(kinds));
  app.add_option("--condition", settings.condition, "Use a matrix with this condition number")
      ->check(CLI::PositiveNumber.description(""))
      ->excludes(matrix)
      ->default_str("");
  app.add_option("--file", settings.file, "A real square Matrix Market file, for a sparse case")
      ->excludes(matrix);
  app.add_option("--rhs", settings.rhs, "Right-hand sides")->check(positive);
  app.add_option("--count", settings.count, "Matrices in a batch")
      ->check(positive)
      ->default_str("100000 below n = 64, 10000 up to 128, then 2000");
  app.add_option("--seed", settings.seed);
  app.add_option("--precision", arguments.precision,
                 "Of Felsic's solver. For a Krylov method auto times both")
      ->check(CLI::IsMember(precisions));
  app.add_option("--precond", arguments.preconditioner, "Of a Krylov method")
      ->check(CLI::IsMember({"none", "jacobi"}));
  app.add_option("--tol", settings.tolerance, "Of a Krylov method, on |b - Ax| / |b|")
      ->check(CLI::PositiveNumber.description(""));
  app.add_option("--accuracy", arguments.accuracy, "Of Felsic's solver")
      ->check(CLI::IsMember({"backward", "forward"}));
  app.add_option(
         "--tune", arguments.tunings,
         "NAME=VALUE,... for fields of core/tuning.hpp, or 'default'. Each --tune is measured in turn")
      ->allow_extra_args(false)
      ->default_str("");
  app.add_option("--runs", settings.runs, "Timed runs, after one to warm up")->check(positive);
  app.add_option("--check-columns", settings.checked_columns, "The most columns of X to judge")
      ->check(positive);
  app.add_flag("--from-host", settings.from_host, "A solver's A, B and X are in pageable memory of the CPU");
  app.add_flag("--mixed-peers", settings.mixed_peers,
               "For lu on a GPU, add each mode of cuSOLVER's refinement");
  app.add_flag_callback("--no-peer", [&] { settings.peer = false; }, "Measure only Felsic");
  app.add_flag_callback("--no-check", [&] { settings.check = false; }, "Leave out the backward error");
  app.add_flag_callback("--no-one-shot", [&] { settings.one_shot = false; }, "Leave out the one-shot solve");
  app.add_flag("--json", arguments.json, "Print JSON instead of a table");
}

const Case& case_named(const std::string& name) { return *std::ranges::find(cases, name, &Case::name); }

bool is_dense_solver(const Case& chosen) {
  return chosen.compare == compare_lu || chosen.compare == compare_cholesky ||
         chosen.compare == compare_least_squares;
}

/// Refuses what a case would ignore, since its figure would then be taken for another's.
void choose_matrix(Arguments& arguments) {
  Settings& settings = arguments.settings;
  const bool sparse = std::ranges::count(sparse_kinds, arguments.matrix) > 0;
  for (const std::string& name : arguments.cases) {
    const Case& chosen = case_named(name);
    detail::require(arguments.matrix.empty() || chosen.family == (sparse ? Family::sparse : Family::dense),
                    "{} has no --matrix {}", name, arguments.matrix);
    const bool takes_any_type = chosen.family == Family::dense || chosen.compare == compare_batched_solve;
    detail::require(takes_any_type || (settings.type == "d" && settings.condition == 0),
                    "{} takes no --type or --condition", name);
    detail::require(chosen.family != Family::sparse || settings.rhs == 1, "{} takes no --rhs", name);
    detail::require(chosen.family == Family::sparse || settings.file.empty(), "{} takes no --file", name);
    detail::require(chosen.family == Family::batched || settings.count == 0, "{} takes no --count", name);
    detail::require(!settings.from_host || (settings.device.is_gpu() && is_dense_solver(chosen)),
                    "--from-host needs a GPU, and lu, cholesky or least-squares");
    detail::require(!settings.mixed_peers ||
                        (settings.device.is_gpu() && chosen.compare == compare_lu && !settings.from_host),
                    "--mixed-peers needs lu, with its data on a GPU");
  }
  if (sparse) {
    settings.sparse_matrix = arguments.matrix;
  } else if (!arguments.matrix.empty()) {
    settings.matrix = arguments.matrix;
  }
  if (settings.condition > 0) settings.matrix = "condition";
}

std::vector<Index> sizes_for(const Case& chosen, const Arguments& arguments) {
  if (!arguments.sizes.empty()) return arguments.sizes;
  if (chosen.family == Family::batched) return {32};
  if (chosen.compare == compare_direct) return {64};
  const bool sparse = chosen.family == Family::sparse;
  if (arguments.settings.device.is_gpu()) return {sparse ? 256 : 16384};
  return {sparse ? 128 : 4000};
}

/// Settles what depends on the device or on other arguments.
void complete(Arguments& arguments) {
  Settings& settings = arguments.settings;
  if (arguments.device != "cpu") settings.device = arguments.device == "gpu" ? Device::gpu() : Device::best();
  choose_matrix(arguments);
  if (arguments.preconditioner == "jacobi") settings.preconditioner = Preconditioner::jacobi;
  settings.precision = precisions.at(arguments.precision);
  settings.accuracy = arguments.accuracy == "forward" ? Accuracy::forward : Accuracy::backward;
  if (arguments.tunings.empty()) arguments.tunings.emplace_back("default");
  const detail::Tuning usual = settings.device.backend().tuning;
  for (const std::string& changes : arguments.tunings) {
    settings.variants.push_back(changes == "default"
                                    ? Variant{.label = "", .tuning = usual}
                                    : Variant{.label = " " + changes, .tuning = retuned(usual, changes)});
  }
}

void run(const Arguments& arguments) {
  if (!arguments.json) print_table_header(arguments.settings);
  std::vector<Entry> entries;
  for (const std::string& name : arguments.cases) {
    const Case& chosen = case_named(name);
    for (const Index size : sizes_for(chosen, arguments)) {
      entries.push_back(
          {.case_name = name, .size = size, .comparison = chosen.compare(arguments.settings, size)});
      if (!arguments.json) print_table_rows(entries.back());
    }
  }
  if (arguments.json) print_json(arguments.settings, entries);
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Times Felsic and its peers on the same seeded data.", "felsic-bench");
  Arguments arguments;
  declare(app, arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : bad_usage;
  }
  complete(arguments);
  run(arguments);
  return 0;
}

}  // namespace
}  // namespace felsic::bench

int main(int argc, char** argv) {
  using namespace felsic;
  try {
    return bench::parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "felsic-bench: %s\n", error.what());
    const auto* ours = dynamic_cast<const Error*>(&error);
    return ours != nullptr && ours->code() == ErrorCode::invalid_argument ? bench::bad_usage
                                                                          : bench::machine_failed;
  }
}
