// Shortest augmenting paths, by Dijkstra's algorithm with the slacks as lengths. A tight entry counts as
// having no length.
//
// MC64 searches from one row at a time. Each search leaves a tree of tight entries, and on a mesh those grow
// into a plateau that every later search crosses anew. So here a search from one row is cut short, and the
// rows that remain are served together, in the phases of the primal-dual method (Ahuja, Magnanti and Orlin,
// "Network Flows", 1993, section 9.8): one search from all of them moves the duals, and then depth-first
// passes find disjoint paths of tight entries (Pothen and Fan, "Computing the block triangular form of a
// sparse matrix", 1990). A phase takes about linear time, and usually matches a fixed share of the rows.
#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "core/progress.hpp"
#include "core/text.hpp"
#include "sparse/ordering/matching/assignment.hpp"

namespace felsic::detail::assignment {
namespace {

/// Dijkstra's queue of columns, as a radix heap (Ahuja, Mehlhorn, Orlin and Tarjan, "Faster algorithms for
/// the shortest path problem", 1990). A column's bucket is the highest bit in which its distance differs from
/// the present one. Ties leave in the order in which they came, so they are searched breadth first.
class Frontier {
 public:
  struct Reach {
    double distance;
    int column;
  };

  void clear() {
    for (; filled_ != 0; filled_ &= filled_ - 1) buckets_[std::countr_zero(filled_)].clear();
    next_ = 0;
    present_ = 0;
  }

  /// The distance must not be below the last one that `nearest` gave.
  void push(double distance, int column) {
    // Numbers that are not negative have the order of their bits.
    const int bucket =
        std::bit_width(std::bit_cast<std::uint64_t>(distance) ^ std::bit_cast<std::uint64_t>(present_));
    buckets_[bucket].push_back({distance, column});
    filled_ |= std::uint64_t{1} << bucket;
  }

  /// The least distance, or infinity if the queue is empty.
  double nearest() {
    if (next_ < buckets_[0].size()) return present_;
    buckets_[0].clear();
    next_ = 0;
    filled_ &= ~std::uint64_t{1};
    if (filled_ == 0) return infinity;
    std::vector<Reach>& lowest = buckets_[std::countr_zero(filled_)];
    filled_ &= filled_ - 1;
    present_ = std::ranges::min(lowest, {}, &Reach::distance).distance;
    for (const auto [distance, column] : lowest) push(distance, column);
    lowest.clear();
    return present_;
  }

  /// Must follow a call of `nearest` that was finite.
  Reach pop() { return buckets_[0][next_++]; }

 private:
  std::array<std::vector<Reach>, 64> buckets_;
  /// A bit for each bucket that is not empty.
  std::uint64_t filled_ = 0;
  std::size_t next_ = 0;
  double present_ = 0;
};

class PathSearch {
 public:
  explicit PathSearch(Assignment& state)
      : state_(state), a_(state.a), distances_(a_.rows, infinity), reached_from_(a_.rows) {}

  Augmentation run(std::vector<int> rows) && {
    // Searches from single rows stay in the cache, so they may read several times as much as a phase does.
    constexpr Index first_passes = 4;
    search_from_each(rows, first_passes);
    while (!rows.empty()) {
      if (!search_from_all(rows)) {
        // No row has a path, so one search without a limit can describe the defect.
        search_from(rows.front(), std::numeric_limits<Index>::max());
        break;
      }
      result_.needed_phases = true;
      const auto is_matched = [&](int i) { return state_.column_of[i] != unmatched; };
      std::erase_if(rows, is_matched);
      // The depth-first passes go on while each matches a fifth of the rows.
      for (std::size_t matched = rows.size(); !rows.empty() && 4 * matched >= rows.size();) {
        match_along_tight_paths(rows);
        matched = std::erase_if(rows, is_matched);
      }
      if (!rows.empty()) search_from_each(rows, 1);
    }
    return std::move(result_);
  }

 private:
  static constexpr Index rows_between_checkpoints = 1 << 14;

  [[nodiscard]] bool is_free(int j) const { return state_.row_of[j] == unmatched; }

