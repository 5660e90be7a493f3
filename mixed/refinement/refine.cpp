// Mixed-precision iterative refinement (Wilkinson, 1963; Moler, 1967; Langou and others, 2006):
//
//   factor A ≈ M in a low precision;  x = M⁻¹ b
//   repeat:  r = b - A x in a high precision;  solve A dx ≈ r with the help of M;  x += dx
//
// Where that stalls it tries a stronger corrector, and then the next attempt at factors. docs/algorithms.md
// has the whole scheme. Each decision is a rule in a file of its own beside this one.
#include "mixed/refinement/refine.hpp"

#include <algorithm>

#include "core/progress.hpp"
#include "mixed/refinement/least_squares_verdict.hpp"

namespace felsic::detail {

template <class T>
void Refinement<T>::solve(const RightHandSides<T>& sides, Block<T> x, const Goal& goal) {
  goal_ = goal;
  progress_.begin_batch();
  // Unstable factors may yet suit this b, and get small components that QR's normwise errors would drown.
  std::optional<BatchProgress> stored;
  for (bool goes_on = true; goes_on;) {
    const Outcome outcome = run_attempt(sides);
    if (outcome.kind == Outcome::Kind::test_stalled && has_small_components(evidence())) {
      work_->store(x);
      stored = progress_;
    }
    goes_on = escalate(outcome);
  }
  if (factors_->breakdown()) return;
  assessment_.is_earlier = stored && assessment_.outcome.kind == Outcome::Kind::success &&
                           !assessment_.flagged && !has_small_components(evidence());
  if (stored && assessment_.is_earlier)
    progress_.go_back_to(*stored);
  else
    work_->store(x);
}

template <class T>
std::optional<Attempt> Refinement<T>::attempt_after(const Outcome& outcome) const {
  Candidates left = system_->candidates();
  // A caller who names Cholesky and gives a null space means a semidefinite matrix.
  left.shift |= factors_->deflation() != nullptr;
  if (keeps_method_) left.general_method.reset();
  return next_attempt(factors_->attempt(), outcome, left);
}

template <class T>
bool Refinement<T>::escalate(const Outcome& outcome) {
  const std::optional<Attempt> next = attempt_after(outcome);
  if (next) factors_->move_to(*next, outcome);  // kept for later solves
  return next.has_value();
}

template <class T>
Outcome Refinement<T>::run_attempt(const RightHandSides<T>& sides) {
  if (Outcome factored = ensure_factors(); factored.kind != Outcome::Kind::success) return factored;
  const SingularityVerdict earlier = singularity_;
  try {
    run_stages(sides);
    if (is_newly_singular() && !progress_.is_out_of_steps()) run_stages(sides);
    assessment_ = assess(evidence());
  } catch (...) {
    // A stalled test would otherwise flag the next solve, and not send it on to better factors.
    singularity_ = earlier;
    throw;
  }
  return assessment_.outcome;
}

template <class T>
void Refinement<T>::run_stages(const RightHandSides<T>& sides) {
  const std::vector<Stage> stages = begin_attempt(sides);  // x = 0, r = b
  const bool is_b_zero = std::ranges::all_of(sides.exponents, &ExponentRange::all_zero);
  take_first_step(stages.front(), is_b_zero);  // x = M⁻¹ b
  iterate(stages.front());
  for (const Stage stage : std::span(stages).subspan(1)) {
    if (stage.is_krylov()) singularity_.review_factors(progress_);
    if (stage.is_krylov() && (is_newly_singular() || singularity_.factors_suffice())) break;
    if (!is_worth_trying(stage, progress_, situation_)) continue;
    if (stage.is_krylov() && progress_.best_residual() > threshold::satisfying_residual &&
        is_inconsistent(evidence()))
      break;
    resume_stalled();
    iterate(stage);
  }
  if (singularity_.needs_test()) conclude_singularity_test(stages);
}

template <class T>
void Refinement<T>::iterate(Stage stage) {
  Corrector<T>& corrector = correctors_.of(stage.corrector);
  corrector.begin(situation_);
  for (;;) {
    Monitor::checkpoint();
    progress_.enforce_limits(criterion(stage), corrector.is_exhausted());
    if (!progress_.any(Phase::running)) return examine_stalled_test(stage);
    corrector.correct(*work_, factors_->factorization(), progress_);  // x += dx ≈ A⁻¹ r
    // GMRES may combine its directions with huge coefficients, which magnify their rounding along the null
    // space.
    if (stage.is_krylov()) remove_null_space(progress_.with_test(Phase::running));
    if (!finish_lone_test(stage)) measure_step(stage);
  }
}

template <class T>
void Refinement<T>::measure_step(Stage stage) {
  const Range answers = progress_.right_hand_sides(Phase::running);
  work_->update_residuals(progress_.with_test(Phase::running), stage.residual);  // r = b - A x
  work_->update_backward_errors(answers);                                        // ω = max |r| / d
  work_->subtract_low_parts(answers);
  StepMeasures step = work_->measures(answers, progress_.test().phase() == Phase::running);
  if (forward_ && situation_.forward) step.forward_errors = forward_->finish_step(answers);  // ‖dx‖ / ‖x‖
  for (const Range improved : progress_.record(step, criterion(stage))) work_->keep(improved);
}

// The test is judged by ‖z‖ alone, so its last step needs no residual.
template <class T>
bool Refinement<T>::finish_lone_test(Stage stage) {
  if (progress_.count(Phase::running) > 0) return false;
  work_->update_sizes(progress_.with_test(Phase::running));
  const StepMeasures step = work_->measures({}, true);
  if (!(step.test_size <= threshold::cleared_size)) return false;
  progress_.record(step, criterion(stage));
  return true;
}

// What follows sets the loop up.

template <class T>
Refinement<T>::Refinement(System<T>& system, CurrentFactors<T>& factors, Workspace<T>& work,
                          const Options& options)
    : system_(&system),
      factors_(&factors),
      work_(&work),
      correctors_(work.stream(), system.reductions()),
      perturbation_(work.stream()),
      progress_(options.max_iterations.value_or(unlimited)) {
  if (options.accuracy == Accuracy::forward) forward_.emplace(work);
}

template <class T>
void Refinement<T>::factor() {
  while (escalate(ensure_factors())) continue;
}

template <class T>
void Refinement<T>::change_to(const Attempt& attempt, std::string why) {
  CurrentFactors<T> earlier = *factors_;
  // Forward accuracy also needs to know that the new factors contract every error.
  const bool stays_cleared = earlier.is_current() && singularity_.is_cleared() && !forward_ &&
                             attempt.method == earlier.attempt().method;
  factors_->choose(attempt, std::move(why));
  try {
    ensure_factors();
  } catch (...) {
    factors_->return_to(std::move(earlier));
    throw;
  }
  if (stays_cleared) singularity_.record(NullVectorTest(Phase::finished));
}

template <class T>
Outcome Refinement<T>::ensure_factors() {
  if (!factors_->is_current()) {
    work_->forget_matrix();
    perturbation_.forget();
    factors_->factor();
    singularity_ = {factors_->attempt().precision, factors_->info().condition};
    Monitor::begin(Activity::refinement);
  }
  const std::optional<Breakdown>& breakdown = factors_->breakdown();
  return breakdown ? outcome_of(*breakdown) : Outcome{};
}

// New factors may have new scales, so every attempt loads B anew.
template <class T>
std::vector<Stage> Refinement<T>::begin_attempt(const RightHandSides<T>& sides) {
  situation_ = {.right_hand_sides = sides.b.columns,
                .exact_residual_columns = work_->stream().backend().tuning.exact_residual_columns,
                .forward = forward_ && !further_steps_add_noise(factors_->info(), system_->map_for(sides.op)),
                .has_tolerance = goal_.tolerance.has_value(),
                .precision = factors_->attempt().precision,
                .has_condition = factors_->info().condition.has_value(),
                .budget = system_->budget(),
                .order = system_->order(),
                .singular = singularity_.is_shown() && !system_->map_for(sides.op).is_augmented()};
  situation_.small_components = !situation_.singular && !system_->map_for(sides.op).is_augmented() &&
                                may_gain_small_components(factors_->attempt(), system_->candidates());
  work_->load(sides);
  if (forward_) forward_->begin_attempt(situation_.precision);
  progress_.begin_attempt(sides.b.columns, singularity_.needs_test());
  return stages_for(situation_);
}

// The residual of x = 0 is b, so the first correction needs no pass over A. z joins in after it.
// `factor_report` runs the test beside b = 0, which needs no pass through the factors either.
template <class T>
void Refinement<T>::take_first_step(Stage stage, bool is_b_zero) {
  const Range answers = progress_.right_hand_sides(Phase::running);
  if (is_b_zero)
    kernels<Elementwise<T>>(work_->stream())
        .fill(work_->stream(), work_->vectors().dx.columns_in(answers), T(0));
  else
    correct_plainly(*work_, factors_->factorization(), answers);
  const bool with_test = progress_.test().phase() == Phase::running;
  if (with_test) draw_for_test(0);
  measure_step(stage);
  if (with_test) perturb_test_equation(*work_);
}

// With a null space given, the test asks whether A is singular beyond it.
template <class T>
void Refinement<T>::draw_for_test(int draw) {
  draw_test_vector(*work_, draw);
  remove_null_space({work_->test_column(), work_->test_column() + 1});
}

template <class T>
void Refinement<T>::remove_null_space(Range columns) {
  if (DeflatedFactors<T>* deflation = factors_->deflation())
    deflation->remove_null_space(work_->map().op(), work_->vectors().x.columns_in(columns));
}

// The answers go back to their best iterates, and z to its draw.
template <class T>
void Refinement<T>::resume_stalled() {
  const Range stalled = progress_.with_test(Phase::stalled);
  const bool with_test = progress_.test().phase() == Phase::stalled;
  progress_.resume_stalled();
  work_->return_to_best();
  if (with_test) draw_for_test(0);
  work_->update_residuals(stalled, ResidualKind::double_double);
  // The next corrector weighs the rows by these errors' denominators.
  work_->update_backward_errors(stalled);
  work_->subtract_low_parts(stalled);
  if (with_test) progress_.restart_test(work_->measures({}, true).test_size);
}

template <class T>
void Refinement<T>::examine_stalled_test(Stage stage) {
  if (progress_.test().phase() == Phase::stalled && situation_.precision.is_last())
    singularity_.examine(measure_test_vector(*work_), stage.is_krylov());
}

template <class T>
bool Refinement<T>::is_newly_singular() const {
  return singularity_.is_shown() && !situation_.singular && !work_->map().is_augmented();
}

// Further draws of z go through the stage that cleared the first.
template <class T>
void Refinement<T>::conclude_singularity_test(std::span<const Stage> stages) {
  const Stage stage = singularity_.needs_krylov() ? stages.back() : stages.front();
  const int draws = singularity_.draws_needed(progress_.test());
  for (int draw = 1; draw < draws && progress_.test().phase() == Phase::finished; ++draw) {
    progress_.restart_test();
    draw_for_test(draw);
    measure_step(stage);
    perturb_test_equation(*work_);
    iterate(stage);
  }
  singularity_.record(progress_.test());
}

template <class T>
StoppingCriterion Refinement<T>::criterion(Stage stage) const {
  return {.order = system_->order(),
          .tolerance = goal_.tolerance,
          .forward = situation_.forward,
          .negligible_corrections =
              corrections_can_prove(factors_->info(), work_->map())
                  ? negligible_corrections_needed(stage, work_->map().is_augmented(),
                                                  forward_ && forward_->is_noisy(), situation_.precision)
                  : std::nullopt,
          .small_components = situation_.small_components,
          .singular = situation_.singular,
          .stops_at_promise = (goal_.stops_at_promise || situation_.budget.stops_at_promise) &&
                              situation_.precision.is_last() && !situation_.forward && !situation_.singular &&
                              !singularity_.may_be_singular() && !work_->map().is_augmented()};
}

template class Refinement<double>;
template class Refinement<Complex<double>>;

}  // namespace felsic::detail
