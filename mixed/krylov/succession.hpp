// When an automatic preconditioner is given up, and which one follows it, as pure functions.
#pragma once

#include <optional>
#include <span>

#include "core/export.hpp"
#include "felsic/report.hpp"

namespace felsic::detail::krylov {

/// What became of a preconditioner within one solve.
struct TriedPreconditioner {
  Preconditioner kind;
  /// The factor by which the residual fell in its last period of review; 0 if the method broke down or
  /// stagnated, so that it cannot go on.
  double gain;
};

/// The iterations between reviews of a method's progress; nothing if it is never reviewed.
FELSIC_EXPORT std::optional<Index> review_period(Method method, Index iteration_limit,
                                                 bool with_multigrid = false);

/// A period of iterations, at its end.
struct Review {
  Index period;
  /// The factors by which the residual fell in it, and by which it has still to fall.
  double gain;
  double gain_needed;
  Index iterations_left;
  /// Whether the preconditioner is the one that the solve began with.
  bool is_first;
};

FELSIC_EXPORT bool is_stalled(const Review& review);

/// Whether another preconditioner might mend a breakdown or stagnation. `residual` is the best x's, and so is
/// `backward_error`.
FELSIC_EXPORT bool may_blame_preconditioner(double residual, double backward_error);

/// The first that has not been tried; or else the tried one that gained most, if any can go on.
FELSIC_EXPORT std::optional<Preconditioner> next_preconditioner(Method method,
                                                                std::span<const TriedPreconditioner> tried,
                                                                bool with_multigrid = false);

}  // namespace felsic::detail::krylov
