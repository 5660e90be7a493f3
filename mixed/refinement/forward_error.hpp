// Forward accuracy, by extra-precise iterative refinement (Demmel, Hida, Kahan, Li, Mukherjee and Riedy,
// 2006).
//
// x is carried in doubled precision. While each correction is less than half of the one before, ‖dx‖ bounds
// the error that is left, so refinement ends when ‖dx‖∞ ≤ u ‖x‖∞. The rules here cover the cases in which a
// small correction would mislead.
#pragma once

#include "core/export.hpp"
#include "mixed/refinement/stages.hpp"
#include "mixed/refinement/workspace.hpp"

namespace felsic::detail {

/// On ‖x - x*‖∞ / ‖x*‖∞, once the corrections have settled. What is left then is rounding.
FELSIC_EXPORT double forward_error_bound(Index unknowns);

/// A square system's corrections are formed and judged in its own scales. If it may be singular in those,
/// their rounding can hide any error, however well-conditioned QR finds it in others. For other factors the
/// null-vector test says so, and an augmented system has the rules of least_squares_verdict.hpp.
inline bool corrections_can_prove(const FactorInfo& factors, const ProblemMap& map) {
  return map.is_augmented() || !factors.needs_own_scales;
}

/// How many corrections in a row must be negligible. Empty if no number of them would prove anything.
FELSIC_EXPORT std::optional<int> negligible_corrections_needed(Stage stage, bool is_augmented, bool is_noisy,
                                                               const WorkingPrecision& precision);

/// What the estimates for all columns share.
struct ForwardContext {
  Index order;
  WorkingPrecision precision;
  bool least_squares = false;
  /// The scales of the unknowns are far apart.
  bool graded = false;
  /// Products in the residual may underflow even in double precision.
  bool may_underflow = false;
};

/// The ∞-norms of one column's last correction and of its iterate.
struct CorrectionSizes {
  /// In the caller's coordinates.
  double dx = 0;
  double x = 0;
  // The rest is needed only for least squares or graded unknowns.
  /// In the scaled coordinates, and for an augmented system over both halves.
  double scaled_dx = 0;
  double scaled_x = 0;
  /// Unscaling multiplies no unknown by more than 2^this.
  int magnification = 0;
  /// x has underflowed to zero, and its low part has not.
  bool hidden_in_low_part = false;
  /// Where noise is injected: the backward error of x in doubled precision.
  std::optional<double> error_under_noise{};
};

/// The amplitude of the injected noise, in units of u (|A| |x| + |b|).
FELSIC_EXPORT double noise_amplitude(Index order);

/// Whether unscaling can magnify the rounding of a residual into a visible error of x. Then noise of the size
/// of that rounding is added to each residual, and the corrections must be negligible despite it.
FELSIC_EXPORT bool needs_noise(const CorrectionSizes& sizes, const ForwardContext& context);

/// Estimates ‖x - x*‖∞ / ‖x‖∞ in the caller's coordinates.
FELSIC_EXPORT double error_estimate(const CorrectionSizes& sizes, const ForwardContext& context);

/// Applies those rules to the vectors of a workspace that has doubled precision.
template <class T>
class ForwardError {
 public:
  explicit ForwardError(Workspace<T>& work) : work_(&work) {}

  /// After the workspace has been loaded.
  void begin_attempt(const WorkingPrecision& precision);
  /// Ends a step, whose residuals must hold the low parts: injects noise into those that need it, and returns
  /// the columns' error estimates.
  std::vector<double> finish_step(Range columns);
  /// Noise has been injected in this attempt, so one small correction may be chance.
  [[nodiscard]] bool is_noisy() const { return noisy_steps_ > 0; }

 private:
  [[nodiscard]] std::vector<CorrectionSizes> correction_sizes(Range columns) const;
  void inject_noise(Index column);

  Workspace<T>* work_;
  ForwardContext context_{};
  ExponentRange x_scales_;
  Index noisy_steps_ = 0;
};

}  // namespace felsic::detail
