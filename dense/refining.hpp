// The vector kernels of refinement, and the rule that judges a residual.
#pragma once

#include "dense/elementwise.hpp"

namespace felsic::detail {
namespace refining {

/// Uniform on (-1, 1), from the SplitMix64 hash of `counter`.
FELSIC_INLINE double noise(std::uint64_t counter) {
  std::uint64_t z = (counter + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
  z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
  return (static_cast<double>((z ^ (z >> 31)) >> 12) + 0.5) * 0x1p-51 - 1;
}

inline constexpr double least_double = std::numeric_limits<double>::denorm_min();

/// Row i's part in the errors of column j: |r| / d, after Oettli and Prager.
///
/// Where b is 0 and the row's terms all but vanish, no stored x can make that small, so the row is judged
/// against t = ‖row‖₁ ‖x‖∞ instead, after Arioli, Demmel and Duff. Elsewhere r is raised by what underflow
/// may have hidden.
template <class T>
FELSIC_INLINE ColumnError row_error(const ResidualBlocks<T>& blocks, const StopRule& rule, Index i, Index j) {
  const auto order = static_cast<double>(blocks.x.rows);
  const int exponent = rule.b_scaling.exponent(i, j);
  const double x_size = rule.x_norms[j].largest;
  const double b = modulus(blocks.b(i, j));
  const double r = modulus(blocks.r(i, j));
  double& d = blocks.d(i, j);
  double uncertainty = 0;
  if (rule.row_sums != nullptr && (b == 0 || exponent_of(b) - exponent < negligible_exponent)) {
    const double t = rule.row_sums[i] * x_size;
    if (d <= 1000 * order * unit_roundoff * t) d += t;
  } else if (rule.lossy || d < 0x1p-900) {
    uncertainty = (rule.lossy ? larger(x_size, 1.0) : 1.0) * order * least_double;
  }
  const double backward = r + uncertainty == 0 ? 0 : (r + uncertainty) / d;
  const int to_callers = -exponent - rule.b_exponents[j];
  // An infinite d would hide any residual.
  return {.backward = std::isfinite(d) ? backward : std::numeric_limits<double>::quiet_NaN(),
          .residual_squares = squared_modulus(times_power_of_two(r, to_callers)),
          .b_squares = squared_modulus(times_power_of_two(b, to_callers))};
}

}  // namespace refining

template <class T, class Loops>
struct RefiningOver final : Refining<T> {
  void moduli(Stream& stream, In<T> a, Block<double> to) const override {
    Loops::map(
        stream, to.layout(), [=] FELSIC_SHARED(Index i, Index j) { return modulus(a(i, j)); },
        StoreTo<double>{to});
  }

  void fill_random(Stream& stream, Block<T> a) const override {
    const auto random = [=] FELSIC_SHARED(Index i, Index j) { return T(refining::noise(i + j * a.rows)); };
    Loops::map(stream, a.layout(), random, StoreTo<T>{a});
  }

  void scale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const override {
    const auto scaled = [=] FELSIC_SHARED(Index i, Index j) {
      const T value = times_power_of_two(conjugate_if(conjugated, from(i, j)), s.exponent(i, j));
      return value == T(0) && from(i, j) != T(0) ? T(refining::least_double) : value;
    };
    Loops::map(stream, to.layout(), scaled, StoreTo<T>{to});
  }

  void unscale(Stream& stream, In<T> from, VectorScaling s, bool conjugated, Block<T> to) const override {
    const auto unscaled = [=] FELSIC_SHARED(Index i, Index j) {
      return times_power_of_two(conjugate_if(conjugated, from(i, j)), -s.exponent(i, j));
    };
    Loops::map(stream, to.layout(), unscaled, StoreTo<T>{to});
  }

  void add_storable(Stream& stream, In<T> dx, VectorScaling s, Block<T> x) const override {
    const auto sum = [=] FELSIC_SHARED(Index i, Index j) {
      const int exponent = s.exponent(i, j);
      return times_power_of_two(times_power_of_two(x(i, j) + dx(i, j), -exponent), exponent);
    };
    Loops::map(stream, x.layout(), sum, StoreTo<T>{x});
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

  void judge(Stream& stream, const ResidualBlocks<T>& blocks, const StopRule& rule,
             ColumnError* errors) const override {
    const auto add = [=] FELSIC_SHARED(ColumnError & total, Index i, Index j) {
      total.merge(refining::row_error(blocks, rule, i, j));
    };
    Loops::template reduce_columns<ColumnError>(stream, blocks.r.layout(), add, KeepIn<ColumnError>{errors});
  }
};

}  // namespace felsic::detail
