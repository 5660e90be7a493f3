#include "felsic/solve.hpp"

#include <complex>
#include <memory>
#include <optional>
#include <utility>

#include "core/stopwatch.hpp"
#include "felsic/auxiliary.hpp"
#include "felsic/triangle.hpp"
#include "interfaces/cli/common/commands.hpp"
#include "interfaces/cli/common/progress.hpp"
#include "interfaces/cli/solve/default_rhs.hpp"
#include "interfaces/cli/solve/request.hpp"
#include "interfaces/cli/solve/system_files.hpp"
#include "matrices/io/matrix_market/matrix_writer.hpp"

namespace felsic::cli {
namespace {

using detail::MatrixReader;
using detail::Stopwatch;

template <class T>
Matrix<T> whole_of(const Matrix<T>& a, Uplo triangle) {
  Matrix<T> whole = a.to(Device::cpu());
  symmetrize<T>(Queue(), triangle, whole);
  return whole;
}

template <class T>
Csr<T> whole_of(const Csr<T>& a, Uplo triangle) {
  return symmetrized(a, triangle);
}

/// Reads the system, solves it and writes X. `Stored` is the type that holds A: `Matrix<T>` or `Csr<T>`.
template <class T, class Stored>
SolveOutcome solve_files(SystemFiles& files, Stored (MatrixReader::*read)(), SolveRequest request,
                         const Stopwatch& reading) {
  std::optional<Progress> progress(std::in_place, "Reading");
  // The smaller files are read first, so that a mistake in them is found sooner.
  auto b = files.b ? files.b->dense<T>() : Matrix<T>();
  auto guess = files.guess ? files.guess->dense<T>() : Matrix<T>();
  const auto null_space = files.null_space ? files.null_space->dense<T>() : Matrix<T>();
  if (files.null_space) request.options.null_space = View<const T>(null_space);
  if (files.permutation) request.options.ordering = std::move(*files.permutation);
  const Stored a = (files.a.*read)();
  if (const auto triangle = request.options.triangle; !files.b)
    b = triangle ? default_rhs<T>(whole_of(a, *triangle), request.op) : default_rhs<T>(a, request.op);
  SolveOutcome outcome{.rows = a.rows(),
                       .columns = a.columns(),
                       .right_hand_sides = b.columns(),
                       .op = request.op,
                       .complex = files.is_complex(),
                       .default_rhs = !files.b,
                       .bound_wanted = request.options.accuracy == Accuracy::forward,
                       .read_seconds = reading.seconds()};
  request.options.progress = progress.emplace("Solving").solver_callback();
  const Solution<T> solution = solve_system<T>(a, b, std::move(guess), request, files.route);
  outcome.report = solution.report;
  if (files.x && solution.report.solved()) {
    progress.emplace("Writing");
    detail::write_array<T>(*files.x, solution.x);
    outcome.output = files.x->path();
  }
  return outcome;
}

template <class T>
SolveOutcome solve_in(SystemFiles& files, const SolveRequest& request, const Stopwatch& reading) {
  return files.route.storage == Storage::sparse
             ? solve_files<T>(files, &MatrixReader::sparse<T>, request, reading)
             : solve_files<T>(files, &MatrixReader::dense<T>, request, reading);
}

ExitCode run_solve(const SolveArguments& arguments) {
  const Stopwatch total;
  require_inputs_kept(arguments);
  const SolveRequest request = request_for(arguments);
  const Stopwatch reading;
  SystemFiles files(arguments, request);
  SolveOutcome outcome =
      (files.is_complex() ? solve_in<std::complex<double>> : solve_in<double>)(files, request, reading);
  outcome.total_seconds = total.seconds();
  return files.announce(outcome, arguments.json);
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
