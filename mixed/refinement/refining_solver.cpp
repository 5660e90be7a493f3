#include "mixed/refinement/refining_solver.hpp"

#include <algorithm>

#include "core/progress.hpp"

namespace felsic::detail {
namespace {

struct Shortfall {
  Status status;
  std::string reason;
};

Shortfall not_converged(std::string reason) { return {Status::not_converged, std::move(reason)}; }

/// For a batch whose refinement has ended with an answer that is of no use.
Shortfall why_of_no_use(const BatchProgress& batch, const Assessment& assessment) {
  if (!assessment.singular && batch.is_out_of_steps()) {
    return not_converged(
        text("the matrix may be singular, and the relative residual is {:.1e} at the limit of {} iterations",
             batch.best_residual(), batch.most_steps()));
  }
  if (assessment.singular && !assessment.flagged) {
    return {Status::singular,
            text("b is inconsistent, as far as null_space can tell: the relative residual stays at "
                 "{:.1e}; make_consistent removes the part of b that no x can reach",
                 batch.best_residual())};
  }
  const std::string how_far = batch.best_residual() <= threshold::satisfying_residual
                                  ? "heavy rows hide that from its relative residual"
                                  : text("its relative residual is {:.1e}", batch.best_residual());
  return {Status::singular,
          text("the matrix is singular to working precision, and X does not satisfy the equations: {}; "
               "the method qr gives a least-squares answer",
               how_far)};
}

/// Why the batch is not solved; empty if it is.
std::optional<Shortfall> shortfall(const BatchProgress& batch, const Assessment& assessment,
                                   const StoppingCriterion& criterion, const Attempt& attempt) {
  const bool has_ended = batch.count(Phase::stalled) == 0 || is_stalled_but_stable(batch, criterion.order) ||
                         (assessment.singular && (assessment.of_use || !batch.is_out_of_steps()));
  if (has_ended) {
    if (!assessment.of_use) return why_of_no_use(batch, assessment);
    if (!criterion.tolerance || batch.best_residual() <= *criterion.tolerance) return std::nullopt;
    return not_converged(text("the tolerance {:g} is out of reach: the relative residual stays at {:.1e}",
                              *criterion.tolerance, batch.best_residual()));
  }
  if (batch.is_out_of_steps()) {
    const bool in_part = batch.lacks_small_components(criterion.order);
    return not_converged(text("{} at the limit of {} iterations",
                              in_part ? "the smallest components of X are in doubt"
                                      : text("the backward error is {:.1e}", batch.best_error()),
                              batch.most_steps()));
  }
  const bool may_have_grown = attempt.method == Method::lu && !batch.has_overflowed();
  return not_converged(cause_of_stall(batch, criterion.order, attempt.precision) +
                       (may_have_grown ? "; the method qr is stable where LU's factors grow" : ""));
}

/// Takes a finished batch into the report of the whole solve, which keeps the worst of each figure.
void add_batch(Report& report, const BatchProgress& batch, const Assessment& assessment,
               const StoppingCriterion& criterion, const Attempt& attempt) {
  report.history.resize(larger(report.history.size(), batch.history().size()), 0);
  std::ranges::transform(batch.history(), report.history, report.history.begin(),
                         [](double a, double b) { return worse(a, b); });
  report.iterations = std::ssize(report.history);
  // A tolerance can be met though the terms of the backward error overflow. No such error exceeds 1.
  const double backward_error = std::isnan(batch.best_error()) ? 1 : batch.best_error();
  report.backward_error = worse(report.backward_error.value_or(0), backward_error);
  report.relative_residual = worse(report.relative_residual.value_or(0), batch.best_residual());
  if (!std::ranges::all_of(batch.columns(), &ColumnState::is_settled)) report.forward_error_bound.reset();
  report.ill_conditioned |= assessment.flagged;
  if (auto failure = shortfall(batch, assessment, criterion, attempt);
      failure && report.status != Status::singular) {
    report.status = failure->status;
    report.reason = std::move(failure->reason);
  }
}

}  // namespace

template <class T>
RefiningSolver<T>::RefiningSolver(Stream& stream, System<T>& system, const Options& options,
                                  DeflatedFactors<T>* deflation)
    : system_(&system),
      tolerance_(options.tolerance),
      forward_(options.accuracy == Accuracy::forward),
      is_automatic_(options.precision == Precision::automatic),
      best_if_singular_(options.best_if_singular),
      survey_(stream),
      factors_(system, deflation),
      work_(stream, system, forward_),
      refinement_(system, factors_, work_, options) {}

template <class T>
RefiningSolver<T>::~RefiningSolver() = default;

template <class T>
void RefiningSolver<T>::factor(const WorkingPrecision& precision) {
  factors_.begin(system_->first_attempt(precision));
  ledger_.turn_page();
  has_learnt_ = has_decided_ = false;
  const bool is_faster = ledger_.should_begin_in_double();
  if (const auto attempt = is_faster || ledger_.last_needed_double() ? affordable_double() : std::nullopt) {
    factors_.choose(
        *attempt, is_faster
                      ? text("the last matrix got {} right-hand sides, for which double precision is faster",
                             ledger_.earlier_right_hand_sides())
                      : "the last matrix needed factors in double precision");
    has_learnt_ = is_faster;
  }
  refinement_.factor();
}

template <class T>
std::optional<Attempt> RefiningSolver<T>::affordable_double() const {
  Attempt attempt = factors_.attempt();
  if (!is_automatic_ || attempt.precision.is_last()) return std::nullopt;
  attempt.precision = double_working;
  const auto available = static_cast<double>(work_.stream().backend().available_memory());
  if (system_->more_bytes_for(attempt) > (1 - threshold::spared_memory) * available) return std::nullopt;
  return attempt;
}

template <class T>
void RefiningSolver<T>::learn() {
  if (has_decided_ || !ledger_.has_paid_for_double()) return;
  if (const auto attempt = affordable_double()) {
    // The estimate of the memory was wrong if this fails, and the solve then goes on in single precision.
    try {
      refinement_.change_to(*attempt,
                            text("after {} right-hand sides, refinement had cost as much as factoring "
                                 "in double precision",
                                 ledger_.right_hand_sides()));
      has_learnt_ = true;
    } catch (const Error& failure) {
      if (failure.code() != ErrorCode::out_of_memory || Monitor::is_stopped()) throw;
    }
  }
  has_decided_ = true;
}

template <class T>
Report RefiningSolver<T>::solve(In<T> b, Block<T> x, Op op, std::optional<double> tolerance) {
  learn();
  return refine(
      b, x, op,
      {.tolerance = tolerance ? tolerance : tolerance_, .stops_at_promise = has_learnt_ || ledger_.is_busy()},
      true);
}

template <class T>
Report RefiningSolver<T>::refine(In<T> b, Block<T> x, Op op, const Goal& goal, bool is_recorded) {
  const Stopwatch watch;
  const double earlier_factor_seconds = factors_.seconds();
  const Index earlier_gmres_iterations = refinement_.gmres_iterations();
  auto exponents = survey_.finite_exponents(b, false, "B");
  system_->reductions().merge(exponents.data(), b.columns);
  Index unknowns = x.rows;
  system_->reductions().add(&unknowns, 1);
  refinement_.factor();

  has_earlier_answers_ = false;
  next_correction_ = 0;
  // An interrupted solve must leave no trace in the later ones.
  SolveLedger ledger = ledger_;
  Report report;
  report.status = Status::solved;
  report.backward_error = report.relative_residual = 0;
  if (forward_) report.forward_error_bound = forward_error_bound(unknowns);
  for (const Range batch : Blocks(b.columns, system_->budget().batch_columns)) {
    if (factors_.breakdown() || system_->order() == 0) break;
    const Index gmres_before = refinement_.gmres_iterations();
    solve_batch({b.columns_in(batch), std::span(exponents).subspan(batch.begin, batch.size()), op},
                x.columns_in(batch), goal, report);
    // GMRES takes one column at a time.
    const Index steps = std::ssize(refinement_.progress().history()) +
                        divide_up(refinement_.gmres_iterations() - gmres_before, batch.size());
    if (is_recorded)
      ledger.record(system_->cost_model(factors_.attempt()), factors_.attempt().precision, batch.size(),
                    steps);
    Monitor::advance(static_cast<double>(batch.size()) / static_cast<double>(b.columns));
  }

  const std::optional<Breakdown>& breakdown = factors_.breakdown();
  if (breakdown) {
    report.status = breakdown->status;
    report.reason = breakdown->reason;
  }
  report.ill_conditioned |= !breakdown && refinement_.may_be_singular();
  // An augmented system may yet find that X is of no use.
  factors_.describe(report);
  if (has_earlier_answers_)
    report.remedy += "; X is that of the earlier LU, whose small components are better";
  report.ill_conditioned |= report.status == Status::singular;
  if (breakdown || (report.status == Status::singular && !best_if_singular_)) {
    kernels<Elementwise<T>>(work_.stream())
        .fill(work_.stream(), x, T(std::numeric_limits<double>::quiet_NaN()));
    report.backward_error = report.relative_residual = std::nullopt;
  }
  if (report.ill_conditioned || !report.solved()) report.forward_error_bound.reset();
  report.gmres_iterations = refinement_.gmres_iterations() - earlier_gmres_iterations;
  report.seconds.refine = watch.seconds() - (factors_.seconds() - earlier_factor_seconds);
  Monitor::throw_if_stopped();
  ledger_ = ledger;
  return report;
}

template <class T>
void RefiningSolver<T>::solve_batch(const RightHandSides<T>& sides, Block<T> x, const Goal& goal,
                                    Report& report) {
  refinement_.solve(sides, x, goal);
  add_batch(report, refinement_.progress(), refinement_.assessment(),
            {.order = system_->order(), .tolerance = goal.tolerance}, factors_.attempt());
  if (refinement_.assessment().is_earlier) has_earlier_answers_ = true;
  next_correction_ = worse(next_correction_, refinement_.assessment().next_correction);
}

template class RefiningSolver<double>;
template class RefiningSolver<Complex<double>>;

}  // namespace felsic::detail
