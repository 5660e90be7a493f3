#include "felsic/solve.hpp"

#include <fmt/format.h>

#include <complex>
#include <memory>
#include <optional>
#include <utility>

#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "interfaces/cli/commands.hpp"
#include "interfaces/cli/output.hpp"
#include "interfaces/cli/printing.hpp"
#include "interfaces/cli/progress.hpp"
#include "interfaces/cli/solve_arguments.hpp"
#include "interfaces/cli/solve_by_plan.hpp"
#include "interfaces/cli/solve_report.hpp"
#include "matrices/generators.hpp"
#include "matrices/matrix_reader.hpp"
#include "matrices/matrix_writer.hpp"

namespace felsic::cli {
namespace {

using detail::MatrixReader;
using detail::require;
using detail::Stopwatch;

/// Everything that can be refused without reading A's data is refused here.
struct SystemFiles {
  SystemFiles(const SolveArguments& arguments, bool iterative) : a(input_path(arguments.a)) {
    const Index rows = a.header().rows;
    require(rows == a.header().columns || !iterative,
            "{}: A must be square for the Krylov methods, not {} x {}; --method qr solves by least squares",
            a.path(), rows, a.header().columns);
    require(rows == a.header().columns || arguments.method == "auto" || arguments.method == "qr",
            "{}: A must be square for --method {}, not {} x {}", a.path(), arguments.method, rows,
            a.header().columns);
    if (arguments.b) {
      const auto& header = b.emplace(input_path(*arguments.b), rows).header();
      require(header.rows == rows, "{}: B is {} x {}, but needs the {} rows of {}", b->path(), header.rows,
              header.columns, rows, a.path());
    }
    if (arguments.guess) {
      const auto& header = guess.emplace(input_path(*arguments.guess), rows).header();
      const Index columns = b ? b->header().columns : 1;
      require(header.rows == rows && header.columns == columns, "{}: the guess is {} x {}, but X is {} x {}",
              guess->path(), header.rows, header.columns, rows, columns);
    }
    if (arguments.out) x.emplace(*arguments.out);
  }

  [[nodiscard]] bool is_complex() const {
    return a.is_complex() || (b && b->is_complex()) || (guess && guess->is_complex());
  }

  MatrixReader a;
  std::optional<MatrixReader> b;
  std::optional<MatrixReader> guess;
  std::optional<Output> x;
};

/// `Stored` is a Matrix<T> or a Csr<T>.
template <class T, class Stored>
SolveOutcome solve_files(SystemFiles& files, Stored (MatrixReader::*read)(), const SolvePlan& plan,
                         const Stopwatch& reading) {
  std::optional<Progress> progress(std::in_place, "Reading");
  auto b = files.b ? files.b->dense<T>() : Matrix<T>();  // the smaller files' mistakes come sooner
  auto guess = files.guess ? files.guess->dense<T>() : Matrix<T>();
  const Stored a = (files.a.*read)();
  if (!files.b) b = detail::row_sums<T>(a);
  SolveOutcome outcome{.rows = a.rows(),
                       .columns = a.columns(),
                       .right_hand_sides = b.columns(),
                       .complex = files.is_complex(),
                       .default_rhs = !files.b,
                       .bound_wanted = plan.options.accuracy == Accuracy::forward,
                       .read_seconds = reading.seconds()};
  progress.emplace("Solving");
  const Solution<T> solution = solve_by_plan<T>(a, b, std::move(guess), plan);
  outcome.report = solution.report;
  if (files.x && solution.report.solved()) {
    progress.emplace("Writing");
    detail::write_array<T>(*files.x, solution.x);
    outcome.output = files.x->path();
  }
  return outcome;
}

template <class T>
SolveOutcome solve_in(SystemFiles& files, const SolvePlan& plan, const Stopwatch& reading) {
  return plan.storage_for(files.a.header()) == Storage::sparse
             ? solve_files<T>(files, &MatrixReader::sparse<T>, plan, reading)
             : solve_files<T>(files, &MatrixReader::dense<T>, plan, reading);
}

ExitCode run_solve(const SolveArguments& arguments) {
  const Stopwatch total;
  const SolvePlan plan = plan_for(arguments);
  const Stopwatch reading;
  SystemFiles files(arguments, plan.iterative);
  SolveOutcome outcome =
      (files.is_complex() ? solve_in<std::complex<double>> : solve_in<double>)(files, plan, reading);
  outcome.total_seconds = total.seconds();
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
  declare(*parser, *arguments);
  return {parser, [arguments] { return run_solve(*arguments); }};
}

}  // namespace felsic::cli
