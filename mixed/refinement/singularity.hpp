// Whether the matrix may be singular. The evidence is the factors' own condition estimate if they make one,
// and otherwise the test of null_vector_test.hpp.
#pragma once

#include "core/export.hpp"
#include "mixed/refinement/workspace.hpp"

namespace felsic::detail {

/// The ∞-norms of a z that would not shrink, of its residual, and of |A| |z|. The draw had the norm 1.
struct StalledDraw {
  double size;
  double residual;
  double terms;
};

/// What is known of the matrix from one set of factors. It lasts over all the solves with them.
class FELSIC_EXPORT SingularityVerdict {
 public:
  SingularityVerdict() = default;
  SingularityVerdict(const WorkingPrecision& precision, std::optional<double> condition);

  /// After the stages in which the factors correct by themselves. Factors that cannot shrink z do not
  /// contract every error, so their small corrections prove no forward accuracy, in this solve or a later
  /// one.
  void review_factors(BatchProgress& progress);
  /// Looks for the cause of a test that has stalled in the last precision.
  void examine(const StalledDraw& z, bool by_krylov);
  /// Takes the verdict of a test that has ended.
  void record(const NullVectorTest& test) { may_be_singular_ = test.phase() != Phase::finished; }

  /// The test runs once for each set of factors. A failure in a lower precision may be the fault of the
  /// factors, and stays open only if the limit on steps kept it from escalating, so that test runs again.
  [[nodiscard]] bool needs_test() const {
    return !may_be_singular_ || (*may_be_singular_ && !is_last_precision_);
  }
  /// The factors by themselves have shown that the matrix is not singular.
  [[nodiscard]] bool is_cleared() const { return may_be_singular_ == false && !needs_krylov_; }
  /// Only a Krylov corrector can shrink z with these factors.
  [[nodiscard]] bool needs_krylov() const { return needs_krylov_; }
  /// How many draws of z must be cleared, given the first.
  [[nodiscard]] int draws_needed(const NullVectorTest& first) const;
  [[nodiscard]] bool may_be_singular() const { return may_be_singular_.value_or(false); }
  /// z left the range of double precision, which says that A⁻¹ or the factors are enormous, but not which.
  [[nodiscard]] bool has_overflowed() const { return has_overflowed_; }
  /// The matrix itself is singular or nearly so. Without this, unstable factors may be to blame for the flag.
  [[nodiscard]] bool is_shown() const { return is_shown_; }
  /// Besides, plain steps with the factors solve a consistent system. So a b that they fail on is
  /// inconsistent, and GMRES could only grow x along the null space.
  [[nodiscard]] bool factors_suffice() const { return factors_suffice_; }

 private:
  bool is_last_precision_ = true;
  std::optional<bool> may_be_singular_;
  bool needs_krylov_ = false;
  bool has_overflowed_ = false;
  bool is_shown_ = false;
  bool factors_suffice_ = false;
};

/// A backward stable answer whose corrections will not settle, though steps were left, shows that the matrix
/// is nearly singular.
FELSIC_EXPORT bool is_stalled_but_stable(const BatchProgress& progress, Index order);

/// An x that dwarfs its b shows that the scaled A is nearly singular. That catches the rare draw of z that
/// misses the null space, wherever the miss would matter.
FELSIC_EXPORT bool has_enormous_answer(const BatchProgress& progress);

/// Puts a random z in the test's column.
template <class T>
void draw_test_vector(Workspace<T>& work, int draw);
/// Sets the test's right-hand side to noise in proportion to |A| |z|. z must have had its `update_residuals`.
template <class T>
void perturb_test_equation(Workspace<T>& work);
/// Of the test's column, as its last step left it.
template <class T>
StalledDraw measure_test_vector(const Workspace<T>& work);

/// A perturbation test that is kept, so that later solves with the same factors seldom need their own. The
/// change in x is linear in the terms d = |A| |x| + |b|, so if these are at most α times the kept ones, so is
/// the change.
template <class T>
class KeptPerturbation {
 public:
  explicit KeptPerturbation(Stream& stream) : terms_(stream), ratios_(stream), survey_(stream) {}

  /// For new factors.
  void forget() { op_.reset(); }
  /// Keeps the first column's test. `change` is the norm of its change in the caller's x.
  void keep(const Workspace<T>& work, double change);
  /// Whether no column's change could come near its size. `sizes` are the norms of the caller's x.
  bool clears(const Workspace<T>& work, std::span<const Norms> sizes);

 private:
  std::optional<Op> op_;
  Buffer<double> terms_;
  Buffer<double> ratios_;
  Survey<double> survey_;
  double change_ = 0;
  int column_scale_ = 0;
};

/// The perturbation test. For each best x, it tells whether random changes of `share` in each entry of A and
/// b would change x by more than all its size, in the caller's coordinates. Each draw costs one solve. It
/// leaves only the best iterates intact. A `kept` test must always be given with the same share.
template <class T>
std::vector<bool> run_perturbation_test(Workspace<T>& work, Factorization<T>& factors, double share,
                                        int draws, KeptPerturbation<T>* kept = nullptr);

}  // namespace felsic::detail
