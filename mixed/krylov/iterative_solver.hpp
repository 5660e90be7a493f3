// The engine behind every Krylov solve. It is told the method, the preconditioner, the device and the
// precision, and changes one only if it fails.
#pragma once

#include <array>
#include <memory>

#include "core/buffer.hpp"
#include "core/export.hpp"
#include "core/precision.hpp"
#include "dense/survey.hpp"
#include "mixed/krylov/problem.hpp"
#include "mixed/null_space/null_space.hpp"

namespace felsic::detail {

template <DoubleScalar T>
class OuterLoop;

/// What was chosen for one matrix. None of them is `automatic`.
struct KrylovChoice {
  Method method;
  Preconditioner preconditioner;
  WorkingPrecision precision;
  /// Whether another preconditioner may replace one that stalls the method. It is not read for an operator.
  bool may_change_preconditioner = false;
  /// Whether multigrid is among those others.
  bool may_change_to_multigrid = false;
};

/// About the bytes on the device for a solve. `method` and `preconditioner` may be `automatic`, and then
/// count as the hungriest that could be chosen.
FELSIC_EXPORT double krylov_bytes(const MatrixTraits& a, std::size_t element_size, Method method,
                                  Preconditioner preconditioner, Index restart);

/// If a `load` fails, the solver still holds the new matrix, and the next `solve` tries the set-up again.
template <DoubleScalar T>
class FELSIC_EXPORT IterativeSolver {
 public:
  /// The options have been checked. Their device, queue, precision and preconditioner are not read, and
  /// `method` only to see whether it was left `automatic` (then CG may give way to MINRES). Their null space
  /// is borrowed, and is on the CPU and in A's scalar.
  IterativeSolver(Queue queue, KrylovOptions<T> options, bool best_if_singular = false);
  ~IterativeSolver();

  /// Takes the first matrix or a later one of the same order, and sets up the preconditioner. A is on the
  /// queue's device, and its arrays are shared, not copied. `largest_exponent` is `finite_exponent` of it.
  void load(const Csr<T>& a, int largest_exponent, const KrylovChoice& choice);
  void load(Index order, Operator<T> a, const KrylovChoice& choice);
  /// The caller has checked the sizes and the devices of B and X, and fills in report.device, device_reason
  /// and seconds.analyse. X is written last and whole, unless `last_iterate` shows it to the callback.
  /// `remedy` goes before the preconditioner's own in the report.
  Report solve(View<const T> b, View<T> x, Op op, std::string_view remedy = {});
  /// X = M⁻¹ B, where M is multigrid.
  void apply(View<const T> b, View<T> x, Op op);
  [[nodiscard]] Preconditioner first_preconditioner() const { return problem_.preconditioner; }
  /// For the solves from now on.
  void set_tolerance(double tolerance) { options_.tolerance = tolerance; }
  /// After a `load` of a matrix, and not of an operator.
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access)
  [[nodiscard]] const Csr<T>& matrix() const { return *problem_.matrix; }
  /// Null unless one was given. An operator is first checked here, as far as a solve with `op` needs.
  NullSpace<DeviceScalar<T>>* null_space_for(Op op);

 private:
  /// Gives the problem the null spaces for its `op`.
  void attach_null_space(KrylovProblem<T>& problem) const;
  /// The problem of solving with op(A), for an `op` other than `Op::none`.
  [[nodiscard]] KrylovProblem<T> transposed_problem(Op op) const;
  /// Copies B, and returns that copy and room for X. Working on those, a call may get an X that overlaps B,
  /// and an exception leaves both as they were.
  std::pair<View<T>, View<T>> copies_for(View<const T> b);
  /// Makes and sets up the loop for `op` if that is still to be done.
  OuterLoop<T>& prepare_loop(Op op);

  Queue queue_;
  KrylovOptions<T> options_;
  bool best_if_singular_;
  Operator<T> own_matrix_;
  std::unique_ptr<NullSpace<DeviceScalar<T>>> null_space_;
  /// The problem for `Op::none`. It has no queue before the first `load`.
  KrylovProblem<T> problem_{};
  /// One for each `Op`, since each has its own preconditioner and falls back on its own.
  std::array<std::unique_ptr<OuterLoop<T>>, 3> loops_;
  Survey<DeviceScalar<T>> survey_;
  /// The copies of B and X.
  Buffer<T> memory_;
};

}  // namespace felsic::detail
