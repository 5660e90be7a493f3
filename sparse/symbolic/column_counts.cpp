// The column counts of a Cholesky factor L (Gilbert, Ng and Peyton, "An efficient algorithm to compute row
// and column counts for sparse Cholesky factorization", 1994).
//
// Row i of L is its row subtree: the union of the paths from the entries of row i of A up to i. Put 1 at each
// such entry, -1 at its least common ancestor with the entry before, and -1 at the parent of i. The sum over
// the subtree of j is then 1 if L has the entry (i, j), and otherwise 0.
//
// Threads take chunks of the columns. A row's first entry in a chunk is joined to its last in earlier chunks
// afterwards. The rows that a column meets are its ancestors, so a chunk keeps its records by depth.
#include "sparse/symbolic/column_counts.hpp"

#include <algorithm>
#include <utility>

#include "core/progress.hpp"

namespace felsic::detail {
namespace {

class ColumnCounter {
 public:
  ColumnCounter(const Graph& graph, std::span<const int> order, std::span<const int> parents)
      : graph_(&graph),
        order_(order),
        parents_(parents),
        pivot_index_of_(inverse_of(order)),
        depths_(order.size()),
        subtree_begins_(identity_order(graph.nodes())),
        above_(parents.begin(), parents.end()),
        weights_(order.size()) {
    for (int j = graph.nodes() - 1; j >= 0; --j)
      depths_[j] = parents[j] == no_parent ? 0 : depths_[parents[j]] + 1;
    for (int j = 0; j < graph.nodes(); ++j) {
      if (parents[j] != no_parent)
        subtree_begins_[parents[j]] = std::min(subtree_begins_[parents[j]], subtree_begins_[j]);
    }
  }

  std::vector<int> counts() && {
    const Chunks chunks = graph_->chunks();
    std::vector<Border> borders(chunks.count());
    chunks.each([&](int chunk, int begin, int end) { borders[chunk] = weigh(begin, end); });
    std::vector<int> last_entries(chunks.count() > 1 ? order_.size() : 0, none);
    for (const Border& border : borders) stitch(border, last_entries);
    for (int j = 0; j < graph_->nodes(); ++j) {
      if (parents_[j] != no_parent) weights_[parents_[j]] += weights_[j] - 1;
    }
    return std::move(weights_);
  }

 private:
  static constexpr int none = -1;

  struct Entry {
    int row;
    int column;
  };
  /// What a chunk leaves for other chunks' columns and rows.
  struct Border {
    /// The ancestors of its first column, from that column up.
    std::vector<int> path;
    /// The first entries of rows that may have earlier ones, and the last of rows that may have later ones.
    std::vector<Entry> first_entries;
    std::vector<Entry> last_entries;
    /// Pairs of a later column and a weight to add to it.
    std::vector<std::pair<int, int>> weights;
  };

  Border weigh(int begin, int end) {
    Monitor::checkpoint();
    Border border;
    if (begin == end) return border;
    const int deepest = *std::max_element(depths_.begin() + begin, depths_.begin() + end);
    std::vector<int> previous(deepest + 1, none);
    std::vector<int> later_weights(deepest + 1);
    const auto add_entry = [&](int i, int j) {
      ++weights_[j];
      const int before = std::exchange(previous[depths_[i]], j);
      if (before >= subtree_begins_[i]) {
        const int join = lowest_ancestor_from(before, j);
        --(join < end ? weights_[join] : later_weights[depths_[join]]);
      } else if (subtree_begins_[i] < begin) {
        border.first_entries.push_back({i, j});
      }
    };
    for (int j = begin; j < end; ++j) {
      add_entry(j, j);
      for (const int neighbour : graph_->of(order_[j])) {
        if (pivot_index_of_[neighbour] > j) add_entry(pivot_index_of_[neighbour], j);
      }
    }
    for (int i = parents_[end - 1]; i != no_parent; i = parents_[i]) {
      if (previous[depths_[i]] >= subtree_begins_[i])
        border.last_entries.push_back({i, previous[depths_[i]]});
      if (later_weights[depths_[i]] != 0) border.weights.emplace_back(i, later_weights[depths_[i]]);
    }
    for (int i = begin; i != no_parent && begin > 0; i = parents_[i]) border.path.push_back(i);
    return border;
  }

  /// The first of a column's ancestors that is not before j, which is their least common one. Path halving in
  /// `above_` keeps the walks short.
  int lowest_ancestor_from(int column, int j) {
    while (above_[column] < j) {
      const int next = above_[column];
      above_[column] = above_[next];
      column = next;
    }
    return above_[column];
  }

  /// The least common ancestor of columns before and after a chunk's beginning is on the path from there up.
  void stitch(const Border& border, std::vector<int>& last_entries) {
    for (const Entry entry : border.first_entries) {
      const int before = last_entries[entry.row];
      if (before == none) continue;
      --weights_[*std::ranges::partition_point(
          border.path, [&](int i) { return i < entry.column || subtree_begins_[i] > before; })];
    }
    for (const Entry entry : border.last_entries) last_entries[entry.row] = entry.column;
    for (const auto& [column, weight] : border.weights) weights_[column] += weight;
  }

  const Graph* graph_;
  std::span<const int> order_;
  std::span<const int> parents_;
  std::vector<int> pivot_index_of_;
  RawVector<int> depths_;
  /// The first descendant of each column.
  std::vector<int> subtree_begins_;
  /// An ancestor of each column, no later than the first that has not been passed.
  std::vector<int> above_;
  std::vector<int> weights_;
};

}  // namespace

std::vector<int> column_counts(const Graph& graph, std::span<const int> order, std::span<const int> parents) {
  return ColumnCounter(graph, order, parents).counts();
}

}  // namespace felsic::detail
