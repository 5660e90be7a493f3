// The tuned numbers of the outer loop. Each is used by a pure function of this folder, and is pinned by
// that function's table in testing/sparse/krylov_rules_test.cpp.
#pragma once

#include "core/precision.hpp"

namespace felsic::detail::krylov {

// The default stopping rule.

/// The bound on ‖b - Ax‖₂ / ‖b‖₂.
inline constexpr double plain_tolerance = 1e-10;
/// The bound on the same with each row divided by its size. It is ten times looser, so that where the rows
/// are within a factor of ten the first test implies it, and it costs no iteration.
inline constexpr double scaled_tolerance = 1e-9;
/// With no preconditioner, rows that are further apart than this are scaled for the methods that allow it.
/// The scaling then acts as a preconditioner, which below this does not repay a copy of A.
inline constexpr double harmless_row_spread = 1e3;
/// The same with a preconditioner that is built from A. That undoes the rows' scales itself, so scaling
/// changes only the norm that is minimized, and the plain test may then cost as many more digits as the
/// scaled one saves. So it waits until the small rows are about to vanish from sums in single precision.
inline constexpr double harmless_preconditioned_spread = 1e6;
/// The residual is carried once it is within this factor of its floor. A long cycle's own rounding errors
/// leave it some hundreds of floors above, and another cycle that only came down to the floor would be
/// wasted.
inline constexpr double near_floor = 1024;
/// A carried residual must be this far below the tolerances, so that the rounded x meets them too wherever
/// its floor leaves room.
inline constexpr double carried_margin = 4;
/// Rounding x adds at most one floor to the residual. The second is for the error in the residual itself.
inline constexpr double floor_allowance = 2;
/// No x with a larger scaled residual is accepted. Its floor would show a condition number of over 10¹³,
/// where a matrix cannot be told from a singular one.
inline constexpr double worst_rounded_residual = 1e-3;
/// Nor is one accepted if a residual at the floor stood for a larger relative error in x, which shows the
/// same.
inline constexpr double worst_rounded_error = 1e-3;
/// So many products with random vectors estimate the sizes of an operator's rows. With four, about one row in
/// ten thousand is taken for ten times smaller than it is, which only makes the test stricter there.
inline constexpr int row_probes = 4;
/// An operator's |A||x| + |b| is taken as this times |xᵢ| times the size of row i. That allows for the 1-norm
/// of a stencil's row, and for the rounding errors of the operator's own sums.
inline constexpr double operator_terms = 16;

// The target of a cycle.

/// A cycle aims at this fraction of the tolerance, since the true residual differs a little from the
/// estimate.
inline constexpr double tolerance_margin = 0.95;
/// A cycle aims to divide the residual by at least this, so that one which starts just above the tolerance
/// can still meet `gain_at_target`.
inline constexpr double least_planned_reduction = 4;
/// Each failed cycle divides the next target by this, in case the estimate runs ahead of the true residual.
inline constexpr double target_tightening = 10;

/// The most that a cycle in low precision reduces the residual before it restarts: the largest power of ten
/// that does not exceed √u, which is 10⁻⁴ in FP32. The recursive residual drifts from the true one by some
/// multiple of u times its largest value (Greenbaum 1997), and this leaves half the digits for that multiple.
constexpr double restart_reduction(const WorkingPrecision& precision) {
  double power = 1;
  while (power * power * precision.unit_roundoff < 1) power *= 10;
  return 1 / power;
}

// Whether a cycle gained.

/// A cycle whose estimate reached the target, or that broke down, must multiply the true residual by less
/// than this. Iterative refinement in LAPACK's xGERFS likewise goes on only while its error halves.
inline constexpr double gain_at_target = 0.5;
/// The same for a cycle that ended by its length. Restarted GMRES may converge by many small gains.
inline constexpr double gain_at_restart = 0.999;
/// So many cycles in a row that gain nothing, in the last precision, are stagnation. By then the target has
/// been lowered a hundredfold to no effect.
inline constexpr int most_failed_cycles = 3;

// Residual replacement (van der Vorst and Ye 2000).

/// CG's residual is replaced when it has fallen to this fraction of its peak since the last replacement. That
/// is the δ of "reliable updates" (Sleijpen and van der Vorst 1996; in mixed precision, Clark et al. 2010).
inline constexpr double replacement_reduction = 0.1;
/// If the true residual exceeds the estimate by more than this factor, the replacement would change r by
/// more than r's own size, and CG's recurrence does not survive that.
inline constexpr double most_drift = 2;

// When low precision is too slow.

/// A plateau is a run of iterations with no new lowest estimate. Krylov methods have long ones even in exact
/// arithmetic, so one of up to this length is never blamed on the precision.
inline constexpr Index longest_plateau = 1000;
/// BiCGSTAB and IDR divide by inner products with shadow vectors, which may sink into the rounding errors of
/// low precision. They then wander or diverge, where double precision would go on as before. So once they
/// have shown their pace, by dividing the residual by `telling_gain`, they are allowed only this plateau, or
/// one as long as the solve before it.
inline constexpr Index longest_wandering = 50;
inline constexpr double telling_gain = 100;
/// Progress is reviewed after the limit on iterations divided by this, which leaves the next precision as
/// many iterations as the low one had.
inline constexpr Index review_divisor = 2;
/// There is no review before this iteration, since the early rate of convergence says little about the later.
inline constexpr Index earliest_review = 100;

// When CG's matrix is too ill-conditioned for low precision. Each replacement changes the residual by about κ
// u of itself, and so undoes what CG has learnt of isolated small eigenvalues.

/// Below this κ u the delay is small. Poisson's equation on 256³ points has 0.0016.
inline constexpr double harmless_condition_roundoff = 0.01;
/// Diffusion on a square has a κ of 0.4 to 1 times its order, and on a cube far less. Its small eigenvalues
/// lie close together, so CG has little to unlearn, and low precision pays at any size. A κ of over this
/// times the order marks a slender body or a high contrast, whose small eigenvalues are few and far apart.
inline constexpr double harmless_condition_per_unknown = 16;
/// An incomplete factorization divides the κ that CG sees by about this, but the rounding is still that of A.
inline constexpr double incomplete_factors_gain = 10;
/// Within this factor of its goal CG is left to finish, since a restart would cost more than the delay.
inline constexpr double nearly_finished = 100;
/// The estimate takes a pass over all the iterations, so it is made only this often while their number
/// doubles.
inline constexpr Index estimates_per_doubling = 16;

// When an automatic preconditioner is given up.

/// Progress is reviewed so many times within the limit on iterations. Trying every preconditioner, the first
/// in both precisions, then spends a fifth of it.
inline constexpr Index periods_in_limit = 20;
/// MINRES has longer plateaus, loses more by a restart, and has only one other preconditioner to try.
inline constexpr Index minres_periods = 5;
/// A shorter period says little of the rate, and would hold too few of GMRES's restarts.
inline constexpr Index shortest_period = 100;
/// The first preconditioner is kept unless so many periods are left: one for each other, and one to finish
/// in.
inline constexpr Index periods_for_trials = 3;
/// Krylov methods often speed up, so one has stalled only if this multiple of its rate would miss the limit.
inline constexpr double hoped_acceleration = 2;
/// Multigrid has stalled if it gains less in a period, however many are left.
inline constexpr double least_multigrid_gain = 4;
/// A relative residual or a backward error this small, about 100 u, is the work of rounding.
inline constexpr double blameless_error = 1e-14;

// When CG projects only now and then. In double precision, and with a space that is null up to rounding, a
// step moves the residual along that space by about κ u of its size.

/// With at most this many null vectors, projecting every step costs about as much as the step itself.
inline constexpr Index few_null_vectors = 8;
/// With more, the residual is projected after so many steps, or once it has fallen to this fraction of its
/// peak since the last projection. So the drift stays far below the residual.
inline constexpr int steps_between_projections = 32;
inline constexpr double fall_between_projections = 0.1;

/// CG's curvature is zero up to rounding if it is at most this share of the largest. It is about √u, since
/// the direction has gathered the errors of every step. It decides only whether a message gives a hint.
inline constexpr double flat_curvature = 1e-8;

// The default limit on iterations.

/// In exact arithmetic CG ends within n iterations. Rounding and restarts delay that, so a multiple is
/// allowed.
inline constexpr Index iterations_per_unknown = 10;
/// A small system's iterations are cheap, and restarts can make it need far more than 10 n.
inline constexpr Index least_default_limit = 1000;
/// A large system that does not converge must still end in reasonable time.
inline constexpr Index greatest_default_limit = 100000;

// Scaling by powers of two, which is exact.

/// A matrix whose largest entry has an exponent within ± this is left unscaled: it is far from the ends of
/// FP32's range, and scaling it in double precision would cost a copy.
inline constexpr int harmless_matrix_exponent = 10;
/// The residual is computed as if b's exponent were at least this, so that a residual far below b, and the
/// rounding errors that its compensated sum carries, stay clear of underflow at 2⁻¹⁰²².
inline constexpr int lowest_b_exponent = -600;
/// And as if it were at most this, so that products aᵢⱼ xⱼ far above b stay clear of overflow at 2¹⁰²⁴.
inline constexpr int highest_b_exponent = 900;

}  // namespace felsic::detail::krylov
