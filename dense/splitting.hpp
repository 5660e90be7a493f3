// The kernels that cut single-precision operands into FP16 pieces; see `SplitProduct`.
#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail {
namespace splitting {

/// The largest piece lies in [2^14, 2^15).
inline constexpr int top_of_half = 14;

/// Keeps the scale of a line within single precision.
FELSIC_INLINE int exponent_of_line(const ExponentRange& range) { return larger(range.highest, -100); }

FELSIC_INLINE float single_power_of_two(int e) {
  return e < -126 ? 0.0F : std::bit_cast<float>(static_cast<std::uint32_t>(smaller(e, 128) + 127) << 23);
}

/// For column k of A, or row k of B. An outer product that is smaller than the largest shares the gap equally
/// between the two, so that neither loses more bits than it must.
FELSIC_INLINE float scale_of_line(const SplitScaling& scaling, Index k, bool of_a) {
  const int a = exponent_of_line(scaling.a_columns[k]);
  const int b = exponent_of_line(scaling.b_rows[k]);
  const int gap = *scaling.top - a - b;
  return single_power_of_two(top_of_half - (of_a ? a + gap / 2 : b + gap - gap / 2));
}

struct Pieces {
  Half high;
  Half low;
};

FELSIC_INLINE Pieces pieces_of(float x) {
  const Half high = Half::nearest(x);
  return {.high = high, .low = Half::nearest(x - high.value())};
}

struct Top {
  int exponent = -ExponentRange::none;

  FELSIC_INLINE void merge(const Top& other) { exponent = larger(exponent, other.exponent); }
};

}  // namespace splitting

/// A complex product is a real one of twice the size: a + ib becomes [a -b; b a] on the left and [a; b] on
/// the right. Each operand is three equal blocks along the depth, padded with zeros.
template <class T, class Loops>
struct SplittingOver final : Splitting<T> {
  void plan(Stream& stream, Index depth, SplitScaling scaling) const override {
    using namespace splitting;
    const auto add = [=] FELSIC_SHARED(Top & top, Index k, Index) {
      top.merge({exponent_of_line(scaling.a_columns[k]) + exponent_of_line(scaling.b_rows[k])});
    };
    const auto finish = [=] FELSIC_SHARED(Index, const Top& top) {
      *scaling.top = top.exponent;
      scaling.scalars[0] = -single_power_of_two(top.exponent - 2 * top_of_half);
      scaling.scalars[1] = 1;
    };
    Loops::template reduce_columns<Top>(stream, {.rows = depth, .columns = 1}, add, finish);
  }

  /// [low high high]
  void split_left(Stream& stream, Operand<T> a, SplitScaling scaling, Block<Half> pieces) const override {
    const Index third = pieces.columns / 3;
    const auto scaled = [=] FELSIC_SHARED(Index i, Index k) {
      const Index inside = smaller(k, a.block.columns - 1);
      const T value = a(i, inside) * splitting::scale_of_line(scaling, inside, true);
      return k == inside ? value : T(0);
    };
    const auto store = [=] FELSIC_SHARED(Index i, Index k, T value) {
      const auto put = [&](Index row, Index column, float x) {
        const auto [high, low] = splitting::pieces_of(x);
        pieces(row, column) = low;
        pieces(row, column + third) = high;
        pieces(row, column + 2 * third) = high;
      };
      put(parts<T> * i, parts<T> * k, real_part(value));
      if constexpr (is_complex<T>) {
        put(2 * i + 1, 2 * k, imaginary_part(value));
        put(2 * i, 2 * k + 1, -imaginary_part(value));
        put(2 * i + 1, 2 * k + 1, real_part(value));
      }
    };
    Loops::map(stream, {a.block.rows, third / parts<T>, a.block.by_rows()}, scaled, store);
  }

  /// [high; low; high]
  void split_right(Stream& stream, Operand<T> b, SplitScaling scaling, Block<Half> pieces) const override {
    const Index third = pieces.rows / 3;
    const auto scaled = [=] FELSIC_SHARED(Index k, Index j) {
      const Index inside = smaller(k, b.block.rows - 1);
      const T value = b(inside, j) * splitting::scale_of_line(scaling, inside, false);
      return k == inside ? value : T(0);
    };
    const auto store = [=] FELSIC_SHARED(Index k, Index j, T value) {
      const auto put = [&](Index row, float x) {
        const auto [high, low] = splitting::pieces_of(x);
        pieces(row, j) = high;
        pieces(row + third, j) = low;
        pieces(row + 2 * third, j) = high;
      };
      put(parts<T> * k, real_part(value));
      if constexpr (is_complex<T>) put(2 * k + 1, imaginary_part(value));
    };
    Loops::map(stream, {third / parts<T>, b.block.columns, b.block.by_rows()}, scaled, store);
  }
};

}  // namespace felsic::detail
