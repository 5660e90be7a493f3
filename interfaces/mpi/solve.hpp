#pragma once

#include "distributed/team.hpp"
#include "interfaces/cli/exit_code.hpp"
#include "interfaces/cli/solve_arguments.hpp"

namespace felsic::cli {

/// Collective. The root prints the report.
ExitCode solve_over_mpi(const detail::Team& team, const SolveArguments& arguments);

}  // namespace felsic::cli
