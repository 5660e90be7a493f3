// Symmetric indefinite matrices whose inertia is known, if they are Hermitian.
#pragma once

#include "testing/support/algebra.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {

/// Uniform, and Hermitian or else symmetric.
template <Scalar T>
Matrix<T> uniform_symmetric(Index n, bool is_hermitian) {
  const Matrix<T> a = uniform<T>(n, n);
  return is_hermitian ? hermitian<T>(Uplo::lower, a)
                      : merged<T>(Part::lower, a, applied<T>(Op::transpose, a));
}

/// Diagonally dominant, with `negative` negative elements first on its diagonal.
template <Scalar T>
Matrix<T> quasi_definite(Index n, Index negative, bool is_hermitian) {
  Matrix<T> a = uniform_symmetric<T>(n, is_hermitian);
  for (Index k = 0; k < n; ++k) a(k, k) += static_cast<Real<T>>(k < negative ? -2 * n : 2 * n);
  return a;
}

/// [0 B; Bᴴ H] with a definite H, and a B of `negative` independent rows that are large enough to call for
/// pivots of order 2. `negative` is at most n / 2.
template <Scalar T>
Matrix<T> saddle_point(Index n, Index negative, bool is_hermitian) {
  Matrix<T> a = quasi_definite<T>(n, 0, is_hermitian);
  fill(a.block(0, 0, negative, negative), T{});
  for (Index k = 0; k < negative; ++k) a(n - 1 - k, k) = a(k, n - 1 - k) = static_cast<Real<T>>(8 * n);
  return a;
}

}  // namespace felsic::test
