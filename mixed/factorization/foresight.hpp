// Whether single precision will do for a dense matrix, judged from its first pivots, so that a hopeless
// factorization is given up early. The matrix is equilibrated, so its entries are about 1, and the rounding
// errors of its single-precision factors have a norm of about u √n. A wrong guess costs only time.
#pragma once

#include <cstdint>
#include <span>

#include "core/export.hpp"
#include "mixed/factorization/breakdown.hpp"

namespace felsic::detail {

/// Only `Precision::automatic` lets a factorization leave single precision of its own accord.
enum class Foresight : std::uint8_t { none, allowed };

/// What the first pivots of LU with partial pivoting say of the last ones.
struct PivotTrend {
  bool is_falling = false;
  /// The last pivots would be lost in the rounding errors.
  bool is_hopeless = false;
  double last_pivot = 1;
};

/// From the moduli of the first pivots, of `order` in all.
FELSIC_EXPORT PivotTrend trend_of_lu_pivots(std::span<const double> pivots, Index order);

/// What Cholesky has found in the leading columns that it has factored in double precision.
struct Lead {
  Index columns;
  double least_pivot;
  /// The mean of the Schur complement's diagonal, after these columns and after half as many.
  double mean_left;
  double mean_left_at_half;
};

enum class AfterLead : std::uint8_t { single_suffices, double_the_lead, give_up };

/// Whether single precision suits all of a definite matrix, given the least pivot of a leading block.
FELSIC_EXPORT bool single_suits_pivot(double least_pivot, Index order);
/// Whether factors with this pivot still precondition A once they are rounded to single precision.
FELSIC_EXPORT bool survives_rounding(double least_pivot, Index order);
/// Of all the pivots of a Cholesky with no lead. Refinement would then take longer than new factors.
FELSIC_EXPORT bool has_many_small_pivots(std::span<const double> pivots);
/// Whether columns of L may be rounded to FP16 for the trailing update, given the largest sum of squares
/// below their diagonal.
FELSIC_EXPORT bool half_suits_columns(double squares, double least_pivot);
FELSIC_EXPORT AfterLead after_lead(const Lead& lead, Index order);
/// The leading block that is sampled, which is also the first lead; and the longest lead.
FELSIC_EXPORT Index sampled_columns(Index order);
inline Index longest_lead(Index order) { return order / 8; }

inline Breakdown foreseen_breakdown(double pivot) {
  return {Status::not_converged, text("the pivots fall towards {:.0e}, too far for single precision", pivot),
          Breakdown::Cause::rounding};
}

}  // namespace felsic::detail
