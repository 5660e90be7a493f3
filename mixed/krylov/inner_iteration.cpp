#include "mixed/krylov/inner_iteration.hpp"

#include "core/progress.hpp"
#include "core/text.hpp"
#include "mixed/krylov/operator_call.hpp"
#include "mixed/krylov/projections.hpp"
#include "mixed/krylov/rules.hpp"
#include "sparse/formats/working_matrix.hpp"
#include "sparse/krylov/gmres.hpp"
#include "sparse/precond/factory.hpp"

namespace felsic::detail {
namespace {

template <DoubleScalar T>
In<DeviceScalar<T>> near_null_space_of(const KrylovOptions<T>& options) {
  const auto* given = std::get_if<View<const T>>(&options.near_null_space);
  return given != nullptr ? block_of(*given) : In<DeviceScalar<T>>{};
}

template <DoubleScalar T, class Low>
class InnerIterationIn final : public InnerIteration<T> {
 public:
  InnerIterationIn(const KrylovProblem<T>& problem, const WorkingPrecision& precision,
                   const double* row_divisors)
      : problem_(&problem),
        stream_(&problem.stream()),
        space_(*stream_, problem.order),
        gmres_(*stream_),
        memory_(*stream_),
        vectors_(memory_.aligned(problem.order, 2)),
        spare_(*stream_),
        right_(*stream_),
        left_(*stream_),
        own_preconditioner_(problem, problem.options->own_preconditioner),
        inverse_(make_preconditioner<Low>(
            problem.preconditioner,
            {.wants_definite = info(problem.method).needs_hermitian,
             .block_size = problem.options->block_size,
             .own = [this](const Low* from, Low* to) { own_preconditioner_.apply(from, to); },
             .multigrid = {precision, near_null_space_of(*problem.options),
                           info(problem.method).needs_hermitian}})) {
    if (problem.matrix) {
      const auto& matrix = take_matrix(*problem.matrix, row_divisors);
      if (needs_values()) inverse_->set_up(*stream_, matrix.compressed_rows());
    } else {
      own_matrix_.emplace(problem, *problem.own_matrix);
    }
    aim_projections();
  }

  void update_values(const double* row_divisors) override {
    const auto& given = problem_->matrix;
    if (!given) return;
    curvatures_ = {};
    const auto& matrix = take_matrix(*given, row_divisors);
    if (needs_values()) inverse_->update(*stream_, matrix.compressed_rows());
    aim_projections();
  }

  void set_residual(const DeviceScalar<T>* r, double scale) override {
    const auto& cast = sparse_kernels<PrecisionCast<Low>>(*stream_);
    if (row_divisors_ != nullptr)
      cast.demote_divided(*stream_, vectors_.rows, r, row_divisors_, scale, residual().data);
    else
      cast.demote(*stream_, vectors_.rows, r, scale, residual().data);
    left_.apply(residual().data);
    stream_->fill_zero(correction().data, vectors_.rows * sizeof(Low));
  }

  Fault run(Method method, double norm, double target, const std::function<Next(double)>& report,
            LanczosMatrix* lanczos) override {
    // What is inconsistent in r is no part of the projected system.
    if (left_.is_active()) {
      norm = std::sqrt(space_.sum(residual().data, residual().data).squares);
      if (norm <= target) return Fault::none;
    }
    projects_seldom_ = krylov::may_project_seldom(method, std::is_same_v<Low, DeviceScalar<T>>,
                                                  left_.dimension(), problem_->null_defect);
    Cycle<Low> cycle{
        .space = &space_,
        .r = residual().data,
        .dx = correction().data,
        .norm = norm,
        .target = target,
        .multiply = [this](const Low* x, Low* y, const Low* against) { return multiply(x, y, against); },
        .preconditioner = nullptr,
        .report = projects_seldom_ ? projecting(report, norm) : report,
        // A negative definite matrix has been negated, but the caller's functions come as they are.
        .sign_of_a = matrix_ ? 1.0 : 0.0,
        .sign_of_m = problem_->preconditioner == Preconditioner::own ? 0.0 : 1.0,
        .is_flexible = problem_->preconditioner == Preconditioner::amg,
        .lanczos = lanczos,
        .curvatures = &curvatures_};
    if (inverse_ || (right_.is_active() && !projects_seldom_))
      cycle.preconditioner = [this](const Low* from, Low* to) { precondition(from, to); };
    switch (method) {
      case Method::cg: return run_cg(cycle);
      case Method::minres: return run_minres(cycle);
      case Method::bicgstab: return run_bicgstab(cycle);
      case Method::gmres: return run_gmres(cycle);
      case Method::idr: return run_idr(cycle, problem_->options->shadow_dimension);
      case Method::automatic:
      case Method::lu:
      case Method::cholesky:
      case Method::ldlt:
      case Method::qr: break;
    }
    throw Error(ErrorCode::invalid_argument, text("the method {} is not a Krylov method", name(method)));
  }

  void apply_preconditioner() override {
    projects_seldom_ = false;
    precondition(residual().data, correction().data);
  }

  void flush_correction(DeviceScalar<T>* x, double residual_scale) override {
    absorb(correction().data, x, residual_scale);
  }

  void add_correction(DeviceScalar<T>* x, double residual_scale) override {
    Low* copy = spare_.aligned(vectors_.rows, 1).data;
    space_.combine(copy, {{1, correction().data}});
    absorb(copy, x, residual_scale);
  }

  [[nodiscard]] bool has_definite_preconditioner() const override {
    return !inverse_ || inverse_->is_definite();
  }

  [[nodiscard]] Curvatures curvatures() const override { return curvatures_; }

  void describe(Report& report) const override {
    if (inverse_) inverse_->describe(report);
  }

