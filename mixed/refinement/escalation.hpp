// Which attempt follows which outcome. The functions here are pure: they touch no matrix and no device.
#pragma once

#include <optional>
#include <string>

#include "core/export.hpp"
#include "mixed/factorization/attempt.hpp"
#include "mixed/factorization/breakdown.hpp"

namespace felsic::detail {

/// How an attempt ended.
struct Outcome {
  enum class Kind : std::uint8_t {
    /// The factors exist, and if refinement has run, it has finished every column.
    success,
    /// The caller's limit on steps was reached.
    out_of_steps,
    /// The factorization failed, perhaps by rounding.
    breakdown,
    /// It failed, and a test has found nothing in the matrix to blame.
    breakdown_by_rounding,
    /// The matrix has a defect that no attempt can mend, such as a zero row.
    defect,
    /// Refinement stalled short of a backward stable answer for some right-hand side.
    answer_stalled,
    /// Every answer is backward stable, but one lacks forward accuracy or its small components.
    answer_imprecise,
    /// The null-vector test has not cleared the matrix, and the factors may be to blame.
    test_stalled,
    /// The matrix is shown to be singular or nearly so, and the factors are not to blame.
    singular,
    /// Likewise, and some answer is of no use.
    unsatisfied,
  };

  Kind kind = Kind::success;
  /// Of a failure, in words for the report.
  std::string reason{};
};

/// What a system can still try, besides a higher precision.
struct Candidates {
  /// A method that presumes less of A, as LU does than Cholesky. Empty if the caller named the method.
  std::optional<Method> general_method{};
  /// The static pivots are not those of a maximum-product matching of A's present values.
  bool maximum_matching = false;
  /// An engine that can choose LU's pivots among all the rows.
  std::optional<Engine> strict_engine{};
  /// Cholesky can shift the diagonal, and the caller has not named it to learn whether A is definite.
  bool shift = false;
  /// An engine for QR, whose factors cannot grow. Empty if the caller named the method.
  std::optional<Engine> qr_engine{};
  /// Another system takes over from any failure, so no attempt follows.
  bool is_trial = false;
  /// LDLᵀ has static pivots at first, and can go on to delay them.
  bool delayed_pivots = false;
  /// LDLᵀ, and not the general method, follows a Cholesky that shows A to be indefinite.
  bool ldlt = false;
};

Outcome outcome_of(const Breakdown& breakdown);

/// Empty if the outcome is final.
FELSIC_EXPORT std::optional<Attempt> next_attempt(const Attempt& last, const Outcome& outcome,
                                                  const Candidates& left);

/// Whether a later attempt may get small components of x that this one cannot.
FELSIC_EXPORT bool may_gain_small_components(const Attempt& attempt, const Candidates& left);

/// Factors that estimate their condition number can tell before any step that they are too inaccurate. That
/// counts as a breakdown, if a higher precision remains.
FELSIC_EXPORT std::optional<Breakdown> too_ill_conditioned(const WorkingPrecision& precision,
                                                           std::optional<double> condition);

}  // namespace felsic::detail
