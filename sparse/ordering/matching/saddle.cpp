// A start for saddle-point matrices [H Bᵀ; B 0] with a definite H (Hagemann and Schenk, "Weighted matchings
// for preconditioning symmetric indefinite linear systems", 2006). With H scaled to a unit diagonal, the best
// matching pairs each constraint with one unknown, and leaves the others on the diagonal. Choosing those
// pairs is an assignment problem for B alone, whose searches are short because most of its columns stay free.
// If H's diagonal varies widely, as in an interior-point method, the searches from plain equilibration are
// far longer.
#include <atomic>

#include "sparse/ordering/matching/assignment.hpp"

namespace felsic::detail::assignment {
namespace {

/// Whether no entry has a negative slack.
bool is_feasible(const Assignment& state) {
  std::atomic<bool> holds = true;
  for_each_row(state.a, [&](int i) {
    for (int k = state.a.offsets[i]; k < state.a.offsets[i + 1]; ++k) {
      if (!(state.slack(i, k) >= 0)) holds.store(false, std::memory_order_relaxed);
    }
  });
  return holds;
}

/// Sets up the assignment problem for B, in which H's rows count as matched and its columns as free. Returns
/// false if the rows without a diagonal entry do not form a zero block.
bool pose_constraints(Assignment& state) {
  const Pattern& a = state.a;
  auto& u = state.duals.u;
  auto& v = state.duals.v;
  for_each_row(a, [&](int i) {
    const int k = a.find(i, i);
    if (k < 0 || state.costs[k] == infinity) return;
    u[i] = v[i] = state.costs[k] / 2.0;
    state.column_of[i] = i;
  });
  std::atomic<bool> has_zero_block = true;
  for_each_row(a, [&](int i) {
    if (state.column_of[i] == i) return;
    double least = infinity;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      if (state.costs[k] != infinity && state.column_of[a.indices[k]] == unmatched) has_zero_block = false;
      least = smaller(least, state.costs[k] - v[a.indices[k]]);
    }
    u[i] = least;
  });
  return has_zero_block;
}

}  // namespace

std::optional<Assignment> start_as_saddle_point(const Assignment& plain, Index& entries_searched) {
  const int n = plain.a.rows;
  Assignment state{.a = plain.a,
                   .costs = plain.costs,
                   .duals = {std::vector<double>(n), std::vector<double>(n)},
                   .column_of = std::vector<int>(n, unmatched),
                   .row_of = std::vector<int>(n, unmatched)};
  if (!pose_constraints(state)) return std::nullopt;
  auto& [u, v] = state.duals;
  // An H that is not definite, or moduli that are not symmetric, show here, before any search.
  v = u;
  if (!is_feasible(state)) return std::nullopt;

  // Near ties would save little here, so there is no tolerance yet.
  match_to_free_columns(state);
  const Augmentation augmentation = augment(state);
  entries_searched += augmentation.entries_searched;
  if (!augmentation.defect.empty()) return std::nullopt;
  state.tolerance = plain.tolerance;

  for (int j = 0; j < n; ++j) {
    if (state.column_of[j] == j)
      u[j] = v[j];
    else
      v[j] = u[j];
  }
  for (int j = 0; j < n; ++j) {
    if (state.column_of[j] != j) continue;
    const int partner = state.row_of[j] == unmatched ? j : state.row_of[j];
    state.column_of[j] = unmatched;
    if (state.slack_at(j, partner) <= state.tolerance) state.pair(j, partner);
  }
  return is_feasible(state) ? std::optional(std::move(state)) : std::nullopt;
}

}  // namespace felsic::detail::assignment
