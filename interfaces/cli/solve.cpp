#include "felsic/solve.hpp"

#include <fmt/format.h>

#include <chrono>
#include <cmath>
#include <complex>
#include <map>
#include <memory>
#include <optional>

#include "core/require.hpp"
#include "interfaces/cli/commands.hpp"
#include "interfaces/cli/output.hpp"
#include "interfaces/cli/printing.hpp"
#include "interfaces/cli/progress.hpp"
#include "interfaces/cli/solve_report.hpp"
#include "matrices/generators.hpp"
#include "matrices/matrix_reader.hpp"
#include "matrices/matrix_writer.hpp"

namespace felsic::cli {
namespace {

using detail::MatrixReader;
using detail::require;
using Clock = std::chrono::steady_clock;

const std::map<std::string, Precision> precisions{
    {"auto", Precision::automatic}, {"mixed", Precision::mixed}, {"double", Precision::double_precision}};
const std::map<std::string, Method> methods{
    {"auto", Method::automatic}, {"lu", Method::lu}, {"cholesky", Method::cholesky}, {"qr", Method::qr}};
const std::map<std::string, Accuracy> accuracies{{"backward", Accuracy::backward},
                                                 {"forward", Accuracy::forward}};

struct SolveArguments {
  std::string a;
  std::optional<std::string> b;
  std::optional<std::string> out;
  bool json = false;
  std::string device = "auto";
  std::string precision = "auto";
  std::string storage = "auto";
  std::string method = "auto";
  std::string accuracy = "backward";
  std::optional<double> tolerance;
  std::optional<Index> max_iterations;
};

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

Options solver_options(const SolveArguments& arguments) {
  const double tolerance = arguments.tolerance.value_or(1);
  require(tolerance > 0 && std::isfinite(tolerance), "--tol must be positive and finite, not {}", tolerance);
  require(arguments.max_iterations.value_or(1) >= 1, "--max-iter must be at least 1");
  Options options{.precision = precisions.at(arguments.precision),
                  .method = methods.at(arguments.method),
                  .accuracy = accuracies.at(arguments.accuracy),
                  .tolerance = arguments.tolerance,
                  .max_iterations = arguments.max_iterations};
  if (arguments.device != "auto") options.device = arguments.device == "gpu" ? Device::gpu() : Device::cpu();
  return options;
}

/// Everything that can be refused without reading A's data is refused here.
struct SystemFiles {
  explicit SystemFiles(const SolveArguments& arguments) : a(input_path(arguments.a)) {
    const Index rows = a.header().rows;
    require(rows == a.header().columns || arguments.method == "auto" || arguments.method == "qr",
            "{}: A must be square for --method {}, not {} x {}", a.path(), arguments.method, rows,
            a.header().columns);
    if (arguments.b) {
      const auto& header = b.emplace(input_path(*arguments.b), rows).header();
      require(header.rows == rows, "{}: B is {} x {}, but needs the {} rows of {}", b->path(), header.rows,
              header.columns, rows, a.path());
    }
    if (arguments.out) x.emplace(*arguments.out);
  }

  [[nodiscard]] bool is_complex() const { return a.is_complex() || (b && b->is_complex()); }

  MatrixReader a;
  std::optional<MatrixReader> b;
  std::optional<Output> x;
};

template <class T>
SolveOutcome solve_dense(SystemFiles& files, const Options& options, Clock::time_point start) {
  std::optional<Progress> progress(std::in_place, "Reading");
  auto b = files.b ? files.b->dense<T>() : Matrix<T>();  // the smaller file's mistakes come sooner
  const auto a = files.a.dense<T>();
  if (!files.b) b = detail::row_sums<T>(a);
  SolveOutcome outcome{.rows = a.rows(),
                       .columns = a.columns(),
                       .right_hand_sides = b.columns(),
                       .complex = files.is_complex(),
                       .default_rhs = !files.b,
                       .bound_wanted = options.accuracy == Accuracy::forward,
                       .read_seconds = seconds_since(start)};
  progress.emplace("Solving");
  const Solution<T> solution = felsic::solve<T>(a, b, options);
  outcome.report = solution.report;
  if (files.x && solution.report.solved()) {
    progress.emplace("Writing");
    detail::write_array<T>(*files.x, solution.x);
    outcome.output = files.x->path();
  }
  return outcome;
}

ExitCode run_solve(const SolveArguments& arguments) {
  const auto start = Clock::now();
  const Options options = solver_options(arguments);
  const auto reading_start = Clock::now();
  SystemFiles files(arguments);
  SolveOutcome outcome = (files.is_complex() ? solve_dense<std::complex<double>>
                                             : solve_dense<double>)(files, options, reading_start);
  outcome.total_seconds = seconds_since(start);
  print(arguments.json ? json_report(outcome) : text_report(outcome),
        files.x && files.x->is_standard_output() ? stderr : stdout);
  if (!outcome.report.solved()) return ExitCode::not_solved;
  if (outcome.report.ill_conditioned) {
    print(fmt::format("{}: warning: the matrix may be singular, so X may be far from right despite its small "
                      "residual\n",
                      files.a.path()),
          stderr);
  }
  return ExitCode::success;
}

}  // namespace

Command add_solve(CLI::App& app) {
  auto arguments = std::make_shared<SolveArguments>();
  CLI::App* parser =
      app.add_subcommand("solve", "Solve A X = B, by least squares if need be, and report how good X is");
  const auto add_choice = [&](const char* option, std::string& choice, const CLI::IsMember& choices,
                              const char* help) {
    parser->add_option(option, choice, help)->check(choices)->capture_default_str();
  };
  parser->add_option("A", arguments->a, "Matrix Market: plain, gzipped or NAME.tar.gz")
      ->type_name("FILE")
      ->required();
  parser->add_option("B", arguments->b, "Matrix Market, or plain rows of numbers. Without it, b = A*1")
      ->type_name("FILE");
  parser
      ->add_option("-o,--output", arguments->out,
                   "Write X, gzipped if FILE ends in .gz; - is standard output")
      ->type_name("FILE");
  parser->add_flag("--json", arguments->json, "Print the report as one JSON object");
  add_choice("--device", arguments->device, CLI::IsMember({"auto", "cpu", "gpu"}),
             "auto takes a GPU if the matrix is large enough, and fits");
  add_choice("--precision", arguments->precision, CLI::IsMember(precisions),
             "Of the factors: mixed begins in single; auto does so where that pays");
  add_choice("--storage", arguments->storage, CLI::IsMember({"auto", "dense"}), "How A is held in memory");
  add_choice("--method", arguments->method, CLI::IsMember(methods),
             "auto takes qr for a rectangle, cholesky for a Hermitian positive definite matrix, and else lu");
  add_choice("--accuracy", arguments->accuracy, CLI::IsMember(accuracies),
             "forward refines until X is the exact solution, nearly rounded, and gives a bound");
  parser->add_option("--tol", arguments->tolerance,
                     "Stop at this |b - Ax| / |b|. Without it, refine to full accuracy");
  parser->add_option("--max-iter", arguments->max_iterations,
                     "The most steps of refinement, the first solve included");
  return {parser, [arguments] { return run_solve(*arguments); }};
}

}  // namespace felsic::cli
