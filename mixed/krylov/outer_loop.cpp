#include "mixed/krylov/outer_loop.hpp"

#include "core/remedy.hpp"
#include "core/stopwatch.hpp"
#include "core/text.hpp"
#include "mixed/krylov/constants.hpp"
#include "mixed/null_space/null_space.hpp"

namespace felsic::detail {
namespace {

std::string_view cause_of(Ending ending) {
  switch (ending) {
    case Ending::iteration_limit: return "the limit on iterations was reached";
    case Ending::stagnation: return "the residual stagnated";
    case Ending::breakdown: return "the method broke down";
    case Ending::callback: return "the callback stopped it";
    case Ending::converged: break;
  }
  return "";
}

template <class T>
bool have_same_pattern(Stream& stream, const Pattern& a, const Pattern& b) {
  if (a.rows != b.rows || a.entries != b.entries) return false;
  if (a.offsets == b.offsets && a.indices == b.indices) return true;
  auto* differs = stream.result_slot<Index>();
  sparse_kernels<Preconditioning<T>>(stream).compare_patterns(stream, a, b, differs);
  return download(stream, differs) == 0;
}

}  // namespace

template <DoubleScalar T>
Report OuterLoop<T>::solve(const DeviceScalar<T>* b, int b_exponent, DeviceScalar<T>* x, View<T> shown) {
  shown_ = shown;
  history_.clear();
  cycle_ = {};
  search_.start();
  follow_search();
  iterate_.start(b, b_exponent, x);
  first_residual_ = iterate_.residual();
  const Ending ending = std::isfinite(iterate_.residual()) ? run_to_the_end() : Ending::breakdown;
  if (ending == Ending::converged) search_.keep();
  Report report = report_of(ending);
  if (ending == Ending::converged || ending == Ending::callback) return report;
  // Large rows may hide the inconsistency from the plain norm, by which `explain_failure` judges.
  const auto part = iterate_.inconsistency();
  if (part && part->scaled.norm >= nullity::explained_share * iterate_.best_norms().scaled.norm)
    blame_b(report, part->scaled.norm, true);
  return report;
}

template <DoubleScalar T>
void OuterLoop<T>::add_preconditioned(const DeviceScalar<T>* b, int b_exponent, DeviceScalar<T>* x) {
  const double scale = krylov::residual_scale_up(b_exponent);
  inner_->set_residual(b, scale);
  inner_->apply_preconditioner();
  inner_->flush_correction(x, scale);
}

template <DoubleScalar T>
Ending OuterLoop<T>::run_to_the_end() {
  while (true) {
    if (const auto ending = run_cycles()) return *ending;
    const double shortfall_before = krylov::shortfall(iterate_.best_norms());
    iterate_.begin_carrying();
    const Ending ending = run_cycles().value_or(Ending::stagnation);
    const RoundedSum sum = iterate_.end_carrying();
    if (sum != RoundedSum::accepted) keep_last_iterate();
    if (!history_.empty()) history_.back() = iterate_.best_residual();
    if (sum == RoundedSum::accepted) return Ending::converged;
    if (ending != Ending::converged) return ending;
    if (cycle_.ending) return *cycle_.ending;
    if (sum == RoundedSum::singular) return Ending::stagnation;
    // The sum passed, and its rounding did not: the corrections cancelled much of x, or x is out of range.
    if (!krylov::cycle_gained(shortfall_before, krylov::shortfall(iterate_.best_norms()), true, Fault::none))
      return Ending::stagnation;
  }
}

template <DoubleScalar T>
std::optional<Ending> OuterLoop<T>::run_cycles() {
  using enum krylov::AfterCycle;
  if (should_carry()) return std::nullopt;
  search_.begin_period(iterations(), iterate_.best_residual());
  for (int failed_cycles = 0; !has_converged();) {
    const double residual_before = iterate_.residual();
    run_cycle(failed_cycles);
    if (has_converged()) break;
    keep_last_iterate();
    if (cycle_.ending) return cycle_.ending;
    // What went wrong in such a cycle may be due to the rounding of x, so nothing else is blamed yet.
    if (should_carry() || is_held_by_defect(residual_before)) return std::nullopt;
    // CG was sound so far, and its last x has the least error in A's norm, whatever its residual.
    if (!cycle_.ill_conditioned || cycle_.fault != Fault::none) iterate_.return_to_best();
    search_.correct(iterate_.best_residual());
    const auto next =
        krylov::after_cycle(verdict(residual_before), failed_cycles, precision_, may_use_minres());
    switch (next) {
      case restart: failed_cycles = 0; break;
      case lower_target: ++failed_cycles; break;
      case raise_precision: fall_back(); break;
      case switch_to_minres: method_ = Method::minres; break;
      case replace_preconditioner:
        if (!change_preconditioner(std::nullopt)) return Ending::stagnation;
        failed_cycles = 0;
        break;
      case report_breakdown:
      case report_stagnation: {
        const Ending failure = next == report_breakdown ? Ending::breakdown : Ending::stagnation;
        if (!change_preconditioner(failure)) return failure;
        failed_cycles = 0;
      }
    }
  }
  return Ending::converged;
}

template <DoubleScalar T>
double OuterLoop<T>::goal() const {
  if (!problem_.has_default_rule()) return problem_.options->tolerance;
  return krylov::default_goal(iterate_.best_norms(), iterate_.steering());
}

template <DoubleScalar T>
bool OuterLoop<T>::has_converged() const {
  if (!problem_.has_default_rule()) return iterate_.best_residual() <= problem_.options->tolerance;
  return krylov::shortfall(iterate_.best_norms()) <= 1;
}

template <DoubleScalar T>
bool OuterLoop<T>::should_carry() const {
  return problem_.has_default_rule() && !has_converged() &&
         krylov::should_carry(iterate_.best_norms(), iterate_.steering());
}

template <DoubleScalar T>
bool OuterLoop<T>::is_held_by_defect(double residual_before) const {
  const krylov::CycleVerdict last = verdict(residual_before);
  return problem_.has_default_rule() && (!last.gained || last.abandoned || last.fault != Fault::none) &&
         !cycle_.ill_conditioned && krylov::may_be_held_by_defect(iterate_.best_norms(), iterate_.steering());
}

template <DoubleScalar T>
void OuterLoop<T>::run_cycle(int failed_cycles) {
  const double residual = iterate_.residual();
  const Index earlier_iterations = iterations();
  cycle_ = {.goal = goal(),
            .target = krylov::cycle_target(residual, goal(), failed_cycles, method_, iteration_precision()),
            .residual_scale = iterate_.normalizing_scale(),
            .peak = residual,
            .lowest = {residual, earlier_iterations}};
  // This converts between relative residuals and the inner iteration's absolute ones.
  const double b_norm = iterate_.b_norm_times(cycle_.residual_scale);

  send_residual();
  cycle_.fault = inner_->run(
      method_, residual * b_norm, cycle_.target * b_norm,
      [&](double norm) { return record_iteration(norm / b_norm); },
      iteration_precision().is_last() ? nullptr : &cycle_.lanczos);
  flush_correction();

  if (iterations() > earlier_iterations) history_.back() = iterate_.residual();
  if (cycle_.fault == Fault::none && !std::isfinite(iterate_.residual())) cycle_.fault = Fault::breakdown;
}

template <DoubleScalar T>
Next OuterLoop<T>::record_iteration(double estimate) {
  history_.push_back(estimate);
  if (estimate < cycle_.lowest.value) cycle_.lowest = {estimate, iterations()};
  const auto& callback = problem_.options->callback;
  if (iterations() >= iteration_limit_) cycle_.ending = Ending::iteration_limit;
  // GMRES forms dx only at the end of a cycle.
  if (callback && problem_.options->last_iterate && method_ != Method::gmres) show_iterate();
  if (callback && !callback(iterations(), estimate)) cycle_.ending = Ending::callback;
  if (cycle_.ending || estimate <= cycle_.target || !std::isfinite(estimate)) return Next::stop;
  cycle_.stalled = problem_.may_change_preconditioner &&
                   search_.record(method_, iterations(), iteration_limit_, estimate, cycle_.goal);
  if (precision_.is_last()) return cycle_.stalled ? Next::stop : Next::go_on;

  if (cycle_.stalled || is_too_slow()) {
    cycle_.abandoned_because = "the iteration was too slow";
    return Next::stop;
  }
  if (iteration_precision().is_last()) return Next::go_on;
  if (is_too_ill_conditioned(estimate)) {
    cycle_.ill_conditioned = true;
    cycle_.abandoned_because = "CG found the matrix too ill-conditioned for single precision";
    return Next::stop;
  }
  cycle_.peak = larger(cycle_.peak, estimate);
  if (krylov::should_replace_residual(method_, estimate, cycle_.peak)) return replace_residual(estimate);
  return Next::go_on;
}

// The sum x + dx is formed apart, so that being watched does not change the iteration's rounding.
template <DoubleScalar T>
void OuterLoop<T>::show_iterate() {
  const Index n = problem_.order;
  const View<T> sum(shown_memory_.aligned(n, 1).data, n, 1, n, problem_.queue->device());
  iterate_.write_present(block_of(sum).data);
  inner_->add_correction(block_of(sum).data, cycle_.residual_scale);
  if (problem_.null_space != nullptr) problem_.null_space->remove_from(block_of(sum));
  felsic::copy<T>(*problem_.queue, sum, shown_);
}

template <DoubleScalar T>
void OuterLoop<T>::keep_last_iterate() {
  if (cycle_.ending && problem_.options->last_iterate) iterate_.prefer_present();
}

template <DoubleScalar T>
bool OuterLoop<T>::is_too_slow() const {
  if (krylov::is_wandering(method_, iterations(), cycle_.lowest, first_residual_)) return true;
  if (!problem_.has_default_rule())
    return krylov::is_too_slow(iterations(), cycle_.lowest, iteration_limit_, cycle_.goal);
  // What counts is the digits that are left, and a goal far below the tolerance would hide those.
  const double left = cycle_.lowest.value * (krylov::plain_tolerance / cycle_.goal);
  return krylov::is_too_slow(iterations(), {left, cycle_.lowest.iteration}, iteration_limit_,
                             krylov::plain_tolerance);
}

template <DoubleScalar T>
bool OuterLoop<T>::is_too_ill_conditioned(double estimate) const {
  return method_ == Method::cg && krylov::should_estimate_condition(iterations(), estimate, cycle_.goal) &&
         cycle_.lanczos.condition_exceeds(
             krylov::condition_limit(problem_.order, problem_.preconditioner, precision_));
}

template <DoubleScalar T>
Next OuterLoop<T>::replace_residual(double estimate) {
  flush_correction();
  const double residual = iterate_.residual();
  if (krylov::has_drifted(estimate, residual)) {
    cycle_.abandoned_because = "the iteration's residual drifted from the true one";
    return Next::stop;
  }
  send_residual();
  cycle_.peak = history_.back() = residual;
  return residual <= cycle_.target ? Next::stop : Next::go_on_replaced;
}

// The inner iteration gets r, and starts from dx = 0.
template <DoubleScalar T>
void OuterLoop<T>::send_residual() {
  inner_->set_residual(iterate_.r(), cycle_.residual_scale / iterate_.residual_scale_up());
}

// x = x + dx, and r = b - A x.
template <DoubleScalar T>
void OuterLoop<T>::flush_correction() {
  inner_->flush_correction(iterate_.x(), cycle_.residual_scale / iterate_.correction_scale());
  // dx is clear of the null space only to its own precision.
  if (problem_.null_space != nullptr)
    problem_.null_space->remove_from(column_at(iterate_.x(), problem_.order));
  iterate_.recompute_residual();
}

template <DoubleScalar T>
krylov::CycleVerdict OuterLoop<T>::verdict(double residual_before) const {
  const bool met_target = cycle_.lowest.value <= cycle_.target;
  return {.gained = krylov::cycle_gained(residual_before, iterate_.residual(), met_target, cycle_.fault),
          .fault = cycle_.fault,
          .abandoned = !cycle_.abandoned_because.empty(),
          .stalled = cycle_.stalled};
}

// A method that the caller named is never changed, and MINRES takes over CG's preconditioner.
template <DoubleScalar T>
bool OuterLoop<T>::may_use_minres() const {
  return problem_.options->method == Method::automatic && inner_->has_definite_preconditioner();
}

template <DoubleScalar T>
void OuterLoop<T>::fall_back() {
  std::string_view cause = cycle_.abandoned_because;
  if (cause.empty())
    cause = cycle_.fault == Fault::none ? "the true residual stopped falling" : cause_of(Ending::breakdown);
  fallback_ = text("{}, at iteration {} and a relative residual of {:.1e}", cause, iterations(),
                   iterate_.best_norms().plain.norm);
  precision_ = precision_.next().value_or(precision_);
  // The old iteration's memory is released first, so that the two need not fit together.
  inner_.reset();
  set_up();
  search_.begin_period(iterations(), iterate_.best_residual());
}

template <DoubleScalar T>
bool OuterLoop<T>::change_preconditioner(std::optional<Ending> failure) {
  // Negative curvature is a fact about A. But multigrid meets a singular A's zero curvature much sooner than
  // others do.
  const bool blames_a =
      cycle_.fault == Fault::indefinite &&
      !(problem_.preconditioner == Preconditioner::amg && krylov::is_flat(inner_->curvatures()));
  if (!problem_.may_change_preconditioner || blames_a) return false;
  // A carried residual is free of the rounding of x.
  if (failure && !iterate_.is_carrying() &&
      !krylov::may_blame_preconditioner(iterate_.best_residual(), iterate_.best_backward_error()))
    return false;
  if (!search_.move_on(method_, iterations(), failure, problem_.may_change_to_multigrid)) return false;
  follow_search();
  search_.begin_period(iterations(), iterate_.best_residual());
  return true;
}

template <DoubleScalar T>
void OuterLoop<T>::follow_search() {
  if (problem_.preconditioner == search_.present()) return;
  problem_.preconditioner = search_.present();
  inner_.reset();
  set_up();
}

template <DoubleScalar T>
OuterLoop<T>::OuterLoop(KrylovProblem<T> problem)
    : problem_(std::move(problem)),
      iteration_limit_(
          problem_.options->max_iterations.value_or(krylov::default_iteration_limit(problem_.order))),
      method_(problem_.method),
      precision_(problem_.precision),
      iterate_(problem_),
      search_(problem_.preconditioner),
      shown_memory_(problem_.stream()) {}

template <DoubleScalar T>
void OuterLoop<T>::set_up() {
  if (inner_) return;
  const Stopwatch watch;
  iterate_.take_matrix();
  keep_pattern();
  inner_ = make_inner_iteration(problem_, precision_, iterate_.row_divisors());
  problem_.stream().synchronize();
  setup_seconds_ += watch.seconds();
}

// The caller may have freed or rewritten borrowed arrays by the next matrix. Only multigrid's analysis is
// worth a copy.
template <DoubleScalar T>
void OuterLoop<T>::keep_pattern() {
  pattern_.reset();
  if (!problem_.matrix) return;
  const Csr<T>& a = *problem_.matrix;
  const Device device = a.memory_location();
  if (!a.offsets().is_borrowed() && !a.indices().is_borrowed())
    pattern_ = {a.offsets(), a.indices()};
  else if (problem_.preconditioner == Preconditioner::amg)
    pattern_ = {a.offsets().to(device), a.indices().to(device)};
}

template <DoubleScalar T>
bool OuterLoop<T>::can_update_to(const KrylovProblem<T>& problem) const {
  if (!inner_ || !problem.matrix || !pattern_) return false;
  // The method is compared because Jacobi takes moduli for some methods only.
  return problem.preconditioner == problem_.preconditioner && problem.method == problem_.method &&
         problem.precision == precision_ &&
         have_same_pattern<DeviceScalar<T>>(problem_.stream(), rows_of(*problem.matrix), pattern_->view());
}

template <DoubleScalar T>
void OuterLoop<T>::update_to(KrylovProblem<T> problem) {
  const Stopwatch watch;
  problem_ = std::move(problem);
  method_ = problem_.method;
  fallback_.clear();
  search_ = PreconditionerSearch(problem_.preconditioner);
  iterate_.take_matrix();
  inner_->update_values(iterate_.row_divisors());
  problem_.stream().synchronize();
  setup_seconds_ = watch.seconds();
}

template <DoubleScalar T>
Report OuterLoop<T>::report_of(Ending ending) const {
  Report report;
  report.ending = ending;
  const krylov::ResidualNorms& norms = iterate_.best_norms();
  report.relative_residual = norms.plain.norm;
  if (problem_.matrix) report.backward_error = iterate_.best_backward_error();
  report.iterations = iterations();
  report.history = history_;
  if (ending == Ending::converged) {
    report.status = Status::solved;
    return report;
  }
  const bool indefinite = ending == Ending::breakdown && cycle_.fault == Fault::indefinite;
  report.status = indefinite ? Status::not_positive_definite : Status::not_converged;
  report.reason = text("{} after {} iterations, at a relative residual of {:.1e}",
                       indefinite ? "CG found the matrix not positive definite" : cause_of(ending),
                       iterations(), norms.plain.norm);
  if (problem_.has_default_rule() && norms.plain.norm <= krylov::plain_tolerance)
    report.reason += text(", which is {:.1e} with the rows scaled alike", norms.scaled.norm);
  const bool is_unbounded = ending == Ending::breakdown && cycle_.fault == Fault::unbounded;
  if (is_unbounded || (indefinite && krylov::is_flat(inner_->curvatures()))) {
    report.reason += text("; {}, so if A is singular, give all its null vectors as null_space",
                          is_unbounded ? "X grew without bound" : "the curvature was zero up to rounding");
  }
  return report;
}

template <DoubleScalar T>
void OuterLoop<T>::describe(Report& report) const {
  report.method = method_;
  report.storage = Storage::sparse;
  report.preconditioner = problem_.preconditioner;
  report.factor_precision = precision_.stored;
  // A Krylov method has no large matrix products, so `precision_.products` does not apply.
  report.arithmetic = with_scalar<DeviceScalar<T>>(
      precision_.stored, []<class Low>(std::type_identity<Low>) { return plain_arithmetic<Low>; });
  report.fallback = fallback_;
  report.seconds.factor = setup_seconds_;
  inner_->describe(report);
  report.remedy = joined_remedies(search_.remedy(), report.remedy);
}

template class OuterLoop<double>;
template class OuterLoop<std::complex<double>>;

}  // namespace felsic::detail
