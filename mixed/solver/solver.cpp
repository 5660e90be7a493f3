// The public calls. Each hands its work to `SolverState`.
#include "core/progress.hpp"
#include "dense/arguments.hpp"
#include "felsic/row_swaps.hpp"
#include "mixed/solver/exhaustion.hpp"
#include "mixed/solver/option_checks.hpp"
#include "mixed/solver/solver_state.hpp"

namespace felsic {

using namespace detail;

namespace {

/// Runs one of the solver's calls under the caller's `progress`.
template <class Work>
void watched(const ProgressCallback& progress, const Work& work) {
  reporting_exhaustion([&] {
    const Monitor monitor(progress);
    work();
    // A thread that waits for its tasks runs the callback but cannot throw, and no checkpoint need follow.
    Monitor::throw_if_stopped();
  });
}

template <class Work>
void watched_solve(const ProgressCallback& progress, const Work& work) {
  watched(progress, [&] {
    Monitor::begin(Activity::refinement);
    work();
  });
}

template <class T, class Stored>
Solution<T> solve_once(const Stored& a, MatrixForm form, View<const T> b, Options& options) {
  if (options.queue) refuse_capture(*options.queue, "a solver");
  // Found now, a wrong B costs no factorization.
  require_size(b, a.rows(), b.columns(), "B");
  require(!options.krylov.use_guess, "use_guess needs a Solver, whose solve is given X");
  if (choose_route({form, a.rows(), a.columns()}, options).family == Family::direct)
    options.expected_rhs = b.columns();
  options.one_shot = true;
  if (!options.device && !options.queue && !a.memory_location().is_gpu() && b.memory_location().is_gpu())
    options.device = b.memory_location();
  auto x = Matrix<T>::uninitialized(a.columns(), b.columns(), b.memory_location());
  Report report = Solver<T>(a, options, Hold::borrow).solve(b, x);
  return {.x = std::move(x), .report = std::move(report)};
}

}  // namespace

template <DoubleScalar T>
Report detail::solve_with_row_swaps(View<const T> a, const Options& options, View<const T> b, View<T> x,
                                    Op op, std::vector<int>& swaps) {
  Report report;
  swaps.clear();
  watched(options.progress, [&] {
    SolverState<T> state(with_owners_chosen(options));
    state.load(a, false, Hold::borrow);
    Monitor::begin(Activity::refinement);
    report = state.solve(b, x, op, std::nullopt);
    if (!report.solved()) return;
    const std::span<const int> found = state.factored("a solve with pivots").access().row_swaps();
    swaps.assign(found.begin(), found.end());
  });
  return report;
}

template <DoubleScalar T>
Solver<T>::Solver(const Options& options, Parameters parameters)
    : state_(reporting_exhaustion([&] {
        return std::make_unique<SolverState<T>>(parameters == Parameters::given ? with_owners_chosen(options)
                                                                                : options);
      })) {}

template <DoubleScalar T>
Solver<T>::Solver(View<const T> a, const Options& options, Hold hold) : Solver(options, Parameters::given) {
  refactor(a, hold);
}

template <DoubleScalar T>
Solver<T>::Solver(Matrix<T>&& a, const Options& options) : Solver(options, Parameters::given) {
  refactor(std::move(a));
}

template <DoubleScalar T>
Solver<T>::Solver(ByRows<T> a, const Options& options, Hold hold) : Solver(options, Parameters::given) {
  refactor(a, hold);
}

template <DoubleScalar T>
Solver<T>::Solver(const Csr<T>& a, const Options& options, Hold hold) : Solver(options, Parameters::given) {
  refactor(a, hold);
}

template <DoubleScalar T>
Solver<T>::Solver(Index order, Operator<T> a, const Options& options) : Solver(options, Parameters::given) {
  load(order, std::move(a));
}

template <DoubleScalar T>
void Solver<T>::load(Index order, Operator<T> a) {
  watched(state_->progress(), [&] { state_->load(order, std::move(a)); });
}

template <DoubleScalar T>
Solver<T>::Solver(Solver&&) noexcept = default;
template <DoubleScalar T>
Solver<T>& Solver<T>::operator=(Solver&&) noexcept = default;
template <DoubleScalar T>
Solver<T>::~Solver() = default;

template <DoubleScalar T>
Report Solver<T>::solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance) {
  Report report;
  watched_solve(state_->progress(), [&] { report = state_->solve(b, x, op, tolerance); });
  return report;
}

