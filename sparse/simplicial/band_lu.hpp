#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "dense/pivot_list.hpp"
#include "sparse/strategy/strategy.hpp"

namespace felsic::detail {

/// LU with partial pivoting of a band matrix on the host, in precision T.
template <class T>
class BandLu {
 public:
  BandLu(Stream& stream, NarrowBand band);

  /// Returns how many pivots were zero, and so were replaced by `stand_in_pivot`.
  Index factor(const ScaledRows<Double<T>>& a);
  /// The same for an A whose element (i, j) is that of `diagonals` at (lower + j - i, i).
  Index factor(In<T> diagonals);
  /// X = A⁻¹ X or A⁻ᵀ X, for an X that suits `with_lanes`.
  void solve(bool transposed, Block<T> x) const;
  [[nodiscard]] PivotList<Double<T>> pivots() const;

  /// Null, since the rows and the columns keep their numbers.
  [[nodiscard]] static const int* row_order() { return nullptr; }
  [[nodiscard]] static const int* column_order() { return nullptr; }
  [[nodiscard]] static std::string_view ordering() { return "natural"; }
  [[nodiscard]] Index entries() const { return band_.entries_of_lu(); }

 private:
  NarrowBand band_;
  /// Each row holds L's `lower + upper` diagonals, the reciprocal of its pivot, and U's `upper` diagonals.
  Buffer<T> rows_;
  /// Step k exchanged the columns k and k + swaps[k].
  Buffer<std::uint8_t> swaps_;
};

}  // namespace felsic::detail
