// The class that has the interface of Eigen's solvers. Its members therefore have Eigen's spelling.
#pragma once

#include <cmath>
#include <memory>
#include <mutex>
#include <utility>

#include "felsic/eigen/engine.hpp"

namespace felsic::eigen {

/// Solves with the transpose or the adjoint of a decomposition's matrix.
template <class Owner>
class Transposed {
 public:
  using Scalar = typename Owner::Scalar;
  using StorageIndex = typename Owner::StorageIndex;
  static constexpr int ColsAtCompileTime = Eigen::Dynamic;
  static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;

  Transposed(const Owner& owner, Op op) : owner_(&owner), op_(op) {}

  [[nodiscard]] Index rows() const { return owner_->cols(); }
  [[nodiscard]] Index cols() const { return owner_->rows(); }
  template <class Rhs>
  [[nodiscard]] Eigen::Solve<Transposed, Rhs> solve(const Eigen::EigenBase<Rhs>& b) const {
    return {*this, b.derived()};
  }
  /// Eigen calls this to evaluate the expression.
  template <class Rhs, class Dest>
  void _solve_impl(const Rhs& b, Dest& x) const {
    owner_->_solve_impl(b, x, op_);
  }

 private:
  const Owner* owner_;
  Op op_;
};

/// A solver for a dense or a sparse `MatrixType` of `double` or `std::complex<double>`. `method` and `UpLo`
/// serve where the options name no method and no triangle. Felsic's errors show in `info`, and are not
/// thrown. Several threads may solve at once, as with Eigen's direct solvers, and then take turns.
template <class Stored, Method method = Method::automatic, int UpLo = Eigen::Lower | Eigen::Upper>
class Decomposition {
 public:
  using MatrixType = Stored;
  using Scalar = typename MatrixType::Scalar;
  using RealScalar = double;
  using StorageIndex = typename MatrixType::StorageIndex;
  static constexpr int ColsAtCompileTime = Eigen::Dynamic;
  static constexpr int MaxColsAtCompileTime = Eigen::Dynamic;
  static_assert(DoubleScalar<Scalar>, "Felsic solves systems of double or std::complex<double>");
  static_assert(UpLo == Eigen::Lower || UpLo == Eigen::Upper || UpLo == (Eigen::Lower | Eigen::Upper));

  Decomposition() : Decomposition(Options{}) {}
  explicit Decomposition(const Options& options) { setOptions(options); }
  template <class Derived>
  explicit Decomposition(const Eigen::EigenBase<Derived>& a, const Options& options = {})
      : Decomposition(options) {
    compute(a);
  }
  explicit Decomposition(MatrixType&& a, const Options& options = {}) : Decomposition(options) {
    compute(std::move(a));
  }

  /// Forgets the matrix, since options take effect when one is analysed.
  Decomposition& setOptions(const Options& options) {
    options_ = options;
    if (options_.method == Method::automatic) options_.method = method;
    if (!options_.triangle && UpLo != (Eigen::Lower | Eigen::Upper))
      options_.triangle = UpLo == Eigen::Lower ? Uplo::lower : Uplo::upper;
    engine_.reset();
    return *this;
  }
  [[nodiscard]] const Options& options() const { return options_; }

  /// Forgets the last analysis. Felsic's depends on A's values too, so the next `factorize` makes it.
  template <class Derived>
  Decomposition& analyzePattern(const Eigen::EigenBase<Derived>& a) {
    engine_.reset();
    engine_.record({Eigen::Success, ""});
    taken_.reset();
    rows_ = a.rows();
    columns_ = a.cols();
    return *this;
  }

  /// Keeps the analysis if A has no entry outside the analysed pattern. Every solve rereads A, so A is copied
  /// unless `hold` lends it.
  template <class Derived>
  Decomposition& factorize(const Eigen::EigenBase<Derived>& a, Hold hold = Hold::copy) {
    static_assert(std::same_as<typename Derived::Scalar, Scalar>, "A must have the solver's scalar type");
    if (a.rows() != rows_ || a.cols() != columns_) analyzePattern(a);
    if constexpr (!is_sparse) {
      engine_.load_dense(a.derived(), options_, hold);
    } else if constexpr (detail::HasSparseArrays<Derived>) {
      engine_.load_sparse(a.derived(), options_, hold);
    } else {
      MatrixType stored;
      stored = a.derived();
      factorize(std::move(stored));
    }
    return *this;
  }
  /// A temporary, or a matrix that is moved in, is kept and not copied.
  Decomposition& factorize(MatrixType&& a, Hold /*hold*/ = Hold::copy) {
    // The solver needs such a matrix by rows, so the original would only take up memory.
    if (is_sparse && !MatrixType::IsRowMajor) return factorize(std::as_const(a));
    // Eigen 3.4 would copy a sparse matrix that is moved.
    auto taken = std::make_unique<MatrixType>();
    taken->swap(a);
    factorize(*taken, Hold::borrow);
    taken_ = std::move(taken);
    return *this;
  }

  template <class Input>
  Decomposition& compute(Input&& a, Hold hold = Hold::copy) {
    return analyzePattern(a).factorize(std::forward<Input>(a), hold);
  }

