// The arguments and results of the dense kernels. Their pointers are to device memory.
#pragma once

#include <cstdint>

#include "core/block.hpp"

namespace felsic::detail {

/// One factor of a matrix product, which may be read conjugated.
template <class T>
struct Operand {
  Block<const T> block;
  bool conjugated = false;

  FELSIC_INLINE Operand(Block<const T> block, bool conjugated = false)
      : block(block), conjugated(conjugated) {}
  Operand(Block<T> block) : block(block) {}

  FELSIC_INLINE T operator()(Index i, Index j) const { return conjugate_if(conjugated, block(i, j)); }
  [[nodiscard]] Operand transposed() const { return {block.transposed(), conjugated}; }
};

template <class T>
Operand<std::remove_const_t<T>> adjoint(Block<T> a) {
  return {a.transposed(), is_complex<std::remove_const_t<T>>};
}

template <class T>
Operand<std::remove_const_t<T>> operand(Op op, Block<T> a) {
  if (op == Op::adjoint) return adjoint(a);
  return op == Op::none ? a : a.transposed();
}

/// One triangle of a square block. The other is never read.
template <class T>
struct Triangle {
  Block<const T> block;
  bool is_lower;
  bool unit_diagonal;
  bool conjugated = false;

  [[nodiscard]] Triangle transposed() const {
    return {block.transposed(), !is_lower, unit_diagonal, conjugated};
  }
  [[nodiscard]] Triangle conjugate() const {
    return {block, is_lower, unit_diagonal, is_complex<T> && !conjugated};
  }
  [[nodiscard]] Triangle adjoint() const { return transposed().conjugate(); }
  [[nodiscard]] Triangle operator()(Range part) const {
    return {block(part, part), is_lower, unit_diagonal, conjugated};
  }
};

template <class T>
Triangle<std::remove_const_t<T>> lower(Block<T> a) {
  return {.block = a, .is_lower = true, .unit_diagonal = false};
}

template <class T>
Triangle<std::remove_const_t<T>> unit_lower(Block<T> a) {
  return {.block = a, .is_lower = true, .unit_diagonal = true};
}

template <class T>
Triangle<std::remove_const_t<T>> upper(Block<T> a) {
  return {.block = a, .is_lower = false, .unit_diagonal = false};
}

/// For k from 0 to `count`, row `first_row + k` of a block is swapped with row `numbers[k] - first_number`.
struct Swaps {
  const int* numbers;
  Index count;
  Index first_number;
  Index first_row = 0;
};

/// Where a factorization records LAPACK's pivots, for a block whose first row has `first_number`.
struct Pivots {
  /// Null where there is no pivoting.
  int* numbers;
  Index first_number;
  /// LAPACK's `info`, which a kernel sets only if it is 0.
  int* first_zero;

  /// For the block that begins k rows and columns further on.
  [[nodiscard]] FELSIC_INLINE Pivots from(Index k) const {
    return {numbers != nullptr ? numbers + k : nullptr, first_number + k, first_zero};
  }
  [[nodiscard]] Swaps swaps(Index count) const {
    return {numbers, numbers != nullptr ? count : 0, first_number};
  }
};

/// The extremes of `exponent_of` among the nonzero elements of a row or a column.
struct ExponentRange {
  static constexpr int none = 1 << 20;
  int lowest = none;
  int highest = -none;
  /// 1 if some element is zero. It is no bool, so that the loop over elements can be vectorized.
  int zeros = 0;

  FELSIC_INLINE void merge(const ExponentRange& other) {
    lowest = smaller(lowest, other.lowest);
    highest = larger(highest, other.highest);
    zeros |= other.zeros;
  }
  [[nodiscard]] FELSIC_INLINE bool all_zero() const { return highest == -none; }
  [[nodiscard]] FELSIC_INLINE int highest_or_zero() const { return all_zero() ? 0 : highest; }
};

template <class T>
FELSIC_INLINE ExponentRange range_of(T value, int shift) {
  const int exponent = exponent_of(value) + shift;
  const int zero = value == T(0) ? 1 : 0;
  // A zero's exponent is pushed out of reach, which needs no branch.
  const int away = zero * 2 * ExponentRange::none;
  return {.lowest = exponent + away, .highest = exponent - away, .zeros = zero};
}

/// Which elements of a column `Norms` are taken of, and how each is measured.
struct Measure {
  Band band{};
  double scale = 1;
  /// |re| + |im| in place of the modulus.
  bool by_taxicab = false;
};

/// The norms of one column. A NaN in the column makes every norm NaN.
struct Norms {
  double sum = 0;
  double squares = 0;
  double largest = 0;
  /// The first row that holds the largest.
  Index largest_at = 0;

