// What the factors of an augmented system add to the report, once refinement has solved it.
#pragma once

#include <algorithm>

#include "mixed/factorization/factorization.hpp"
#include "mixed/refinement/constants.hpp"
#include "mixed/refinement/system.hpp"

namespace felsic::detail {

/// Whether the corrections cannot show an error in what the light rows determine: the weights are beyond
/// double-double, or the heavy rows have residuals whose rounding outweighs them even in double-double.
inline bool weights_hide_errors(double weight_ratio, double relative_residual) {
  if (weight_ratio > threshold::widest_provable_weights) return true;
  return relative_residual > threshold::rounding_residual &&
         !(unit_roundoff * weight_ratio * weight_ratio * relative_residual <= 1);
}

/// Whether the light rows' terms of Mᴴ r are moreover far below `threshold::double_double_noise` of the heavy
/// rows'. Such terms are then dropped from every sum or from none.
inline bool heavy_residuals_swamp_sums(double weight_ratio, double relative_residual) {
  return threshold::swamped_share * weight_ratio * weight_ratio * relative_residual > 1;
}

/// Whether forward accuracy is out of reach and harmful to try for. A deficient matrix gets no bound, and its
/// heavy rows may depend on each other and disagree. Steps beyond the usual ones would then take the rounding
/// of Mᴴ r for the light rows' terms.
inline bool further_steps_add_noise(const FactorInfo& factors, const ProblemMap& map) {
  return map.equation == Equation::least_squares && factors.rank < map.x_rows.size() &&
         weights_hide_errors(factors.weight_ratio, 1);
}

/// Whether one more step, which would change a least-norm x by this share, leaves it as right as the
/// condition number allows.
///
/// The backward error does not say so where M's rows have weights. Factors that have lost a small entry of a
/// heavy row give an enormous multiplier y, beside whose terms any residual is small.
inline bool has_settled(double next_correction, double condition) {
  return next_correction <= std::clamp(condition * threshold::singular_within, threshold::settled_correction,
                                       threshold::one_digit);
}

inline void judge_least_squares(const FactorInfo& factors, Index full_rank, Report& report) {
  const double condition = factors.condition.value_or(0);
  const double residual = report.relative_residual.value_or(0);
  if (factors.rank < full_rank) {
    // Refinement does not correct the subspace that is kept. So its corrections prove no forward bound, and
    // their failure to settle says nothing against the matrix.
    report.forward_error_bound.reset();
    report.ill_conditioned = condition > 1 / threshold::singular_within;
  } else if (report.forward_error_bound && weights_hide_errors(factors.weight_ratio, residual)) {
    report.forward_error_bound.reset();
    report.ill_conditioned = true;
  }
  report.ill_conditioned |= factors.is_near_cut || factors.has_wild_scales;
  if (condition < threshold::useless_condition || residual <= threshold::satisfying_residual) return;
  report.status = Status::singular;
  report.reason = text(
      "the part of the matrix that was kept has a condition number of {:.0e}, so X is of no use; a larger "
      "rcond cuts more",
      condition);
}

}  // namespace felsic::detail
