// Products and triangular solves on one thread, for the blocks of small fronts. The BLAS would start threads
// of its own.
#pragma once

#include "core/host/host_loops.hpp"
#include "dense/host/small.hpp"
#include "sparse/multifrontal/host/strip.hpp"

namespace felsic::detail::host {

/// C -= A B in the patch at (i, j), whose sums stay in registers. The first `skipped` rows keep their values.
template <int Columns, class T>
void subtract_patch(Block<T> c, In<T> a, Operand<T> b, Index i, Index j, Index skipped) {
  std::array<StripSum<T>, Columns> sums;
  for (Index k = 0; k < a.columns; ++k) {
    const Strip<T> strip = Strip<T>::load(a.data + i + k * a.column_step);
    unrolled<Columns>([&](int q) { sums[q].add(strip, b.block(k, j + q)); });
  }
  unrolled<Columns>([&](int q) {
    T* to = c.data + i + (j + q) * c.column_step;
    (Strip<T>::load(to) - sums[q].total(b.conjugated).without_first(skipped)).store(to);
  });
}

/// C -= A B in the columns from j on, `Columns` at a time and then fewer. The last patch of a column is moved
/// up to end at the last row, and skips the rows that it shares with the one before, so no remainder loop is
/// needed.
template <int Columns, class T>
void subtract_patches(Block<T> c, In<T> a, Operand<T> b, bool lower, Index j) {
  for (; j + Columns <= c.columns; j += Columns) {
    for (Index i = lower ? j : 0; i < c.rows; i += Strip<T>::size) {
      const Index top = smaller(i, c.rows - Strip<T>::size);
      subtract_patch<Columns>(c, a, b, top, j, i - top);
    }
  }
  if constexpr (Columns > 1) subtract_patches<Columns * 2 / 3>(c, a, b, lower, j);
}

/// The same for a C with fewer rows than a strip, whose neighbours in memory may be another thread's.
template <int Rows, class T>
void subtract_short(Block<T> c, In<T> a, Operand<T> b, bool lower, Index i) {
  if (i + Rows <= c.rows) {
    for (Index j = 0; j < (lower ? smaller(i + Rows, c.columns) : c.columns); ++j) {
      std::array<T, Rows> rest;
      unrolled<Rows>([&](int r) { rest[r] = c.data[i + r + j * c.column_step]; });
      for (Index k = 0; k < a.columns; ++k) {
        const T factor = b(k, j);
        unrolled<Rows>(
            [&](int r) { rest[r] = minus_product(rest[r], a.data[i + r + k * a.column_step], factor); });
      }
      unrolled<Rows>([&](int r) { c.data[i + r + j * c.column_step] = rest[r]; });
    }
    i += Rows;
  }
  if constexpr (Rows > 1) subtract_short<Rows / 2>(c, a, b, lower, i);
}

/// C -= A B, for a C and an A that are stored by columns. With `lower`, it may leave out the upper triangle.
template <class T>
FELSIC_VECTORIZED void subtract_product(Block<T> c, In<T> a, Operand<T> b, bool lower = false) {
  // A patch's sums take 12 of AVX2's 16 registers.
  if (c.rows >= Strip<T>::size)
    subtract_patches<6 / parts<T>>(c, a, b, lower, 0);
  else
    subtract_short<Strip<T>::size / 2>(c, a, b, lower, 0);
}

/// The columns that the blocked algorithms below take without a product.
constexpr Index unblocked_columns = 4;

/// The triangular solve X = X U⁻¹, left-looking in blocks of columns.
template <class T>
FELSIC_VECTORIZED void divide_by_upper(Block<T> x, Triangle<T> u) {
  if (x.rows == 0) return;
  for (Index first = 0; first < x.columns; first += unblocked_columns) {
    const Range current{first, smaller(first + unblocked_columns, x.columns)};
    const Range done{0, current.begin};
    if (done.size() > 0)
      subtract_product<T>(x.columns_in(current), x.columns_in(done), {u.block(done, current), u.conjugated});
    for (Index j = current.begin; j < current.end; ++j) {
      T* column = &x(0, j);
      for (Index k = current.begin; k < j; ++k)
        subtract_multiple(x.rows, &x(0, k), conjugate_if(u.conjugated, u.block(k, j)), column);
      if (u.unit_diagonal) continue;
      const T inverse = reciprocal(conjugate_if(u.conjugated, u.block(j, j)));
      for (Index i = 0; i < x.rows; ++i) column[i] = column[i] * inverse;
    }
  }
}

}  // namespace felsic::detail::host
