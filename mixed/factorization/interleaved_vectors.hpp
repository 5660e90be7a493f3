#pragma once

#include "core/buffer.hpp"
#include "core/host/host_loops.hpp"

namespace felsic::detail {

/// The power of two that brings a column to about 1, if it is to be rounded to a lower precision. Residuals
/// shrink with every step, and would soon underflow there.
template <class Low, class High>
FELSIC_VECTORIZED double demoting_scale(Block<const High> column) {
  if constexpr (std::same_as<Low, High>) return 1;
  constexpr int reach = std::numeric_limits<double>::max_exponent - 2;
  int highest = -reach;
  for (Index i = 0; i < column.rows; ++i) highest = larger(highest, exponent_of(column.data[i]));
  return power_of_two(-smaller(highest, reach));
}

/// Residuals on the host as sparse substitution wants them: in the precision and the order of the factors,
/// and stored by rows, so that one index finds an element of each. One pass does all of that.
template <class High, class Low>
class InterleavedVectors {
 public:
  static constexpr Index most_columns = 32;

  explicit InterleavedVectors(Stream& stream) : memory_(stream) {}

  /// Row i of B becomes row `places[i]` of the result, which has these dimensions. Spare lanes are zero.
  Block<Low> demote(In<High> b, const int* places, bool conjugated, Index rows, Index lanes) {
    vectors_ = column_major(memory_.array(rows * lanes), lanes, rows, lanes).transposed();
    parallel_for(b.columns, std::same_as<Low, High> ? 0 : b.rows, [&](Index begin, Index end) {
      for (Index j = begin; j < end; ++j) scales_[j] = demoting_scale<Low>(b.column(j));
    });
    in_strips(b.rows, b.columns, [=, x = vectors_, scales = scales_.data()](Index i, Index j) {
      x(places[i], j) = static_cast<Low>(conjugate_if(conjugated, b(i, j)) * scales[j]);
    });
    for (Index i = 0; i < b.rows && b.columns < lanes; ++i)
      std::fill_n(&vectors_(i, b.columns), lanes - b.columns, Low(0));
    return vectors_;
  }

  /// The inverse of `demote`, for the vectors as they are now.
  void promote(Block<High> to, const int* places, bool conjugated) {
    for (Index j = 0; j < to.columns; ++j) scales_[j] = 1 / scales_[j];
    in_strips(to.rows, to.columns, [=, x = vectors_, scales = scales_.data()](Index i, Index j) {
      to(i, j) = conjugate_if(conjugated, static_cast<High>(x(places[i], j))) * scales[j];
    });
  }

 private:
  /// Calls `visit(i, j)` for every element, in strips whose interleaved rows stay in the cache meanwhile.
  template <class Visit>
  static void in_strips(Index rows, Index columns, const Visit& visit) {
    parallel_for(rows, 2 * columns, [&](Index begin, Index end) {
      const Index strip = columns == 1 ? rows : 64;
      const Visit own = visit;
      for (Index first = begin; first < end; first += strip) {
        for (Index j = 0; j < columns; ++j) {
          for (Index i = first; i < smaller(first + strip, end); ++i) own(i, j);
        }
      }
    });
  }

  Buffer<Low> memory_;
  Block<Low> vectors_;
  std::array<double, most_columns> scales_{};
};

}  // namespace felsic::detail
