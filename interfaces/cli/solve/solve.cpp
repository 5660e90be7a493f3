#include "felsic/solve.hpp"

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
#include "interfaces/cli/solve/system_data.hpp"

namespace felsic::cli {
namespace {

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

/// Solves the system that was read, and writes X.
template <class T, class Stored>
SolveOutcome solve_data(SystemFiles& files, SystemData<T, Stored>& data, SolveRequest& request,
                        const Stopwatch& reading) {
  const Stored& a = data.a;
  if (const auto triangle = request.options.triangle; !files.b)
    data.b = triangle ? default_rhs<T>(whole_of(a, *triangle), request.op) : default_rhs<T>(a, request.op);
  SolveOutcome outcome{.rows = a.rows(),
                       .columns = a.columns(),
                       .right_hand_sides = data.b.columns(),
                       .op = request.op,
                       .complex = files.is_complex(),
                       .default_rhs = !files.b,
                       .bound_wanted = request.options.accuracy == Accuracy::forward,
                       .read_seconds = reading.seconds()};
  std::optional<Progress> progress(std::in_place, "Solving");
  request.options.progress = progress->solver_callback();
  const Solution<T> solution = solve_system<T>(a, data.b, std::move(data.guess), request, files.route);
  progress.reset();
  outcome.report = solution.report;
  const bool is_last_wanted =
      request.options.krylov.last_iterate && solution.report.ending == Ending::iteration_limit;
  if (solution.report.solved() || is_last_wanted) outcome.output = write_x<T>(files, solution.x);
  return outcome;
}

ExitCode run_solve(const SolveArguments& arguments) {
  const Stopwatch total;
  require_inputs_kept(arguments);
  const SolveRequest request = request_for(arguments);
  const Stopwatch reading;
  SystemFiles files(arguments, request);
  SolveOutcome outcome = with_data(files, request, [&](auto& data, SolveRequest& completed) {
    return solve_data(files, data, completed, reading);
  });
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
