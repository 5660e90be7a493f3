#pragma once

#include "mixed/refinement/refining_solver.hpp"

namespace felsic::detail {

/// Solves an augmented system, and settles with B what its factors could not settle from the matrix. That may
/// change the factors. X must not overlap B. `most_steps` is `Options::max_iterations`.
template <class T>
Report solve_least_squares(Stream& stream, const System<T>& system, RefiningSolver<T>& solver, In<T> b,
                           Block<T> x, Op op, std::optional<double> tolerance,
                           std::optional<Index> most_steps);

}  // namespace felsic::detail
