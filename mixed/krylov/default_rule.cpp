#include "mixed/krylov/default_rule.hpp"

#include "felsic/methods.hpp"
#include "mixed/krylov/constants.hpp"
#include "mixed/null_space/constants.hpp"

namespace felsic::detail::krylov {
namespace {

double tolerance_of(Steering steering) {
  return steering == Steering::plain ? plain_tolerance : scaled_tolerance;
}

double margin_of(const ResidualNorms& norms) { return norms.carried ? carried_margin : 1; }

/// What a null space's defect may add to the residual.
double explained_by(double defect, const WeighedResidual& residual) {
  if (defect == 0) return 0;
  const double terms = residual.floor / precision_of<double>.unit_roundoff;
  return smaller(nullity::defect_allowance * defect * terms, nullity::worst_explained_residual);
}

}  // namespace

Steering choose_steering(Method method, Preconditioner preconditioner, double spread) {
  // Scaled rows are no longer Hermitian, and are not what the caller's own preconditioner approximates.
  // Multigrid needs the rows' own scales to weigh its coarse equations.
  const bool may_scale = !info(method).needs_hermitian && preconditioner != Preconditioner::ic0 &&
                         preconditioner != Preconditioner::own && preconditioner != Preconditioner::amg;
  const double harmless =
      info(preconditioner).needs_matrix ? harmless_preconditioned_spread : harmless_row_spread;
  return may_scale && spread > harmless && std::isfinite(spread) ? Steering::scaled : Steering::plain;
}

WeighedResidual steered(const ResidualNorms& norms, Steering steering) {
  return steering == Steering::plain ? norms.plain : norms.scaled;
}

double shortfall(const ResidualNorms& norms) {
  return margin_of(norms) * worse(norms.plain.norm / plain_tolerance, norms.scaled.norm / scaled_tolerance);
}

double default_goal(const ResidualNorms& norms, Steering steering) {
  const double aim = plain_tolerance / margin_of(norms);
  const double own = steered(norms, steering).norm;
  if (own > tolerance_of(steering) / margin_of(norms)) return aim;
  // Only the other test is missed, whose norm is taken to fall in proportion.
  return own * (aim / worse(norms.plain.norm, norms.scaled.norm));
}

bool should_carry(const ResidualNorms& norms, Steering steering) {
  if (norms.carried) return false;
  const WeighedResidual own = steered(norms, steering);
  // The rows that miss the other test may lie far below the rounding errors of the rest.
  if (own.norm <= tolerance_of(steering)) return true;
  return own.floor > tolerance_of(steering) && own.norm <= near_floor * own.floor &&
         own.norm <= worst_rounded_residual;
}

bool may_be_held_by_defect(const ResidualNorms& norms, Steering steering) {
  const WeighedResidual own = steered(norms, steering);
  return !norms.carried &&
         own.norm <= smaller(near_floor * explained_by(norms.defect, own), worst_rounded_residual);
}

// Rounding x is no excuse for b. But the range of A is known only as well as an approximate space gives it.
bool is_consistent(const ResidualNorms& unreachable) {
  const double defect = unreachable.defect > nullity::rounding_defect ? unreachable.defect : 0;
  return unreachable.plain.norm <= plain_tolerance + explained_by(defect, unreachable.plain) &&
         unreachable.scaled.norm <= scaled_tolerance + explained_by(defect, unreachable.scaled);
}

bool is_within_rounding(const ResidualNorms& norms) {
  const auto explains = [&](const WeighedResidual& residual, double tolerance) {
    return std::isfinite(residual.floor) && residual.norm <= tolerance + floor_allowance * residual.floor +
                                                                 explained_by(norms.defect, residual);
  };
  return explains(norms.plain, plain_tolerance) && explains(norms.scaled, scaled_tolerance) &&
         norms.scaled.norm <= worst_rounded_residual;
}

bool seems_singular(const ResidualNorms& before, double change) {
  const double floor = before.scaled.floor + explained_by(before.defect, before.scaled);
  const double floors = before.scaled.norm > floor ? before.scaled.norm / floor : 1;
  return !(change <= worst_rounded_error * floors);
}

}  // namespace felsic::detail::krylov
