#pragma once

#include "dense/products/product.hpp"

namespace felsic::detail {

/// P A Pᵀ = L D Lᴴ, or L D Lᵀ, from the lower triangle of an A that is stored by columns. L's strict triangle
/// and D's diagonal replace that, and the upper triangle may be overwritten. `*first_zero` must be 0.
template <class T>
void factor_ldlt(Product<T>& product, Block<T> a, IndefiniteRecords<T> records, Buffer<T>& workspace);

/// B = (L D Lᴴ)⁻¹ B or (L D Lᵀ)⁻¹ B, without the permutation. A zero pivot counts as `stand_in`.
template <class T>
void solve_ldlt(Product<T>& product, Triangle<T> l, BlockDiagonal<T> d, Real<T> stand_in, Block<T> b);

template <class T>
void solve_ldlt(Product<T>& product, In<T> factors, BlockDiagonal<T> d, Real<T> stand_in, Block<T> b) {
  solve_ldlt(product, unit_lower(factors), d, stand_in, b);
}

}  // namespace felsic::detail
