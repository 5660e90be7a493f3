// The one interface through which iterative refinement uses factors: dense or sparse, Felsic's own or
// another library's, on one device or over MPI.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string_view>

#include "core/block.hpp"
#include "core/export.hpp"
#include "dense/pivot_list.hpp"
#include "felsic/error.hpp"
#include "mixed/factorization/attempt.hpp"
#include "mixed/factorization/breakdown.hpp"
#include "mixed/factorization/qr_advice.hpp"

namespace felsic::detail {

struct FactorInfo {
  Arithmetic arithmetic = Arithmetic::fp64;
  /// Of sparse factors: how many entries they hold, and the fill-reducing ordering if it is known.
  std::optional<Index> entries{};
  std::string_view ordering{};
  /// The tiny pivots that were replaced. A dense LU counts only the first.
  Index perturbed_pivots = 0;
  /// The leading columns of single-precision factors that were computed in double precision.
  Index leading_columns = 0;
  /// Of a dense LU, as LAPACK's `ipiv`. They are on the host, and last until the next `factor`.
  std::span<const int> row_swaps{};
  /// The factors are L D Lᵀ of a complex matrix that is not Hermitian, and so has no inertia.
  bool is_complex_symmetric = false;
  /// An estimate of the condition number, from a factorization that makes one.
  std::optional<double> condition{};
  /// The numerical rank, from QR. If it is not full, `condition` is that of the part that is kept.
  std::optional<Index> rank{};
  /// The heaviest row's size over the lightest's, where `condition` leaves those weights out.
  double weight_ratio = 1;
  /// QR has kept a direction that is little above the default cut, and so may be rounding or drowned by it.
  bool is_near_cut = false;
  /// The pivots were chosen in scales in which the light rows' small entries are no larger than the rounding.
  bool may_lose_small_entries = false;
  /// `condition` holds in QR's own scales, and in the system's M may be deficient.
  bool needs_own_scales = false;
  /// By `are_scales_wild`.
  bool has_wild_scales = false;
  /// The advice that QR has followed, and what it leaves for a right-hand side to settle.
  QrAdvice advice{};
  DoubtfulRows doubtful_rows{};
  FaintColumns faint{};
};

/// Rounding in double precision may have given either sign to such a pivot, beside entries of about 1.
inline constexpr double faint_pivot = 256 * unit_roundoff;

/// The determinant of the factors' product is `phase` · exp(`log_modulus`).
template <class T>
struct PivotSummary {
  double log_modulus = 0;
  /// Of modulus 1, or 0 if a pivot is zero.
  T phase = T(1);
  /// The pivots by the sign of their real parts. Only for a Hermitian factorization is this the inertia.
  Index positive = 0;
  Index negative = 0;
  Index zero = 0;
  /// Those of the positive and the negative ones that are no larger than `faint_pivot`.
  Index faint_positive = 0;
  Index faint_negative = 0;

  /// Takes in other pivots, such as those of another process.
  void merge(const PivotSummary& other) {
    log_modulus += other.log_modulus;
    phase = phase * other.phase;
    positive += other.positive;
    negative += other.negative;
    zero += other.zero;
    faint_positive += other.faint_positive;
    faint_negative += other.faint_negative;
  }
};

template <class T>
FELSIC_EXPORT PivotSummary<T> summarize(const PivotList<T>& pivots);

/// What is done with G, where the factors are G Gᴴ. With a fill-reducing permutation P, G is Pᵀ L P.
struct CholeskyFactorUse {
  bool inverse = false;
  bool adjoint = false;
};

/// Factors of a matrix of the double-precision scalar T, stored in a precision of their own.
///
/// The constructor gets a reference to the system's view of its scaled matrix, which outlives the
/// factorization. So `factor` can be called again for new values, and reuses its workspace.
template <class T>
class Factorization {
 public:
  Factorization() = default;
  Factorization(const Factorization&) = delete;
  Factorization& operator=(const Factorization&) = delete;
  virtual ~Factorization() = default;

  /// For the next `factor`. Most strategies are a matter of the analysis or of the engine, and need nothing
  /// here.
  virtual void set_pivoting(PivotStrategy /*pivoting*/) {}
  /// For the next `factor` alone, if that is by QR.
  virtual void advise(QrAdvice /*advice*/) {}
  /// Factors the matrix's present values, and returns when that is done.
  virtual std::optional<Breakdown> factor() = 0;
  /// dx ≈ op(A)⁻¹ r, where dx may be r. `op` is never the adjoint, which a `ProblemMap` turns into a
  /// transpose by conjugating b and x. QR solves with the augmented matrix [I M; Mᴴ 0], whatever `op` is.
  virtual void solve(Op op, In<T> r, Block<T> dx) = 0;
  /// The same for one column, where an iteration stands in for the factors: it stops once it has left the
  /// share `reduction` of r.
  virtual void solve_to(Op op, In<T> r, Block<T> dx, double /*reduction*/) { solve(op, r, dx); }
  /// For QR whose rank is not full. It solves as if M were zero in the directions that were cut, so it
  /// ignores some part of a lower right-hand side g. This writes the other part; `kept` may be g.
  virtual void project_on_rank(In<T> /*g*/, Block<T> /*kept*/) {}
  /// y = G x, Gᴴ x, G⁻¹ x or G⁻ᴴ x, where y may be x. Only Cholesky has it.
  virtual void use_cholesky_factor(CholeskyFactorUse /*use*/, In<T> /*x*/, Block<T> /*y*/) {
    throw Error(ErrorCode::invalid_argument, "these factors are not Cholesky's");
  }
  /// Of the last `factor`.
  [[nodiscard]] virtual FactorInfo info() const = 0;
  /// After a `factor` that succeeded. Empty if the engine does not show its pivots, or A has no determinant.
  [[nodiscard]] virtual std::optional<PivotSummary<T>> pivots() const { return std::nullopt; }
};

/// Makes `Adapter<T, Low>`, where Low is the scalar of the precision.
template <template <class, class> class Adapter, class T, class... Arguments>
std::unique_ptr<Factorization<T>> make_in(const WorkingPrecision& precision, Arguments&&... arguments) {
  return with_scalar<T>(precision.stored, [&]<class Low>(std::type_identity<Low>) {
    return std::unique_ptr<Factorization<T>>(
        std::make_unique<Adapter<T, Low>>(std::forward<Arguments>(arguments)...));
  });
}

/// The δ of `PivotStrategy::shifted`, for a diagonal of about 1. It exceeds Cholesky's rounding errors, and
/// is too small to hide from the null-vector test that A is singular.
inline constexpr double semidefinite_shift = 128 * unit_roundoff;

/// Holds a system's one factorization, and keeps its workspace for as long as the attempts can use it.
template <class T>
class FactorizationSlot {
 public:
  /// The old factors are released before `make` is called, so that two sets never need memory at once.
  template <class Make>
  Factorization<T>& reuse_or_make(Attempt attempt, const Make& make) {
    // The choice of pivots changes the values in the workspace, and not its shape.
    attempt.pivoting = PivotStrategy::standard;
    if (factorization_ == nullptr || attempt != made_for_) {
      clear();
      factorization_ = make();
      made_for_ = attempt;
    }
    return *factorization_;
  }
  void clear() { factorization_.reset(); }
  /// Of the factors that it holds, if any.
  [[nodiscard]] std::optional<WorkingPrecision> precision() const {
    return factorization_ ? std::optional(made_for_.precision) : std::nullopt;
  }

 private:
  std::unique_ptr<Factorization<T>> factorization_;
  Attempt made_for_;
};

}  // namespace felsic::detail
