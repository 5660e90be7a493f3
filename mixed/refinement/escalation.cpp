#include "mixed/refinement/escalation.hpp"

#include "mixed/refinement/constants.hpp"

namespace felsic::detail {
namespace {

std::optional<Attempt> in_higher_precision(Attempt attempt) {
  const auto higher = attempt.precision.next();
  if (!higher) return std::nullopt;
  attempt.precision = *higher;
  return attempt;
}

/// LU presumes no symmetry, and has the surest fallbacks of its own.
std::optional<Attempt> by_general_method(Attempt attempt, const Candidates& left) {
  if (!left.general_method || (attempt.method != Method::cholesky && attempt.method != Method::ldlt))
    return std::nullopt;
  attempt.method = *left.general_method;
  attempt.pivoting = PivotStrategy::standard;
  if (attempt.engine == Engine::delayed_pivots) attempt.engine = Engine::felsic;
  return attempt;
}

/// A Hermitian matrix with a positive diagonal is only presumed to be definite, and an indefinite one would
/// break Cholesky in every precision. So another method comes first, in the same precision.
std::optional<Attempt> as_indefinite(const Attempt& attempt, const Candidates& left) {
  if (attempt.method != Method::cholesky) return std::nullopt;
  std::optional<Attempt> next = by_general_method(attempt, left);
  if (next && left.ldlt) next->method = Method::ldlt;
  return next;
}

/// A Cholesky that fails by rounding even in the last precision suggests a semidefinite matrix. LU would take
/// twice as long, and its pivots of mere rounding would fill x with null vectors.
std::optional<Attempt> with_shift(Attempt attempt, const Candidates& left) {
  if (!left.shift || attempt.method != Method::cholesky || attempt.pivoting == PivotStrategy::shifted)
    return std::nullopt;
  attempt.pivoting = PivotStrategy::shifted;
  return attempt;
}

/// Poor static pivots stall refinement in every precision, so better ones come before a higher precision.
std::optional<Attempt> with_maximum_matching(Attempt attempt, const Candidates& left) {
  const bool has_static_pivots =
      attempt.method == Method::lu || (attempt.method == Method::ldlt && attempt.engine == Engine::felsic);
  if (!left.maximum_matching || !has_static_pivots || attempt.pivoting != PivotStrategy::standard)
    return std::nullopt;
  attempt.pivoting = PivotStrategy::maximum_matching;
  return attempt;
}

/// Delayed pivots make LDLᵀ stable, but run on the CPU.
std::optional<Attempt> with_delayed_pivots(const Attempt& attempt, const Candidates& left) {
  if (!left.delayed_pivots || attempt.method != Method::ldlt || attempt.engine == Engine::delayed_pivots)
    return std::nullopt;
  return Attempt{.method = Method::ldlt, .precision = attempt.precision, .engine = Engine::delayed_pivots};
}

/// Strict pivoting comes late, since it fills in more and runs on the CPU. Only LU and LDLᵀ can need it, as
/// Cholesky and QR are backward stable.
std::optional<Attempt> with_strict_pivoting(Attempt attempt, const Candidates& left) {
  if (attempt.pivoting == PivotStrategy::strict) return std::nullopt;
  attempt.pivoting = PivotStrategy::strict;
  if (attempt.engine == Engine::delayed_pivots) return attempt;
  if (!left.strict_engine || attempt.method == Method::cholesky || attempt.method == Method::qr)
    return std::nullopt;
  attempt.engine = *left.strict_engine;
  return attempt;
}

/// Even partial pivoting can let LU's factors grow without bound, or cancel a pivot of a well-conditioned
/// matrix (Wright, 1993; Foster, 1994). QR is the last resort, at twice the work or more.
std::optional<Attempt> by_qr(const Attempt& attempt, const Candidates& left) {
  if (!left.qr_engine || attempt.method != Method::lu) return std::nullopt;
  return Attempt{.method = Method::qr, .precision = attempt.precision, .engine = *left.qr_engine};
}

}  // namespace

Outcome outcome_of(const Breakdown& breakdown) {
  switch (breakdown.cause) {
    case Breakdown::Cause::matrix: return {Outcome::Kind::defect, breakdown.reason};
    case Breakdown::Cause::rounding: return {Outcome::Kind::breakdown_by_rounding, breakdown.reason};
    case Breakdown::Cause::unknown: break;
  }
  return {Outcome::Kind::breakdown, breakdown.reason};
}

std::optional<Attempt> next_attempt(const Attempt& last, const Outcome& outcome, const Candidates& left) {
  using enum Outcome::Kind;
  if (left.is_trial) return std::nullopt;
  switch (outcome.kind) {
    case success:
    case out_of_steps: break;
    // The matrix is singular as it is scaled, and the scales of a maximum matching may undo that.
    case singular: return with_maximum_matching(last, left);
    // Only with a shift can a large x of a semidefinite system be told from one that has grown.
    case unsatisfied:
      if (const auto next = with_maximum_matching(last, left)) return next;
      if (last.method != Method::ldlt) return with_shift(last, left);
      if (const auto next = by_general_method(last, left)) return next;
      return with_delayed_pivots(last, left);
    // A defect is found again at no cost, so that every failure is reported in the last precision.
    case defect: return in_higher_precision(last);
    case breakdown:
      if (const auto next = as_indefinite(last, left)) return next;
      if (const auto next = in_higher_precision(last)) return next;
      if (const auto next = by_general_method(last, left)) return next;
      if (const auto next = with_delayed_pivots(last, left)) return next;
      return by_qr(last, left);
    case breakdown_by_rounding:
      if (const auto next = in_higher_precision(last)) return next;
      if (const auto next = with_shift(last, left)) return next;
      return by_general_method(last, left);
    case answer_stalled:
    case answer_imprecise:
    case test_stalled:
      if (const auto next = with_maximum_matching(last, left)) return next;
      if (const auto next = in_higher_precision(last)) return next;
      // Cholesky and LDLᵀ read one triangle, so a slight asymmetry can stall them if A is nearly singular.
      if (const auto next = by_general_method(last, left)) return next;
      if (const auto next = with_delayed_pivots(last, left)) return next;
      if (const auto next = with_strict_pivoting(last, left)) return next;
      if (outcome.kind != answer_imprecise) return by_qr(last, left);
  }
  return std::nullopt;
}

// Cholesky and LDLᵀ read one triangle, whose tiny entries may differ wholly from their mirror images.
bool may_gain_small_components(const Attempt& attempt, const Candidates& left) {
  return left.is_trial || in_higher_precision(attempt) || by_general_method(attempt, left) ||
         with_delayed_pivots(attempt, left);
}

std::optional<Breakdown> too_ill_conditioned(const WorkingPrecision& precision,
                                             std::optional<double> condition) {
  if (!condition || precision.is_last()) return std::nullopt;
  if (*condition * precision.unit_roundoff <= threshold::largest_condition_times_roundoff)
    return std::nullopt;
  return Breakdown{Status::not_converged,
                   text("the condition number is {:.0e} or more, too large for {} precision", *condition,
                        name(precision.stored))};
}

}  // namespace felsic::detail
