// Cuts the assembly tree from the leaves upwards: a front becomes the root of a subtree once the fronts that
// are still attached to it hold enough entries.
#include "sparse/multifrontal/host/subtrees.hpp"

#include <algorithm>
#include <numeric>

#include "core/host/chunks.hpp"
#include "sparse/multifrontal/host/strip.hpp"

namespace felsic::detail::host {
namespace {

/// Enough subtrees to keep dozens of threads busy. More would only pass more rows between them.
constexpr Index most_subtrees = 256;
/// The time that a front takes however small it is, in entries.
constexpr Index front_overhead = 128;
/// Spare rows come in multiples of this, so that no two threads write to one cache line.
constexpr Index line_rows = Strip<float>::size;

Index entries_in(const AssemblyTree::Node& node) {
  return front_overhead + Index{node.pivots} * (node.pivots / 2 + node.contribution_rows);
}

/// A subtree before it has its place.
struct Cut {
  int level = 0;
  int fronts = 0;
  int largest_order = 0;
  /// The contribution rows of its root.
  int passed_rows = 0;
  Index entries = 0;

  void absorb(const Cut& other) {
    level = larger(level, other.level);
    fronts += other.fronts;
    largest_order = larger(largest_order, other.largest_order);
    entries += other.entries;
  }
};

/// Returns the subtrees, and writes the number of each front's to `cut_of`.
std::vector<Cut> cut_up(const AssemblyTree& tree, Index entries, std::span<int> cut_of) {
  constexpr int with_parent = -1;
  std::vector<Cut> cuts;
  std::vector<Cut> attached(tree.nodes.size());
  bool last_is_open = false;
  for (int f = 0; f < std::ssize(tree.nodes); ++f) {
    const AssemblyTree::Node& node = tree.nodes[f];
    Cut& own = attached[f];
    own.absorb(
        {.fronts = 1, .largest_order = node.pivots + node.contribution_rows, .entries = entries_in(node)});
    const bool is_root = node.parent == no_parent;
    if (!is_root && own.entries < entries) {
      attached[node.parent].absorb(own);
      cut_of[f] = with_parent;
      continue;
    }
    if (!is_root) attached[node.parent].absorb({.level = own.level + 1});
    if (!(is_root && last_is_open)) cuts.push_back({.passed_rows = node.contribution_rows});
    cuts.back().absorb(own);
    cut_of[f] = static_cast<int>(cuts.size()) - 1;
    last_is_open = is_root && cuts.back().entries < entries;
  }
  for (Index f = std::ssize(tree.nodes) - 1; f >= 0; --f) {
    if (cut_of[f] == with_parent) cut_of[f] = cut_of[tree.nodes[f].parent];
  }
  return cuts;
}

/// A row that no front of the subtree eliminates is one of its root's contribution rows.
void aim_rows(const AssemblyTree& tree, std::span<const int> fronts, Range passed, std::span<int> targets) {
  const std::span<const int> outer = tree.rows_of(fronts.back());
  for (const int f : fronts) {
    Index place = tree.nodes[f].first_row;
    auto found = outer.begin();
    for (const int row : tree.rows_of(f)) {
      if (outer.empty() || row < outer.front()) {
        targets[place++] = row;
        continue;
      }
      if (*found != row) found = std::lower_bound(found, outer.end(), row);
      targets[place++] = static_cast<int>(passed.begin + (found++ - outer.begin()));
    }
  }
}

}  // namespace

Subtrees::Subtrees(const AssemblyTree& tree, Index least_entries)
    : fronts(tree.nodes.size()), targets(tree.rows.size()), rows(std::ssize(tree.row_order)) {
  std::vector<int> cut_of(tree.nodes.size());
  const std::vector<Cut> cuts = cut_up(tree, larger(least_entries, tree.entries / most_subtrees), cut_of);
  std::vector<int> by_level(cuts.size());
  std::iota(by_level.begin(), by_level.end(), 0);
  std::ranges::stable_sort(by_level, {}, [&](int k) { return cuts[k].level; });

  std::vector<Index> next_front(cuts.size());
  Index listed = 0;
  Index spare = 0;
  const auto take_rows = [&](Index count) {
    const Index begin = round_up(spare, line_rows);
    rows = larger(rows, spare = begin + count);
    return Range{begin, spare};
  };
  for (const int k : by_level) {
    const Cut& cut = cuts[k];
    if (cut.level >= std::ssize(levels)) {
      levels.push_back({.subtrees = {std::ssize(subtrees), 0}});
      spare = std::ssize(tree.row_order);
    }
    subtrees.push_back({.fronts = {listed, listed + cut.fronts},
                        .passed = take_rows(cut.passed_rows),
                        .scratch = take_rows(round_up(cut.largest_order, line_rows) + 2 * line_rows)});
    levels.back().subtrees.end = std::ssize(subtrees);
    levels.back().entries += cut.entries;
    next_front[k] = std::exchange(listed, listed + cut.fronts);
  }
  for (int f = 0; f < std::ssize(fronts); ++f) fronts[next_front[cut_of[f]]++] = f;
  Chunks(static_cast<int>(subtrees.size()), std::ssize(targets)).each_item([&](int k) {
    const Subtree& subtree = subtrees[k];
    aim_rows(tree, std::span(fronts).subspan(subtree.fronts.begin, subtree.fronts.size()), subtree.passed,
             targets);
  });
}

}  // namespace felsic::detail::host
