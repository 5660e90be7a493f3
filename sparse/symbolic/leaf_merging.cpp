// A front takes in its children one after another, in the factorization and in every solve. The multipliers
// of a saddle point, and the nodes that two separators enclose, give a large front thousands of children with
// one pivot each. They are too short to merge into it, but cost few zeros when merged with each other.
#include "sparse/symbolic/leaf_merging.hpp"

#include <algorithm>
#include <iterator>

namespace felsic::detail {
namespace {

/// A parent with more children than this has its leaves merged, into fronts up to this order.
constexpr int many_children = 12;
constexpr int most_order = 48;

}  // namespace

void merge_leaves(AssemblyTree& tree) {
  using Node = AssemblyTree::Node;
  std::vector<int> children(tree.nodes.size());
  for (const Node& node : tree.nodes) {
    if (node.parent != no_parent) ++children[node.parent];
  }
  // Sibling leaves that are neighbours in the postorder also have their pivots and their rows side by side.
  std::vector<int> numbers(tree.nodes.size());
  std::vector<int> rows;
  int kept = 0;
  for (int f = 0; f < std::ssize(numbers); ++f) {
    const Node node = tree.nodes[f];
    if (f > 0 && children[f] == 0 && children[f - 1] == 0 && node.parent != no_parent &&
        node.parent == tree.nodes[kept - 1].parent && children[node.parent] > many_children) {
      Node& run = tree.nodes[kept - 1];
      rows.clear();
      std::ranges::set_union(tree.rows_of(kept - 1), tree.rows_of(f), std::back_inserter(rows));
      if (run.pivots + node.pivots + std::ssize(rows) <= most_order) {
        run.pivots += node.pivots;
        run.contribution_rows = static_cast<int>(rows.size());
        std::ranges::copy(rows, tree.rows.begin() + run.first_row);
        continue;
      }
    }
    tree.nodes[numbers[f] = kept++] = node;
  }
  tree.nodes.resize(kept);
  for (Node& node : tree.nodes) {
    if (node.parent != no_parent) node.parent = numbers[node.parent];
  }
}

}  // namespace felsic::detail
