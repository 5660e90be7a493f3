// The pass over the members that the first left in doubt: LU in double precision, and iterative refinement
// with residuals in double-double. It settles the common kinds of doubt, which can fill a whole batch: a high
// condition number, growth in the factors, and singular systems, consistent or not. What it cannot prove it
// leaves to `Solver`.
#pragma once

#include "core/atomic.hpp"
#include "dense/double_double.hpp"
#include "mixed/batched/kernels.hpp"
#include "mixed/batched/member.hpp"
#include "mixed/refinement/backward_error.hpp"

namespace felsic::detail::checked {

enum class Finding : std::uint8_t { open, solved, singular };

/// What refinement makes of a member, or of one of its columns. The errors are those of a solved one.
struct Verdict {
  Finding finding = Finding::open;
  bool ill_conditioned = false;
  double backward_error = 0;
  double relative_residual = 0;
};

/// The same systems with their unknowns in reverse order. Partial pivoting lets the factors grow only for
/// special orders of the columns, so a matrix like Wilkinson's is harmless in this one.
template <class T>
Systems<T> reversed(Systems<T> systems) {
  const Index last = systems.a.rows() - 1;
  systems.a.offset += last * systems.a.shape.column_step;
  systems.a.shape.column_step *= -1;
  systems.x.offset += last * systems.x.shape.row_step;
  systems.x.shape.row_step *= -1;
  return systems;
}

template <class T>
struct ExactSums : RowSums<T, 1> {
  FELSIC_INLINE void add(T a, const std::array<T, 1>& x) {
    this->subtract(0, a, x[0]);
    this->moduli[0] += modulus(a) * modulus(x[0]);
  }
};

/// How good an iterate is.
struct StepMeasures {
  ColumnMeasures errors;
  /// The largest elements of the scaled |A||x| + |b| and of the scaled residual.
  double terms = 0;
  double residual = 0;
  double x_size = 0;
  /// The largest change of an element of x by the last correction, relative to that element.
  double change = 0;

  FELSIC_INLINE void merge(const StepMeasures& other) {
    errors.merge(other.errors);
    terms = worse(terms, other.terms);
    residual = worse(residual, other.residual);
    x_size = worse(x_size, other.x_size);
    change = worse(change, other.change);
  }
  [[nodiscard]] FELSIC_INLINE double relative_residual() const {
    return errors.residual_squares == 0 ? 0 : std::sqrt(errors.residual_squares / errors.b_squares);
  }
};

using Size = Maxima<double, 1>;

/// Turns the residual in `work` into a correction, and returns its size.
template <class Member>
FELSIC_FOR_MEMBER double solve_for_correction(Member& member) {
  member.substitute();
  const auto size_of = [](Index, const auto& row) { return Size{{infinite_if_nan(taxicab(row.work[0]))}}; };
  return member.template over<Size>(size_of).of[0];
}

/// Adds a correction to x, and returns its size. Where x should be exactly zero, refinement leaves noise, and
/// a row that holds nothing else has a backward error of 1. `clears_noise` tries zeros there.
template <class Member>
FELSIC_FOR_MEMBER double correct(Member& member, bool clears_noise) {
  const double size = solve_for_correction(member);
  member.each([&](Index, auto& row) {
    adopt_probe(row);
    row.x[0] += row.work[0];
    if (clears_noise && taxicab(row.x[0]) < threshold::noise_of_correction * size) row.x[0] = 0;
  });
  return size;
}

/// Replaces the correction in `work` by the scaled residual.
template <class T, class Member>
FELSIC_FOR_MEMBER StepMeasures measure_exactly(Member& member, Index order, Largest b) {
  const int to_callers = -exponent_of(b.callers);
  return member.template over_residuals<StepMeasures>([&](auto& row, const ExactSums<T>& sums) {
    const T residual = sums.plus(0, row.b[0]);
    const double r = modulus(residual);
    const double terms = sums.moduli[0] + modulus(row.b[0]);
    const double change = row.work[0] == T(0) ? 0 : taxicab(row.work[0]) / taxicab(row.x[0]);
    row.work[0] = residual * row.scale;
    return StepMeasures{.errors = {.backward = row_error(r, terms, row.scale, b.scaled),
                                   .residual_squares = backward::relative_square(order, r, terms, to_callers),
                                   .b_squares = squared_modulus(times_power_of_two(row.b[0], to_callers))},
                        .terms = terms * row.scale,
                        .residual = r * row.scale,
                        .x_size = taxicab(row.x[0]),
                        .change = change};
  });
}

/// What the probe and the pivots show of A.
struct Conditioning {
  /// The probe's ‖|A||z|‖∞, which estimates the condition number of the factors.
  double estimate;
  bool has_zero_pivot;
  /// A z is so small beside |A||z| that z is a null vector of a nearby matrix. No growth in the factors can
  /// feign that, since A z is bounded through the true residual.
  bool has_null_vector;
  bool is_resolved;

