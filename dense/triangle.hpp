#pragma once

#include <bit>

#include "dense/products/product.hpp"

namespace felsic::detail {

/// Where a recursion divides `size`: about half, and a power of two times `unit`, so that blocks stay
/// aligned.
inline Index first_part(Index size, Index unit) {
  return unit * static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(divide_up(size, unit))) / 2);
}

/// B = T⁻¹ B, by recursion (Gustavson, 1997). For a lower triangle, X1 = T11⁻¹ B1 and
/// X2 = T22⁻¹ (B2 - T21 X1), which puts most of the work into matrix products. Small or narrow systems go to
/// the substitution kernel.
template <class T>
void solve_triangle(Product<T>& product, Triangle<T> t, Block<T> b) {
  Stream& stream = product.stream();
  const Tuning& tuning = stream.backend().tuning;
  if (b.rows <= tuning.triangle_block || b.columns <= tuning.triangle_columns ||
      parts<T> * parts<T> * b.rows * b.columns <= tuning.triangle_elements ||
      b.rows * Index{sizeof(T)} <= tuning.triangle_bytes) {
    return kernels<Substitution<T>>(stream).solve(stream, t, b);
  }
  const Range top{0, first_part(b.rows, tuning.triangle_block)};
  const Range bottom{top.end, b.rows};
  const Range first = t.is_lower ? top : bottom;
  const Range second = t.is_lower ? bottom : top;
  solve_triangle(product, t(first), b.rows_in(first));
  product.subtract(b.rows_in(second), {t.block(second, first), t.conjugated}, b.rows_in(first));
  solve_triangle(product, t(second), b.rows_in(second));
}

}  // namespace felsic::detail
