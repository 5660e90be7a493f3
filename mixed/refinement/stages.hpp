// Which correctors an attempt goes through, and when the next one is worth trying. The functions are pure.
#pragma once

#include <vector>

#include "core/export.hpp"
#include "mixed/refinement/progress.hpp"
#include "mixed/refinement/system.hpp"

namespace felsic::detail {

enum class CorrectorKind : std::uint8_t {
  plain,     ///< dx = M⁻¹ r, where M is the product of the factors.
  anderson,  ///< The same, with Anderson acceleration.
  inexact,   ///< dx solves A dx = r as far as needed, by an iteration that stands in for the factors.
  flush,     ///< The elements of x that may be noise become 0.
  gmres,     ///< GMRES-IR: dx solves A dx = r by GMRES, preconditioned by M.
};

/// A run of steps with one corrector and one kind of residual.
struct Stage {
  CorrectorKind corrector;
  ResidualKind residual;

  /// The factors only precondition an iteration, so they need not contract the error by themselves.
  [[nodiscard]] bool is_krylov() const { return corrector == CorrectorKind::gmres; }

  friend bool operator==(const Stage&, const Stage&) = default;
};

/// What the choice of stages depends on.
struct Situation {
  Index right_hand_sides;
  /// With more right-hand sides than this, residuals are faster by GEMM on the device.
  Index exact_residual_columns;
  bool forward;
  bool has_tolerance;
  WorkingPrecision precision;
  /// The factors have estimated their condition number, and were accepted for it.
  bool has_condition;
  RefinementBudget budget;
  Index order = 0;
  /// The square matrix is shown to be singular or nearly so.
  bool singular = false;
  /// As in `StoppingCriterion`.
  bool small_components = false;
};

/// The stages of one attempt, cheapest first. Each later one takes up the columns that have stalled.
FELSIC_EXPORT std::vector<Stage> stages_for(const Situation& situation);

/// For a stage after the first.
FELSIC_EXPORT bool is_worth_trying(Stage stage, const BatchProgress& progress, const Situation& situation);

/// The share of its residual that a cycle of GMRES is to leave. `backward_error` is that of the column, and
/// is empty where it does not tell how far there is to go: for forward accuracy, and for the null-vector
/// test.
FELSIC_EXPORT double gmres_target(std::optional<double> backward_error);

/// The share of its residual that an inexact correction is to leave, where an error must still fall by the
/// factor `needed`.
double inexact_target(double needed);

/// Like `gmres_target` for a singular system, whose goal is a residual at the level of rounding.
FELSIC_EXPORT double singular_gmres_target(const ColumnMeasures& best, Index order);

/// Watches one cycle of GMRES, which is to reach `target` within the `allowed` iterations.
class FELSIC_EXPORT GmresBudget {
 public:
  GmresBudget(double target, Index allowed, const Situation& situation);

  /// Takes the share of the residual that is left after an iteration.
  void record(double left);
  /// At its mean rate so far, and allowing for a speed-up, the cycle would not reach its target.
  [[nodiscard]] bool is_hopeless() const { return is_hopeless_; }
  [[nodiscard]] bool should_go_on() const { return left_ > target_ && !is_hopeless_; }

 private:
  double target_;
  Index allowed_;
  Index trial_;
  Index done_ = 0;
  double left_ = 1;
  bool is_hopeless_ = false;
};

}  // namespace felsic::detail
