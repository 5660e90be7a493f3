// The kernels that split single-precision operands into FP16 pieces for `SplitProduct`: high = fp16(s x) and
// low = fp16(s x - high), with a power of two s (Markidis et al., 2018, who do not scale).
//
// FP16 has a narrow range. So A B is taken as a sum of outer products of column k of A and row k of B, and
// each such column and row gets its own s. The two scales have the same product for every k, which the alpha
// of the gemm undoes.
#pragma once

#include <array>

#include "dense/elementwise.hpp"

namespace felsic::detail {
namespace splitting {

/// Scaling puts the largest element in [2^14, 2^15), safely below FP16's largest number, 65504.
inline constexpr int top_of_half = 14;
/// Smaller exponents are raised to this, so that the scale of a row or column stays finite in single
/// precision.
inline constexpr int least_exponent = -100;
/// Adjacent elements that are split together, so that they share their address arithmetic and one vector
/// store for each piece.
inline constexpr int run = 4;

struct Highest {
  int exponent = -ExponentRange::none;

  FELSIC_INLINE void merge(const Highest& other) { exponent = larger(exponent, other.exponent); }
};

FELSIC_INLINE float single_power_of_two(int e) {
  return e < -126 ? 0.0F : std::bit_cast<float>(static_cast<std::uint32_t>(smaller(e, 128) + 127) << 23);
}

enum class Role : std::uint8_t { left, right_transposed };

/// Reads a run of the real matrix that stands for an operand. A complex product is a real one of twice the
/// size: a + ib becomes [a -b; b a] on the left and [a; b] on the right. Past the end, the last element
/// repeats.
template <class T, Role Its, bool ByRows>
struct LoadRun {
  Operand<T> a;

  FELSIC_INLINE std::array<float, run> operator()(Index i, Index k) const {
    const Index last_row = (Its == Role::left ? parts<T> : 1) * a.block.rows - 1;
    const Index last_column = parts<T> * a.block.columns - 1;
    i = smaller(ByRows ? i : run * i, last_row);
    k = smaller(ByRows ? run * k : k, last_column);
    const int room = static_cast<int>(smaller<Index>(run, ByRows ? last_column - k : last_row - i));
    std::array<float, run> values;
    for (int q = 0; q < run; ++q) {
      const int step = smaller(q, room);
      if constexpr (is_complex<T>)
        values[q] = ByRows ? part(i, k + step) : part(i + step, k);
      else
        values[q] = (&a.block(i, k))[step];
    }
    return values;
  }

 private:
  [[nodiscard]] FELSIC_INLINE float part(Index i, Index k) const {
    const bool lower = Its == Role::left && (i & 1) != 0;
    const bool second = (k & 1) != 0;
    const T z = a(Its == Role::left ? i >> 1 : i, k >> 1);
    if (lower == second) return real_part(z);
    return second && Its == Role::left ? -imaginary_part(z) : imaginary_part(z);
  }
};

/// Writes [low high high] for the left operand, and [high low high] for the transpose of the right one; or
/// just [high], if there is room for no more. The run may reach into the padding of `pieces`.
template <Role Its, bool ByRows>
struct StorePieces {
  struct alignas(run * sizeof(Half)) Halves {
    std::array<Half, run> each;
  };

  const float* scales;
  Block<Half> pieces;
  /// The depth of one piece.
  Index third;

  FELSIC_INLINE void operator()(Index i, Index k, const std::array<float, run>& values) const {
    Halves high;
    Halves low;
    for (int q = 0; q < run; ++q) {
      const float x = values[q] * scales[ByRows ? run * k + q : k];
      high.each[q] = Half::nearest(x);
      low.each[q] = Half::nearest(x - high.each[q].value());
    }
    Half* first = ByRows ? &pieces(i, run * k) : &pieces(run * i, k);
    const Index apart = third * pieces.column_step;
    const bool is_lone = third == pieces.columns;
    *reinterpret_cast<Halves*>(first) = Its == Role::left && !is_lone ? low : high;
    if (is_lone) return;
    *reinterpret_cast<Halves*>(first + apart) = Its == Role::left ? high : low;
    *reinterpret_cast<Halves*>(first + 2 * apart) = high;
  }
};

template <class Loops, Role Its, class T>
void cut(Stream& stream, Operand<T> a, const float* scales, Block<Half> pieces, Index third) {
  if (pieces.by_rows()) {
    Loops::map(stream, {pieces.rows, third / run, true}, LoadRun<T, Its, true>{a},
               StorePieces<Its, true>{scales, pieces, third});
  } else {
    Loops::map(stream, {divide_up(pieces.rows, run), third}, LoadRun<T, Its, false>{a},
               StorePieces<Its, false>{scales, pieces, third});
  }
}

template <class Loops, class T>
void find_exponents(Stream& stream, Block<const T> a, int* exponents) {
  const auto add = []
      FELSIC_SHARED(Highest & highest, Index, Index, T value) { highest.merge(Highest{exponent_of(value)}); };
  const auto finish = [=] FELSIC_SHARED(Index k, const Highest& highest) {
    exponents[k] = larger(highest.exponent, least_exponent);
  };
  Loops::template reduce_columns<Highest>(stream, a.layout(), Operand<T>(a), add, finish);
}

}  // namespace splitting

template <class T, class Loops>
struct SplittingOver final : Splitting<T> {
  void split(Stream& stream, Operand<T> a, Operand<T> b, SplitScaling scaling, Block<Half> left,
             Block<Half> right) const override {
    using namespace splitting;
    const Index depth = a.block.columns;
    const Index third = left.columns / scaling.pieces;
    int* of_a = scaling.exponents;
    int* of_b = scaling.is_mirrored ? of_a : of_a + depth;
    int* top = of_a + 2 * depth;
    find_exponents<Loops>(stream, a.block, of_a);
    if (!scaling.is_mirrored) find_exponents<Loops>(stream, b.block.transposed(), of_b);

    const auto add = [=]
        FELSIC_SHARED(Highest & highest, Index k, Index) { highest.merge({of_a[k] + of_b[k]}); };
    const auto finish = [=] FELSIC_SHARED(Index, const Highest& highest) {
      *top = highest.exponent;
      scaling.scalars[0] = -single_power_of_two(highest.exponent - 2 * top_of_half);
      scaling.scalars[1] = 1;
    };
    Loops::template reduce_columns<Highest>(stream, Layout{depth, 1}, add, finish);

    // Where outer product k is 2^gap smaller than the largest, its column and its row each stay 2^(gap / 2)
    // below the top of FP16's range, so that neither loses more bits to underflow than it must. The padding
    // of the inner dimension gets scales of zero.
    const auto scale = [=] FELSIC_SHARED(Index real_k, Index operand) {
      const Index k = real_k / parts<T>;
      if (k >= depth) return 0.0F;
      const int gap = *top - of_a[k] - of_b[k];
      return single_power_of_two(top_of_half - (operand == 0 ? of_a[k] + gap / 2 : of_b[k] + gap - gap / 2));
    };
    const Block<float> scales = column_major(scaling.scales, third, 2, third);
    Loops::map(stream, scales.layout(), scale, StoreTo<float>{scales});
    cut<Loops, Role::left>(stream, a, &scales(0, 0), left, third);
    if (right.data == left.data) return;
    cut<Loops, Role::right_transposed>(stream, b.transposed(), &scales(0, 1), right.transposed(), third);
  }
};

}  // namespace felsic::detail
