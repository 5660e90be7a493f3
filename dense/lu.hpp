#pragma once

#include <functional>

#include "dense/products/product.hpp"

namespace felsic::detail {

/// A = P L U with partial pivoting, as in LAPACK. `*pivots.first_zero` must be 0. An A that is stored by rows
/// has its panels factored in `staging`. After each panel `goes_on`, if given, is told how many
/// columns are done, and may end the work there.
template <class T>
void factor_lu(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging,
               const std::function<bool(Index)>& goes_on = {});

/// Turns LAPACK's sequence of swaps into a permutation: row i of L U is row order[i] of A.
std::vector<int> order_of_rows(std::span<const int> pivots);

/// B = (L U)⁻¹ B or (L U)⁻ᵀ B, without the permutation.
template <class T>
void solve_lu(Product<T>& product, In<T> factors, bool transposed, Block<T> b);

}  // namespace felsic::detail
