#pragma once

#include "core/remedy.hpp"
#include "mixed/solver/direct_driver.hpp"
#include "mixed/solver/krylov_driver.hpp"

namespace felsic::detail {

/// The inside of `Solver`. It checks the caller's arguments, has `resolve` choose for each matrix, and hands
/// the work to the driver of that family. The first matrix settles the size, the form and the device.
template <DoubleScalar T>
class SolverState {
 public:
  explicit SolverState(Options options);

  /// With `by_rows` the view is of the transpose.
  void load(View<const T> a, bool by_rows, Hold hold);
  void load(Matrix<T>&& a);
  void load(const Csr<T>& given, Hold hold);
  void load(Index order, Operator<T> a);
  Report solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance);
  Report factor_report();
  void apply(View<const T> b, View<T> x, Op op);
  /// The driver that holds the factors. Throws if there is none; `call` is the caller's name for the message.
  DirectDriver<T>& factored(std::string_view call);
  /// Likewise, and throws unless the solver can take this B and X for op(A).
  DirectDriver<T>& factored(std::string_view call, View<const T> b, View<T> x, Op op);
  void make_consistent(View<T> b, Op op);

  [[nodiscard]] const ProgressCallback& progress() const { return options_.progress; }
  [[nodiscard]] Index rows() const { return traits_.rows; }
  [[nodiscard]] Device device() const { return placement().queue.device(); }

 private:
  /// Throws if the matrix cannot follow the first. Otherwise the solver has no matrix until the load ends.
  Route begin_load(const MatrixTraits& a, View<const T> values);
  /// Settles the placement if this is the first matrix, and returns the precision to begin in.
  WorkingPrecision settle(const MatrixFacts& a, const Options& options);
  DirectDriver<T>& direct_driver(const Route& route);
  [[nodiscard]] Csr<T> made_sparse(View<const T> a, bool by_rows) const;
  void factor_sparse(const Csr<T>& a, Hold hold, const Route& route);
  /// Returns the lack of memory that kept the factors from being made, if an iteration may stand in for them.
  std::optional<Error> try_factors(const Csr<T>& a, Hold hold, const Route& route);
  void drop_stand_in();
  void iterate_on(const Csr<T>& a, Hold hold, const Options& options);
  KrylovDriver<T>& krylov_driver(const Options& options);
  [[nodiscard]] bool may_iterate_after(const Error& failure) const;
  void factor_or_stand_in(const Csr<T>& a, Hold hold, const Route& route, bool is_first);
  /// By refinement with multigrid, or else by a Krylov method.
  void stand_in_for_factors(const Csr<T>& a, Hold hold, const Error& failure);
  void iterate_instead(const Csr<T>& a, Hold hold);
  /// Returns whether multigrid has taken the matrix. Without a `plan` it must promise to be faster than
  /// factors.
  bool try_multigrid(const Csr<T>& a, Hold hold, std::optional<MultigridPlan> plan);
  void give_up_multigrid(std::string why);
  /// Hands the matrix to factors or to a Krylov method, if multigrid has been given up. It can be called
  /// again after a failure.
  void replace_given_up_multigrid();
  /// What the drivers cannot know of `Report::remedy`.
  [[nodiscard]] std::string remedy() const { return joined_remedies(why_iterated_, why_given_up_); }
  /// Throws unless the solver can take this B for op(A).
  void check_sides(View<const T> b, Op op) const;
  void check_sides(View<const T> b, View<T> x, Op op) const;
  void require_matrix() const;
  Report solve_by_driver(View<const T> b, View<T> x, Op op, std::optional<double> tolerance);
  /// Returns nothing, and leaves X as it was, if another driver is to take over.
  std::optional<Report> refine(View<const T> b, View<T> x, Op op, std::optional<double> tolerance);
  /// Gets a report from `work`, and adds what the drivers do not know.
  template <class Work>
  Report with_placement(const Work& work);
  /// Once the first matrix has settled it.
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  [[nodiscard]] const Placement& placement() const { return *placement_; }
  /// A queue in which A can be read where it lives.
  [[nodiscard]] Queue queue_at(Device home) const;
  void require_within_reach(View<const T> view, std::string_view name) const;

  Options options_;
  /// Copies of the caller's on the CPU, in A's scalar, to which `options_` refers. The drivers borrow them.
  Matrix<T> null_space_;
  Matrix<T> near_null_space_;
  MatrixTraits traits_;
  std::optional<Placement> placement_;
  bool has_matrix_ = false;
  double analyse_seconds_ = 0;
  // One of the four holds the matrix. `given_up_` has it from multigrid's failure until its replacement.
  std::unique_ptr<DirectDriver<T>> direct_;
  std::unique_ptr<DirectDriver<T>> multigrid_;
  std::unique_ptr<KrylovDriver<T>> krylov_;
  std::optional<Csr<T>> given_up_;
  std::string why_given_up_;
  /// For `Report::remedy`, if the solver iterates because the factors did not fit.
  std::string why_iterated_;
  bool stand_in_failed_ = false;
};

}  // namespace felsic::detail