  /// Removes those of `rows` that a search of their own can deal with. The searches share a budget of so many
  /// passes over the entries, and a long one may use what earlier ones have saved.
  void search_from_each(std::vector<int>& rows, Index passes) {
    constexpr Index entries_always_allowed = 256;
    const Index share = passes * a_.entries / std::ssize(rows);
    // The first searches are often the longest, since they move the duals for their whole neighbourhood.
    Index savings = a_.entries / 8;
    Index wasted = 0;
    std::erase_if(rows, [&](int i) {
      if (wasted > a_.entries / 4) return false;
      const Index before = result_.entries_searched;
      savings += share;
      const bool is_done = search_from(i, larger(entries_always_allowed, savings / 2));
      const Index spent = result_.entries_searched - before;
      savings = larger<Index>(0, savings - spent);
      if (!is_done) wasted += spent;
      return is_done;
    });
  }

  void begin_search() {
    for (const int j : touched_) distances_[j] = infinity;
    touched_.clear();
    settled_.clear();
    frontier_.clear();
  }

  /// Offers each column of row i a path through that row, which lies at `distance`. Calls `reached(j)` where
  /// that is the shortest so far, and shorter than `bound`.
  template <class Reached>
  void relax(int i, double distance, const double& bound, const Reached& reached) {
    result_.entries_searched += a_.offsets[i + 1] - a_.offsets[i];
    if (++rows_relaxed_ % rows_between_checkpoints == 0) Monitor::checkpoint();
    for (int k = a_.offsets[i]; k < a_.offsets[i + 1]; ++k) {
      const int j = a_.indices[k];
      const double slack = state_.slack(i, k);
      const double through = slack <= state_.tolerance ? distance : distance + slack;
      if (through >= bound || through >= distances_[j]) continue;
      if (distances_[j] == infinity) touched_.push_back(j);
      distances_[j] = through;
      reached_from_[j] = i;
      reached(j);
    }
  }

  /// Makes the shortest paths from `roots` tight, as far as `radius`. Matched entries keep their slacks.
  void move_duals(std::span<const int> roots, double radius) {
    for (const int i : roots) state_.duals.u[i] += radius;
    for (const int j : settled_) {
      const double step = radius - distances_[j];
      if (step <= 0) break;
      state_.duals.v[j] -= step;
      if (!is_free(j)) state_.duals.u[state_.row_of[j]] += step;
    }
  }

  /// Flips the matching along the path that ends in the free column j.
  void flip_path_to(int j) {
    for (; j != unmatched; std::swap(j, state_.column_of[reached_from_[j]]))
      state_.row_of[j] = reached_from_[j];
  }

  /// Matches `root`, or shows that it cannot be. Returns false, with nothing changed, if that takes more
  /// than about `most_entries`.
  bool search_from(int root, Index most_entries) {
    begin_search();
    const Index before = result_.entries_searched;
    double shortest = infinity;
    int end = unmatched;
    const auto reached = [&](int j) {
      if (!is_free(j)) return frontier_.push(distances_[j], j);
      shortest = distances_[j];
      end = j;
    };
    relax(root, 0, shortest, reached);
    while (frontier_.nearest() < shortest) {
      const auto [distance, j] = frontier_.pop();
      if (distance > distances_[j]) continue;
      const int i = state_.row_of[j];
      if (result_.entries_searched - before + a_.offsets[i + 1] - a_.offsets[i] > most_entries) return false;
      settled_.push_back(j);
      relax(i, distance, shortest, reached);
    }
    if (end == unmatched) {
      give_up(root);
    } else {
      move_duals({&root, 1}, shortest);
      flip_path_to(end);
    }
    return true;
  }

  /// After a search that reached no free column.
  void give_up(int root) {
    if (result_.defect.empty()) {
      result_.defect = text("{} rows, row {} among them, have all their nonzeros in {} of the columns",
                            settled_.size() + 1, root + 1, settled_.size());
    }
    // No path through these columns will ever end in a free one. A distance that nothing can beat keeps
    // later searches out of them, and so keeps many failures from taking quadratic time.
    for (const int j : touched_) distances_[j] = -infinity;
    touched_.clear();
  }