template <DoubleScalar T>
Report Solver<T>::factor_report() {
  Report report;
  watched_solve(state_->progress(), [&] { report = state_->factor_report(); });
  return report;
}

template <DoubleScalar T>
void Solver<T>::apply(View<const T> b, View<T> x, Op op) {
  watched_solve(state_->progress(), [&] { state_->apply(b, x, op); });
}

template <DoubleScalar T>
LogDeterminant<T> Solver<T>::slogdet(FactorChoice factors) {
  PivotSummary<DeviceScalar<T>> pivots;
  watched_solve(state_->progress(),
                [&] { pivots = state_->factored("slogdet").access().determinant(factors); });
  return {.sign = std::bit_cast<T>(pivots.phase), .log_modulus = pivots.log_modulus};
}

template <DoubleScalar T>
double Solver<T>::rcond() {
  double estimate = 0;
  watched_solve(state_->progress(), [&] { estimate = state_->factored("rcond").access().rcond(); });
  return estimate;
}

template <DoubleScalar T>
Inertia Solver<T>::inertia() {
  Inertia counts;
  watched_solve(state_->progress(), [&] { counts = state_->factored("inertia").access().inertia(); });
  return counts;
}

template <DoubleScalar T>
void Solver<T>::solve_factor(View<const T> b, View<T> x, Op op, FactorChoice factors) {
  watched_solve(state_->progress(), [&] {
    state_->factored("solve_factor", b, x, op).use_cholesky_factor(true, b, x, op, factors);
  });
}

template <DoubleScalar T>
void Solver<T>::multiply_factor(View<const T> b, View<T> x, Op op, FactorChoice factors) {
  watched_solve(state_->progress(), [&] {
    state_->factored("multiply_factor", b, x, op).use_cholesky_factor(false, b, x, op, factors);
  });
}

template <DoubleScalar T>
void Solver<T>::make_consistent(View<T> b, Op op) {
  watched(state_->progress(), [&] { state_->make_consistent(b, op); });
}

template <DoubleScalar T>
void Solver<T>::refactor(View<const T> a, Hold hold) {
  watched(state_->progress(), [&] { state_->load(a, false, hold); });
}

template <DoubleScalar T>
void Solver<T>::refactor(Matrix<T>&& a) {
  watched(state_->progress(), [&] { state_->load(std::move(a)); });
}

template <DoubleScalar T>
void Solver<T>::refactor(ByRows<T> a, Hold hold) {
  watched(state_->progress(), [&] { state_->load(a.transpose, true, hold); });
}

template <DoubleScalar T>
void Solver<T>::refactor(const Csr<T>& a, Hold hold) {
  watched(state_->progress(), [&] { state_->load(a, hold); });
}

template <DoubleScalar T>
void Solver<T>::refactor(Operator<T> a) {
  load(state_->rows(), std::move(a));
}

template <DoubleScalar T>
Device Solver<T>::device() const {
  return state_->device();
}

template <DoubleScalar T>
Solution<T> solve(View<const T> a, View<const T> b, Options options) {
  return reporting_exhaustion([&] { return solve_once(a, MatrixForm::dense, b, options); });
}

template <DoubleScalar T>
Solution<T> solve(const Csr<T>& a, Value<View<const T>> b, Options options) {
  return reporting_exhaustion([&] { return solve_once(a, MatrixForm::sparse, b, options); });
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                         \
  template class Solver<T>;                                                           \
  template decltype(detail::solve_with_row_swaps<T>) detail::solve_with_row_swaps<T>; \
  template Solution<T> solve(View<const T>, View<const T>, Options);                  \
  template Solution<T> solve(const Csr<T>&, Value<View<const T>>, Options);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic
