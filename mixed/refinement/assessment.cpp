#include "mixed/refinement/assessment.hpp"

#include <algorithm>

#include "mixed/refinement/usefulness.hpp"

namespace felsic::detail {
namespace {

/// Factors understate A⁻¹ if a pivot was raised, an entry was lost, A is too much for their precision, or QR
/// may have cut its rank.
template <class T>
Witness witness_of(const Evidence<T>& e) {
  if (e.factors.info().perturbed_pivots > 0 || e.work.system().scales().underflows) return Witness::none;
  if ((!e.situation.precision.is_last() || e.situation.has_condition) && e.singularity.may_be_singular())
    return Witness::none;
  if (e.factors.attempt().pivoting != PivotStrategy::shifted) return Witness::inverse;
  return e.singularity.factors_suffice() ? Witness::shifted : Witness::none;
}

template <class T>
bool is_of_use(const Evidence<T>& e, Witness witness) {
  return answers_are_of_use(e.work, e.factors.factorization(), witness, e.progress,
                            {.order = e.situation.order, .tolerance = e.tolerance});
}

/// For a matrix that the null-vector test has cleared. Forward accuracy has its own evidence that x is right.
template <class T>
bool answers_show_singularity(const Evidence<T>& e) {
  if (e.situation.forward) return false;
  if (has_enormous_answer(e.progress)) return true;
  if (!e.work.system().scales().may_hide_condition) return false;
  return std::ranges::count(run_perturbation_test(e.work, e.factors.factorization(),
                                                  threshold::singular_within, 1, &e.perturbation),
                            true) > 0;
}

/// `by_errors` is the outcome that the backward errors and the null-vector test give.
template <class T>
Outcome outcome_if_flagged(const Evidence<T>& e, const Outcome& by_errors, bool of_use) {
  using enum Outcome::Kind;
  if (by_errors.kind == out_of_steps) return by_errors;
  if (!of_use) {
    // Factors that have cleared the null-vector test are sound, and later right-hand sides may need them.
    if (!e.singularity.may_be_singular()) return {singular};
    if (e.singularity.factors_suffice()) return {unsatisfied};
    return {test_stalled, cause_of_stall(e.progress, e.situation.order, e.situation.precision)};
  }
  // Factors that had grown enough for z to overflow would not have given stable answers.
  const bool is_final =
      e.situation.singular || (by_errors.kind == test_stalled && e.singularity.has_overflowed());
  return is_final ? Outcome{singular} : by_errors;
}

}  // namespace

template <class T>
bool is_inconsistent(const Evidence<T>& evidence) {
  const BatchProgress& progress = evidence.progress;
  DeflatedFactors<T>* deflation = evidence.factors.deflation();
  if (deflation == nullptr || progress.count(Phase::stalled) == 0 ||
      progress.test().phase() != Phase::finished)
    return false;
  // Factors that shrink z by themselves shrink any error, and would have brought a consistent residual lower.
  const bool is_far = evidence.situation.precision.is_last() && !evidence.singularity.needs_krylov() &&
                      !progress.has_overflowed() && progress.best_residual() > threshold::satisfying_residual;
  return is_far || deflation->leaves_only_inconsistency(evidence.work);
}

template <class T>
Assessment assess(const Evidence<T>& evidence) {
  using enum Outcome::Kind;
  const Situation& situation = evidence.situation;
  Assessment found{.outcome = outcome_of(evidence.progress, situation.order, evidence.factors.attempt()),
                   .flagged = evidence.singularity.may_be_singular() ||
                              is_stalled_but_stable(evidence.progress, situation.order),
                   .singular = situation.singular};
  const Outcome::Kind kind = found.outcome.kind;
  const bool will_be_replaced = !situation.precision.is_last() && kind != success && kind != out_of_steps;
  if (will_be_replaced) return found;
  if (evidence.work.map().is_augmented()) {
    const FactorInfo& info = evidence.factors.info();
    if (info.weight_ratio > 1 &&
        (evidence.work.map().equation == Equation::least_norm || info.advice.has_stalled()))
      found.next_correction = next_correction(evidence.work, evidence.factors.factorization());
    return found;
  }

  if (!found.flagged && kind == answer_stalled && is_inconsistent(evidence))
    return {.outcome = {singular},
            .singular = true,
            .of_use = is_of_use(evidence, Witness::none) ||
                      evidence.factors.deflation()->defect_explains(evidence.work, evidence.progress)};
  found.flagged = found.flagged || (kind == success && answers_show_singularity(evidence));
  if (!found.flagged) return found;
  found.of_use = is_of_use(evidence, witness_of(evidence));
  found.outcome = outcome_if_flagged(evidence, found.outcome, found.of_use);
  return found;
}

#define FELSIC_INSTANTIATE(T)                        \
  template bool is_inconsistent(const Evidence<T>&); \
  template Assessment assess(const Evidence<T>&);
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