  /// Grows a forest of shortest paths from all of `roots`, and matches each root whose tree has a free
  /// column. Returns false if none has.
  bool search_from_all(std::span<const int> roots) {
    begin_search();
    root_of_.resize(a_.rows);
    const auto reached = [&](int j) { frontier_.push(distances_[j], j); };
    for (const int i : roots) {
      root_of_[i] = i;
      relax(i, 0, infinity, reached);
    }
    std::vector<int> ends;
    while (frontier_.nearest() < infinity && ends.size() < roots.size()) {
      const auto [distance, j] = frontier_.pop();
      if (distance > distances_[j]) continue;
      settled_.push_back(j);
      if (is_free(j)) {
        ends.push_back(j);
      } else {
        root_of_[state_.row_of[j]] = root_of_[reached_from_[j]];
        relax(state_.row_of[j], distance, infinity, reached);
      }
    }
    if (ends.empty()) return false;
    move_duals(roots, distances_[ends.back()]);
    for (const int j : ends) {
      if (state_.column_of[root_of_[reached_from_[j]]] == unmatched) flip_path_to(j);
    }
    return true;
  }

  /// One pass of depth-first searches over the tight entries, which visits each column at most once.
  void match_along_tight_paths(std::span<const int> roots) {
    is_visited_.assign(a_.rows, false);
    // Passes read the rows in alternate directions, so that no search keeps taking the same wrong turn.
    reads_backward_ = !reads_backward_;
    for (const int root : roots) {
      stack_.clear();
      int end = push_tight_columns(root);
      while (end == unmatched && !stack_.empty()) {
        const int j = stack_.back();
        stack_.pop_back();
        if (is_visited_[j]) continue;
        is_visited_[j] = true;
        end = push_tight_columns(state_.row_of[j]);
      }
      if (end != unmatched) flip_path_to(end);
    }
  }

  /// Stacks the unvisited columns of row i's tight entries. Stops at a free one, and returns it.
  int push_tight_columns(int i) {
    const int length = a_.offsets[i + 1] - a_.offsets[i];
    result_.entries_searched += length;
    for (int step = 0; step < length; ++step) {
      const int k = a_.offsets[i] + (reads_backward_ ? length - 1 - step : step);
      const int j = a_.indices[k];
      if (is_visited_[j] || state_.slack(i, k) > state_.tolerance) continue;
      reached_from_[j] = i;
      if (is_free(j)) {
        is_visited_[j] = true;
        return j;
      }
      stack_.push_back(j);
    }
    return unmatched;
  }

  Assignment& state_;
  Pattern a_;
  Index rows_relaxed_ = 0;
  Augmentation result_;

  // The state of one search, kept between searches so that only the columns it touched need resetting.
  std::vector<double> distances_;
  std::vector<int> reached_from_;
  std::vector<int> touched_;
  std::vector<int> settled_;
  Frontier frontier_;
  /// For each row in a forest.
  std::vector<int> root_of_;

  std::vector<bool> is_visited_;
  std::vector<int> stack_;
  bool reads_backward_ = false;
};

}  // namespace

Augmentation augment(Assignment& state) {
  std::vector<int> rows;
  for (int i = 0; i < state.a.rows; ++i) {
    if (state.column_of[i] == unmatched) rows.push_back(i);
  }
  return rows.empty() ? Augmentation() : PathSearch(state).run(std::move(rows));
}

// Column j's dual can rise by t[j], and its row's fall as much, if t[j] is at most its distance below the
// plain one and t[j'] ≤ t[j] + slack(i, j') for that row i. The largest such t are shortest distances.
void retract_duals(Assignment& state, const Duals& plain) {
  const Pattern& a = state.a;
  std::vector<double> rises(a.rows);
  for (int j = 0; j < a.rows; ++j) rises[j] = plain.v[j] - state.duals.v[j];
  Frontier frontier;
  const auto relax = [&](int column) {
    const int i = state.row_of[column];
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const int j = a.indices[k];
      if (const double through = rises[column] + larger(0.0, state.slack(i, k)); through < rises[j])
        frontier.push(rises[j] = through, j);
    }
  };
  for (int j = 0; j < a.rows; ++j) relax(j);
  while (frontier.nearest() < infinity) {
    if (const auto [rise, j] = frontier.pop(); rise == rises[j]) relax(j);
  }
  for (int j = 0; j < a.rows; ++j) {
    state.duals.v[j] += rises[j];
    state.duals.u[state.row_of[j]] -= rises[j];
  }
}

}  // namespace felsic::detail::assignment
