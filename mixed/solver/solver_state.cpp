#include "mixed/solver/solver_state.hpp"

#include "core/progress.hpp"
#include "dense/arguments.hpp"
#include "mixed/solver/exhaustion.hpp"
#include "mixed/solver/from_triangle.hpp"
#include "mixed/solver/given_columns.hpp"
#include "mixed/solver/option_checks.hpp"

namespace felsic::detail {

namespace {

const char* words_for(MatrixForm form) {
  return form == MatrixForm::function ? "an operator" : form == MatrixForm::dense ? "dense" : "sparse";
}

template <class T>
MatrixTraits traits_of(const Csr<T>& a) {
  return {.form = MatrixForm::sparse, .rows = a.rows(), .columns = a.columns(), .entries = a.entries()};
}

}  // namespace

template <DoubleScalar T>
SolverState<T>::SolverState(Options options) : options_(std::move(options)) {
  if (!has_null_space(options_) && !has_columns(options_.krylov.near_null_space)) return;
  if (options_.queue) {
    refuse_capture(*options_.queue, "a solver");
    // The copy is made outside the queue, in which the caller may still be writing the columns.
    options_.queue->synchronize();
  }
  null_space_ = take_columns<T>(options_.null_space, "null_space");
  near_null_space_ = take_near_null_space<T>(options_.krylov.near_null_space);
}

template <DoubleScalar T>
Route SolverState<T>::begin_load(const MatrixTraits& a, View<const T> values) {
  if (options_.queue) refuse_capture(*options_.queue, "a solver");
  if (placement_) {
    require(a.form == traits_.form, "the solver was made from {}{}{}, and A is {}",
            traits_.form == MatrixForm::function ? "" : "a ", words_for(traits_.form),
            traits_.form == MatrixForm::function ? "" : " matrix", words_for(a.form));
    require(a.rows == traits_.rows && a.columns == traits_.columns, "A is {} x {}, and must be {} x {}",
            a.rows, a.columns, traits_.rows, traits_.columns);
    require_within_reach(values, "A");
  }
  traits_ = a;
  has_matrix_ = false;
  const Route route = resolve_route(a, options_);
  require(!has_null_space(options_) || null_space_.rows() == a.columns,
          "null_space is {} x {}, and must have the {} rows of A", null_space_.rows(), null_space_.columns(),
          a.columns);
  require(!has_columns(options_.krylov.near_null_space) || near_null_space_.rows() == a.columns,
          "near_null_space is {} x {}, and must have the {} rows of A", near_null_space_.rows(),
          near_null_space_.columns(), a.columns);
  return route;
}

template <DoubleScalar T>
WorkingPrecision SolverState<T>::settle(const MatrixFacts& a, const Options& options) {
  Resolved resolved = resolve(a, options, placement_);
  placement_ = std::move(resolved.placement);
  return resolved.precision;
}

template <DoubleScalar T>
void SolverState<T>::load(View<const T> a, bool by_rows, Hold hold) {
  const Device home = a.memory_location();
  const MatrixTraits traits{.rows = by_rows ? a.columns() : a.rows(),
                            .columns = by_rows ? a.rows() : a.columns()};
  const Route route = begin_load(traits, a);
  if (route.family == Family::krylov) {
    require_on(home, a, "A");
    const Stopwatch watch;
    const Csr<T> sparse = made_sparse(a, by_rows);
    const double seconds = watch.seconds();
    iterate_on(sparse, hold, options_);
    analyse_seconds_ += seconds;
  } else {
    const WorkingPrecision precision = settle({traits, home, sizeof(T)}, options_);
    require_within_reach(a, "A");
    const Stopwatch watch;
    DirectDriver<T>& driver = direct_driver(route);
    if (options_.triangle) {
      // The last copy is released first, so that the two need not fit together.
      driver.own({});
      driver.load(driver.own(from_triangle(placement().queue, a, *options_.triangle, by_rows)), by_rows,
                  Hold::borrow);
    } else {
      driver.load(a, by_rows, hold);
    }
    analyse_seconds_ = watch.seconds();
    direct_->factor(precision);
  }
  has_matrix_ = true;
}

template <DoubleScalar T>
void SolverState<T>::load(Matrix<T>&& a) {
  load(a, false, Hold::borrow);
  Matrix<T> taken = std::move(a);
  if (direct_ && !options_.triangle) direct_->own(std::move(taken));
}

template <DoubleScalar T>
Csr<T> SolverState<T>::made_sparse(View<const T> a, bool by_rows) const {
  const Queue queue = queue_at(a.memory_location());
  const Matrix<T> whole =
      options_.triangle ? from_triangle(queue, a, *options_.triangle, by_rows) : Matrix<T>();
  const In<DeviceScalar<T>> stored = options_.triangle ? block_of(whole) : block_of(a);
  return nonzeros_of<T>(queue.stream(), by_rows ? stored.transposed() : stored);
}

template <DoubleScalar T>
void SolverState<T>::load(const Csr<T>& given, Hold hold) {
  const bool is_first = !placement_;
  const Route route = begin_load(traits_of(given), given.values());
  const Stopwatch watch;
  const Csr<T> a =
      options_.triangle ? from_triangle(queue_at(given.memory_location()), given, *options_.triangle) : given;
  const double mirroring_seconds = watch.seconds();
  traits_.entries = a.entries();
  if (route.family == Family::krylov) {
    iterate_on(a, hold, options_);
  } else {
    // What stood in for the factors of the last matrix says nothing of this one.
    drop_stand_in();
    if (!options_.one_shot || direct_ || !try_multigrid(a, hold, std::nullopt))
      factor_or_stand_in(a, hold, route, is_first);
  }
  analyse_seconds_ += mirroring_seconds;
  has_matrix_ = true;
}

template <DoubleScalar T>
void SolverState<T>::load(Index order, Operator<T> a) {
  require(order >= 0, "the order is {}, and must be 0 or more", order);
  require(a.in_double != nullptr, "the operator has no in_double");
  const MatrixTraits traits{.form = MatrixForm::function, .rows = order, .columns = order};
  begin_load(traits, {});
  const WorkingPrecision precision =
      settle({.traits = traits,
              .element_size = sizeof(T),
              .has_single_functions = has_single_functions(a, options_.krylov)},
             options_);
  analyse_seconds_ = krylov_driver(options_).load(order, std::move(a), precision);
  has_matrix_ = true;
}

// The device and the precision depend on the size of the factors. So the first matrix is analysed where it
// lives, and only then handed to a system. A later one goes straight to the system, which keeps what it can
// of its analysis.
template <DoubleScalar T>
void SolverState<T>::factor_sparse(const Csr<T>& a, Hold hold, const Route& route) {
  MatrixFacts facts{traits_, a.memory_location(), sizeof(T)};
  const Stopwatch at_home;
  const Queue queue = queue_at(facts.home);
  finite_exponent(queue.stream(), a);
  std::optional<SymbolicFactorization> first;
  if (!direct_ && route.method != Method::qr) {
    const Device bound_for = placement_ ? device() : named_device(options_).value_or(facts.home);
    first = analyse(queue.stream(), a, {route.method, &options_.ordering, bound_for.is_gpu()});
  }
  analyse_seconds_ = at_home.seconds();

  if (!placement_) {
    if (first) facts.cost = cost_keeping_plan<DeviceScalar<T>>(*first, a.entries());
    settle(facts, options_);
    if (first && !device().is_gpu()) first->plan.reset();
    require_within_reach(a.values(), "A");
  }
  const Stopwatch loading;
  direct_driver(route).load(a, hold, std::move(first));
  analyse_seconds_ += loading.seconds();
  facts.cost = direct_->sparse_system().cost();
  direct_->factor(settle(facts, options_));
}

template <DoubleScalar T>
std::optional<Error> SolverState<T>::try_factors(const Csr<T>& a, Hold hold, const Route& route) {
  try {
    reporting_exhaustion([&] { factor_sparse(a, hold, route); });
    return std::nullopt;
  } catch (const Error& failure) {
    if (!may_iterate_after(failure)) throw;
    direct_.reset();
    return failure;
  }
}

template <DoubleScalar T>
void SolverState<T>::drop_stand_in() {
  krylov_.reset();
  multigrid_.reset();
  given_up_.reset();
  why_iterated_.clear();
  why_given_up_.clear();
  stand_in_failed_ = false;
}

template <DoubleScalar T>
void SolverState<T>::iterate_on(const Csr<T>& a, Hold hold, const Options& options) {
  const WorkingPrecision precision =
      settle({.traits = traits_of(a),
              .home = a.memory_location(),
              .element_size = sizeof(T),
              .has_single_functions = has_single_functions<T>({}, options.krylov)},
             options);
  require_within_reach(a.values(), "A");
  analyse_seconds_ = krylov_driver(options).load(a, hold, precision);
}

template <DoubleScalar T>
bool SolverState<T>::may_iterate_after(const Error& failure) const {
  return failure.code() == ErrorCode::out_of_memory && !Monitor::is_stopped() &&
         traits_.form == MatrixForm::sparse && may_iterate_instead(traits_, options_);
}

template <DoubleScalar T>
void SolverState<T>::factor_or_stand_in(const Csr<T>& a, Hold hold, const Route& route, bool is_first) {
  const std::optional<Error> shortage = try_factors(a, hold, route);
  if (!shortage) return;
  // The iteration may fit on a device where the factors did not.
  if (is_first) placement_.reset();
  stand_in_for_factors(a, hold, *shortage);
}

template <DoubleScalar T>
void SolverState<T>::stand_in_for_factors(const Csr<T>& a, Hold hold, const Error& failure) {
  why_iterated_ = text("iterated in place of factoring ({})", failure.what());
  if (!try_multigrid(a, hold, in_place_of_factors)) iterate_instead(a, hold);
}

template <DoubleScalar T>
void SolverState<T>::iterate_instead(const Csr<T>& a, Hold hold) {
  Options options = options_;
  options.krylov.preconditioner = Preconditioner::automatic;
  options.expected_rhs = 1;
  options.ordering = Ordering::automatic;
  iterate_on(a, hold, options);
}

template <DoubleScalar T>
bool SolverState<T>::try_multigrid(const Csr<T>& a, Hold hold, std::optional<MultigridPlan> plan) {
  MatrixFacts facts{traits_, a.memory_location(), sizeof(T)};
  if (!may_refine_by_multigrid(facts, options_) || (!plan && has_ordering(options_))) return false;
  const Stopwatch watch;
  const Queue home = queue_at(facts.home);
  const auto bytes = [&](Device, const WorkingPrecision&) {
    return krylov_bytes(traits_, sizeof(T), Method::cg, Preconditioner::amg, 0);
  };
  const auto resolve_for = [&](double flops) {
    facts.cost = {.entries = a.entries(), .flops = flops, .bytes = bytes};
    return resolve(facts, options_, placement_);
  };
  const auto device_for = [&](double flops) { return resolve_for(flops).placement.queue.device(); };
  if (!plan) plan = plan_trial(home.stream(), a, options_.expected_rhs, device_for);
  if (!plan) return false;
  finite_exponent(home.stream(), a);
  if (!suits_cholesky(home.stream(), a, Method::automatic)) return false;
  Resolved resolved = resolve_for(plan->flops);
  const Queue& queue = resolved.placement.queue;
  if (a.entries() < queue.device().backend().tuning.multigrid_from_entries) return false;

  auto driver = std::make_unique<DirectDriver<T>>(queue, resolved.route, options_, plan);
  try {
    reporting_exhaustion([&] {
      driver->load(a, hold, std::nullopt);
      analyse_seconds_ = watch.seconds();
      driver->factor(options_.precision == Precision::double_precision ? double_working : single_working);
    });
  } catch (const Error& failure) {
    if (!may_iterate_after(failure)) throw;
    return false;
  }
  placement_ = std::move(resolved.placement);
  multigrid_ = std::move(driver);
  return true;
}

template <DoubleScalar T>
void SolverState<T>::give_up_multigrid(std::string why) {
  given_up_ = multigrid_->sparse_system().matrix();
  why_given_up_ = std::move(why);
  multigrid_.reset();
}

// The matrix is either the caller's, who has lent it, or a copy whose arrays are shared.
template <DoubleScalar T>
void SolverState<T>::replace_given_up_multigrid() {
  if (!given_up_) return;
  if (why_iterated_.empty())
    factor_or_stand_in(*given_up_, Hold::borrow, resolve_route(traits_, options_), false);
  else
    iterate_instead(*given_up_, Hold::borrow);
  given_up_.reset();
}

template <DoubleScalar T>
void SolverState<T>::require_matrix() const {
  if (options_.queue) refuse_capture(*options_.queue, "a solver");
  require(has_matrix_, "the solver has no matrix, since its last refactor failed");
}

template <DoubleScalar T>
void SolverState<T>::check_sides(View<const T> b, Op op) const {
  require_matrix();
  require_size(b, op == Op::none ? traits_.rows : traits_.columns, b.columns(), "B");
  require_within_reach(b, "B");
}

template <DoubleScalar T>
void SolverState<T>::make_consistent(View<T> b, Op op) {
  check_sides(b, op);
  replace_given_up_multigrid();
  auto* null_space = direct_      ? direct_->null_space()
                     : multigrid_ ? multigrid_->null_space()
                                  : krylov_->null_space(Op::adjoint);
  if (null_space == nullptr || b.size() == 0) return;
  const Queue& queue = placement().queue;
  const auto room = Matrix<T>::uninitialized(b.rows(), b.columns(), device());
  felsic::copy<T>(queue, b, room);
  Survey<DeviceScalar<T>>(queue.stream()).finite_exponents(block_of(room), false, "B");
  null_space->make_consistent(block_of(room), op);
  felsic::copy<T>(queue, room, b);
}

template <DoubleScalar T>
void SolverState<T>::check_sides(View<const T> b, View<T> x, Op op) const {
  check_sides(b, op);
  require_size<T>(x, op == Op::none ? traits_.columns : traits_.rows, b.columns(), "X");
  require_within_reach(x, "X");
}

template <DoubleScalar T>
template <class Work>
Report SolverState<T>::with_placement(const Work& work) {
  // Nothing may fail once X is written, so what needs memory is done first.
  std::string device_reason = placement().reason;
  Report report = work();
  report.device = device();
  report.device_reason = std::move(device_reason);
  report.seconds.analyse = analyse_seconds_;
  return report;
}

template <DoubleScalar T>
Report SolverState<T>::solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance) {
  check_sides(b, x, op);
  check_tolerance(tolerance, direct_ || multigrid_ ? Family::direct : Family::krylov);
  return with_placement([&] { return solve_by_driver(b, x, op, tolerance); });
}