 private:
  [[nodiscard]] Block<Low> residual() const { return vectors_.column(0); }
  [[nodiscard]] Block<Low> correction() const { return vectors_.column(1); }

  /// Adds dx to x and sets dx to zero.
  void absorb(Low* dx, DeviceScalar<T>* x, double residual_scale) {
    sparse_kernels<PrecisionCast<Low>>(*stream_).absorb(*stream_, vectors_.rows, dx,
                                                        matrix_scale_ / residual_scale, x);
  }

  /// Whether the preconditioner is built from A. `compressed_rows` may have to copy A, so it is asked for
  /// only then.
  [[nodiscard]] bool needs_values() const { return info(problem_->preconditioner).needs_matrix; }

  const WorkingMatrix<Low>& take_matrix(const Csr<T>& a, const double* row_divisors) {
    row_divisors_ = row_divisors;
    matrix_scale_ = row_divisors != nullptr ? 1 : problem_->scale;
    if (row_divisors == nullptr) return matrix_.emplace(*stream_, a, matrix_scale_);
    auto values = new_column<T>(*stream_, a.entries());
    sparse_kernels<RowWeighing<DeviceScalar<T>>>(*stream_).divide_rows(*stream_, rows_of(a), row_divisors,
                                                                       block_of(values).data);
    return matrix_.emplace(*stream_, with_values<T>(a, std::move(values)), matrix_scale_);
  }

  void aim_projections() {
    right_.aim_at(problem_->null_space);
    left_.aim_at(problem_->left_null_space, row_divisors_);
  }

  /// A `report` for CG that also projects its residual now and then.
  std::function<Next(double)> projecting(const std::function<Next(double)>& report, double norm) {
    return [this, &report, steps = 0, peak = norm](double estimate) mutable {
      peak = larger(peak, estimate);
      if (!krylov::should_project(++steps, estimate, peak)) return report(estimate);
      left_.apply(residual().data);
      steps = 0;
      peak = std::sqrt(space_.sum(residual().data, residual().data).squares);
      return report(peak) == Next::stop ? Next::stop : Next::go_on_replaced;
    };
  }

  void precondition(const Low* from, Low* to) {
    if (inverse_)
      inverse_->apply(*stream_, from, to);
    else
      space_.combine(to, {{1, from}});
    if (!projects_seldom_) right_.apply(to);
  }

  Sums<Low> multiply(const Low* x, Low* y, const Low* against) {
    Monitor::checkpoint();
    if (matrix_ && (!left_.is_active() || projects_seldom_)) {
      matrix_->multiply(x, y, against, space_.slot());
      return against != nullptr ? space_.last_sums() : Sums<Low>{};
    }
    if (matrix_) matrix_->multiply(x, y, nullptr, space_.slot());
    if (own_matrix_) own_matrix_->apply(x, y);
    if (!projects_seldom_) left_.apply(y);
    return against != nullptr ? space_.sum(against, y) : Sums<Low>{};
  }

  /// Adapts `Gmres`, which iterative refinement shares, to the interface of the other methods.
  Fault run_gmres(const Cycle<Low>& cycle) {
    const LinearMap<Low> a = [&](In<Low> from, Block<Low> to) { multiply(from.data, to.data, nullptr); };
    const LinearMap<Low> m = [&](In<Low> from, Block<Low> to) { precondition(from.data, to.data); };
    const auto go_on = [&](double reduction) { return cycle.report(reduction * cycle.norm) != Next::stop; };
    const Index length = smaller(problem_->options->restart, problem_->order);
    const bool broke_down =
        gmres_.solve(a, cycle.preconditioner ? m : nullptr, residual(), correction(), length, go_on)
            .broke_down;
    return broke_down ? Fault::breakdown : Fault::none;
  }

  const KrylovProblem<T>* problem_;
  Stream* stream_;
  VectorOps<Low> space_;
  Gmres<Low> gmres_;
  Buffer<Low> memory_;
  Block<Low> vectors_;
  /// For `add_correction`'s copy of dx.
  Buffer<Low> spare_;
  Projection<Low> right_;
  Projection<Low> left_;
  /// In the present cycle only the residual is projected, and not at every step. The outer loop projects dx.
  bool projects_seldom_ = false;
  Curvatures curvatures_;
  const double* row_divisors_ = nullptr;
  /// The signed power of two by which `matrix_` was multiplied.
  double matrix_scale_ = 1;
  /// Exactly one of these two holds A.
  std::optional<WorkingMatrix<Low>> matrix_;
  std::optional<OperatorCall<T, Low>> own_matrix_;
  /// Called only through `inverse_`, and only for `Preconditioner::own`.
  OperatorCall<T, Low> own_preconditioner_;
  /// Null where there is no preconditioner.
  std::unique_ptr<ApproximateInverse<Low>> inverse_;
};

}  // namespace

template <DoubleScalar T>
std::unique_ptr<InnerIteration<T>> make_inner_iteration(const KrylovProblem<T>& problem,
                                                        const WorkingPrecision& precision,
                                                        const double* row_divisors) {
  return with_scalar<DeviceScalar<T>>(
      problem.iteration_precision(precision).stored,
      [&]<class Low>(std::type_identity<Low>) -> std::unique_ptr<InnerIteration<T>> {
        return std::make_unique<InnerIterationIn<T, Low>>(problem, precision, row_divisors);
      });
}

template std::unique_ptr<InnerIteration<double>> make_inner_iteration(const KrylovProblem<double>&,
                                                                      const WorkingPrecision&, const double*);
template std::unique_ptr<InnerIteration<std::complex<double>>> make_inner_iteration(
    const KrylovProblem<std::complex<double>>&, const WorkingPrecision&, const double*);

}  // namespace felsic::detail
