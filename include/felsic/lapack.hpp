// Routines with LAPACK's names, storage and results. Every view must be on the queue's device.
// Each computes in the precision of its arguments, and returns when its work is done.
#pragma once

#include "felsic/device.hpp"
#include "felsic/matrix.hpp"
#include "felsic/solve.hpp"
#include "felsic/types.hpp"

namespace felsic {

/// A = P L U with partial pivoting. `pivots` is a column of min(rows, columns) row numbers, counted from 1.
/// Returns LAPACK's `info`: 0, or the number of the first pivot that is exactly zero. On the CPU, a pivot
/// whose reciprocal overflows counts as zero too.
template <Scalar T>
[[nodiscard]] FELSIC_API Index getrf(const Queue& queue, View<T> a, View<int> pivots);

/// Overwrites B with the solution of op(A) X = B, from the factors of `getrf`.
template <Scalar T>
FELSIC_API void getrs(const Queue& queue, Op op, View<const T> factors, View<const int> pivots, View<T> b);

/// `getrf` and then, if that returns 0, `getrs`.
template <Scalar T>
[[nodiscard]] FELSIC_API Index gesv(const Queue& queue, View<T> a, View<int> pivots, View<T> b);

/// Overwrites the factors of `getrf` with the inverse. If U has a zero on its diagonal, returns the number of
/// the first and changes nothing.
template <Scalar T>
[[nodiscard]] FELSIC_API Index getri(const Queue& queue, View<T> factors, View<const int> pivots);

/// A = L U with no pivoting, which is stable only for special matrices, such as diagonally dominant ones.
/// Returns 0, or the number of the first zero pivot; the factors are meaningless from that column on.
template <Scalar T>
[[nodiscard]] FELSIC_API Index getrf_nopiv(const Queue& queue, View<T> a);
template <Scalar T>
FELSIC_API void getrs_nopiv(const Queue& queue, Op op, View<const T> factors, View<T> b);

/// A = L Lᴴ or Uᴴ U. The other triangle is not touched. Returns 0, or the order of the first leading minor
/// that is not positive definite.
template <Scalar T>
[[nodiscard]] FELSIC_API Index potrf(const Queue& queue, Uplo uplo, View<T> a);
template <Scalar T>
FELSIC_API void potrs(const Queue& queue, Uplo uplo, View<const T> factor, View<T> b);
/// `potrf` and then, if that returns 0, `potrs`.
template <Scalar T>
[[nodiscard]] FELSIC_API Index posv(const Queue& queue, Uplo uplo, View<T> a, View<T> b);

/// A = L D Lᵀ or U D Uᵀ for a symmetric A, with Bunch and Kaufman's pivoting. D has blocks of order 1 and 2,
/// and `pivots` is a column of n numbers, which are negative for a block of order 2. The other triangle is
/// not touched. Returns 0, or the number of the first pivot met that is exactly zero; a solve then gives NaN.
/// Each of these four takes a copy of A as workspace.
template <Scalar T>
[[nodiscard]] FELSIC_API Index sytrf(const Queue& queue, Uplo uplo, View<T> a, View<int> pivots);
template <Scalar T>
FELSIC_API void sytrs(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots,
                      View<T> b);
/// Likewise A = L D Lᴴ or U D Uᴴ for a Hermitian A, whose diagonal is taken to be real.
template <Scalar T>
[[nodiscard]] FELSIC_API Index hetrf(const Queue& queue, Uplo uplo, View<T> a, View<int> pivots);
template <Scalar T>
FELSIC_API void hetrs(const Queue& queue, Uplo uplo, View<const T> factors, View<const int> pivots,
                      View<T> b);

/// A = L D Lᵀ or Uᵀ D U with a diagonal D and no pivoting, which is stable only for special matrices, such as
/// definite or diagonally dominant ones. Returns 0, or the number of the first zero pivot; the factors are
/// meaningless from that column on.
template <Scalar T>
[[nodiscard]] FELSIC_API Index sytrf_nopiv(const Queue& queue, Uplo uplo, View<T> a);
template <Scalar T>
FELSIC_API void sytrs_nopiv(const Queue& queue, Uplo uplo, View<const T> factors, View<T> b);
/// Likewise A = L D Lᴴ or Uᴴ D U.
template <Scalar T>
[[nodiscard]] FELSIC_API Index hetrf_nopiv(const Queue& queue, Uplo uplo, View<T> a);
template <Scalar T>
FELSIC_API void hetrs_nopiv(const Queue& queue, Uplo uplo, View<const T> factors, View<T> b);

/// The inertia of the D of `hetrf`, or of a real `sytrf`. A pivot that is NaN counts as zero. Rounding can
/// make it differ from A's, so it is never `certain`; `Solver::inertia` tests for that.
template <Scalar T>
[[nodiscard]] FELSIC_API Inertia heinertia(const Queue& queue, Uplo uplo, View<const T> factors,
                                           View<const int> pivots);
/// Likewise for the forms without pivoting: the signs of the diagonal's real parts.
template <Scalar T>
[[nodiscard]] FELSIC_API Inertia heinertia_nopiv(const Queue& queue, View<const T> factors);

/// Overwrites a triangle with its inverse, or the factor of `potrf` with that triangle of A⁻¹. If the
/// diagonal has a zero, they return the number of the first and change nothing.
template <Scalar T>
[[nodiscard]] FELSIC_API Index trtri(const Queue& queue, Uplo uplo, Diag diag, View<T> a);
template <Scalar T>
[[nodiscard]] FELSIC_API Index potri(const Queue& queue, Uplo uplo, View<T> factor);

/// Estimates 1 / (‖A‖ ‖A⁻¹‖) in the one or infinity norm by the Hager-Higham method, from the factors of
/// `getrf` and from ‖A‖. The estimate is never too low, and rarely more than 3 times too high.
template <Scalar T>
[[nodiscard]] FELSIC_API RealOf<T> gecon(const Queue& queue, Norm norm, View<const T> factors,
                                         RealOf<T> norm_of_a);
/// Likewise in the one norm, from the factor of `potrf`.
template <Scalar T>
[[nodiscard]] FELSIC_API RealOf<T> pocon(const Queue& queue, Uplo uplo, View<const T> factor,
                                         RealOf<T> norm_of_a);

/// A = Q R, with Q = H₁ H₂ ⋯ and H = I - τ v vᴴ. R overwrites the upper triangle, and each v, whose first
/// element is 1, the column below it. `tau` is a column of min(rows, columns).
template <Scalar T>
FELSIC_API void geqrf(const Queue& queue, View<T> a, View<T> tau);

/// A P = Q R with column pivoting, stored as by `geqrf`. `jpvt` has a row for each column of A. On entry, a
/// column whose number there is not 0 is moved to the front, and the others are free. On return, column k of
/// A P is column `jpvt[k]` of A, counted from 1, and over the free columns R's diagonal falls in modulus. A
/// must be finite. Single precision is factored in a copy in double precision.
template <Scalar T>
FELSIC_API void geqp3(const Queue& queue, View<T> a, View<int> jpvt, View<T> tau);

/// C = op(Q) C or C op(Q), for the Q of the first `tau.rows()` reflectors of `geqrf` in `a`.
/// `Op::transpose` is for real matrices only, here and in `larfb` and `gels`.
template <Scalar T>
FELSIC_API void unmqr(const Queue& queue, Side side, Op op, View<const T> a, View<const T> tau, View<T> c);
/// Overwrites a tall or square `a` with the first columns of that Q.
template <Scalar T>
FELSIC_API void ungqr(const Queue& queue, View<T> a, View<const T> tau);

template <std::floating_point T>
void ormqr(const Queue& queue, Side side, Op op, View<const T> a, View<const T> tau, View<T> c) {
  unmqr(queue, side, op, a, tau, c);
}
template <std::floating_point T>
void orgqr(const Queue& queue, View<T> a, View<const T> tau) {
  ungqr(queue, a, tau);
}

/// The least-squares solution of op(A) X = B if op(A) is tall, and the minimum-norm solution if it is wide.
/// `b` has max(rows, columns) rows, and its leading rows hold B on entry and X on return. For least squares,
/// the rows below X have the 2-norm of the residual, column by column. A is overwritten by its QR or LQ
/// factors. Returns 0, or the number of the first zero on the triangle's diagonal, and then leaves B as it
/// was.
template <Scalar T>
[[nodiscard]] FELSIC_API Index gels(const Queue& queue, Op op, View<T> a, View<T> b);

/// Finds a Householder reflector H = I - τ v vᴴ with Hᴴ (α, x) = (β, 0) and a real β. The column (α, x) is
/// overwritten by β and then v without its leading 1. `tau` is 1 × 1.
template <Scalar T>
FELSIC_API void larfg(const Queue& queue, View<T> column, View<T> tau);

/// The triangle T of the compact WY form H = I - V T Vᴴ, or I - Vᴴ T V if V is rowwise. T is upper if the
/// product is forward and lower if it is backward; its other triangle is not touched. The implicit ones and
/// zeros of V are not read.
template <Scalar T>
FELSIC_API void larft(const Queue& queue, Direct direct, StoreV storev, View<const T> v, View<const T> tau,
                      View<T> t);

/// C = op(H) C or C op(H), for that block reflector.
template <Scalar T>
FELSIC_API void larfb(const Queue& queue, Side side, Op op, Direct direct, StoreV storev, View<const T> v,
                      View<const T> t, View<T> c);

}  // namespace felsic