template <DoubleScalar T>
Report SolverState<T>::factor_report() {
  DirectDriver<T>& driver = factored("factor_report");
  return with_placement([&] { return driver.access().report(); });
}

template <DoubleScalar T>
DirectDriver<T>& SolverState<T>::factored(std::string_view call) {
  require_matrix();
  if (multigrid_ && why_iterated_.empty()) give_up_multigrid("");
  replace_given_up_multigrid();
  if (!direct_ && !why_iterated_.empty())
    throw Error(ErrorCode::out_of_memory, text("{} needs factors, and the solver {}", call, why_iterated_));
  require(direct_ != nullptr, "{} is only for the direct methods, and this solver iterates", call);
  return *direct_;
}

template <DoubleScalar T>
DirectDriver<T>& SolverState<T>::factored(std::string_view call, View<const T> b, View<T> x, Op op) {
  check_sides(b, x, op);
  return factored(call);
}

template <DoubleScalar T>
void SolverState<T>::apply(View<const T> b, View<T> x, Op op) {
  check_sides(b, x, op);
  if (krylov_ && why_iterated_.empty() && krylov_->has_multigrid()) return krylov_->apply(b, x, op);
  require(!krylov_ || !why_iterated_.empty(),
          "apply is only for the direct methods and the preconditioner amg, and this solver iterates without "
          "that");
  factored("apply").apply(b, x, op);
}

