#pragma once

#include "core/precision.hpp"
#include "felsic/krylov.hpp"
#include "mixed/null_space/subspace.hpp"

namespace felsic::detail {

/// One system op(A) x = b for iteration, on the queue's device, with what was chosen for it. Its pointers are
/// to members of the `IterativeSolver`, so a copy allocates nothing.
template <DoubleScalar T>
struct KrylovProblem {
  const Queue* queue;
  const KrylovOptions<T>* options;
  Index order;
  /// op(A), or empty where A is the caller's operator.
  std::optional<Csr<T>> matrix;
  /// The power of two by which the inner iteration multiplies `matrix`. It is negative where that
  /// makes a matrix positive definite for CG, so that the preconditioners need know only that kind.
  double scale;
  /// A itself where there is no `matrix`, and otherwise null.
  const Operator<T>* own_matrix;
  /// Which form of the caller's operator and preconditioner to apply. `matrix` is in that form already.
  Op op;
  /// The method and the precision that the first solve begins with.
  Method method;
  WorkingPrecision precision;
  Preconditioner preconditioner;
  /// Whether the caller left the preconditioner open, so that another may replace it.
  bool may_change_preconditioner = false;
  bool may_change_to_multigrid = false;
  /// The null spaces of op(A) and of its adjoint. Each is null unless it is known.
  Subspace<DeviceScalar<T>>* null_space = nullptr;
  Subspace<DeviceScalar<T>>* left_null_space = nullptr;
  /// `NullSpace::defect` if the left null space is known, and otherwise 0.
  double null_defect = 0;

  /// Under multigrid only the hierarchy is in the `working` precision. An iteration takes it so few steps
  /// that it would lose more by restarts than it could gain.
  [[nodiscard]] WorkingPrecision iteration_precision(const WorkingPrecision& working) const {
    return preconditioner == Preconditioner::amg ? double_working : working;
  }
  [[nodiscard]] bool has_default_rule() const { return options->tolerance == default_tolerance; }
  [[nodiscard]] Stream& stream() const { return queue->stream(); }
};

}  // namespace felsic::detail
