#include "mixed/refinement/stages.hpp"

#include <algorithm>

namespace felsic::detail {
namespace {

/// A residual by GEMM is too coarse to show that a tolerance is met, or to correct x beyond a backward error
/// of u, or to judge an x that has grown along a null space.
bool begins_with_gemm(const Situation& situation) {
  return !situation.forward && !situation.has_tolerance && !situation.singular &&
         situation.right_hand_sides > situation.exact_residual_columns;
}

/// Acceleration saves steps only where the factors leave several to take. Forward accuracy reads the size of
/// a correction as that of the error, which holds for plain corrections alone.
bool accelerates(const Situation& situation) {
  return situation.budget.accelerates && !situation.precision.is_last() && !situation.forward;
}

/// GMRES takes one column at a time, so with many stalled columns a more accurate factorization is cheaper.
bool gmres_is_affordable(Index stalled_columns, const Situation& situation) {
  return situation.precision.is_last() ||
         stalled_columns * threshold::least_gmres_iterations <= situation.budget.gmres_iterations;
}

}  // namespace

std::vector<Stage> stages_for(const Situation& situation) {
  if (situation.budget.is_inexact) return {{CorrectorKind::inexact, ResidualKind::double_double}};
  const CorrectorKind stationary = accelerates(situation) ? CorrectorKind::anderson : CorrectorKind::plain;
  std::vector<Stage> stages;
  if (begins_with_gemm(situation)) stages.push_back({stationary, ResidualKind::gemm});
  stages.push_back({stationary, ResidualKind::double_double});
  // Forward accuracy would take the flushed noise for a negligible correction.
  if (situation.small_components && !situation.forward)
    stages.push_back({CorrectorKind::flush, ResidualKind::double_double});
  // Factors that were accepted for their condition number are as accurate as GMRES could make them seem.
  if (!situation.has_condition) stages.push_back({CorrectorKind::gmres, ResidualKind::double_double});
  return stages;
}

bool is_worth_trying(Stage stage, const BatchProgress& progress, const Situation& situation) {
  if (!progress.any(Phase::stalled)) return false;
  if (stage.corrector == CorrectorKind::flush) return progress.lacks_small_components(situation.order);
  // The same corrector gains from exact residuals only if the rounding of the earlier ones stalled it.
  if (!stage.is_krylov()) return progress.best_error() <= threshold::gemm_residual_noise;
  // GMRES forms its correction from large vectors, whose rounding hides small components.
  if (situation.small_components && progress.lacks_small_components(situation.order)) return false;
  return !progress.has_overflowed() && gmres_is_affordable(progress.count(Phase::stalled), situation);
}

double gmres_target(std::optional<double> backward_error) {
  const double needed = backward_error ? unit_roundoff / *backward_error : 0;
  return std::clamp(needed, threshold::finest_gmres_reduction, threshold::coarsest_gmres_reduction);
}

double inexact_target(double needed) {
  return std::clamp(threshold::inexact_margin * needed, threshold::finest_inexact_reduction,
                    threshold::coarsest_inexact_reduction);
}

double singular_gmres_target(const ColumnMeasures& best, Index order) {
  const double needed =
      acceptable_error(order) / unit_roundoff * best.rounding_residual() / best.relative_residual();
  return std::clamp(needed, threshold::finest_singular_gmres_reduction, threshold::coarsest_gmres_reduction);
}

// A slow GMRES is abandoned only if a more accurate factorization remains to be tried.
GmresBudget::GmresBudget(double target, Index allowed, const Situation& situation)
    : target_(target),
      allowed_(allowed),
      trial_(situation.precision.is_last() ? unlimited : situation.budget.gmres_trial) {}

void GmresBudget::record(double left) {
  left_ = left;
  ++done_;
  const double rounds =
      threshold::gmres_optimism * static_cast<double>(allowed_) / static_cast<double>(done_);
  is_hopeless_ = done_ >= trial_ && !(std::pow(left, rounds) <= target_);
}

}  // namespace felsic::detail
