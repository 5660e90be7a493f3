#pragma once

#include "felsic/solve.hpp"
#include "mixed/refinement/refining_solver.hpp"
#include "mixed/solver/factor_access.hpp"
#include "mixed/solver/systems/dense_system.hpp"
#include "mixed/solver/systems/sparse_multigrid.hpp"

namespace felsic::detail {

/// Only factors can tell what an answer is worth when A may be singular.
inline bool is_sound(const Report& report) { return report.solved() && !report.ill_conditioned; }

/// Runs a direct method for `Solver`. It holds A on the queue's device, and moves B and X between the
/// caller's views and iterative refinement. The caller has checked the sizes and the devices.
template <DoubleScalar T>
class DirectDriver {
  using Element = DeviceScalar<T>;

 public:
  /// The options' null space is as `SolverState` holds it.
  DirectDriver(Queue queue, const Route& route, const Options& options,
               const std::optional<MultigridPlan>& multigrid = std::nullopt);

  /// With `by_rows` the view is of the transpose.
  void load(View<const T> a, bool by_rows, Hold hold);
  /// `first` is A's analysis, if there is one yet. A must be finite.
  void load(const Csr<T>& a, Hold hold, std::optional<SymbolicFactorization> first);
  /// Keeps a dense matrix if it is on the queue's device, where the system can borrow it. Returns what it
  /// keeps.
  View<const T> own(Matrix<T> a);

  /// Of the loaded sparse matrix.
  [[nodiscard]] const SparseSystem<Element>& sparse_system() const { return *sparse_; }

  void factor(const WorkingPrecision& precision) {
    access_->forget_matrix();
    solver_->factor(precision);
  }
  [[nodiscard]] bool has_factors() const { return solver_->factors().is_current(); }
  /// `remedy` goes before the report's own. With multigrid, X is written only if the report `is_sound`.
  Report solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance, std::string_view remedy);
  void apply(View<const T> b, View<T> x, Op op);
  void use_cholesky_factor(bool inverse, View<const T> b, View<T> x, Op op, FactorChoice choice);
  [[nodiscard]] FactorAccess<Element>& access() { return *access_; }
  /// Null unless one was given.
  [[nodiscard]] NullSpace<Element>* null_space() const { return null_space_.get(); }

 private:
  /// Calls `work(b, x)` with blocks on the queue's device. It returns whether X is to be written.
  template <class Work>
  void through_device(View<const T> b, View<T> x, const Work& work);
  View<T> room_like(View<const T> model, Buffer<T>& memory);
  In<Element> on_device(View<const T> from, Buffer<T>& memory, Hold hold);
  [[nodiscard]] System<Element>& system() const {
    return dense_ ? static_cast<System<Element>&>(*dense_) : *sparse_;
  }

  Queue queue_;
  bool augmented_;
  bool is_by_multigrid_;
  std::optional<Index> most_steps_;
  Matrix<T> owned_;
  Buffer<T> a_memory_;
  Buffer<T> b_memory_;
  Buffer<T> x_memory_;
  // One of the two.
  std::unique_ptr<DenseSystem<Element>> dense_;
  std::unique_ptr<SparseSystem<Element>> sparse_;
  // Both or neither.
  std::unique_ptr<NullSpace<Element>> null_space_;
  std::unique_ptr<DeflatedFactors<Element>> deflation_;
  std::unique_ptr<RefiningSolver<Element>> solver_;
  std::unique_ptr<FactorAccess<Element>> access_;
};

}  // namespace felsic::detail
