#pragma once

#include <functional>

#include "dense/products/product.hpp"

namespace felsic::detail {

/// A = L Lᴴ in the lower triangle, or the first columns of that if `a` is tall. Returns LAPACK's `info`, and
/// so waits for the stream. `width_at` gives the width of the panel that begins at a column, when the
/// updates before it have been queued.
template <class T>
Index factor_cholesky(Product<T>& product, Block<T> a, const std::function<Index(Index)>& width_at);

template <class T>
Index factor_cholesky(Product<T>& product, Block<T> a, Index width) {
  return factor_cholesky(product, a, [width](Index /*first*/) { return width; });
}

/// The factor L of A = L Lᴴ: the stored lower triangle, or Uᴴ if the upper one is stored.
template <class T>
Triangle<T> lower_factor(Uplo uplo, Block<const T> stored) {
  return uplo == Uplo::lower ? lower(stored) : upper(stored).adjoint();
}

/// B = (L Lᴴ)⁻¹ B.
template <class T>
void solve_cholesky(Product<T>& product, Triangle<T> l, Block<T> b);

}  // namespace felsic::detail
