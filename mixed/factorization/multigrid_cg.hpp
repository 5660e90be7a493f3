// CG with algebraic multigrid, in the place of the factors of a Hermitian positive definite matrix.
#pragma once

#include <span>

#include "core/export.hpp"
#include "mixed/factorization/factorization.hpp"
#include "sparse/formats/working_matrix.hpp"
#include "sparse/krylov/vector_ops.hpp"
#include "sparse/precond/approximate_inverse.hpp"

namespace felsic::detail {

/// How slowly CG may converge before it gives up.
class FELSIC_EXPORT Pace {
 public:
  explicit Pace(double iterations_per_digit) : iterations_per_digit_(iterations_per_digit) {}

  /// Takes the share of the residual that is left after an iteration, and returns whether the pace is kept.
  /// Only the later half of the iterations counts, since the first few remove the rough part of any error
  /// quickly.
  bool record(double left);

 private:
  double iterations_per_digit_;
  /// The least share up to each iteration.
  std::vector<double> lowest_{1};
};

/// After a failure every correction is zero until the next `solve`, so that refinement ends at once.
template <class T>
class MultigridCg final : public Factorization<T> {
 public:
  /// A is borrowed. The vectors are those of A with its rows and its columns scaled by these powers of two.
  MultigridCg(Stream& stream, const Csr<PublicScalar<T>>& a, std::span<const int> exponents,
              const WorkingPrecision& precision, double iterations_per_digit, bool is_null_space_known);

  std::optional<Breakdown> factor() override;
  void solve(Op op, In<T> r, Block<T> dx) override;
  void solve_to(Op op, In<T> r, Block<T> dx, double reduction) override;
  [[nodiscard]] FactorInfo info() const override { return {.arithmetic = arithmetic_}; }

  void describe(Report& report) const { multigrid_->describe(report); }
  /// Over the object's life.
  [[nodiscard]] Index iterations() const { return iterations_; }
  /// The cycle was not positive definite, as rounding can make it.
  [[nodiscard]] bool has_broken_down() const { return has_broken_down_; }
  /// Empty unless CG has failed.
  [[nodiscard]] const std::string& failure() const { return failure_; }

 private:
  Stream* stream_;
  const Csr<PublicScalar<T>>* a_;
  Buffer<double> units_;
  std::unique_ptr<ApproximateInverse<T>> multigrid_;
  std::unique_ptr<ApproximateInverse<T>> jacobi_;
  std::optional<WorkingMatrix<T>> scaled_;
  VectorOps<T> space_;
  Buffer<T> residual_;
  Arithmetic arithmetic_;
  double iterations_per_digit_;
  bool is_null_space_known_;
  Index iterations_ = 0;
  bool has_broken_down_ = false;
  std::string failure_;
};

}  // namespace felsic::detail