template <DoubleScalar T>
Report SolverState<T>::solve_by_driver(View<const T> b, View<T> x, Op op, std::optional<double> tolerance) {
  // The iteration that stood in for factors has failed, and memory may have come free since.
  if (stand_in_failed_ && !try_factors(krylov_->matrix(), Hold::copy, resolve_route(traits_, options_)))
    drop_stand_in();
  for (replace_given_up_multigrid(); direct_ || multigrid_; replace_given_up_multigrid()) {
    if (auto report = refine(b, x, op, tolerance)) return std::move(*report);
  }
  Monitor::begin(Activity::refinement);
  Report report = krylov_->solve(b, x, op, tolerance, remedy());
  stand_in_failed_ = !why_iterated_.empty() && !report.solved();
  return report;
}

template <DoubleScalar T>
std::optional<Report> SolverState<T>::refine(View<const T> b, View<T> x, Op op,
                                             std::optional<double> tolerance) {
  DirectDriver<T>& driver = direct_ ? *direct_ : *multigrid_;
  try {
    Report report = reporting_exhaustion(
        [&] { return driver.solve(b, x, op, tolerance, direct_ ? why_given_up_ : remedy()); });
    if (direct_ || is_sound(report)) return report;
    give_up_multigrid("multigrid gave way, since " +
                      (report.reason.empty()
                           ? "the matrix may be singular, or X has components that are too small for it"
                           : report.reason));
  } catch (const Error& failure) {
    // Without factors, it was a fallback to a higher precision that did not fit.
    if (driver.has_factors() || !may_iterate_after(failure)) throw;
    if (!direct_) {
      give_up_multigrid(text("multigrid gave way ({})", failure.what()));
      return std::nullopt;
    }
    stand_in_for_factors(direct_->sparse_system().matrix(), Hold::copy, failure);
    direct_.reset();
  }
  return std::nullopt;
}

template <DoubleScalar T>
DirectDriver<T>& SolverState<T>::direct_driver(const Route& route) {
  if (!direct_) direct_ = std::make_unique<DirectDriver<T>>(placement().queue, route, options_);
  return *direct_;
}

template <DoubleScalar T>
KrylovDriver<T>& SolverState<T>::krylov_driver(const Options& options) {
  if (!krylov_) krylov_ = std::make_unique<KrylovDriver<T>>(placement().queue, options);
  return *krylov_;
}

template <DoubleScalar T>
Queue SolverState<T>::queue_at(Device home) const {
  if (!home.is_gpu()) return Queue();
  const std::optional<Queue> working = placement_ ? placement_->queue : options_.queue;
  return working && working->device() == home ? *working : Queue::after_all(home);
}

template <DoubleScalar T>
void SolverState<T>::require_within_reach(View<const T> view, std::string_view name) const {
  if (view.memory_location().is_gpu()) require_on(device(), view, name);
}

template class SolverState<double>;
template class SolverState<std::complex<double>>;

}  // namespace felsic::detail
