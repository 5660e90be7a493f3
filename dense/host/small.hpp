// Plain loops for matrices so small that a call of the BLAS would cost more than the work.
#pragma once

#include <utility>

#include "core/host/host_loops.hpp"
#include "dense/operands.hpp"
#include "dense/static_pivoting.hpp"

namespace felsic::detail::host {

/// y -= x factor, for `count` adjacent elements.
template <class T>
FELSIC_INLINE void subtract_multiple(Index count, const T* __restrict x, T factor, T* __restrict y) {
  for (Index i = 0; i < count; ++i) y[i] = minus_product(y[i], x[i], factor);
}

/// Unblocked right-looking LU of a tall block that is stored by columns, with partial pivoting unless
/// `pivots.numbers` is null. Pivots below a positive `floor` are raised to it, and counted in LAPACK's
/// `info`.
template <class T>
FELSIC_VECTORIZED void factor_small_lu(Block<T> a, Pivots pivots, Real<T> floor = 0) {
  for (Index k = 0; k < a.columns; ++k) {
    T* column = &a(0, k);
    if (pivots.numbers != nullptr) {
      Index best = k;
      for (Index i = k + 1; i < a.rows; ++i) best = taxicab(column[i]) > taxicab(column[best]) ? i : best;
      pivots.numbers[k] = static_cast<int>(pivots.first_number + best);
      for (Index j = 0; j < a.columns; ++j) std::swap(a(k, j), a(best, j));
    }
    if (raise_to_floor(column[k], floor)) ++*pivots.first_zero;
    if (column[k] == T(0) && *pivots.first_zero == 0)
      *pivots.first_zero = static_cast<int>(pivots.first_number + k);
    const Divider<T> divided(column[k]);
    for (Index i = k + 1; i < a.rows; ++i) column[i] = divided(column[i]);
    for (Index j = k + 1; j < a.columns; ++j)
      subtract_multiple(a.rows - k - 1, column + k + 1, a(k, j), &a(k, j) + 1);
  }
}

/// Unblocked right-looking Cholesky in the lower triangle. Returns LAPACK's `info`.
template <class T>
int factor_small_cholesky(Block<T> a) {
  for (Index k = 0; k < a.rows; ++k) {
    if (!(real_part(a(k, k)) > 0)) return static_cast<int>(k + 1);
    const Real<T> root = std::sqrt(real_part(a(k, k)));
    a(k, k) = root;
    for (Index i = k + 1; i < a.rows; ++i) a(i, k) = a(i, k) * (1 / root);
    for (Index j = k + 1; j < a.rows; ++j) {
      const T above = conjugate(a(j, k));
      for (Index i = j; i < a.rows; ++i) a(i, j) = minus_product(a(i, j), a(i, k), above);
    }
  }
  return 0;
}

template <class T>
void multiply_small(T alpha, Operand<T> a, Operand<T> b, T beta, Block<T> c) {
  for (Index j = 0; j < c.columns; ++j) {
    for (Index i = 0; i < c.rows; ++i) {
      T sum = 0;
      for (Index k = 0; k < a.block.columns; ++k) sum += a(i, k) * b(k, j);
      c(i, j) = beta == T(0) ? alpha * sum : alpha * sum + beta * c(i, j);
    }
  }
}

}  // namespace felsic::detail::host
