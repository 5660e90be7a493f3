#pragma once

#include <functional>
#include <optional>

#include "felsic/solve.hpp"
#include "felsic/sparse.hpp"

namespace felsic {

/// Stands for no tolerance, and so for the default stopping rule (docs/accuracy.md). It is the number just
/// below 1e-10, so that it reads as that rule's bound, while an assigned 1e-10 is a tolerance like any other.
inline constexpr double default_tolerance = 0x1.b7cdfd9d7bdbap-34;

template <DoubleScalar T>
struct [[FELSIC_LAYOUT_OF("v0_2")]] KrylovOptions {
  /// By default the GPU that holds A. For an A on the CPU: the first GPU, if the matrix is large enough to
  /// gain from it and fits, and else the CPU. For an `Operator`, the CPU.
  std::optional<Device> device{};
  std::optional<Queue> queue{};
  /// `automatic` is mixed, except for a small matrix or an `Operator` that has no `in_single`.
  Precision precision = Precision::automatic;
  /// By default CG for a Hermitian matrix, or MINRES if that proves indefinite; and otherwise GMRES.
  Method method = Method::automatic;
  /// By default multigrid for a large matrix that suits it; and otherwise Jacobi for CG and MINRES, ILU(0)
  /// for the others, and none for an `Operator`. If that stalls the method, a simpler one takes over.
  Preconditioner preconditioner = Preconditioner::automatic;
  /// Approximates A⁻¹, in place of `preconditioner`. For GMRES it may differ from call to call.
  Operator<T> own_preconditioner{};
  /// On the true ‖b - Ax‖₂ / ‖b‖₂. The default also tests the residual with A's rows scaled alike, and
  /// accepts what the rounding of X leaves.
  double tolerance = default_tolerance;
  /// For each right-hand side. By default 10 times the order, but from 1000 to 100000.
  std::optional<Index> max_iterations{};
  /// X holds a first guess. Otherwise it is not read.
  bool use_guess = false;
  /// Gets each iteration's number, from 1, and its estimate of the relative residual. Returns false to stop.
  std::function<bool(Index iteration, double residual)> callback{};

  /// GMRES's iterations between restarts.
  Index restart = 30;
  /// IDR's s.
  Index shadow_dimension = 4;
  /// Of block Jacobi, from 1 to 32.
  Index block_size = 8;

  /// Its columns span the null space of a singular A, and X is then the solution of least norm. The solver
  /// copies it when it is constructed.
  AnyColumns null_space{};
  /// As in `IterationOptions`.
  AnyColumns near_null_space{};
  /// If the limit or the callback stops the iteration, X is the last iterate and not the one of least
  /// residual. Except under GMRES, X also holds the present iterate whenever the callback is called.
  bool last_iterate = false;
};

/// The translations and rotations of a body in 2 or 3 dimensions, as 3 or 6 columns on the CPU for
/// `near_null_space`. `coordinates` has a row for each node, and the displacements of a node are neighbouring
/// unknowns.
FELSIC_API Matrix<double> rigid_body_modes(View<const double> coordinates);

/// A `Solver` that always iterates. Its options always have values, so a method ignores those that it lacks.
/// It shares A's arrays, so borrowed ones must stay alive and unchanged until `refactor`.
template <DoubleScalar T>
class FELSIC_API KrylovSolver {
 public:
  explicit KrylovSolver(const Csr<T>& a, const KrylovOptions<T>& options = {});
  KrylovSolver(Index order, Operator<T> a, const KrylovOptions<T>& options = {});

  /// Solves op(A) X = B for each column in turn, and returns when X is written. B and X may be on the CPU or
  /// on the solver's device. If it does not converge, X has the least true residual that was seen,
  /// but see `last_iterate`.
  Report solve(View<const T> b, View<T> x, Op op = Op::none);

  /// As for `Solver`.
  void make_consistent(View<T> b, Op op = Op::none) { solver_.make_consistent(b, op); }

  /// Takes another matrix of the same order, and sets the preconditioner up for it.
  void refactor(const Csr<T>& a) { solver_.refactor(a, Hold::borrow); }
  void refactor(Operator<T> a) { solver_.refactor(std::move(a)); }

  [[nodiscard]] Device device() const { return solver_.device(); }

 private:
  Solver<T> solver_;
};

}  // namespace felsic
