#include "mixed/refinement/learning.hpp"

#include <utility>

#include "mixed/refinement/constants.hpp"

namespace felsic::detail {
namespace {

/// A product of complex numbers takes four times the flops, and each number twice the bytes.
double flops_factor(const CostModel& model) { return model.is_complex ? 4 : 1; }
double double_bytes(const CostModel& model) { return (model.is_complex ? 2 : 1) * sizeof(double); }
/// Single precision halves both the bytes and the time of a flop.
double width_of(const WorkingPrecision& precision) { return precision.is_last() ? 1 : 0.5; }

/// A kernel that reads each entry once for all columns is bound by memory or by arithmetic.
double product_cost(const CostModel& model, double entries, Index columns) {
  return entries * larger(model.flops_per_byte * double_bytes(model),
                          2 * flops_factor(model) * model.solve_flop_cost * static_cast<double>(columns));
}

}  // namespace

double factoring_cost(const CostModel& model, const WorkingPrecision& precision) {
  return width_of(precision) * (flops_factor(model) * model.factor_flops +
                                threshold::passes_in_factoring * product_cost(model, model.pass_entries, 1));
}

double step_cost(const CostModel& model, const WorkingPrecision& precision, Index columns) {
  const double vectors = threshold::vector_passes_in_step * static_cast<double>(model.order * columns);
  return width_of(precision) * product_cost(model, model.pass_entries, columns) +
         product_cost(model, model.matrix_entries, columns) + product_cost(model, vectors, 1);
}

void SolveLedger::turn_page() {
  // A matrix that got no solve, as when Cholesky failed and the caller shifted it, says nothing of the next.
  if (now_.right_hand_sides > 0 || now_.needs_double) before_ = std::exchange(now_, {});
}

void SolveLedger::record(const std::optional<CostModel>& model, const WorkingPrecision& precision,
                         Index columns, Index steps) {
  now_.right_hand_sides += columns;
  if (!precision.is_last()) single_steps_ = steps;
  if (!model || single_steps_ == 0) return;
  const double in_single = static_cast<double>(single_steps_) * step_cost(*model, single_working, columns);
  now_.rent += larger(0.0, in_single - step_cost(*model, double_working, columns));
  now_.price = factoring_cost(*model, double_working);
  now_.premium = now_.price - factoring_cost(*model, single_working);
}

bool SolveLedger::is_busy() const {
  return larger(now_.right_hand_sides, before_.right_hand_sides) >= threshold::busy_right_hand_sides;
}

}  // namespace felsic::detail