  /// An expression for X in A X = B, where B is dense or sparse. Evaluating it sets `info` and `report`.
  template <class Rhs>
  [[nodiscard]] Eigen::Solve<Decomposition, Rhs> solve(const Eigen::EigenBase<Rhs>& b) const {
    return {*this, b.derived()};
  }
  [[nodiscard]] Transposed<Decomposition> transpose() const { return {*this, Op::transpose}; }
  [[nodiscard]] Transposed<Decomposition> adjoint() const { return {*this, Op::adjoint}; }
  /// For a rectangle, the pseudo-inverse.
  [[nodiscard]] detail::Dense<Scalar> inverse() const {
    return solve(detail::Dense<Scalar>::Identity(rows_, rows_));
  }

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index cols() const { return columns_; }

  // These three describe the last factorization or solve, or a later call that failed.
  [[nodiscard]] Eigen::ComputationInfo info() const { return outcome().info; }
  [[nodiscard]] std::string lastErrorMessage() const { return outcome().message; }
  [[nodiscard]] Report report() const { return outcome().report; }

  // If one of the following fails, it gives NaN or no value, and `info` says so.
  [[nodiscard]] Scalar determinant() const {
    const LogDeterminant<Scalar> parts = slogdet();
    return parts.sign * std::exp(parts.log_modulus);
  }
  [[nodiscard]] double absDeterminant() const { return std::exp(logAbsDeterminant()); }
  [[nodiscard]] double logAbsDeterminant() const { return slogdet().log_modulus; }
  [[nodiscard]] Scalar signDeterminant() const { return slogdet().sign; }
  /// An estimate of the reciprocal condition number, in the 1-norm.
  [[nodiscard]] double rcond() const {
    return ask([](auto& solver) { return solver.rcond(); }).value_or(Engine::nan);
  }
  [[nodiscard]] std::optional<Inertia> inertia() const {
    return ask([](auto& solver) { return solver.inertia(); });
  }
  /// The numerical rank that QR found, and -1 for any other method.
  [[nodiscard]] Index rank() const { return report().rank.value_or(-1); }

  /// Eigen calls these two to evaluate the expression.
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::MatrixBase<Rhs>& b, Eigen::MatrixBase<Dest>& x, Op op = Op::none) const {
    // B is evaluated outside the lock, since it may be a solve with this decomposition.
    const auto stored_b = detail::column_view<Scalar>(b.derived());
    const Matrix<Scalar> new_b = stored_b ? Matrix<Scalar>() : detail::evaluated<Scalar>(b.derived());
    const View<const Scalar> sides = stored_b.value_or(new_b);
    if (const auto stored_x = detail::column_view<Scalar>(x.derived())) {
      solve_into(sides, {const_cast<Scalar*>(stored_x->data()), x.rows(), x.cols(), stored_x->ld()}, op);
    } else {
      const auto answer = Matrix<Scalar>::uninitialized(x.rows(), x.cols());
      solve_into(sides, answer, op);
      x = detail::map_of<Scalar>(answer);
    }
  }
  template <class Rhs, class Dest>
  void _solve_impl(const Eigen::SparseMatrixBase<Rhs>& b, Eigen::SparseMatrixBase<Dest>& x,
                   Op op = Op::none) const {
    // B is made dense in panels, since all of it might not fit.
    constexpr Index panel_columns = 32;
    using Sparse = Eigen::SparseMatrix<Scalar, Eigen::ColMajor, typename Dest::StorageIndex>;
    Sparse sides;
    sides = b.derived();
    Sparse answers(op == Op::none ? columns_ : rows_, sides.cols());
    std::optional<detail::Outcome> first_failure;
    const std::scoped_lock lock(*mutex_);
    for (Index first = 0; first < sides.cols(); first += panel_columns) {
      const Index width = std::min(panel_columns, sides.cols() - first);
      const auto panel = Matrix<Scalar>::uninitialized(answers.rows(), width);
      solve_into(detail::evaluated<Scalar>(sides.middleCols(first, width)), panel, op);
      answers.middleCols(first, width) = detail::map_of<Scalar>(panel).sparseView();
      if (!first_failure && info() != Eigen::Success) first_failure = outcome();
    }
    if (first_failure) engine_.record(*first_failure);
    x.derived() = answers;
  }

 private:
  using Engine = detail::Engine<Scalar>;
  static constexpr bool is_sparse = std::same_as<typename MatrixType::StorageKind, Eigen::Sparse>;

  void solve_into(View<const Scalar> b, View<Scalar> x, Op op) const {
    const std::scoped_lock lock(*mutex_);
    engine_.solve(b, x, op);
  }

  template <class Question>
  auto ask(const Question& question) const {
    std::optional<std::invoke_result_t<Question, Solver<Scalar>&>> answer;
    const std::scoped_lock lock(*mutex_);
    engine_.query([&](Solver<Scalar>& solver) { answer = question(solver); });
    return answer;
  }

  [[nodiscard]] LogDeterminant<Scalar> slogdet() const {
    return ask([](auto& solver) { return solver.slogdet(); })
        .value_or(LogDeterminant<Scalar>{Engine::nan, Engine::nan});
  }

  [[nodiscard]] detail::Outcome outcome() const {
    const std::scoped_lock lock(*mutex_);
    return engine_.outcome();
  }

  Options options_;
  Index rows_ = 0;
  Index columns_ = 0;
  std::unique_ptr<MatrixType> taken_;
  mutable Engine engine_;
  /// On the heap, so that the decomposition can be moved.
  std::unique_ptr<std::recursive_mutex> mutex_ = std::make_unique<std::recursive_mutex>();
};

}  // namespace felsic::eigen
