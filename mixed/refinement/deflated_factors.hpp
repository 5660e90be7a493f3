// Factors of a singular matrix, made to act as its pseudo-inverse:
//
//   dx = P M⁻¹ P_left r.
//
// P removes the null space, orthogonally in the caller's coordinates, so every iterate is the one of least
// norm. P_left removes what of r is inconsistent, which rounding alone ensures that some is. The pivot that
// stands for a zero would otherwise magnify that part, or leave all of it in one row.
#pragma once

#include "mixed/null_space/null_space.hpp"
#include "mixed/refinement/workspace.hpp"

namespace felsic::detail {

template <class T>
class DeflatedFactors final : public Factorization<T> {
 public:
  /// Borrows the system, which is square, and the null space.
  DeflatedFactors(Stream& stream, System<T>& system, NullSpace<T>& null_space);

  /// Borrows the factors of the system's present values and scales.
  Factorization<T>& around(Factorization<T>& factors, const WorkingPrecision& precision);
  /// x = P x, for scaled unknowns of op(A).
  void remove_null_space(Op op, Block<T> x);
  /// Whether refinement from the best iterates leaves nothing but rounding and the part of b that no x can
  /// reach, so that better factors would not help. It costs two steps, and leaves only the best iterates
  /// intact.
  bool leaves_only_inconsistency(Workspace<T>& work);
  /// Whether the null space's defect ε explains the residuals at which refinement has stalled: each row's is
  /// at most about ε ‖row‖₁ ‖x‖∞. It leaves only the best iterates intact.
  bool defect_explains(Workspace<T>& work, const BatchProgress& progress);

  std::optional<Breakdown> factor() override;
  void solve(Op op, In<T> r, Block<T> dx) override;
  void solve_to(Op op, In<T> r, Block<T> dx, double reduction) override;
  void use_cholesky_factor(CholeskyFactorUse use, In<T> x, Block<T> y) override {
    factors_->use_cholesky_factor(use, x, y);
  }
  /// It has no condition number, since that of the whole matrix says nothing of the rest.
  [[nodiscard]] FactorInfo info() const override;
  [[nodiscard]] std::optional<PivotSummary<T>> pivots() const override { return factors_->pivots(); }

 private:
  /// Calls `solve_in_place()` between the two projections.
  template <class Solve>
  void projected(Op op, In<T> r, Block<T> dx, const Solve& solve_in_place);
  /// Makes the two projections, unless they are those of this op already.
  void prepare(Op op);
  /// r = P_left r, for scaled residuals of op(A).
  void remove_inconsistency(Op op, Block<T> r);
  /// The sums of the moduli in each row of op(A), for the caller's unknowns and the scaled equations.
  Block<double> sum_rows(Op op, Buffer<double>& room);
  void estimate_left(Op op, Block<T> room);
  /// Each column's exponent is such that the column of `basis`, with its rows scaled, is of size about 1.
  VectorScaling normalizing(In<T> basis, const int* row_exponents);

  Stream* stream_;
  System<T>* system_;
  NullSpace<T>* null_space_;
  Factorization<T>* factors_ = nullptr;
  double roundoff_ = unit_roundoff;
  std::optional<Op> prepared_for_;

  /// With x = C y for the scaled unknowns y, these are C⁻¹ Q and C Q.
  Block<T> along_;
  Block<T> dual_;
  /// The left null space of the scaled matrix, or as much of it as was found.
  Subspace<T> left_;
  Buffer<T> memory_;
  Buffer<T> coefficients_;
  Buffer<int> column_exponents_;
};

}  // namespace felsic::detail