  FELSIC_INLINE void merge(const Norms& other) {
    sum += other.sum;
    squares += other.squares;
    if (other.largest > largest || (other.largest == largest && other.largest_at < largest_at)) {
      largest_at = other.largest_at;
    }
    largest = worse(largest, other.largest);
  }
};

/// What a comparison of A with its adjoint has found. It begins as zeros.
struct Mirroring {
  /// Elements below 2^this are extreme, as are NaN and infinity.
  static constexpr int least_exponent = -400;

  /// The largest 1 + i + j rows among the elements that do not mirror their images.
  Index last_asymmetry;
  Index has_extreme_element;
  /// Some element differs from its image, if only by rounding.
  Index has_difference;
};

/// How the operands of A B are cut into FP16 pieces, and room for scaling them into that format's range.
struct SplitScaling {
  /// The pieces side by side in each operand: 3, or 1 for the high piece alone.
  int pieces;
  /// B is the adjoint of A's first rows.
  bool is_mirrored;
  /// Has 2 k + 1 elements, for a product of depth k.
  int* exponents;
  /// Has twice as many elements as one piece is deep.
  float* scales;
  /// For `HalfBlas::add_product`.
  float* scalars;
};

/// A with row i and column j scaled by powers of two. Each sum of two exponents lies in [-1022, 1022].
template <class T>
struct ScaledMatrix {
  Block<const T> block;
  const int* row_exponents;
  const int* column_exponents;
  /// It equals its adjoint to the last bit, so one triangle may stand for both.
  bool is_mirrored = false;

  FELSIC_INLINE T operator()(Index i, Index j) const {
    return block(i, j) * power_of_two(row_exponents[i] + column_exponents[j]);
  }
  ScaledMatrix operator()(Range i, Range j) const {
    return {block(i, j), row_exponents + i.begin, column_exponents + j.begin};
  }
  [[nodiscard]] ScaledMatrix transposed() const {
    return {block.transposed(), column_exponents, row_exponents, is_mirrored};
  }
  [[nodiscard]] ScaledMatrix columns_in(Range j) const {
    return {block.columns_in(j), row_exponents, column_exponents + j.begin};
  }
};

/// S scales element (i, j) of some vectors by 2^(sign row_exponents[i] + column_exponents[j]).
struct VectorScaling {
  const int* row_exponents;
  int sign;
  const int* column_exponents;

  [[nodiscard]] FELSIC_INLINE int exponent(Index i, Index j) const {
    return sign * row_exponents[i] + column_exponents[j];
  }
  [[nodiscard]] VectorScaling from_row(Index i) const { return {row_exponents + i, sign, column_exponents}; }
};

/// r = b - A x and d = |A| |x| + |b|, all stored by columns. For real numbers `x_moduli` may be x itself.
template <class T>
struct ResidualBlocks {
  Block<const T> x;
  Block<const double> x_moduli;
  Block<const T> b;
  Block<T> r;
  Block<double> d;

  [[nodiscard]] ResidualBlocks columns_in(Range j) const {
    return {x.columns_in(j), x_moduli.columns_in(j), b.columns_in(j), r.columns_in(j), d.columns_in(j)};
  }
};

/// ‖x‖∞ in the scaled system's coordinates, and in the caller's.
struct Largest {
  double scaled = 0;
  double callers = 0;

  FELSIC_INLINE void merge(const Largest& other) {
    scaled = worse(scaled, other.scaled);
    callers = worse(callers, other.callers);
  }
};

/// Elements of b below 2^this are treated as zeros are, since an x that matches them would not hold 53 bits.
inline constexpr int negligible_exponent = -1022 + 53;
inline constexpr double least_double = std::numeric_limits<double>::denorm_min();

/// A residual over the terms that it is judged against. 0 / 0 is 0. Infinite terms would hide any residual,
/// and give NaN.
FELSIC_INLINE double error_ratio(double part, double whole) {
  if (!std::isfinite(whole)) return std::numeric_limits<double>::quiet_NaN();
  return part == 0 ? 0 : part / whole;
}

}  // namespace felsic::detail
