// The supernodal symbolic factorization. The rows of a front's contribution block are those after its pivots
// in its columns of A and in its children's blocks. Threads take whole subtrees, and then the levels above.
#include "sparse/symbolic/row_lists.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>
#include <utility>

#include "core/progress.hpp"

namespace felsic::detail {
namespace {

/// A set of rows as bits, which gives them back sorted. Only the words in use need sorting, and rows come in
/// runs, so those are few.
class RowSet {
 public:
  explicit RowSet(int rows) : words_(rows / bits + 1) {}

  void insert(int row) {
    std::uint64_t& word = words_[row / bits];
    if (word == 0) used_.push_back(row / bits);
    word |= std::uint64_t{1} << (row % bits);
  }

  /// Leaves the set empty.
  void move_to(int* rows) {
    std::ranges::sort(used_);
    for (const int k : used_) {
      for (std::uint64_t& word = words_[k]; word != 0; word &= word - 1)
        *rows++ = k * bits + std::countr_zero(word);
    }
    used_.clear();
  }

 private:
  static constexpr int bits = 64;

  std::vector<std::uint64_t> words_;
  std::vector<int> used_;
};

/// Lists of fronts in postorder, in stages. A front's children are earlier in its list, or in an earlier
/// stage. The first stage has runs of whole subtrees of about `size` pivots, and the others the fronts above
/// by height.
std::vector<std::vector<std::vector<int>>> stages_of(const AssemblyTree& tree, int size) {
  const int count = static_cast<int>(tree.nodes.size());
  std::vector<int> pivots_below(count);
  std::vector<int> heights(count);
  std::vector<std::vector<std::vector<int>>> stages(1);
  int in_run = size;
  for (int f = 0; f < count; ++f) {
    const AssemblyTree::Node& node = tree.nodes[f];
    pivots_below[f] += node.pivots;
    if (node.parent != no_parent) pivots_below[node.parent] += pivots_below[f];
  }
  for (int f = 0; f < count; ++f) {
    const int parent = tree.nodes[f].parent;
    if (pivots_below[f] > size) {
      const int height = ++heights[f];
      if (height == std::ssize(stages)) stages.emplace_back();
      stages[height].push_back({f});
      if (parent != no_parent) heights[parent] = std::max(heights[parent], height);
      continue;
    }
    if (in_run >= size) {
      stages[0].emplace_back();
      in_run = 0;
    }
    stages[0].back().push_back(f);
    if (parent == no_parent || pivots_below[parent] > size) in_run += pivots_below[f];
  }
  return stages;
}

}  // namespace

void list_rows(AssemblyTree& tree, const Graph& graph) {
  const std::vector<int> pivot_index_of = inverse_of(tree.row_order);
  std::vector<int> first_children(tree.nodes.size(), no_parent);
  std::vector<int> next_siblings(tree.nodes.size());
  for (int f = 0; f < std::ssize(tree.nodes); ++f) {
    if (tree.nodes[f].parent != no_parent)
      next_siblings[f] = std::exchange(first_children[tree.nodes[f].parent], f);
  }
  const auto list = [&](int front, RowSet& rows) {
    const AssemblyTree::Node& node = tree.nodes[front];
    const int end = node.first + node.pivots;
    for (int j = node.first; j < end; ++j) {
      for (const int neighbour : graph.of(tree.row_order[j])) {
        if (pivot_index_of[neighbour] >= end) rows.insert(pivot_index_of[neighbour]);
      }
    }
    for (int child = first_children[front]; child != no_parent; child = next_siblings[child]) {
      for (const int row : tree.rows_of(child)) {
        if (row >= end) rows.insert(row);
      }
    }
    rows.move_to(tree.rows.data() + node.first_row);
  };
  // Each thread keeps one set throughout, since making it takes a bit for every row.
  const int threads = std::min(thread_count(), graph.chunks().count());
  std::vector<RowSet> sets(threads, RowSet(graph.nodes()));
  const int runs = threads == 1 ? 1 : 8 * threads;
  for (const auto& stage : stages_of(tree, graph.nodes() / runs + 1)) {
    Monitor::checkpoint();
    std::atomic<Index> next = 0;
    run_tasks(std::min<Index>(threads, std::ssize(stage)), [&](Index thread) {
      for (Index k = next++; k < std::ssize(stage); k = next++) {
        for (const int front : stage[k]) list(front, sets[thread]);
      }
    });
  }
}

}  // namespace felsic::detail
