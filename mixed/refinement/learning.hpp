// When `Precision::automatic` gives up single-precision factors that work. Each solve with them pays for more
// steps than one with double-precision factors would, and nobody knows how many solves are to come. That is
// the ski-rental problem (Karlin, Manasse, Rudolph and Sleator, 1988): buying once the rent paid equals the
// price costs at most twice what foresight would.
//
// Costs come from a model and never from the clock, so that results repeat. Their unit is the time of one
// flop in a double-precision factorization.
#pragma once

#include <optional>

#include "core/export.hpp"
#include "core/precision.hpp"

namespace felsic::detail {

/// The sizes that the costs of factoring and of solving depend on.
struct CostModel {
  Index order = 0;
  /// Counted as if the scalars were real.
  double factor_flops = 0;
  /// The entries that one solve with the factors reads, and that one residual reads.
  double pass_entries = 0;
  double matrix_entries = 0;
  bool is_complex = false;
  /// `Tuning::flops_per_byte` of the device.
  double flops_per_byte = 1;
  /// The cost of a flop in a solve or a residual.
  double solve_flop_cost = 1;
};

/// Of making the factors in this precision.
FELSIC_EXPORT double factoring_cost(const CostModel& model, const WorkingPrecision& precision);
/// Of one solve with such factors and one residual, for so many right-hand sides together.
FELSIC_EXPORT double step_cost(const CostModel& model, const WorkingPrecision& precision, Index columns);

/// What the solves with one matrix have cost, and what those with the matrix before it did.
class FELSIC_EXPORT SolveLedger {
 public:
  /// For new values of the matrix.
  void turn_page();
  /// Takes a batch of right-hand sides that took so many steps. Without a model it is only counted.
  void record(const std::optional<CostModel>& model, const WorkingPrecision& precision, Index columns,
              Index steps);

  /// For a call that refinement cannot serve, such as for the determinant.
  void record_need_of_double() { now_.needs_double = true; }

  /// The extra steps of single precision have cost as much as factoring in double precision would.
  [[nodiscard]] bool has_paid_for_double() const { return now_.price > 0 && now_.rent >= now_.price; }
  /// The last matrix got so many solves that double precision would have been cheaper from the start.
  [[nodiscard]] bool should_begin_in_double() const {
    return before_.premium > 0 && before_.rent >= before_.premium;
  }
  [[nodiscard]] bool last_needed_double() const { return before_.needs_double; }
  /// This matrix or the last has had enough right-hand sides for their time to matter more than the last bit
  /// of their backward errors.
  [[nodiscard]] bool is_busy() const;
  [[nodiscard]] Index right_hand_sides() const { return now_.right_hand_sides; }
  [[nodiscard]] Index earlier_right_hand_sides() const { return before_.right_hand_sides; }

 private:
  struct Page {
    Index right_hand_sides = 0;
    /// What the extra steps of single precision have cost, or would have.
    double rent = 0;
    /// The cost of factoring in double precision, and its excess over that in single.
    double price = 0;
    double premium = 0;
    bool needs_double = false;
  };

  Page now_;
  Page before_;
  /// Of the latest solve in single precision, and 0 before there is one.
  Index single_steps_ = 0;
};

}  // namespace felsic::detail
