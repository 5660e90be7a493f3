// For the MAGMA layer, and no part of the stable interface.
#pragma once

#include <vector>

#include "felsic/solve.hpp"

namespace felsic::detail {

/// `Solver(a, options).solve(b, x, op)`, for an interface that must show the pivots. If a dense LU gave the
/// answer, `swaps` gets its pivots as LAPACK's `ipiv`, and is otherwise left empty. They are those of the
/// equilibrated A.
template <DoubleScalar T>
FELSIC_API Report solve_with_row_swaps(View<const T> a, const Options& options, View<const T> b, View<T> x,
                                       Op op, std::vector<int>& swaps);

}  // namespace felsic::detail