  [[nodiscard]] FELSIC_INLINE bool may_be_singular() const { return has_null_vector || has_zero_pivot; }

  /// Whether no x of a size that rounding allows can satisfy the equations, given by how much the terms of
  /// the factors' own solution exceed b. The factors are those of some A + E, so their solution for b = A x
  /// is at most 1 + ‖E‖ ‖(A + E)⁻¹‖ times as large as x.
  [[nodiscard]] FELSIC_INLINE bool proves_inconsistent(double cancellation) const {
    const double magnification = 1 + threshold::singular_within * estimate;
    return has_null_vector && cancellation * unit_roundoff > threshold::satisfying_residual * magnification;
  }
};

template <class Member, class T>
FELSIC_FOR_MEMBER Conditioning probe_condition(Member& member, const Block<const T>& b) {
  start_columns(member, b, -1);
  correct(member, false);
  const StepMeasures z = measure_exactly<Double<T>>(member, b.rows, {.scaled = 1, .callers = 1});
  return {.estimate = z.terms,
          .has_zero_pivot = member.has_zero_pivot(),
          .has_null_vector = std::isfinite(z.terms) && z.terms * threshold::singular_within >= 1 + z.residual,
          .is_resolved = z.residual <= threshold::resolved_probe};
}

/// The perturbation test: whether changes at rounding level in the entries of A and b would change x by all
/// its size. It destroys the residual.
template <class T, class Member>
FELSIC_FOR_MEMBER bool is_swamped(Member& member, Index order, double x_size) {
  for (int draw = 0; draw < threshold::digit_draws; ++draw) {
    member.template over_residuals<Size>([&](auto& row, const ExactSums<T>& sums) {
      const double terms = (sums.moduli[0] + modulus(row.b[0])) * row.scale;
      row.work[0] = threshold::rounding_of_entries * noise_at(draw * order + row.unknown) * terms;
      return Size{};
    });
    if (solve_for_correction(member) > x_size) return true;
  }
  return false;
}

/// Refines column j, and leaves its x in the member. The rules are those of mixed/refinement/usefulness.hpp.
template <class Member, class T>
FELSIC_FOR_MEMBER Verdict refine_column(Member& member, const Block<const T>& b, Index j,
                                        const Conditioning& a, double acceptable) {
  start_columns(member, b, j);
  const auto b_sizes = member.template over<Largest>([](Index, const auto& row) {
    return Largest{.scaled = taxicab(row.work[0]), .callers = taxicab(row.b[0])};
  });
  bool is_inconsistent = false;
  double last_correction = 0;
  for (int step = 0; step <= threshold::second_pass_corrections; ++step) {
    // A step that clears noise may clear a true element, which the next one restores.
    const double correction = correct(member, step % 2 == 1);
    const StepMeasures now = measure_exactly<Double<T>>(member, b.rows, b_sizes);
    const Verdict solved{.finding = Finding::solved,
                         .backward_error = now.errors.backward,
                         .relative_residual = now.relative_residual()};
    const bool is_stable = now.errors.backward <= acceptable;
    const bool satisfies = solved.relative_residual <= threshold::satisfying_residual &&
                           now.residual <= threshold::satisfying_scaled_residual * b_sizes.scaled;
    if (is_stable && (!a.may_be_singular() || satisfies)) return solved;

    if (step == 0) is_inconsistent = a.proves_inconsistent(now.terms / b_sizes.scaled);
    is_inconsistent &= !satisfies;
    const bool has_digit = !a.has_zero_pivot && correction <= threshold::one_digit * now.x_size;
    const bool lacks_digit = step == 1 && a.may_be_singular() && !satisfies && !has_digit;
    const bool is_settled = is_stable && has_digit && now.change <= threshold::settled_change;
    if (lacks_digit || is_settled) {
      // An x that is well determined may lack digits only by the fault of these factors.
      if (!is_swamped<Double<T>>(member, b.rows, now.x_size)) return is_settled ? solved : Verdict{};
      return {.finding = is_inconsistent ? Finding::singular : Finding::open};
    }
    if (step >= threshold::first_contracting_step && !(correction < threshold::contraction * last_correction))
      break;
    last_correction = correction;
  }
  return {};
}

/// X is complete only if the member is found solved. `rounding` gathers what storing it in T does.
template <class Member, class T>
FELSIC_FOR_MEMBER Verdict refine_columns(Member& member, const Block<const T>& b, const Block<T>& x,
                                         double acceptable, Rounding& rounding) {
  member.factor();
  const Conditioning a = probe_condition(member, b);
  if (!a.may_be_singular() && !a.is_resolved) return {};
  Verdict all{.finding = Finding::solved, .ill_conditioned = a.may_be_singular()};
  for (Index j = 0; j < b.columns; ++j) {
    const Verdict one = refine_column(member, b, j, a, acceptable);
    if (one.finding == Finding::singular) return {.finding = Finding::singular, .ill_conditioned = true};
    if (one.finding == Finding::open) all.finding = Finding::open;
    all.backward_error = larger(all.backward_error, one.backward_error);
    all.relative_residual = larger(all.relative_residual, one.relative_residual);
    member.each([&](Index, const auto& row) { x(row.unknown, j) = static_cast<T>(row.x[0]); });
    if constexpr (!std::is_same_v<T, Double<T>>) {
      rounding.add<T>(member.template over<ColumnRounding>(
          [](Index, const auto& row) { return element_rounding<T>(row.x[0]); }));
    }
  }
  return all;
}

template <class Member, class T>
FELSIC_FOR_MEMBER bool holds_non_finite(Member& member, const Block<const T>& block) {
  using Found = Maxima<int, 1>;
  const auto search_row = [&](Index i, const auto&) {
    Found found;
    for (Index j = 0; j < block.columns; ++j) found.of[0] |= is_non_finite(block(i, j)) ? 1 : 0;
    return found;
  };
  return member.template over<Found>(search_row).of[0] != 0;
}

/// Returns the report of member k, and writes its X unless it stays undecided. The systems are `reversed`.
template <class Member, class T>
FELSIC_FOR_MEMBER MemberReport run_second_pass(Member& member, const Systems<T>& systems, Index k,
                                               double acceptable) {
  const Block<const T> b = systems.b[k];
  const Block<T> x = systems.x[k];
  Rounding rounding;
  const Verdict verdict = refine_columns(member, b, x, acceptable, rounding);
  Answer answer{{verdict.backward_error, MemberStatus::solved, verdict.ill_conditioned},
                verdict.relative_residual};
  // NaN or infinity in A or B makes a row's error infinite, so a solved member needs no search for them.
  if (verdict.finding != Finding::solved) {
    if (holds_non_finite(member, systems.a[k]) || holds_non_finite(member, b))
      answer.report = {.status = MemberStatus::not_finite};
    else if (verdict.finding == Finding::singular)
      answer.report.status = MemberStatus::singular;
    else
      return undecided_report();
  }
  const MemberReport report = final_report<T>(answer, rounding);
  if (report.status == MemberStatus::solved) return report;
  member.each([&](Index, const auto& row) {
    for (Index j = 0; j < x.columns; ++j) x(row.unknown, j) = not_a_number<T>();
  });
  return report;
}

FELSIC_INLINE void record_second_pass(const Results& results, Index k, const MemberReport& report) {
  results.reports[k] = report;
  if (is_undecided(report))
    count_atomically(results.summary->retried_singly);
  else if (report.status != MemberStatus::solved)
    count_atomically(results.summary->unsolved);
  else if (report.ill_conditioned)
    count_atomically(results.summary->ill_conditioned);
}

}  // namespace felsic::detail::checked
