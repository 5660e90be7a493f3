// The D of A = L D Lᴴ or L D Lᵀ, whose blocks have the order 1 or 2.
#pragma once

#include "dense/operands.hpp"
#include "dense/pivot_list.hpp"

namespace felsic::detail {

/// The block [first mirrored(below); below second]. It is scaled by its off-diagonal element, as in LAPACK,
/// so that no product overflows.
template <class T>
class PivotPair {
 public:
  FELSIC_INLINE PivotPair(T first, T below, T second, bool is_hermitian)
      : by_above_(reciprocal(conjugate_if(is_hermitian, below))),
        by_below_(reciprocal(below)),
        first_(first * by_above_),
        second_(second * by_below_) {}

  /// The determinant, over the product of the off-diagonal elements.
  [[nodiscard]] FELSIC_INLINE T scaled_determinant() const { return first_ * second_ - T(1); }

  /// (x, y) = D⁻¹ (x, y).
  FELSIC_INLINE void solve(T& x, T& y) const {
    const T inverse = reciprocal(scaled_determinant());
    const T upper = x * by_above_;
    const T lower = y * by_below_;
    x = (second_ * upper - lower) * inverse;
    y = (first_ * lower - upper) * inverse;
  }

 private:
  T by_above_;
  T by_below_;
  T first_;
  T second_;
};

template <class T>
struct BlockDiagonal {
  /// One strided column.
  Block<const T> diagonal;
  /// D(k + 1, k), which is zero unless a block of order 2 begins at k.
  const T* below;
  /// Otherwise D is complex symmetric.
  bool is_hermitian;

  /// Solves with the block that begins at row k, if one does, in column j of B. A zero pivot counts as
  /// `stand_in`.
  FELSIC_INLINE void divide(Index k, Block<T> b, Index j, Real<T> stand_in) const {
    if (k > 0 && below[k - 1] != T(0)) return;
    const T pivot = diagonal(k, 0);
    if (below[k] != T(0))
      PivotPair<T>(pivot, below[k], diagonal(k + 1, 0), is_hermitian).solve(b(k, j), b(k + 1, j));
    else
      b(k, j) = Divider<T>(pivot == T(0) ? T(stand_in) : pivot)(b(k, j));
  }

  /// For a D on the host. A pair gives two numbers with its determinant as their product. If D is Hermitian
  /// they are real, and have the signs of its eigenvalues.
  [[nodiscard]] PivotList<Double<T>> pivots() const {
    using High = Double<T>;
    PivotList<High> list;
    for (Index k = 0; k < diagonal.rows; ++k) {
      const auto first = static_cast<High>(diagonal(k, 0));
      const auto off = static_cast<High>(below[k]);
      if (off == High(0)) {
        list.values.push_back(first);
        continue;
      }
      const High ratio =
          PivotPair<High>(first, off, static_cast<High>(diagonal(++k, 0)), is_hermitian).scaled_determinant();
      const High one = is_hermitian ? High(std::copysign(modulus(off), real_part(first))) : off;
      list.values.insert(list.values.end(), {one, one * (is_hermitian ? High(real_part(ratio)) : ratio)});
    }
    return list;
  }
};

}  // namespace felsic::detail
