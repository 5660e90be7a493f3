// LAPACK's test ratios: errors in units of what rounding explains. The views are on the CPU.
#pragma once

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test {

/// A ratio passes if it is less than this, which NaN is not.
inline constexpr double ratio_threshold = 30;

/// ‖P L U - A‖₁ / (columns ‖A‖₁ u), or infinity if a pivot is out of range.
template <Scalar T>
double lu_ratio(View<const T> a, View<const T> factors, View<const int> pivots);

/// The worst column's ‖b - op(A) x‖₁ / (‖op(A)‖₁ ‖x‖₁ u).
template <Scalar T>
double solve_ratio(View<const T> a, View<const T> x, View<const T> b, Op op = Op::none);

}  // namespace felsic::test
