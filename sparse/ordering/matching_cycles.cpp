// Matchings whose permutations have short cycles (Duff and Pralet, "Strategies for scaling and pivoting for
// sparse symmetric indefinite problems", 2005). The ordering sees row i and its matched column as one node. A
// diagonal entry leaves a symmetric pattern as it is, and a pair (i, j) and (j, i) merges two neighbours. A
// longer cycle ties each of its unknowns to the next, which widens separators and so adds fill.
#include <algorithm>

#include "core/host/parallel.hpp"
#include "sparse/ordering/matching_assignment.hpp"

namespace felsic::detail::assignment {
namespace {

/// The best j with which the unmatched row and column i can form a pair of tight entries, or `unmatched`. It
/// must be unmatched too, or on the diagonal, which it then leaves.
int partner_of(const Assignment& state, int i) {
  const Pattern& a = state.a;
  int best = unmatched;
  double least = infinity;
  for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    const int j = a.indices[k];
    const double forth = state.slack(i, k);
    if (forth > state.tolerance) continue;
    const bool is_free = state.column_of[j] == unmatched;
    if (!is_free && state.column_of[j] != j) continue;
    // A free partner comes first, since that pair serves two rows.
    const double penalty = is_free ? 0 : 3 * state.tolerance + 1;
    if (forth + penalty >= least) continue;
    const double back = state.slack_at(j, i);
    if (back > state.tolerance || forth + back + penalty >= least) continue;
    best = j;
    least = forth + back + penalty;
  }
  return best;
}

/// The cheapest cover of a cycle by diagonal entries and pairs of neighbours, by dynamic programming.
class CycleCover {
 public:
  CycleCover(Assignment& state, double most_slack) : state_(state), most_slack_(most_slack) {}

  /// Each node of `cycle` is matched to the next.
  void split(std::span<const int> cycle) {
    const int length = static_cast<int>(cycle.size());
    alone_.resize(length);
    with_last_.resize(length);
    for (int k = 0; k < length; ++k) {
      const int last = cycle[k == 0 ? length - 1 : k - 1];
      alone_[k] = allowed_slack(cycle[k], cycle[k]);
      with_last_[k] = allowed_slack(last, cycle[k]) + allowed_slack(cycle[k], last);
    }
    // The two ends form a pair, or else the cycle is cut between them.
    const double joined = with_last_[0] + cover(1, length - 1);
    const double cut = cover(0, length);
    if (smaller(joined, cut) == infinity) return;
    const int ends = joined < cut ? 1 : 0;
    if (ends == 1) {
      cover(1, length - 1);
      exchange(cycle.front(), cycle.back());
    }
    for (int end = length - ends; end > ends;) {
      const int size = least_[end] == least_[end - 1] + alone_[end - 1] ? 1 : 2;
      exchange(cycle[end - size], cycle[end - 1]);
      end -= size;
    }
  }

 private:
  [[nodiscard]] double allowed_slack(int i, int j) const {
    const double slack = state_.slack_at(i, j);
    return slack <= most_slack_ ? slack : infinity;
  }

  /// The least total slack for the nodes in [begin, end). Leaves that for [begin, k) in `least_[k]`.
  double cover(int begin, int end) {
    least_.resize(end + 1);
    least_[begin] = 0;
    for (int k = begin; k < end; ++k)
      least_[k + 1] = smaller(least_[k] + alone_[k], k > begin ? least_[k - 1] + with_last_[k] : infinity);
    return least_[end];
  }

  void exchange(int i, int j) {
    state_.pair(i, j);
    state_.pair(j, i);
  }

  Assignment& state_;
  double most_slack_;
  /// For each node, the slack of its diagonal entry, and of its pair with the node before it.
  std::vector<double> alone_;
  std::vector<double> with_last_;
  std::vector<double> least_;
};

}  // namespace

void match_greedily(Assignment& state) {
  const Pattern& a = state.a;
  parallel_for(a.rows, divide_up(a.entries, a.rows), [&](Index begin, Index end) {
    for (int i = static_cast<int>(begin); i < end; ++i) {
      if (state.slack_at(i, i) <= state.tolerance) state.pair(i, i);
    }
  });
  for (int i = 0; i < a.rows; ++i) {
    if (state.column_of[i] != unmatched) continue;
    if (const int j = partner_of(state, i); j != unmatched) {
      state.pair(i, j);
      state.pair(j, i);
    }
  }
  for (int i = 0; i < a.rows; ++i) {
    if (state.column_of[i] != unmatched) continue;
    int best = -1;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      if (state.row_of[a.indices[k]] != unmatched || state.slack(i, k) > state.tolerance) continue;
      if (best < 0 || state.slack(i, k) < state.slack(i, best)) best = k;
    }
    if (best >= 0) state.pair(i, a.indices[best]);
  }
}

void split_cycles(Assignment& state, double most_slack) {
  CycleCover cover(state, most_slack);
  std::vector<bool> is_seen(state.a.rows);
  std::vector<int> cycle;
  for (int first = 0; first < state.a.rows; ++first) {
    if (state.column_of[first] == state.row_of[first] || is_seen[first]) continue;
    cycle.clear();
    for (int i = first; !is_seen[i]; i = state.column_of[i]) {
      is_seen[i] = true;
      cycle.push_back(i);
    }
    cover.split(cycle);
  }
}

}  // namespace felsic::detail::assignment
