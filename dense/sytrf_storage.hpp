// Conversions between the factors of dense/ldlt.hpp and those of LAPACK's sytrf. LAPACK applies no later swap
// to a finished column of L, keeps all of D in the triangle, and marks a block of order 2 by negative pivots.
#pragma once

#include <span>
#include <vector>

#include "dense/kernels.hpp"

namespace felsic::detail {

/// A's rows in the order that sytrf eliminates them, which for the upper triangle is last to first. Only
/// elementwise kernels can take the result, since its steps may be negative.
template <class T>
Block<T> rows_in_pivot_order(Uplo uplo, Block<T> a) {
  if (uplo == Uplo::lower || a.empty()) return a;
  return {&a(a.rows - 1, 0), a.rows, a.columns, -a.row_step, a.column_step, a.by_rows()};
}

/// Likewise its rows and columns, which makes either triangle a lower one.
template <class T>
Block<T> in_pivot_order(Uplo uplo, Block<T> a) {
  return rows_in_pivot_order(uplo, rows_in_pivot_order(uplo, a).transposed()).transposed();
}

/// The pivots of a factorization with partial pivoting, on the host and in pivot order.
struct BlockPivots {
  /// As in `IndefiniteRecords`, counted from 1.
  std::vector<int> swaps;
  /// Whether a block of order 2 begins at each row.
  std::vector<bool> begins_pair;

  /// Throws unless sytrf could have made `pivots`, since a wrong one would make a kernel write outside L.
  static BlockPivots from_lapack(Uplo uplo, std::span<const int> pivots);
  [[nodiscard]] std::vector<int> to_lapack(Uplo uplo) const;
};

/// The `below` of a `BlockDiagonal`, on the host, from LAPACK's factors in pivot order.
template <class T>
std::vector<T> below_of_pairs(Stream& stream, In<T> factors, const BlockPivots& pivots);

/// Both convert a lower triangle that is stored by columns, in place. `swaps` and `below` are on the device.
template <class T>
void to_sytrf_storage(Stream& stream, Block<T> factors, const int* swaps, const T* below);
template <class T>
void from_sytrf_storage(Stream& stream, Block<T> factors, const int* swaps, const T* below);

}  // namespace felsic::detail
