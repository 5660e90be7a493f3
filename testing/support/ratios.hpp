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

/// ‖Rᴴ R - A‖₁ / (n ‖A‖₁ u), where R is Lᴴ or U.
template <Scalar T>
double cholesky_ratio(Uplo uplo, View<const T> a, View<const T> factor);

/// The worse of ‖Q R - A‖₁ / (rows ‖A‖₁ u) and ‖Qᴴ Q - I‖₁ / (rows u), with LAPACK applying Q.
template <Scalar T>
double qr_ratio(View<const T> a, View<const T> factors, View<const T> tau);

/// ‖X A - I‖₁ / (n ‖A‖₁ ‖X‖₁ u).
template <Scalar T>
double inverse_ratio(View<const T> a, View<const T> x);

/// The largest modulus below the diagonal.
template <Scalar T>
double largest_multiplier(View<const T> factors);

}  // namespace felsic::test
