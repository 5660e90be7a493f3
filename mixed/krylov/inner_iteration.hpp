// The inner iteration of a mixed-precision Krylov solve: a Krylov method on the correction equation
// A dx = r, with A, the preconditioner and all vectors in one working precision.
#pragma once

#include "mixed/krylov/problem.hpp"
#include "sparse/krylov/methods.hpp"

namespace felsic::detail {

/// Hides the working precision from the outer loop, whose vectors are in double precision.
template <DoubleScalar T>
class InnerIteration {
 public:
  InnerIteration() = default;
  InnerIteration(const InnerIteration&) = delete;
  InnerIteration& operator=(const InnerIteration&) = delete;
  virtual ~InnerIteration() = default;

  /// Takes the problem's matrix again, after it was replaced by one with the same pattern.
  virtual void update_values(const double* row_divisors) = 0;

  /// Sets the iteration's residual to r times `scale`, and dx to zero.
  virtual void set_residual(const DeviceScalar<T>* r, double scale) = 0;
  /// Runs one cycle. `norm`, `target` and the estimates that `report` gets are absolute norms of the
  /// iteration's residual. Throws if `method` is not a Krylov method. CG extends `lanczos`, unless that is
  /// null.
  virtual Fault run(Method method, double norm, double target, const std::function<Next(double)>& report,
                    LanczosMatrix* lanczos) = 0;
  /// dx = M⁻¹ r, in place of a cycle.
  virtual void apply_preconditioner() = 0;
  /// Adds dx to x and sets dx to zero. The iteration's residual is the true one times `residual_scale`.
  virtual void flush_correction(DeviceScalar<T>* x, double residual_scale) = 0;
  /// As `flush_correction`, but dx stays as it is.
  virtual void add_correction(DeviceScalar<T>* x, double residual_scale) = 0;

  /// Whether the preconditioner, or the identity where there is none, is positive definite.
  [[nodiscard]] virtual bool has_definite_preconditioner() const = 0;
  /// Over all of CG's cycles with this matrix.
  [[nodiscard]] virtual Curvatures curvatures() const = 0;
  /// Fills in the report's `remedy`.
  virtual void describe(Report& report) const = 0;
};

/// Borrows the problem, converts its matrix to `precision`, and sets up its preconditioner. Unless
/// `row_divisors` is null, it is borrowed too, and divides the rows of the matrix and of every residual.
template <DoubleScalar T>
std::unique_ptr<InnerIteration<T>> make_inner_iteration(const KrylovProblem<T>& problem,
                                                        const WorkingPrecision& precision,
                                                        const double* row_divisors);

}  // namespace felsic::detail
