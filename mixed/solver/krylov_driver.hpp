#pragma once

#include "felsic/solve.hpp"
#include "mixed/krylov/iterative_solver.hpp"
#include "mixed/solver/resolve.hpp"

namespace felsic::detail {

/// Whether the caller's functions for A, if it is an operator, and for the preconditioner all come in single
/// precision too. Throws if the preconditioner is of the other scalar.
template <DoubleScalar T>
bool has_single_functions(const Operator<T>& a, const IterationOptions& options);

/// Runs a Krylov method for `Solver`. It brings A to the queue's device, and has the method and the
/// preconditioner chosen for its values. The caller has checked the options, the sizes and the devices.
template <DoubleScalar T>
class KrylovDriver {
 public:
  KrylovDriver(const Queue& queue, const Options& options);

  /// Both return the seconds that passed before the set-up of the preconditioner.
  double load(const Csr<T>& a, Hold hold, const WorkingPrecision& precision);
  double load(Index order, Operator<T> a, const WorkingPrecision& precision);
  /// The sparse matrix that was last loaded, on the queue's device.
  [[nodiscard]] const Csr<T>& matrix() const { return solver_.matrix(); }
  /// `remedy` goes before what the preconditioner has to say in `Report::remedy`.
  Report solve(View<const T> b, View<T> x, Op op, std::optional<double> tolerance, std::string_view remedy) {
    solver_.set_tolerance(tolerance.value_or(options_.tolerance.value_or(default_tolerance)));
    return solver_.solve(b, x, op, remedy);
  }
  [[nodiscard]] bool has_multigrid() const { return solver_.first_preconditioner() == Preconditioner::amg; }
  /// One cycle of that.
  void apply(View<const T> b, View<T> x, Op op) { solver_.apply(b, x, op); }
  [[nodiscard]] NullSpace<DeviceScalar<T>>* null_space(Op op) { return solver_.null_space_for(op); }

 private:
  Queue queue_;
  Options options_;
  IterativeSolver<T> solver_;
};

}  // namespace felsic::detail
