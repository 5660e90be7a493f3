// The vector kernels of iterative refinement, written once over the loops of either device.
#pragma once

#include "core/atomic.hpp"
#include "dense/double_double.hpp"
#include "dense/elementwise.hpp"

namespace felsic::detail {
namespace refining {

/// `times_power_of_two`, in one product where the power is a normal number. The kernels that use it do not
/// vectorize, and on a sparse matrix with little fill they would take as long as the solves.
template <class T>
FELSIC_INLINE T rescaled(T x, int exponent) {
  constexpr int reach = std::numeric_limits<double>::max_exponent - 2;
  return -reach <= exponent && exponent <= reach ? x * power_of_two(exponent)
                                                 : times_power_of_two(x, exponent);
}

/// The projection of a residual on the change that the last step made to it, for Anderson acceleration.
template <class T>
struct Projection {
  T overlap{};
  double squares = 0;

  FELSIC_INLINE void merge(const Projection& other) {
    overlap += other.overlap;
    squares += other.squares;
  }
  /// |γ| is below 1 after a step that halved the residual. A larger one would extrapolate wildly, and is
  /// dropped.
  [[nodiscard]] FELSIC_INLINE T gamma() const {
    return modulus(overlap) < squares && std::isfinite(squares) ? overlap / squares : T(0);
  }
};

}  // namespace refining

/// |A| |x| only divides a residual, so three digits of it are enough, and FP16 tensor cores can form it.
namespace half_moduli {

/// An equilibrated element, or an element of x over its column's largest, is below 4. This power of two takes
/// that to the top of FP16's range.
inline constexpr int shift = 13;
/// Rounding both operands may raise a sum by 2⁻¹⁰. This takes that back, so no error is reported too low.
inline constexpr double lowered = 1 - 0x1p-10;
/// Underflow changes a term by up to 2⁻⁹, so a sum of this much for each term keeps its three digits.
inline constexpr double least_mean_term = 2;

}  // namespace half_moduli

template <class T, class Loops>
struct RefiningOver final : Refining<T> {
  void moduli(Stream& stream, In<T> a, Block<double> to) const override {
    Loops::map(
        stream, to.layout(), [=] FELSIC_SHARED(Index i, Index j) { return modulus(a(i, j)); },
        StoreTo<double>{to});
  }

  void moduli_and_largest(Stream& stream, In<T> a, VectorScaling s, Block<double> to,
                          Largest* norms) const override {
    const auto add = [=] FELSIC_SHARED(Largest & total, Index i, Index j, T value) {
      const double size = to(i, j) = modulus(value);
      const Largest one{.scaled = size, .callers = refining::rescaled(size, -s.exponent(i, j))};
      // A new maximum is rare, so this branch is quicker than a chain of comparisons that wait for each
      // other.
      if (!(one.scaled <= total.scaled && one.callers <= total.callers)) total.merge(one);
    };
    Loops::template reduce_columns<Largest>(stream, a.layout(), Operand<T>(a), add, KeepIn<Largest>{norms});
  }

  void copy_with_moduli(Stream& stream, ScaledMatrix<T> from, Block<T> to,
                        Block<double> moduli) const override {
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T value) {
      to(i, j) = value;
      moduli(i, j) = modest_modulus(value);
    };
    Loops::map_across(stream, from.block.layout(), to.layout(), from, store);
  }

