// How much memory and work iterative refinement may spend on a system.
#pragma once

#include <algorithm>

#include "core/tuning.hpp"
#include "mixed/refinement/constants.hpp"

namespace felsic::detail {

struct RefinementBudget {
  /// The right-hand sides that are refined together.
  Index batch_columns;
  /// For GMRES-IR in one attempt: about as many as cost what factoring in double precision does.
  Index gmres_iterations;
  /// From this iteration on, a cycle of GMRES is abandoned if its rate is not promising.
  Index gmres_trial = unlimited;
  /// Corrections may use Anderson acceleration.
  bool accelerates = false;
  /// An iteration stands in for the factors, so each correction is computed only as far as it is needed.
  bool is_inexact = false;
  /// As `Goal::stops_at_promise`, for every solve.
  bool stops_at_promise = false;
};

inline RefinementBudget dense_budget(Index order) {
  using namespace threshold;
  return {.batch_columns = dense_batch_columns,
          .gmres_iterations = larger(least_dense_gmres_budget, order / rows_per_gmres_iteration)};
}

/// A system that is large enough for mixed precision to pay saves time where it can. A smaller one is mixed
/// only by request, so it rather stays in single precision for as long as it can.
inline RefinementBudget dense_square_budget(Index order, const Tuning& tuning) {
  using namespace threshold;
  RefinementBudget budget = dense_budget(order);
  budget.stops_at_promise = order >= promise_from_order;
  if (order < tuning.mixed_from_order) return budget;
  budget.gmres_iterations = larger(least_dense_gmres_budget, order / rows_per_gmres_iteration_square);
  budget.gmres_trial = gmres_trial_iterations;
  budget.accelerates = true;
  return budget;
}

inline RefinementBudget sparse_budget(Index order) {
  using namespace threshold;
  return {.batch_columns = std::clamp(sparse_batch_elements / (order + 1), least_sparse_batch_columns,
                                      most_sparse_batch_columns),
          .gmres_iterations = sparse_gmres_budget};
}

}  // namespace felsic::detail
