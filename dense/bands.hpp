// The kernels under LAPACK's auxiliary routines, written once over `HostLoops` or `CudaLoops`. A `Band`
// selects the whole matrix or a triangle of it. `Auxiliary` and `Rounding` in kernels.hpp say what each
// computes.
#pragma once

#include "core/atomic.hpp"
#include "core/symmetry.hpp"
#include "dense/elementwise.hpp"

namespace felsic::detail {

template <class T>
struct LoadBand {
  Operand<T> from;
  Band band;

  FELSIC_INLINE T operator()(Index i, Index j) const { return band.contains(i, j) ? from(i, j) : T(0); }
};

template <class T>
struct StoreBand {
  Block<T> to;
  Band band;

  template <class From>
  FELSIC_INLINE void operator()(Index i, Index j, From value) const {
    if (band.contains(i, j)) to(i, j) = static_cast<T>(value);
  }
};

template <class T>
FELSIC_INLINE bool is_extreme(T x) {
  const int exponent = exponent_of(x);
  return exponent == exponent_of_non_finite<Real<T>> || (exponent < Mirroring::least_exponent && x != T(0));
}

template <class T, class Loops>
struct AuxiliaryOver final : Auxiliary<T> {
  void copy_band(Stream& stream, Operand<T> from, Band band, Block<T> to) const override {
    Loops::map_across(stream, from.block.layout(), to.layout(), LoadBand<T>{from, band},
                      StoreBand<T>{to, band});
  }

  void fill_band(Stream& stream, Block<T> a, Band band, T off_diagonal, T diagonal) const override {
    const auto value = [=] FELSIC_SHARED(Index i, Index j) { return i == j ? diagonal : off_diagonal; };
    Loops::map(stream, a.layout(), value, StoreBand<T>{a, band});
  }

  void scale_band(Stream& stream, Block<T> a, Band band, Real<T> factor) const override {
    const LoadBand<T> load{a, band};
    Loops::map(
        stream, a.layout(), [=] FELSIC_SHARED(Index i, Index j) { return load(i, j) * factor; },
        StoreBand<T>{a, band});
  }

  void scale_columns(Stream& stream, Block<T> a, Band band, const ExponentRange* ranges,
                     int sign) const override {
    const LoadBand<T> load{a, band};
    const auto scaled = [=] FELSIC_SHARED(Index i, Index j) {
      return static_cast<T>(
          times_power_of_two(static_cast<Double<T>>(load(i, j)), sign * ranges[j].highest_or_zero()));
    };
    Loops::map(stream, a.layout(), scaled, StoreBand<T>{a, band});
  }

  void expand(Stream& stream, Operand<T> from, Band band, Index ones, Block<T> to) const override {
    const auto expanded = [=] FELSIC_SHARED(Index i, Index j) {
      return band.contains(i, j) ? from(i, j) : T(j - i == ones ? 1 : 0);
    };
    Loops::map_across(stream, from.block.layout(), to.layout(), expanded, StoreTo<T>{to});
  }

  void combine(Stream& stream, T alpha, In<T> a, T beta, Block<T> b) const override {
    const auto combined = [=] FELSIC_SHARED(Index i, Index j) {
      return beta == T(0) ? alpha * a(i, j) : alpha * a(i, j) + beta * b(i, j);
    };
    Loops::map(stream, b.layout(), combined, StoreTo<T>{b});
  }

  void add_outer(Stream& stream, T alpha, In<T> x, Operand<T> y, Block<T> a) const override {
    const auto sum = [=] FELSIC_SHARED(Index i, Index j) { return a(i, j) + x(i, 0) * (alpha * y(0, j)); };
    Loops::map(stream, a.layout(), sum, StoreTo<T>{a});
  }

  void exchange(Stream& stream, Block<T> a, Block<T> b) const override {
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T value) {
      a(i, j) = b(i, j);
      b(i, j) = value;
    };
    Loops::map(stream, a.layout(), Operand<T>(a), store);
  }

