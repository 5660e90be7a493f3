// Whether an answer is of use though its matrix may be singular. A small backward error does not say so: an x
// of 10¹⁶ has one, even where no solution exists.
#pragma once

#include "core/export.hpp"
#include "mixed/refinement/workspace.hpp"

namespace felsic::detail {

/// What the corrections of some factors can tell of x.
enum class Witness : std::uint8_t {
  /// Nothing, since the factors understate A⁻¹.
  none,
  /// Its error.
  inverse,
  /// With a shift δ, each step adds to x the same null vector, which is the inconsistent part of b over δ. So
  /// small corrections show both that x has converged outside the null space, and that it has not grown
  /// inside.
  shifted,
};

/// Whether two corrections in a row show that x has a correct digit. Each is given as a share of ‖x‖∞.
FELSIC_EXPORT bool corrections_show_digits(Witness witness, double first, double second, Index order);

/// Whether every best x satisfies its equations, or is shown to have a correct digit. It is for square
/// systems, and leaves only the best iterates intact.
template <class T>
bool answers_are_of_use(Workspace<T>& work, Factorization<T>& factors, Witness witness,
                        const BatchProgress& progress, const StoppingCriterion& criterion);

/// The largest ‖dx‖∞ / ‖x‖∞ of one more step from each best x, in the caller's coordinates. It leaves only
/// the best iterates intact.
template <class T>
double next_correction(Workspace<T>& work, Factorization<T>& factors);

}  // namespace felsic::detail
