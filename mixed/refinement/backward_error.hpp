// The backward error of an iterate, row by row, in functions that the host and the GPU share.
//
// For a square system it is the componentwise error of Oettli and Prager (1964), ω = maxᵢ |r|ᵢ / dᵢ with
// r = b - A x and d = |A| |x| + |b|. For an augmented system it is normwise; docs/accuracy.md has the
// formulas.
#pragma once

#include "dense/operands.hpp"
#include "mixed/refinement/constants.hpp"
#include "mixed/refinement/factor_quality.hpp"

namespace felsic::detail {

/// What the backward error of the scaled system needs besides its residual. Pointers are to device memory.
struct BackwardErrorContext {
  Index order;
  const Largest* x_norms;
  /// The row sums of the scaled |A|, and in a second column those of |A| with only its rows scaled. Empty if
  /// no element of b is negligible.
  Block<const double> row_sums;
  /// The scaling that took the caller's b to the scaled one.
  VectorScaling b_scaling;
  /// The largest exponent in each column of the caller's b.
  const int* b_exponents;
  /// Some element of A underflows when it is scaled.
  bool underflows;
};

/// The rows of [I M; Mᴴ 0] [r; x] = [b; 0], for least squares, or of [I M; Mᴴ 0] [x; y] = [0; b].
struct AugmentedShape {
  Index top_rows;
  bool least_norm;
  FactorQuality factors = FactorQuality::last;
};

/// How good one column's iterate is.
struct ColumnMeasures {
  double backward = 0;
  /// Sums of squares in the caller's coordinates, with one scale for both.
  double residual_squares = 0;
  double b_squares = 0;
  // The rest are for square systems alone.
  double terms_squares = 0;
  /// The backward error with no row excused, but for those near underflow.
  double componentwise = 0;
  /// ‖x‖∞, ‖b‖∞ and ‖|A| |x| + |b|‖∞ in the scaled coordinates.
  double largest_x = 0;
  double largest_b = 0;
  double largest_terms = 0;

