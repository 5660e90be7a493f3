// All that iterative refinement knows of a problem: a square system, and a way to get factors of it. Least
// squares comes as its augmented system. Vectors are those of the equilibrated system, stored by columns.
#pragma once

#include "core/reductions.hpp"
#include "dense/operands.hpp"
#include "mixed/factorization/factorization.hpp"
#include "mixed/refinement/budget.hpp"
#include "mixed/refinement/escalation.hpp"
#include "mixed/refinement/factor_quality.hpp"
#include "mixed/refinement/learning.hpp"

namespace felsic::detail {

/// The equilibrated matrix has element (i, j) times 2^(row_exponents[i] + column_exponents[j]).
struct Scales {
  const int* row_exponents;
  const int* column_exponents;
  /// Some element underflows when it is scaled.
  bool underflows;
  /// The scaled matrix may be well-conditioned though the caller's is not, so the null-vector test, which
  /// sees the scaled one, is not enough.
  bool may_hide_condition = false;
};

/// What is solved with a system's matrix. The last two have the augmented matrix [I M; Mᴴ 0].
enum class Equation : std::uint8_t {
  plain,          ///< A x = b
  transposed,     ///< Aᵀ x = b
  least_squares,  ///< (b, 0) is on the right, and the solution is (r, x).
  least_norm,     ///< (0, b) is on the right, and the solution is (x, y).
};

/// How the caller's op(A) X = B maps to the system.
struct ProblemMap {
  Equation equation = Equation::plain;
  /// B and X are conjugated on their way in and out.
  bool conjugated = false;
  /// Where B and X lie in the system's vectors. The other rows of the right-hand side are zero.
  Range b_rows;
  Range x_rows;

  [[nodiscard]] bool is_augmented() const {
    return equation == Equation::least_squares || equation == Equation::least_norm;
  }
  /// For residuals and for the factors. An augmented matrix stays as it is, and the op only tells it least
  /// norm from least squares.
  [[nodiscard]] Op op() const {
    return equation == Equation::transposed || equation == Equation::least_norm ? Op::transpose : Op::none;
  }
};

/// Aᴴ x = b is Aᵀ x̄ = b̄. That holds under Cholesky too, whose A may be Hermitian only to rounding, and must
/// give the residual of its own transpose.
inline ProblemMap square_map(Op op, Index order) {
  const Range all{0, order};
  return {op == Op::none ? Equation::plain : Equation::transposed, op == Op::adjoint, all, all};
}

enum class ResidualKind : std::uint8_t {
  /// A matrix product in plain double precision, which is far faster for many columns.
  gemm,
  /// Sums in twice the precision, so that the residual is right even where its terms cancel.
  double_double,
};

template <class T>
class System {
 public:
  System() = default;
  System(const System&) = delete;
  System& operator=(const System&) = delete;
  virtual ~System() = default;

  // The matrix

  [[nodiscard]] virtual Index order() const = 0;
  /// The rows of each vector that this process holds. Scales and maps count from the first of them.
  [[nodiscard]] virtual Range rows() const { return {0, order()}; }
  [[nodiscard]] virtual const Reductions& reductions() const { return Reductions::alone(); }
  [[nodiscard]] virtual ProblemMap map_for(Op op) const = 0;
  [[nodiscard]] virtual Scales scales() const = 0;
  [[nodiscard]] virtual RefinementBudget budget() const = 0;
  /// r = b - op(A) x and d = |op(A)| |x| + |b|, where r may be b. A system may be more exact than `kind`
  /// asks.
  virtual void compute_residuals(Op op, const ResidualBlocks<T>& blocks, ResidualKind kind) = 0;

  // The ways to factor it. The system lists them, and `next_attempt` alone chooses.

  [[nodiscard]] virtual Attempt first_attempt(const WorkingPrecision& precision) const = 0;
  [[nodiscard]] virtual Candidates candidates() const { return {}; }
  /// Scales and analyses the matrix as the attempt needs, which may change `scales` and `map_for`. Returns
  /// the defect that keeps it from being factored, if it has one.
  virtual std::optional<Breakdown> prepare(const Attempt& attempt) = 0;
  /// After `prepare`. The factorization is yet to `factor`, and lives until the system next changes.
  virtual Factorization<T>& make_factorization(const Attempt& attempt) = 0;
  /// Adds to a report what only the system knows. `factors` is empty after a defect.
  virtual void describe(const Attempt& /*attempt*/, const std::optional<FactorInfo>& /*factors*/,
                        Report& /*report*/) const {}

  /// The static pivots were chosen for earlier values, and do not suit these as a fresh matching would.
  [[nodiscard]] virtual bool has_stale_pivots() const { return false; }
  /// Whether A is Hermitian with a positive diagonal, so that `prepare` can take an attempt at Cholesky.
  [[nodiscard]] virtual bool may_be_definite() { return false; }
  /// The caller has asked for the inertia, so the next matrix had best begin with the present method.
  virtual void note_inertia() {}

  // What `Precision::automatic` needs to learn from the solves.

  /// Empty if the system keeps to the precision that it begins in.
  [[nodiscard]] virtual std::optional<CostModel> cost_model(const Attempt& /*attempt*/) const {
    return std::nullopt;
  }
  /// About how much more of the device's memory the factors of this attempt take than those that the system
  /// holds.
  [[nodiscard]] virtual double more_bytes_for(const Attempt& /*attempt*/) const { return 0; }

  // What the backward error of an augmented system needs to know of its present factors.

  [[nodiscard]] virtual FactorQuality factor_quality() const { return FactorQuality::last; }
  /// The lower half of these residuals, without the directions that lie outside M's rank. It is empty if the
  /// rank is full, and lasts until the next call.
  virtual Block<const T> kept_residuals(In<T> /*r*/) { return {}; }
};

}  // namespace felsic::detail