  void make_real(Stream& stream, Block<T> a) const override {
    Loops::map(
        stream, a.layout(), [=] FELSIC_SHARED(Index i, Index j) { return T(real_part(a(i, j))); },
        StoreTo<T>{a});
  }

  void find_asymmetry(Stream& stream, In<T> a, Index columns, bool conjugated,
                      Mirroring* found) const override {
    const In<T> strip = a.columns_in({0, columns});
    const In<T> images = a.rows_in({0, columns}).transposed();
    const auto note = [=] FELSIC_SHARED(Index i, Index j, T image) {
      const auto diagonals = [&] { return DiagonalPair<T>{a(i, i), a(j, j)}; };
      if (a(i, j) != conjugate(image)) {
        raise_atomically(found->has_difference, 1);
        if (!mirrors(a(i, j), image, diagonals)) raise_atomically(found->last_asymmetry, 1 + i + j * a.rows);
      }
      if (is_extreme(a(i, j)) || is_extreme(image)) raise_atomically(found->has_extreme_element, 1);
    };
    Loops::map_across(stream, images.layout(), strip.layout(), Operand<T>(images, !conjugated), note);
  }

  void divide_by_blocks(Stream& stream, BlockDiagonal<T> d, Real<T> stand_in, Block<T> b) const override {
    const auto divide = [=] FELSIC_SHARED(Index i, Index j, bool) { d.divide(i, b, j, stand_in); };
    Loops::map(stream, b.layout(), [] FELSIC_SHARED(Index, Index) { return true; }, divide);
  }

  void swap_after_blocks(Stream& stream, Block<T> l, const int* numbers, const T* below, Index width,
                         bool backwards) const override {
    const auto first_swap = [=] FELSIC_SHARED(Index j, Index) { return j + (below[j] == T(0) ? 1 : 2); };
    const auto swap = [=] FELSIC_SHARED(Index j, Index, Index begin) {
      const Index end = smaller(l.rows, ((j + 1) / width + 1) * width);
      for (Index step = begin; step < end; ++step) {
        const Index k = backwards ? begin + end - 1 - step : step;
        const T displaced = l(k, j);
        l(k, j) = l(numbers[k] - 1, j);
        l(numbers[k] - 1, j) = displaced;
      }
    };
    Loops::map(stream, {l.columns, 1}, first_swap, swap);
  }

  void weigh_gram(Stream& stream, const T* tau, Block<T> gram, Block<T> t) const override {
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T value) {
      gram(i, j) = -(tau[i] * value);
      t(i, j) = i == j ? tau[i] : T(0);
    };
    Loops::map(stream, gram.layout(), Operand<T>(gram), store);
  }
};

/// Rounds to single precision, and counts the elements that overflow or underflow.
template <class T>
struct StoreNarrowed {
  StoreBand<T> store;
  Losses* losses;

  FELSIC_INLINE void operator()(Index i, Index j, Double<T> value) const {
    using Limits = std::numeric_limits<float>;
    const double re = std::fabs(real_part(value));
    const double im = std::fabs(imaginary_part(value));
    store(i, j, value);
    if (losses == nullptr) return;
    if (re > Limits::max() || im > Limits::max()) count_atomically(losses->overflows);
    if ((re < Limits::min() && re > 0) || (im < Limits::min() && im > 0))
      count_atomically(losses->underflows);
  }
};

template <class T, class Loops>
struct RoundingOver final : Rounding<T> {
  using High = Double<T>;

  void narrow(Stream& stream, In<High> from, Band band, Block<T> to, Losses* losses) const override {
    Loops::map(stream, to.layout(), LoadBand<High>{from, band}, StoreNarrowed<T>{{to, band}, losses});
  }

  void widen(Stream& stream, In<T> from, Band band, Block<High> to) const override {
    Loops::map(stream, to.layout(), LoadBand<T>{from, band}, StoreBand<High>{to, band});
  }
};

}  // namespace felsic::detail
