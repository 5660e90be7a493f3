// A `Solver` that takes Eigen's matrices, and keeps its failures as Eigen's `ComputationInfo`.
#pragma once

#include <limits>
#include <string>

#include "felsic/eigen/storage.hpp"
#include "felsic/solve.hpp"

namespace felsic::eigen::detail {

/// How the last call went.
struct Outcome {
  Eigen::ComputationInfo info = Eigen::InvalidInput;
  std::string message = "no matrix has been factored";
  Report report{};
};

inline Outcome outcome_of(const Report& report) {
  if (report.status == Status::not_converged) return {Eigen::NoConvergence, report.reason, report};
  if (!report.solved() && report.status != Status::factored)
    return {Eigen::NumericalIssue, report.reason, report};
  if (report.ill_conditioned) return {Eigen::NumericalIssue, "the matrix may be singular", report};
  return {Eigen::Success, "", report};
}

template <DoubleScalar T>
class Engine {
 public:
  static constexpr double nan = std::numeric_limits<double>::quiet_NaN();

  /// Eigen's users may ask whether A is singular before they solve. That test runs only if they do, since
  /// within a solve it shares the passes over A and the factors.
  const Outcome& outcome() {
    if (awaits_test_) query([&](Solver<T>& solver) { record(outcome_of(solver.factor_report())); });
    return outcome_;
  }
  void record(Outcome outcome) {
    outcome_ = std::move(outcome);
    awaits_test_ = false;
  }

  /// Forgets the matrix and its analysis.
  void reset() {
    solver_.reset();
    has_matrix_ = false;
    record({});
  }

  template <class Derived>
  void load_dense(const Derived& a, const Options& options, Hold hold) {
    load({MatrixForm::dense, a.rows(), a.cols()}, options, [&] {
      const auto view = stored_view<T>(a);
      if (!view) return give(options, evaluated<T>(a));
      if constexpr (requires { requires Derived::IsRowMajor != 0; })
        give(options, ByRows<T>(*view), hold);
      else
        give(options, *view, hold);
    });
  }

  template <HasSparseArrays Derived>
  void load_sparse(const Derived& a, const Options& options, Hold hold) {
    load({MatrixForm::sparse, a.rows(), a.cols(), a.nonZeros()}, options, [&] {
      const Csr<T> rows = rows_of<T>(a);
      // Arrays that were made here are shared with the solver, which need not copy them again.
      give(options, rows, rows.values().is_borrowed() ? hold : Hold::borrow);
    });
  }

  /// Solves op(A) X = B. Unless a solver vouches for X or the caller wants its best try, X is NaN.
  void solve(View<const T> b, View<T> x, Op op) {
    const bool has_run = query([&](Solver<T>& solver) { record(outcome_of(solver.solve(b, x, op))); });
    if (!has_run || (!outcome_.report.solved() && !keeps_best_)) map_of(x).fill(T(nan));
  }

  /// Calls `work(solver)`. Returns false, with the cause in `outcome`, if there is no matrix or it throws.
  template <class Work>
  bool query(const Work& work) {
    // A failed factorization keeps its own message, but the success of `analyzePattern` must not stay.
    if (!has_matrix_ && outcome_.info == Eigen::Success) record({});
    return has_matrix_ && attempt([&] { work(*solver_); });
  }

 private:
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const Error& error) {
      const bool is_misuse = error.code() == ErrorCode::invalid_argument;
      record({is_misuse ? Eigen::InvalidInput : Eigen::NumericalIssue, error.what()});
      return false;
    }
  }

  template <class Work>
  void load(const MatrixTraits& a, const Options& options, const Work& work) {
    has_matrix_ = false;
    record({});
    has_matrix_ = attempt([&] {
      if (options.krylov.use_guess)
        throw OptionError("use_guess", " is not for Eigen's solve, which is given no guess");
      const bool is_direct = choose_route(a, options).family == Family::direct;
      keeps_best_ = !is_direct || options.best_if_singular;
      work();
      record({Eigen::Success, ""});
      // Multigrid may serve a one-shot solver, and the test would force factors on it.
      awaits_test_ = is_direct && !options.one_shot;
    });
  }

  template <class Stored, class... How>
  void give(const Options& options, Stored&& a, How... hold) {
    if (solver_)
      solver_->refactor(std::forward<Stored>(a), hold...);
    else
      solver_.emplace(std::forward<Stored>(a), options, hold...);
  }

  std::optional<Solver<T>> solver_;
  Outcome outcome_;
  bool has_matrix_ = false;
  bool awaits_test_ = false;
  bool keeps_best_ = false;
};

}  // namespace felsic::eigen::detail
