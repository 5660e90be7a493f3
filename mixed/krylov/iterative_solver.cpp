#include "mixed/krylov/iterative_solver.hpp"

#include "core/progress.hpp"
#include "core/remedy.hpp"
#include "core/require.hpp"
#include "core/stopwatch.hpp"
#include "mixed/krylov/outer_loop.hpp"

namespace felsic::detail {
namespace {

/// Adds a column's report to that of the earlier ones. It keeps the first failure, the worst errors, and the
/// history of the column that took longest.
void merge_column(Report& all, Report column) {
  if (all.solved()) {
    all.status = column.status;
    all.reason = column.reason;
    all.ending = column.ending;
  }
  all.relative_residual = worse(all.relative_residual.value_or(0), column.relative_residual.value_or(0));
  if (column.backward_error)
    all.backward_error = worse(all.backward_error.value_or(0), *column.backward_error);
  if (column.iterations <= all.iterations) return;
  all.iterations = column.iterations;
  all.history = std::move(column.history);
}

template <DoubleScalar T>
bool has_negative_diagonal(Stream& stream, const Csr<T>& a) {
  if (a.rows() == 0) return false;
  auto* signs = stream.result_slot<DiagonalSigns>(false);
  sparse_kernels<SparseJudge<DeviceScalar<T>>>(stream).count_signs(stream, rows_of(a), signs);
  return krylov::is_negative(download(stream, signs));
}

}  // namespace

template <DoubleScalar T>
IterativeSolver<T>::IterativeSolver(Queue queue, KrylovOptions<T> options, bool best_if_singular)
    : queue_(std::move(queue)),
      options_(std::move(options)),
      best_if_singular_(best_if_singular),
      survey_(queue_.stream()),
      memory_(queue_.stream()) {
  if (const auto* given = std::get_if<View<const T>>(&options_.null_space))
    null_space_ = std::make_unique<NullSpace<DeviceScalar<T>>>(queue_, *given);
}

template <DoubleScalar T>
IterativeSolver<T>::~IterativeSolver() = default;

template <DoubleScalar T>
void IterativeSolver<T>::load(const Csr<T>& a, int largest_exponent, const KrylovChoice& choice) {
  // MINRES takes A with either sign, but a preconditioner that is built from A must be positive definite.
  const bool needs_positive =
      choice.method == Method::cg || choice.preconditioner == Preconditioner::amg ||
      (choice.method == Method::minres && choice.preconditioner != Preconditioner::own);
  const double sign = needs_positive && has_negative_diagonal(queue_.stream(), a) ? -1 : 1;
  // The earlier loop is held here while it is updated, so that a failure discards it.
  std::unique_ptr<OuterLoop<T>> earlier = std::move(loops_.front());
  loops_ = {};
  problem_ = {.queue = &queue_,
              .options = &options_,
              .order = a.rows(),
              .matrix = a,
              .scale = sign * krylov::matrix_scale(largest_exponent),
              .own_matrix = nullptr,
              .op = Op::none,
              .method = choice.method,
              .precision = choice.precision,
              .preconditioner = choice.preconditioner,
              .may_change_preconditioner = choice.may_change_preconditioner,
              .may_change_to_multigrid = choice.may_change_to_multigrid};
  null_space_for(Op::none);
  if (earlier && earlier->can_update_to(problem_)) {
    earlier->update_to(problem_);
    loops_.front() = std::move(earlier);
    return;
  }
  earlier.reset();
  own_matrix_ = {};
  prepare_loop(Op::none);
}

template <DoubleScalar T>
void IterativeSolver<T>::load(Index order, Operator<T> a, const KrylovChoice& choice) {
  loops_ = {};
  own_matrix_ = std::move(a);
  problem_ = {.queue = &queue_,
              .options = &options_,
              .order = order,
              .matrix = std::nullopt,
              .scale = 1,
              .own_matrix = &own_matrix_,
              .op = Op::none,
              .method = choice.method,
              .precision = choice.precision,
              .preconditioner = choice.preconditioner};
  // A caller's operator is called only within a solve, and the loop needs the null space to have been
  // checked.
  if (!null_space_) prepare_loop(Op::none);
}

template <DoubleScalar T>
void IterativeSolver<T>::attach_null_space(KrylovProblem<T>& problem) const {
  if (!null_space_) return;
  problem.null_space = &null_space_->of(problem.op);
  problem.left_null_space = null_space_->left_of(problem.op);
  problem.null_defect = problem.left_null_space != nullptr ? null_space_->defect() : 0;
}

template <DoubleScalar T>
NullSpace<DeviceScalar<T>>* IterativeSolver<T>::null_space_for(Op op) {
  using High = DeviceScalar<T>;
  if (!null_space_) return nullptr;
  const auto product_of = [](const KrylovProblem<T>& problem) {
    return [&problem](In<High> from, Block<High> to) {
      OperatorCall<T, High> call(problem, *problem.own_matrix);
      for (Index j = 0; j < from.columns; ++j) call.apply(from.column(j).data, to.column(j).data);
    };
  };
  if (problem_.null_space == nullptr) {
    if (problem_.matrix) {
      null_space_->check(*problem_.matrix);
    } else {
      null_space_->check(product_of(problem_));
      if (info(problem_.method).needs_hermitian) null_space_->assume_hermitian();
    }
    attach_null_space(problem_);
  }
  if (op != Op::none && null_space_->is_left_open()) {
    KrylovProblem<T> transposed = transposed_problem(op);
    transposed.op = Op::transpose;
    null_space_->find_left(product_of(transposed));
  }
  return null_space_.get();
}

template <DoubleScalar T>
KrylovProblem<T> IterativeSolver<T>::transposed_problem(Op op) const {
  KrylovProblem<T> problem = problem_;
  problem.op = op;
  const auto require_adjoint = [&](const Operator<T>& own, std::string_view what) {
    require(own.adjoint_in_double != nullptr,
            "op is {}, and the {} has no adjoint (adjoint_in_double, in C++)",
            op == Op::transpose ? "transpose" : "adjoint", what);
    if (!own.adjoint_in_single) problem.precision = precision_of<DeviceScalar<T>>;
  };
  if (!problem.matrix) require_adjoint(own_matrix_, "operator");
  if (problem.preconditioner == Preconditioner::own)
    require_adjoint(options_.own_preconditioner, "preconditioner");
  if (problem.matrix) problem.matrix = transpose_in(queue_.stream(), *problem.matrix, op == Op::adjoint);
  return problem;
}

template <DoubleScalar T>
OuterLoop<T>& IterativeSolver<T>::prepare_loop(Op op) {
  // The adjoint of a real matrix is its transpose, so the two share a loop.
  const Op distinct = !is_complex<T> && op == Op::adjoint ? Op::transpose : op;
  auto& loop = loops_.at(static_cast<std::size_t>(distinct));
  if (!loop) {
    null_space_for(op);
    KrylovProblem<T> problem = op == Op::none ? problem_ : transposed_problem(op);
    if (op != Op::none) attach_null_space(problem);
    loop = std::make_unique<OuterLoop<T>>(std::move(problem));
  }
  loop->set_up();
  return *loop;
}

template <DoubleScalar T>
std::pair<View<T>, View<T>> IterativeSolver<T>::copies_for(View<const T> b) {
  const Index n = problem_.order;
  const Block<T> both = memory_.aligned(n, 2 * b.columns());
  const View<T> copies(both.data, n, both.columns, both.ld(), queue_.device());
  const View<T> right_sides = copies.block(0, 0, n, b.columns());
  felsic::copy(queue_, b, right_sides);
  return {right_sides, copies.block(0, b.columns(), n, b.columns())};
}

template <DoubleScalar T>
void IterativeSolver<T>::apply(View<const T> b, View<T> x, Op op) {
  OuterLoop<T>& loop = prepare_loop(op);
  require(loop.preconditioner() == Preconditioner::amg, "apply needs multigrid, and {} has taken its place",
          name(loop.preconditioner()));
  const auto [right_sides, answers] = copies_for(b);
  const auto exponents = survey_.finite_exponents(block_of(right_sides), false, "B");
  for (Index j = 0; j < b.columns() && b.rows() > 0; ++j) {
    DeviceScalar<T>* answer = block_of(answers).column(j).data;
    queue_.stream().fill_zero(answer, b.rows() * sizeof(T));
    if (!exponents[j].all_zero())
      loop.add_preconditioned(block_of(right_sides).column(j).data, exponents[j].highest, answer);
    Monitor::checkpoint();
  }
  felsic::copy<T>(queue_, answers, x);
}

template <DoubleScalar T>
Report IterativeSolver<T>::solve(View<const T> b, View<T> x, Op op, std::string_view remedy) {
  require(problem_.queue != nullptr, "the solver has no matrix yet");
  OuterLoop<T>& loop = prepare_loop(op);
  const Stopwatch watch;
  const double earlier_setup = loop.setup_seconds();

  const Index n = problem_.order;
  const auto [right_sides, answers] = copies_for(b);
  const auto exponents = survey_.finite_exponents(block_of(right_sides), false, "B");
  if (options_.use_guess) {
    felsic::copy<T>(queue_, x, answers);
    survey_.finite_exponents(block_of(answers), false, "the guess in X");
    if (null_space_) null_space_->of(op).purge(block_of(answers));
  }

  Report report;
  report.status = Status::solved;
  report.ending = Ending::converged;
  report.relative_residual = 0;
  if (problem_.matrix) report.backward_error = 0;
  for (Index j = 0; j < b.columns() && n > 0; ++j) {
    // For b = 0 the answer is x = 0, whatever the guess.
    const bool is_zero = exponents[j].all_zero();
    DeviceScalar<T>* answer = block_of(answers).column(j).data;
    if (!options_.use_guess || is_zero) queue_.stream().fill_zero(answer, n * sizeof(T));
    if (is_zero) continue;
    merge_column(report, loop.solve(block_of(right_sides).column(j).data, exponents[j].highest, answer,
                                    x.block(0, j, n, 1)));
    Monitor::advance(1 / static_cast<double>(b.columns()));
  }
  if (null_space_) null_space_->explain_failure(block_of(right_sides), op, report);
  report.ill_conditioned = report.status == Status::singular;
  if (report.status == Status::singular && !best_if_singular_) {
    kernels<Elementwise<DeviceScalar<T>>>(queue_.stream())
        .fill(queue_.stream(), block_of(answers), std::numeric_limits<double>::quiet_NaN());
    report.backward_error = report.relative_residual = std::nullopt;
  }
  loop.describe(report);
  report.remedy = joined_remedies(remedy, report.remedy);
  felsic::copy<T>(queue_, answers, x);
  report.seconds.refine = watch.seconds() - (loop.setup_seconds() - earlier_setup);
  return report;
}

template class IterativeSolver<double>;
template class IterativeSolver<std::complex<double>>;

}  // namespace felsic::detail
