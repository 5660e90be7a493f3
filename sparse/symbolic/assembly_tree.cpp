// From the elimination tree to the assembly tree. Columns of L with the same pattern below their diagonal
// block form a supernode, and share a front. Relaxed supernode amalgamation then merges a child into its
// parent at the price of
//
//     zeros = child's pivots × (parent's order - child's contribution rows)
//
// explicit zeros, to get fewer and larger fronts (Duff and Reid, 1983; Ashcraft and Grimes, "The influence of
// relaxed supernode partitions on the multifrontal method", 1989).
#include "sparse/symbolic/assembly_tree.hpp"

#include <algorithm>
#include <numeric>

namespace felsic::detail {
namespace {

/// Columns of L that share a front. A supernode is stored at the pivot index of its last column.
struct Supernode {
  int pivots = 1;
  int contribution_rows = 0;
  /// A later pivot index whose supernode has absorbed this one, or `no_parent`.
  int merged_into = no_parent;
};

/// Whether the explicit zeros of merging a child into its parent cost less than the extend-add of its
/// contribution block and the overhead of a front.
bool merging_pays(const Supernode& child, const Supernode& parent) {
  // The costs, as equivalent flops.
  constexpr double per_stored_zero = 400;
  constexpr double per_passed_element = 60;
  constexpr double per_front = 15'000;
  const double height = parent.pivots + parent.contribution_rows;
  const double zeros = child.pivots * (height - child.contribution_rows);
  return zeros * (height + child.contribution_rows + child.pivots + per_stored_zero) <=
         per_passed_element * child.contribution_rows * child.contribution_rows + per_front;
}

/// The last pivot index of the supernode that holds this one.
int last_pivot_of(std::span<const Supernode> supernodes, int pivot_index) {
  while (supernodes[pivot_index].merged_into != no_parent) pivot_index = supernodes[pivot_index].merged_into;
  return pivot_index;
}

/// Supernode amalgamation: merges first where that adds no zeros, and then where `merging_pays`. On return,
/// `merged_into` leads directly to the last pivot index of each supernode.
std::vector<Supernode> amalgamate(const Elimination& elimination) {
  const int columns = static_cast<int>(elimination.parents.size());
  std::vector<Supernode> all(columns);
  for (int j = 0; j < columns; ++j) all[j].contribution_rows = elimination.counts[j] - 1;
  const auto merge_where = [&](const auto& wanted) {
    for (int j = 0; j < columns; ++j) {
      if (all[j].merged_into != no_parent || elimination.parents[j] == no_parent) continue;
      const int parent = last_pivot_of(all, elimination.parents[j]);
      if (!wanted(all[j], all[parent])) continue;
      all[parent].pivots += all[j].pivots;
      all[j].merged_into = parent;
    }
    for (int j = columns - 1; j >= 0; --j) {
      if (all[j].merged_into != no_parent) all[j].merged_into = last_pivot_of(all, j);
    }
  };
  merge_where([](const Supernode& child, const Supernode& parent) {
    return child.contribution_rows == parent.pivots + parent.contribution_rows;
  });
  merge_where(merging_pays);
  return all;
}

/// Makes a front of each supernode, numbers them in postorder, and fills in `nodes` and `row_order`.
void number_fronts(AssemblyTree& tree, const Elimination& elimination) {
  const std::vector<Supernode> supernodes = amalgamate(elimination);
  std::vector<int> last_pivots;
  std::vector<int> number_of(supernodes.size());
  for (int j = 0; j < std::ssize(supernodes); ++j) {
    number_of[j] = static_cast<int>(last_pivots.size());
    if (supernodes[j].merged_into == no_parent) last_pivots.push_back(j);
  }
  const auto supernode_of = [&](int pivot_index) {
    return number_of[last_pivot_of(supernodes, pivot_index)];
  };
  std::vector<int> parents;
  std::vector<Index> weights;
  for (const int j : last_pivots) {
    parents.push_back(elimination.parents[j] == no_parent ? no_parent : supernode_of(elimination.parents[j]));
    weights.push_back(Index{supernodes[j].pivots} * (supernodes[j].pivots + supernodes[j].contribution_rows));
  }

  // Taking the heaviest subtree first keeps few contribution blocks waiting for their parents.
  const std::vector<int> order = postorder(parents, weights);
  const std::vector<int> front_of = inverse_of(order);
  std::vector<int> next_pivot;
  AssemblyTree::Node node;
  for (const int k : order) {
    node = {.first = node.first + node.pivots,
            .pivots = supernodes[last_pivots[k]].pivots,
            .contribution_rows = supernodes[last_pivots[k]].contribution_rows,
            .parent = parents[k] == no_parent ? no_parent : front_of[parents[k]],
            .first_row = node.first_row + node.contribution_rows};
    tree.nodes.push_back(node);
    next_pivot.push_back(node.first);
  }
  tree.rows.resize(node.first_row + node.contribution_rows);
  tree.row_order.resize(supernodes.size());
  for (int j = 0; j < std::ssize(supernodes); ++j)
    tree.row_order[next_pivot[front_of[supernode_of(j)]]++] = elimination.order[j];
}

/// Fills in `rows`. Row i is in the contribution block of every front on the paths from its entries of A up
/// to, and without, its own front: its row subtree. Taking the rows in order leaves each list sorted.
void list_rows(AssemblyTree& tree, const Graph& graph) {
  std::vector<int> front_of_node(graph.nodes());
  std::vector<Index> next_row;
  for (const AssemblyTree::Node& node : tree.nodes) {
    for (int i = node.first; i < node.first + node.pivots; ++i)
      front_of_node[tree.row_order[i]] = static_cast<int>(next_row.size());
    next_row.push_back(node.first_row);
  }
  std::vector<int> last_row(tree.nodes.size(), -1);
  for (int i = 0; i < graph.nodes(); ++i) {
    const int own = front_of_node[tree.row_order[i]];
    for (const int neighbour : graph.of(tree.row_order[i])) {
      for (int f = front_of_node[neighbour]; f < own && last_row[f] != i; f = tree.nodes[f].parent)
        tree.rows[next_row[f]++] = last_row[f] = i;
    }
  }
}

}  // namespace

AssemblyTree build_tree(const Pattern& a, std::span<const int> matched, const OrderingChoice& ordering) {
  const Graph graph = graph_of(a, matched);
  const Elimination elimination = plan_elimination(graph, ordering);
  AssemblyTree tree;
  tree.ordering = elimination.ordering;
  number_fronts(tree, elimination);
  list_rows(tree, graph);
  for (const int row : tree.row_order) tree.column_order.push_back(matched[row]);
  for (const AssemblyTree::Node& node : tree.nodes) {
    const double pivots = node.pivots;
    tree.entries += Index{node.pivots} * (node.pivots + 1) / 2 + Index{node.pivots} * node.contribution_rows;
    tree.flops += pivots * (pivots * pivots / 3 + node.contribution_rows * (pivots + node.contribution_rows));
  }
  return tree;
}

}  // namespace felsic::detail