  FELSIC_INLINE void merge(const ColumnMeasures& other) {
    backward = worse(backward, other.backward);
    residual_squares += other.residual_squares;
    b_squares += other.b_squares;
    terms_squares += other.terms_squares;
    componentwise = worse(componentwise, other.componentwise);
    largest_x = worse(largest_x, other.largest_x);
    largest_b = worse(largest_b, other.largest_b);
    largest_terms = worse(largest_terms, other.largest_terms);
  }
  [[nodiscard]] double relative_residual() const {
    return residual_squares == 0 ? 0 : std::sqrt(residual_squares / b_squares);
  }
  /// The relative residual that the rounding of x may leave: u ‖|A| |x| + |b|‖₂ / ‖b‖₂.
  [[nodiscard]] double rounding_residual() const {
    return terms_squares == 0 ? 0 : unit_roundoff * std::sqrt(terms_squares / b_squares);
  }
};

namespace backward {

/// A row's part in ‖r‖₂² / ‖b‖∞², where 2^`to_callers` takes the row to the caller's coordinates with ‖b‖∞
/// near
/// 1. It errs on the high side in two ways, since too small a figure would meet any tolerance: terms that
/// dwarf b add the rounding of their sum, and a nonzero residual never squares to zero.
FELSIC_INLINE double relative_square(Index order, double r, double terms, int to_callers) {
  if (times_power_of_two(terms, to_callers) > threshold::terms_dwarfing_b)
    r += terms * (static_cast<double>(order) * unit_roundoff * unit_roundoff);
  const double size = times_power_of_two(r, to_callers);
  return size == 0 ? 0 : worse(size * size, least_double);
}

/// A row's part in ‖b‖₂² / ‖b‖∞². It errs on the low side, since an element that scaling has left subnormal
/// may have been rounded up, and can still be among the caller's largest.
FELSIC_INLINE double square_of_b(double b, int to_callers) {
  if (b != 0 && b < std::numeric_limits<double>::min()) b = larger(b - 2 * least_double, 0.0);
  return squared_modulus(times_power_of_two(b, to_callers));
}

/// The most that underflow may have taken from the residual of a row whose terms add up to d: one least
/// double for each product, times ‖x‖∞ if it was an element of A that underflowed.
FELSIC_INLINE double hidden_by_underflow(const BackwardErrorContext& context, Index j, double d) {
  const double x_size = context.x_norms[j].scaled;
  if (!(context.underflows || d < threshold::terms_near_underflow) || x_size == 0) return 0;
  return (context.underflows ? larger(x_size, 1.0) : 1.0) * static_cast<double>(context.order) * least_double;
}

/// ‖row i‖₁ ‖x‖∞, in the scaled system's coordinates or in the caller's, whichever gives less.
FELSIC_INLINE double normwise_terms(const BackwardErrorContext& context, Index i, Index j) {
  const Largest x = context.x_norms[j];
  const int shift = exponent_of(x.callers);
  const double sum = smaller(context.row_sums(i, 1), std::numeric_limits<double>::max()) / 2;
  const double callers = times_power_of_two(sum * times_power_of_two(x.callers, -shift),
                                            1 + shift + context.b_scaling.column_exponents[j]);
  return smaller(context.row_sums(i, 0) * x.scaled, callers);
}

/// The denominator of row i's error, whose terms add up to d. Where b is negligible and the terms all but
/// vanish, no stored x can make |r| / d small. Such a row is judged against ‖row‖₁ ‖x‖∞ as well (Arioli,
/// Demmel and Duff, 1989).
FELSIC_INLINE double denominator(const BackwardErrorContext& context, Index i, Index j, double b, double d) {
  if (context.row_sums.empty()) return d;
  if (b != 0 && exponent_of(b) - context.b_scaling.exponent(i, j) >= negligible_exponent) return d;
  const double t = normwise_terms(context, i, j);
  const double most_terms =
      d < threshold::faint_terms * context.x_norms[j].scaled ? threshold::faint_terms_margin * d : d;
  const bool vanishes = most_terms <= threshold::vanishing_terms_multiple *
                                          static_cast<double>(context.order) * unit_roundoff * t;
  return vanishes ? d + t : d;
}

/// Row i's part in the measures of column j, from the moduli of its b and r, its terms, and its `denominator`
/// d.
FELSIC_INLINE ColumnMeasures row_measures(const BackwardErrorContext& context, Index i, Index j, double b,
                                          double r, double terms, double d) {
  const int to_callers = -context.b_scaling.exponent(i, j) - context.b_exponents[j];
  const double componentwise = terms < threshold::terms_near_underflow ? 0 : smaller(r / terms, 1.0);
  // What underflow hides may be nothing beside a normwise denominator, and still be much beside the caller's
  // b.
  const double hidden = hidden_by_underflow(context, j, terms);
  const bool shows = hidden != 0 && times_power_of_two(hidden, to_callers) > unit_roundoff * unit_roundoff;
  // A row of zeros has no products that could underflow, unless it is the scaling that has left it empty.
  const bool is_zero_row =
      d == 0 && !context.underflows && !context.row_sums.empty() && context.row_sums(i, 0) == 0;
  if (!is_zero_row) r += shows ? hidden : hidden_by_underflow(context, j, d);
  // No residual exceeds its terms, so the error is at most 1. An infinite d would hide any residual, and
  // fails. So does an infinite x, which no d shows in the unknown of a zero column.
  const double error = r == 0 ? 0 : smaller(r / d, 1.0);
  return {.backward = std::isfinite(d) && std::isfinite(context.x_norms[j].scaled)
                          ? error
                          : std::numeric_limits<double>::quiet_NaN(),
          .residual_squares = relative_square(context.order, r, terms, to_callers),
          .b_squares = square_of_b(b, to_callers),
          .terms_squares = squared_modulus(times_power_of_two(terms, to_callers)),
          .componentwise = componentwise,
          .largest_x = context.x_norms[j].scaled,
          .largest_b = b,
          .largest_terms = terms};
}

/// Takes row i of column j into its measures, and writes its denominator.
template <class T>
FELSIC_INLINE void add_row(ColumnMeasures& total, const ResidualBlocks<T>& blocks,
                           const BackwardErrorContext& context, Block<double> denominators, Index i,
                           Index j) {
  const double b = modulus(blocks.b(i, j));
  const double terms = blocks.d(i, j);
  const double d = denominator(context, i, j, b, terms);
  denominators(i, j) = d;
  total.merge(row_measures(context, i, j, b, modulus(blocks.r(i, j)), terms, d));
}

/// The largest moduli in one half of an augmented system's vectors.
struct HalfNorms {
  double residual = 0;
  double terms = 0;
  double unknown = 0;

  FELSIC_INLINE void merge(const HalfNorms& other) {
    residual = worse(residual, other.residual);
    terms = worse(terms, other.terms);
    unknown = worse(unknown, other.unknown);
  }
};

/// Tells whether the scales of M's columns hide an error in a least-squares x.
struct Grading {
  /// The componentwise errors of the augmented system, and of M x = b.
  double augmented = 0;
  double consistent = 0;
  /// The exponents that take x to the caller's coordinates, and x's highest exponent there.
  ExponentRange scales;
  int x_exponent = -ExponentRange::none;

  FELSIC_INLINE void merge(const Grading& other) {
    augmented = worse(augmented, other.augmented);
    consistent = worse(consistent, other.consistent);
    scales.merge(other.scales);
    x_exponent = larger(x_exponent, other.x_exponent);
  }

  /// An error of `normwise` times `terms` in the scaled x is far larger in the caller's unknown for the
  /// smallest column. Beside the larger of ‖x‖ and ‖b‖ / ‖A‖, that error must leave half of the digits,
  /// unless a componentwise error does. So the result is below u only if one of the three is below √u.
  [[nodiscard]] FELSIC_INLINE double error(double normwise, double terms) const {
    const int magnified = scales.highest - larger(x_exponent - exponent_of(terms), scales.lowest);
    return threshold::half_the_digits *
           smaller(smaller(augmented, consistent), times_power_of_two(normwise, magnified));
  }
};

struct AugmentedMeasures {
  HalfNorms top;
  HalfNorms bottom;
  Grading grading;
  ColumnMeasures squares;
  /// The componentwise error of the caller's equations, but for those whose terms may be mere noise.
  double rowwise = 0;
  /// If the rank is not full, `bottom` has the residual without the cut directions, and this is the whole.
  double uncut_residual = 0;

