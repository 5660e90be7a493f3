// The assignment problem behind the weighted matching, with the costs c(i, j) = -log₂|a(i, j)|. The dual
// variables u and v keep
//
//     slack(i, j) = c(i, j) - u[i] - v[j] ≥ 0.
//
// An entry is called tight if its slack is within a tolerance, and only tight entries are matched. That is
// ε-complementary slackness (Bertsekas, "The auction algorithm", 1988). With no tolerance the matching is
// optimal.
#pragma once

#include <limits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/host/parallel.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail::assignment {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr int unmatched = -1;

struct Duals {
  std::vector<double> u;
  std::vector<double> v;
};

struct Assignment {
  Pattern a;
  /// For each entry. They are multiples of 2⁻¹⁶, so that all sums are exact and ties stay ties.
  const float* costs = nullptr;
  Duals duals;
  std::vector<int> column_of;
  std::vector<int> row_of;
  /// The largest slack of a tight entry, in bits.
  double tolerance = 0;

  /// Of entry k, which is in row i.
  [[nodiscard]] double slack(int i, int k) const { return costs[k] - duals.u[i] - duals.v[a.indices[k]]; }
  /// Infinite if there is no entry (i, j).
  [[nodiscard]] double slack_at(int i, int j) const {
    const int k = a.find(i, j);
    return k < 0 ? infinity : slack(i, k);
  }
  void pair(int i, int j) {
    column_of[i] = j;
    row_of[j] = i;
  }
};

template <class Work>
void for_each_row(const Pattern& a, const Work& work) {
  parallel_for(a.rows, divide_up(a.entries, larger(a.rows, 1)), [&](Index begin, Index end) {
    for (int i = static_cast<int>(begin); i < end; ++i) work(i);
  });
}

/// The initial matching, of tight entries: the diagonal, then pairs (i, j) and (j, i), then any.
void match_greedily(Assignment& state);

/// Gives each unmatched row the tightest of its tight entries whose column is free, if it has one.
void match_to_free_columns(Assignment& state);

/// Other duals and a matching, usually complete, if A is a saddle-point matrix with symmetric moduli and a
/// definite leading block. Adds to `entries_searched`.
std::optional<Assignment> start_as_saddle_point(const Assignment& plain, Index& entries_searched);

struct Augmentation {
  /// Why no complete matching exists; otherwise empty.
  std::string defect;
  Index entries_searched = 0;
  /// Whether rows were searched from together, which can move the duals further than they need go.
  bool needed_phases = false;
};

/// Extends the matching to one of maximum cardinality. The duals stay feasible if it is complete.
Augmentation augment(Assignment& state);

/// Moves the duals of a complete matching as near to `plain` as they can be with the same slacks on it.
void retract_duals(Assignment& state, const Duals& plain);

/// Replaces each longer cycle of a complete matching by diagonal entries and pairs (i, j) and (j, i), if
/// there are such whose slacks are at most `most_slack`.
void split_cycles(Assignment& state, double most_slack);

}  // namespace felsic::detail::assignment
