// Every threshold of iterative refinement, with its source or its reason. u is `unit_roundoff`, 2⁻⁵³. The
// tables in testing/mixed/rules/ pin each of them, in the file that is named after the group.
#pragma once

#include "core/precision.hpp"

namespace felsic::detail::threshold {

// Stopping

/// Rounding x to double precision alone can leave a componentwise backward error of u, so a step from twice
/// that cannot do much better.
inline constexpr double converged_error = 2 * unit_roundoff;
/// An error that no longer falls is accepted at max(this, √n) u. The √n is that of LAPACK's dsgesv, and the
/// floor covers the rounding of x and of the residual in a system of very low order.
inline constexpr double least_acceptable_multiple = 4;
/// A step must multiply the error by less than this, as in LAPACK's xGERFS. It also makes the sum of all
/// later corrections smaller than the last one, on which the forward bound rests.
inline constexpr double contraction = 0.5;
/// So many errors are recorded before `contraction` is enforced. The first correction often gains little,
/// since it is the first that sees the small components of x.
inline constexpr int excused_errors = 2;

// Backward error

/// In a row whose terms are this much larger than ‖b‖∞, the rounding of their double-double sum, n u² of
/// them, is counted into the relative residual. Below it that is far under any tolerance that can be met.
inline constexpr double terms_dwarfing_b = 0x1p40;
/// A row whose terms add up to less than this is near enough to underflow for its products to lose digits.
inline constexpr double terms_near_underflow = 0x1p-900;
/// A row with a negligible b is judged normwise if its terms are below this multiple of n u ‖row‖₁ ‖x‖∞. The
/// rule and the figure are those of Arioli, Demmel and Duff (1989).
inline constexpr double vanishing_terms_multiple = 1000;
/// Terms below this share of ‖x‖∞ may come from complex elements whose squares underflow. `modest_modulus` is
/// low by up to √2 for those, which must not excuse their row.
inline constexpr double faint_terms = 0x1p-450;
inline constexpr double faint_terms_margin = 1.5;
/// The accuracy that the unknown of a tiny column must reach in least squares: √u, or half of the digits.
inline constexpr double half_the_digits = 0x1p-26;
/// A row of an augmented system may have an error this many times the normwise one. Rows of ordinary data
/// differ that much in size, and should cost no further step.
inline constexpr double row_error_margin = 128;
/// Where b is zero a row's terms may be noise in unknowns that should be zero, and its error is then about 1.
/// Terms that cancel to this share are not noise, so their row is held to `row_error_margin` too.
inline constexpr double resolved_row_error = 0x1p-16;
/// An error that is acceptable and yet not converged, so that the iterate gets one more step.
inline constexpr double unfinished_error = (converged_error + least_acceptable_multiple * unit_roundoff) / 2;
/// A backward stable least-squares x may be wrong by u κ². Up to this κ for each column that is not worth a
/// further step. Estimates in the 1-norm grow with the number of columns.
inline constexpr double insensitive_condition_per_column = 256;
/// A sum in double-double that is at most this share of its terms counts as rounding error. It lies
/// between the u that the rounding of an iterate leaves and the u² of the sum's own error, so that it splits
/// neither.
inline constexpr double double_double_noise = 0x1p-76;
/// If every sum is at most this share of its terms, all count as rounding. The factors know a sum's own error
/// only as a share of the largest sum, so below this they would take it for data.
inline constexpr double spent_sums = unit_roundoff / 16;
/// Terms below this share of a sum are safely under `double_double_noise`. Above it the sum keeps six of
/// their digits.
inline constexpr double swamped_share = 0x1p-86;
/// Taking the cut directions out of a residual rounds it by up to this multiple of u times its size.
inline constexpr double projection_roundings = 16;
/// From this condition number the rounding of x can change the fit M x by a tenth of b.
inline constexpr double useless_condition = 0.1 / unit_roundoff;
/// However well-conditioned M is, a correction of this share of x is no evidence against its factors. The
/// rounding of a heavy row's residual leaves about that much.
inline constexpr double settled_correction = 0x1p-36;
/// Rounding x leaves a relative residual of about this, even where the heavy rows can be satisfied exactly.
inline constexpr double rounding_residual = 64 * unit_roundoff;
/// Beyond a ratio of 1 / u², an entry of a heavy row can be lost even to double-double and still outweigh a
/// light row. No correction then shows what that entry does to x.
inline constexpr double widest_provable_weights = 1 / (unit_roundoff * unit_roundoff);

// Correctors

/// A residual by GEMM has errors of up to n u, so a stall below this level may be the fault of the residual
/// and not of the factors.
inline constexpr double gemm_residual_noise = 1e-13;
/// An element of x that should be zero is left with noise of up to this share of ‖x‖∞. A wrong guess is
/// harmless, since the flushed x is measured like any other.
inline constexpr double noise_in_zeros = 16 * unit_roundoff;
/// GMRES-IR rarely repairs a column in fewer iterations, so its budget must allow this many for each.
inline constexpr Index least_gmres_iterations = 4;
/// One cycle of GMRES aims at the reduction that would finish the column, within these limits. Beyond the
/// finest its recursive residual parts from the true one, and the coarsest makes a cycle worth its set-up.
inline constexpr double finest_gmres_reduction = 1e-10;
inline constexpr double coarsest_gmres_reduction = 0.1;
/// GMRES converges superlinearly, so it is abandoned only if this multiple of its mean rate would not do.
inline constexpr double gmres_optimism = 2;
/// An inexact correction lowers the residual's 2-norm, and is judged by the largest element of something
/// else. So it aims lower by this margin, since a further step would cost more than that.
inline constexpr double inexact_margin = 0.1;
/// Two of the finest reductions reach the level of rounding, and the coarsest is sure to halve an error.
inline constexpr double finest_inexact_reduction = 1e-11;
inline constexpr double coarsest_inexact_reduction = 0.02;

// Budgets

/// This many right-hand sides bound the workspace, and are enough for matrix products at full speed.
inline constexpr Index dense_batch_columns = 2048;
/// GMRES-IR may cost about as much as factoring in double precision would. For a dense matrix that is one
/// iteration for so many rows, and for LU and Cholesky, which are cheaper than QR, one for twice as many.
inline constexpr Index rows_per_gmres_iteration = 128;
inline constexpr Index rows_per_gmres_iteration_square = 256;
/// A small system is mixed only by request, so it gets enough iterations to stay in single precision.
inline constexpr Index least_dense_gmres_budget = 60;
/// A few small singular values hold GMRES up for an iteration each, after which its residual falls at once.
/// So its rate is not judged before this iteration.
inline constexpr Index gmres_trial_iterations = 12;
/// From this order, dense factors in double precision take only the steps that the report's promise needs.
/// Below it one more step is over in microseconds, and brings the error down to rounding.
inline constexpr Index promise_from_order = 1000;
/// Beside sparse factors the vectors are large, so a batch has about this many elements, in this range of
/// columns.
inline constexpr Index sparse_batch_elements = Index{1} << 24;
inline constexpr Index least_sparse_batch_columns = 8;
inline constexpr Index most_sparse_batch_columns = 256;
/// A sparse solve costs far more beside its factorization than a dense one does, so the budget is smaller.
inline constexpr Index sparse_gmres_budget = 40;

// Escalation

/// Refinement of least squares is slow or misleading once κ(R) times the factors' unit roundoff passes this.
/// In single precision that is a condition number of 10⁶.
inline constexpr double largest_condition_times_roundoff = 1e6 * 0x1p-24;

// Learning

/// Besides its flops, a factorization moves about as many bytes as this many solves do: it clears, assembles
/// and rewrites its factors.
inline constexpr double passes_in_factoring = 8;
/// A step reads or writes a vector about this often, in scaling, correcting and measuring.
inline constexpr double vector_passes_in_step = 16;
/// A solver that has served this many right-hand sides is taken to be in a loop, and no longer spends a step
/// on an answer that already keeps the report's promise.
inline constexpr Index busy_right_hand_sides = 8;
/// Factors are not made for speed alone unless they leave this share of the free memory to the caller.
inline constexpr double spared_memory = 0.25;

// Access to the factors

/// Factors are taken to be those of A if a solve with them leaves a normwise backward error of at most this
/// multiple of the acceptable one. Partial pivoting leaves about a tenth of that at large orders.
inline constexpr double faithful_multiple = 32;
/// A perturbed pivot leaves a normwise backward error of about the root of the unit roundoff. Factors that
/// leave over this multiple of it are replaced before `apply` uses them.
/// `ApplyReplacesFactorsThatStaticPivotsHaveSpoilt` pins it.
inline constexpr double spoilt_multiple = 16;

// Singularity

/// A matrix is flagged if relative changes of this size might make it singular, which begins at a condition
/// number of 1 / (256 u). The 256 allows for random noise that happens to miss the null space.
inline constexpr double singular_within = 256 * unit_roundoff;
/// A kept perturbation test answers for a later solve only with so much to spare, since its one draw of noise
/// may have been weak in the direction that matters.
inline constexpr double kept_perturbation_margin = 4096;
/// The null-vector test is passed when its random z, of size 1, has shrunk to this. A random z has a far
/// larger part than that in any null space.
inline constexpr double cleared_size = 1e-6;
/// Only if the matrix is far from singular does z fall so far below `cleared_size`, and such a verdict needs
/// no confirmation. A first step that falls so far is steep.
inline constexpr double decisive_fall = 1e-4;
/// About one random draw in 400 clears a matrix that only rounding keeps from being singular, so a close
/// verdict must hold for this many.
inline constexpr int confirming_draws = 3;
/// In the last precision about one singular matrix in 10⁵ is cleared by a steep first step, when the rounding
/// of its factors happens to match that of its entries. A second draw makes that 400 times rarer.
inline constexpr int draws_after_steep_fall = 2;

// Singular systems

/// If A may be singular, an X with a larger relative residual does not count as satisfying the equations.
/// About √u leaves room for a b that is consistent only to the rounding of a long assembly.
inline constexpr double satisfying_residual = 1e-8;
/// Nor does it if the residual is larger than this once each row is divided by its norm. Penalty rows can
/// make up all of ‖b‖, and hide a part of the system that has no solution. The factor allows for the other
/// norm, and for rows of like size.
inline constexpr double satisfying_scaled_residual = 10 * satisfying_residual;
/// Factors that leave at most this on a random consistent system have room to satisfy any other.
inline constexpr double sufficing_residual = satisfying_residual / 100;
/// Every nonzero column of the scaled A has an entry of about 1. So an x that is larger than all the terms of
/// A x by this factor has grown in the unknown of a zero column, where no residual can show it.
inline constexpr double most_idle_growth = 1e3;
/// An iterate whose residual exceeds the least so far by this factor is growing along the null space.
inline constexpr double most_residual_growth = 1.5;
/// A cycle of GMRES on a singular system aims no lower. If its target is out of reach because b is slightly
/// inconsistent, x grows along the null space and the whole cycle is lost.
inline constexpr double finest_singular_gmres_reduction = 1e-4;
/// X has a correct digit if a correction changes it by at most this share.
inline constexpr double one_digit = 0.1;
/// And only if changes of this size in the entries of A and b do not change it by all its size. Otherwise it
/// is a product of the entries' rounding. The noise is uniform, so its mean is that of two roundings.
inline constexpr double rounding_of_entries = 4 * unit_roundoff;
/// Such an X passes one draw of that noise up to one time in four, so it must pass this many.
inline constexpr int digit_draws = 8;
/// An excused row can hide a component of the scaled x below u² of the largest, where no correction reaches.
/// Units that are more than this many powers of two apart could make that component the largest of the
/// caller's x.
inline constexpr int widest_excused_units = 2 * 53;
/// Steps that gain 50 bits each take an error through all of double's range in so many.
inline constexpr int most_dying_steps = 40;
/// Under shifted factors, corrections of this share of x leave the null vectors of a few steps well below
/// `one_digit`.
inline constexpr double shifted_correction = 1e-3;

// Forward error

/// The forward bound is max(this, √n) u, which is the level that LAPACK's extra-precise refinement guarantees
/// (Demmel, Hida, Kahan, Li, Mukherjee and Riedy, 2006).
inline constexpr double least_bound_multiple = 10;
/// One negligible correction may be chance where corrections are inexact or noisy, so then this many in a row
/// are needed.
inline constexpr int repeated_negligible_corrections = 2;
/// Scales that are at most this many powers of two apart magnify no error enough to need a test.
inline constexpr int harmless_grading = 10;
/// The injected noise is this multiple of the acceptable backward error, so that it exceeds the rounding
/// errors whose effect it is to show.
inline constexpr double noise_multiple = 4;
/// A residual within this multiple of the noise counts as nothing but that noise. A correction leaves the
/// last step's noise in the residual, and the next noise is its negative.
inline constexpr double noise_margin = 8;
/// An equilibrated element of A has 52 powers of two to spare before it underflows, and b is centred on 1. So
/// their products can underflow only if the exponents in b span more than this.
inline constexpr int widest_safe_span = 2 * 52;

// Workspace

/// The scaled b has no element above 2^this, which leaves x room to be far larger than b.
inline constexpr int highest_b_exponent = 900;

}  // namespace felsic::detail::threshold