  FELSIC_INLINE void merge(const AugmentedMeasures& other) {
    top.merge(other.top);
    bottom.merge(other.bottom);
    grading.merge(other.grading);
    squares.merge(other.squares);
    rowwise = worse(rowwise, other.rowwise);
    uncut_residual = worse(uncut_residual, other.uncut_residual);
  }

  /// In least squares the residual r must be orthogonal to M's columns, or else negligible. The columns are
  /// equilibrated, so ‖Mᴴ‖ ≥ 1, and ‖r‖ can stand in for terms of Mᴴ r that vanish.
  [[nodiscard]] FELSIC_INLINE double normwise(bool least_norm) const {
    const double terms = worse(bottom.terms, threshold::projection_roundings * uncut_residual);
    // The cut directions are taken out obliquely, which can magnify a residual that had none.
    const double g =
        uncut_residual > 0 && uncut_residual < bottom.residual ? uncut_residual : bottom.residual;
    double second = error_ratio(g, least_norm ? terms : worse(terms, top.unknown));
    if (!least_norm) second = smaller(second, error_ratio(top.unknown, top.terms));
    return worse(error_ratio(top.residual, top.terms), second);
  }

  /// A normwise error overlooks light rows and tiny columns. Factors in a lower precision must get those
  /// right too, or give way. No factors can be held to a componentwise error, since that stays large wherever
  /// an element of x should be exactly zero. So a large one earns one more step, which is all that the last
  /// factors need.
  [[nodiscard]] FELSIC_INLINE ColumnMeasures total(bool least_norm,
                                                   FactorQuality factors = FactorQuality::last) const {
    double error = normwise(least_norm);
    const double componentwise =
        least_norm ? grading.augmented : smaller(grading.augmented, grading.consistent);
    if (factors == FactorQuality::provisional) {
      if (!least_norm) error = worse(error, grading.error(error, top.terms));
      error = worse(error, rowwise / threshold::row_error_margin);
    }
    if (factors == FactorQuality::last_and_sensitive ||
        componentwise > threshold::row_error_margin * threshold::converged_error)
      error = worse(error, threshold::unfinished_error);
    return {error, squares.residual_squares, squares.b_squares};
  }
};

/// Row i's part in the measures of column j of an augmented system. `kept` is the lower half of the residuals
/// without the directions that were cut, or empty if the rank is full.
template <class T>
FELSIC_INLINE AugmentedMeasures augmented_row_measures(const ResidualBlocks<T>& blocks,
                                                       const BackwardErrorContext& context,
                                                       AugmentedShape shape, In<T> kept, Index i, Index j) {
  const bool on_top = i < shape.top_rows;
  const double b = modulus(blocks.b(i, j));
  const HalfNorms sizes{.residual = modulus(blocks.r(i, j)),
                        .terms = worse(blocks.d(i, j), b),
                        .unknown = modulus(blocks.x(i, j))};
  AugmentedMeasures row;
  const int exponent = context.b_scaling.exponent(i, j);
  // The residual of the caller's own equation. On top it is the unknown r plus the augmented residual.
  const double own_residual = on_top ? modulus(blocks.r(i, j) + blocks.x(i, j)) : sizes.residual;
  row.grading.augmented = error_ratio(sizes.residual, sizes.terms);
  if (on_top) {
    row.top = sizes;
    row.grading.consistent = error_ratio(own_residual, sizes.terms);
  } else {
    row.bottom = sizes;
    if (!kept.empty()) {
      row.uncut_residual = sizes.residual;
      row.bottom.residual = modulus(kept(i - shape.top_rows, j));
      row.grading.augmented = error_ratio(row.bottom.residual, sizes.terms);
    }
    row.grading.scales = {.lowest = exponent, .highest = exponent};
    if (sizes.unknown != 0) row.grading.x_exponent = exponent_of(sizes.unknown) + exponent;
  }
  if (const bool holds_b = on_top != shape.least_norm; holds_b) {
    if (b != 0 || row.grading.augmented <= threshold::resolved_row_error) row.rowwise = row.grading.augmented;
    const int to_callers = -exponent - context.b_exponents[j];
    // Far from a solution, the two parts of that sum may cancel to less than the rounding of either.
    const double r =
        own_residual + unit_roundoff * sizes.residual + hidden_by_underflow(context, j, sizes.terms);
    row.squares.residual_squares = relative_square(context.order, r, sizes.terms, to_callers);
    row.squares.b_squares = square_of_b(b, to_callers);
  }
  return row;
}

}  // namespace backward
}  // namespace felsic::detail
