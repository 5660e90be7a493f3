#include <cblas.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <cstdlib>
#include <iostream>

#include "core/require.hpp"
#include "distributed/comm/team.hpp"
#include "interfaces/cli/common/program.hpp"
#include "interfaces/mpi/solve.hpp"

namespace felsic::cli {
namespace {

constexpr const char* footer = R"(Example:
  mpirun -n 4 felsic-mpi solve A.mtx B.mtx -o X.mtx

Exit codes: 0 done, 1 not solved, 2 bad usage or input, 3 the machine failed (memory, disk).)";

/// Divides a machine's cores among its ranks. Otherwise each rank's OpenBLAS would start a thread for every
/// core that it may run on.
void share_cores(const detail::Team& team) {
  const auto neighbours = static_cast<long>(team.sum_on_machine(1));
  if (std::getenv("OPENBLAS_NUM_THREADS") != nullptr || std::getenv("OMP_NUM_THREADS") != nullptr) return;
  const long share =
      std::clamp<long>(sysconf(_SC_NPROCESSORS_ONLN) / neighbours, 1, openblas_get_num_threads());
  openblas_set_num_threads(static_cast<int>(share));
}

/// Ranks that read their arguments differently would wait for each other.
void require_same_arguments(const detail::Team& team, std::span<char*> arguments) {
  team.together([&] {
    const std::string mine = fmt::format("{}", std::vector<std::string>(arguments.begin(), arguments.end()));
    detail::require(mine == team.first(mine), "every rank must be given the same arguments");
  });
}

/// Hides the flags that do not work over MPI. They are still parsed, so that they are refused with a reason.
void trim_help(CLI::App& solve) {
  for (const char* hidden : {"--device", "--precond", "--restart", "--shadow-dimension", "--block-size",
                             "--guess", "--last-iterate"})
    solve.get_option(hidden)->group("");
  solve.get_option("--method")
      ->option_text("TEXT:{auto,cholesky,ldlt,lu} [auto]")
      ->description(
          "auto takes cholesky for a Hermitian positive definite matrix, ldlt for another sparse symmetric "
          "one, and else lu");
  solve.get_option("--tol")->description("Stop at this |b - Ax| / |b|. By default full accuracy");
  solve.get_option("--max-iter")
      ->description("The most steps of iterative refinement, the first solve included");
}

ExitCode run(int argc, char** argv) {
  const detail::Team team(MPI_COMM_WORLD);
  // Only the root prints, since every rank would say the same. MPI's own messages bypass these streams.
  if (!team.is_root()) {
    std::cerr.rdbuf(nullptr);
    std::ignore = std::freopen("/dev/null", "w", stdout);
  }
  require_same_arguments(team, std::span(argv, argc).subspan(1));
  share_cores(team);
  CLI::App app(
      "Solves square systems over MPI, in single precision by ScaLAPACK or MUMPS, and refines in double.",
      "felsic-mpi");
  SolveArguments arguments;
  CLI::App* solve = app.add_subcommand(
      "solve", "Solve a square A X = B by lu, cholesky or ldlt on CPUs, and report how good X is");
  declare(*solve, arguments);
  trim_help(*solve);
  const std::array commands{Command{solve, [&] { return solve_over_mpi(team, arguments); }}};
  app.footer(footer);
  return run_command(app, commands, argc, argv);
}

}  // namespace
}  // namespace felsic::cli

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);
  const int code = felsic::cli::exit_code_of([&] { return felsic::cli::run(argc, argv); });
  MPI_Finalize();
  return code;
}
