// What an attempt's answers are worth, beyond what their errors say, and so how the attempt has ended.
#pragma once

#include "mixed/refinement/current_factors.hpp"
#include "mixed/refinement/singularity.hpp"
#include "mixed/refinement/stages.hpp"

namespace felsic::detail {

/// All that refinement knows of a batch. The functions below may take steps of their own, which leave only
/// the best iterates intact.
template <class T>
struct Evidence {
  Workspace<T>& work;
  const CurrentFactors<T>& factors;
  const BatchProgress& progress;
  const SingularityVerdict& singularity;
  const Situation& situation;
  std::optional<double> tolerance;
  KeptPerturbation<T>& perturbation;
};

struct Assessment {
  Outcome outcome{};
  /// The matrix may be singular.
  bool flagged = false;
  /// It is known to be, so the answers are judged by their residuals.
  bool singular = false;
  /// False only if one of the two above is true.
  bool of_use = true;
  /// The answers are those of an earlier attempt, and this one has only cleared the matrix.
  bool is_earlier = false;
  /// Of x, by `next_correction`. It is measured only with weighted QR, for the least norm or after a stall.
  double next_correction = 0;
};

/// Every answer is backward stable in the last precision, with no row excused.
template <class T>
bool has_small_components(const Evidence<T>& evidence) {
  return evidence.situation.precision.is_last() && !evidence.situation.forward &&
         evidence.progress.count(Phase::stalled) == 0 &&
         worse(evidence.progress.best_error(), evidence.progress.best_componentwise_error()) <=
             acceptable_error(evidence.situation.order);
}

/// A given null space explains the stall: only the part of b that no x can reach is left.
template <class T>
bool is_inconsistent(const Evidence<T>& evidence);

/// Of an attempt whose refinement has ended.
template <class T>
Assessment assess(const Evidence<T>& evidence);

}  // namespace felsic::detail