  void copy_with_halves(Stream& stream, ScaledMatrix<T> from, Block<T> to,
                        Block<Half> moduli) const override {
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T value) {
      to(i, j) = value;
      moduli(i, j) =
          Half::nearest(static_cast<float>(modest_modulus(value) * power_of_two(half_moduli::shift)));
    };
    Loops::map_across(stream, from.block.layout(), to.layout(), from, store);
  }

  void scale_to_halves(Stream& stream, In<double> moduli, const ExponentRange* ranges,
                       Block<Half> to) const override {
    const auto scaled = [=] FELSIC_SHARED(Index i, Index j) {
      const int exponent = half_moduli::shift - ranges[j].highest_or_zero();
      return Half::nearest(static_cast<float>(refining::rescaled(moduli(i, j), exponent)));
    };
    Loops::map(stream, to.layout(), scaled, StoreTo<Half>{to});
  }

  void add_half_product(Stream& stream, In<float> product, Index depth, const ExponentRange* ranges,
                        Block<double> d, Index* is_spoilt) const override {
    const auto add = [=] FELSIC_SHARED(Index i, Index j, float sum) {
      if (ranges[j].all_zero()) return;
      const int exponent = ranges[j].highest - 2 * half_moduli::shift;
      const double total = d(i, j) += refining::rescaled(sum * half_moduli::lowered, exponent);
      const double least =
          refining::rescaled(half_moduli::least_mean_term * static_cast<double>(depth), exponent);
      if (!(std::isfinite(total) && total >= least && least > 0)) raise_atomically(*is_spoilt, 1);
    };
    Loops::map(stream, d.layout(), Operand<float>(product), add);
  }

  void scale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const override {
    const auto scaled = [=] FELSIC_SHARED(Index i, Index j) {
      const T value = times_power_of_two(conjugate_if(conjugated, from(i, j)), s.exponent(i, j));
      return value == T(0) && from(i, j) != T(0) ? T(least_double) : value;
    };
    Loops::map(stream, to.layout(), scaled, StoreTo<T>{to});
  }

  void unscale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const override {
    const auto unscaled = [=] FELSIC_SHARED(Index i, Index j) {
      return times_power_of_two(conjugate_if(conjugated, from(i, j)), -s.exponent(i, j));
    };
    Loops::map(stream, to.layout(), unscaled, StoreTo<T>{to});
  }

  void add_storable(Stream& stream, In<T> dx, VectorScaling s, Range stored, Block<T> x,
                    Block<T> x_low) const override {
    const auto step = [=]
        FELSIC_SHARED(Index i, Index j) { return x_low.empty() ? dx(i, j) : dx(i, j) + x_low(i, j); };
    const auto add = [=] FELSIC_SHARED(Index i, Index j, T term) {
      const int exponent = stored.begin <= i && i < stored.end ? s.exponent(i, j) : 0;
      const T high = refining::rescaled(refining::rescaled(x(i, j) + term, -exponent), exponent);
      if (!x_low.empty()) x_low(i, j) = (x(i, j) - high) + term;
      x(i, j) = high;
    };
    Loops::map(stream, x.layout(), step, add);
  }

  void anderson_residual(Stream& stream, In<double> d, Block<T> r, Block<T> last, T* gammas) const override {
    using Projection = refining::Projection<T>;
    const auto add = [=] FELSIC_SHARED(Projection & total, Index i, Index j) {
      const double weight = d(i, j) > 0 ? 1 / d(i, j) : 0;
      const T w = (last(i, j) - r(i, j)) * weight;
      total.merge({conjugate(w) * (r(i, j) * weight), squared_modulus(w)});
    };
    const auto finish = [=] FELSIC_SHARED(Index j, const Projection& total) { gammas[j] = total.gamma(); };
    Loops::template reduce_columns<Projection>(stream, r.layout(), add, finish);
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T value) {
      if (gammas[j] != T(0)) r(i, j) = value - gammas[j] * (last(i, j) - value);
      last(i, j) = value;
    };
    Loops::map(stream, r.layout(), Operand<T>(r), store);
  }

  void anderson_correction(Stream& stream, const T* gammas, In<T> correction, Block<T> dx) const override {
    const auto sum = [=] FELSIC_SHARED(Index i, Index j) { return gammas[j] * dx(i, j) + correction(i, j); };
    Loops::map(stream, dx.layout(), sum, StoreTo<T>{dx});
  }

  void subtract_exactly(Stream& stream, In<T> a, In<T> b, Block<T> head, Block<T> tail) const override {
    const auto store = [=] FELSIC_SHARED(Index i, Index j, T first) {
      head(i, j) = first;
      tail(i, j) = T(0);
      add_exactly(head(i, j), tail(i, j), -b(i, j), T(0));
    };
    Loops::map(stream, head.layout(), Operand<T>(a), store);
  }

  void weigh(Stream& stream, In<T> from, double factor, const double* weights, int power,
             Block<T> to) const override {
    const auto weighed = [=] FELSIC_SHARED(Index i, Index j) {
      const T value = from(i, j) * factor;
      if (power == 0 || weights[i] == 0) return value;
      return power > 0 ? value * weights[i] : value / weights[i];
    };
    Loops::map(stream, to.layout(), weighed, StoreTo<T>{to});
  }
};

}  // namespace felsic::detail
