#pragma once

#include "felsic/matrix.hpp"
#include "felsic/sparse.hpp"

namespace felsic::detail {

/// A·1, the right-hand side whose solution is all ones but for rounding. `a` is on the CPU.
template <Scalar T>
Matrix<T> row_sums(View<const T> a);
/// `a` may be a run of A's rows.
template <Scalar T>
Matrix<T> row_sums(const Csr<T>& a, Index first_row = 0);
/// Throws, as those do, unless the sum of this row of A is finite.
void require_row_sum(bool is_finite, Index row);

}  // namespace felsic::detail
