// Matchings whose permutations have short cycles (Duff and Pralet, "Strategies for scaling and pivoting for
// sparse symmetric indefinite problems", 2005). The ordering sees row i and its matched column as one node. A
// diagonal entry leaves a symmetric pattern as it is, and a pair (i, j) and (j, i) merges two neighbours. A
// longer cycle ties each of its unknowns to the next, which widens separators and so adds fill.
#include <algorithm>

#include "sparse/ordering/matching/assignment.hpp"

namespace felsic::detail::assignment {
namespace {

/// The best j with which the unmatched row and column i can form a pair of tight entries, or `unmatched`. It
/// must be unmatched too, or on the diagonal, which it then leaves. `admits(j, slack)` may narrow the choice.
template <class Admits>
int partner_of(const Assignment& state, int i, const Admits& admits) {
  const Pattern& a = state.a;
  int best = unmatched;
  double least = infinity;
  for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
    const int j = a.indices[k];
    const double forth = state.slack(i, k);
    if (forth > state.tolerance || !admits(j, forth)) continue;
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

/// Forms pairs in an order that makes their tight entries triangular, as far as it can (Karp and Sipser,
/// "Maximum matchings in sparse random graphs", 1981): a column that only one unmatched row still wants goes
/// first. Pairs that close a loop, such as four cells of a mesh with the faces between them, can form a
/// singular block, and so a zero pivot.
class PairPeeling {
 public:
  explicit PairPeeling(Assignment& state) : state_(state), a_(state.a), suitors_(a_.rows, 0) {}

  void run() {
    for (int i = 0; i < a_.rows; ++i) {
      if (state_.column_of[i] == unmatched) for_each_wanted(i, [&](int j) { ++suitors_[j]; });
    }
    // A mesh in its natural order needs only this sweep, whose regular pattern of pairs gives the least fill.
    for (int i = 0; i < a_.rows; ++i)
      take_partner(i, [&](int j, double slack) { return slack <= narrow() && suitors_[j] == 1; });
    if (std::ranges::find(state_.column_of, unmatched) == state_.column_of.end()) return;
    for (int j = 0; j < a_.rows; ++j) {
      if (suitors_[j] == 1) pending_.push_back(j);
    }
    is_peeling_ = true;
    for (int i = 0; i < a_.rows; ++i) {
      peel();
      take_partner(i, [](int /*j*/, double /*slack*/) { return true; });
    }
  }

 private:
  /// A row wants only its best entries, so that avoiding loops costs its pivot little.
  [[nodiscard]] double narrow() const { return state_.tolerance / 2; }

  template <class Visit>
  void for_each_wanted(int i, const Visit& visit) const {
    for (int k = a_.offsets[i]; k < a_.offsets[i + 1]; ++k) {
      if (state_.slack(i, k) <= narrow()) visit(a_.indices[k]);
    }
  }

  template <class Admits>
  void take_partner(int i, const Admits& admits) {
    if (state_.column_of[i] != unmatched) return;
    if (const int j = partner_of(state_, i, admits); j != unmatched) form_pair(i, j);
  }

  void peel() {
    for (; next_ < pending_.size(); ++next_) {
      const int j = pending_[next_];
      if (suitors_[j] == 0 || (state_.column_of[j] != unmatched && state_.column_of[j] != j)) continue;
      for (int k = a_.offsets[j]; k < a_.offsets[j + 1]; ++k) {
        const int i = a_.indices[k];
        if (state_.column_of[i] != unmatched || state_.slack(j, k) > state_.tolerance ||
            state_.slack_at(i, j) > narrow())
          continue;
        form_pair(i, j);
        break;
      }
    }
  }

  void form_pair(int i, int j) {
    for (const int row : {i, j}) {
      if (state_.column_of[row] != unmatched) continue;
      for_each_wanted(row, [&](int column) {
        if (--suitors_[column] == 1 && is_peeling_) pending_.push_back(column);
      });
    }
    state_.pair(i, j);
    state_.pair(j, i);
  }

  Assignment& state_;
  Pattern a_;
  /// For each column, how many unmatched rows want it.
  std::vector<int> suitors_;
  /// The queue of columns with one suitor.
  std::vector<int> pending_;
  std::size_t next_ = 0;
  bool is_peeling_ = false;
};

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
  for_each_row(a, [&](int i) {
    if (state.slack_at(i, i) <= state.tolerance) state.pair(i, i);
  });
  PairPeeling(state).run();
  match_to_free_columns(state);
}

void match_to_free_columns(Assignment& state) {
  const Pattern& a = state.a;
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
