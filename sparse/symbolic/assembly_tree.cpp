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

#include "core/host/counting_sort.hpp"
#include "sparse/symbolic/leaf_merging.hpp"
#include "sparse/symbolic/row_lists.hpp"

namespace felsic::detail {
namespace {

/// Columns of L that share a front. A supernode is stored at the pivot index of its last column.
struct Supernode {
  int pivots;
  int contribution_rows;
  /// A later pivot index whose supernode has absorbed this one, or `no_parent`.
  int merged_into;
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

/// Supernode amalgamation: merges first the pairs, then where that adds no zeros, and then where
/// `merging_pays`. On return, `merged_into` leads directly to the last pivot index of each supernode.
RawVector<Supernode> amalgamate(const Elimination& elimination) {
  const int columns = static_cast<int>(elimination.parents.size());
  RawVector<Supernode> all(columns);
  Chunks(columns, columns).each_item([&](int j) { all[j] = {1, elimination.counts[j] - 1, no_parent}; });
  Chunks(elimination.partners.empty() ? 0 : columns, columns).each_item([&](int j) {
    const int parent = elimination.parents[j];
    if (parent == no_parent || elimination.partners[elimination.order[j]] != elimination.order[parent])
      return;
    all[parent].pivots = 2;
    all[j].merged_into = parent;
  });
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

/// The nodes of a forest in postorder, with the siblings whose subtrees weigh most first. Each parent must
/// have a higher number than its children.
std::vector<int> postorder(std::span<const int> parents, std::span<const Index> weights) {
  const int nodes = static_cast<int>(parents.size());
  std::vector<Index> totals(weights.begin(), weights.end());
  std::vector<int> sizes(nodes, 1);
  for (int node = 0; node < nodes; ++node) {
    if (parents[node] == no_parent) continue;
    totals[parents[node]] += totals[node];
    sizes[parents[node]] += sizes[node];
  }
  // The nodes are grouped by parent, the roots and then the last parent first, so each comes before its
  // children.
  const auto family_of = [&](int node) { return parents[node] == no_parent ? nodes : parents[node]; };
  std::vector<int> heaviest_first = identity_order(nodes);
  sort_falling(heaviest_first, family_of);
  for (auto begin = heaviest_first.begin(); begin != heaviest_first.end();) {
    const auto end =
        std::find_if(begin, heaviest_first.end(), [&](int node) { return parents[node] != parents[*begin]; });
    std::ranges::sort(begin, end, {}, [&](int node) { return std::pair(-totals[node], node); });
    begin = end;
  }
  std::vector<int> order(nodes);
  std::vector<int> next_below(nodes);
  int next_tree = 0;
  for (const int node : heaviest_first) {
    int& next = parents[node] == no_parent ? next_tree : next_below[parents[node]];
    next_below[node] = next;
    next += sizes[node];
    order[next - 1] = node;
  }
  return order;
}

/// Makes a front of each supernode, numbers them in postorder, and fills in `nodes` and `row_order`.
void number_fronts(AssemblyTree& tree, const Elimination& elimination) {
  const RawVector<Supernode> supernodes = amalgamate(elimination);
  std::vector<int> last_pivots;
  std::vector<int> number_of(supernodes.size());
  for (int j = 0; j < std::ssize(supernodes); ++j) {
    number_of[j] = static_cast<int>(last_pivots.size());
    if (supernodes[j].merged_into == no_parent) last_pivots.push_back(j);
  }
  const auto supernode_of = [&](int pivot_index) {
    return number_of[last_pivot_of(supernodes, pivot_index)];
  };
  const int count = static_cast<int>(last_pivots.size());
  RawVector<int> parents(count);
  RawVector<Index> weights(count);
  Chunks(count, 4 * Index{count}).each_item([&](int k) {
    const int j = last_pivots[k];
    parents[k] = elimination.parents[j] == no_parent ? no_parent : supernode_of(elimination.parents[j]);
    weights[k] = Index{supernodes[j].pivots} * (supernodes[j].pivots + supernodes[j].contribution_rows);
  });

  // Taking the heaviest subtree first keeps few contribution blocks waiting for their parents.
  const std::vector<int> order = postorder(parents, weights);
  const std::vector<int> front_of = inverse_of(order);
  std::vector<int> next_pivot;
  next_pivot.reserve(count);
  tree.nodes.reserve(count);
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

/// Puts partners side by side, from an even place in their front. The single rows go first, but for one at
/// the end if they are odd, since eliminating them fills the zero diagonal of a saddle point.
void align_pairs(AssemblyTree& tree, std::span<const int> partners) {
  Chunks(static_cast<int>(tree.nodes.size()), 4 * std::ssize(partners))
      .each([&](int /*chunk*/, int begin, int end) {
        std::vector<int> pairs;
        for (int f = begin; f < end; ++f) {
          const std::span rows = std::span(tree.row_order).subspan(tree.nodes[f].first, tree.nodes[f].pivots);
          pairs.clear();
          std::size_t singles = 0;
          for (const int row : rows) {
            if (partners[row] == row) rows[singles++] = row;
            if (partners[row] > row) pairs.insert(pairs.end(), {row, partners[row]});
          }
          if (singles % 2 == 1) rows.back() = rows[--singles];
          std::ranges::copy(pairs, rows.begin() + static_cast<Index>(singles));
        }
      });
}

}  // namespace

AssemblyTree build_tree(const Pattern& a, std::span<const int> matched, const OrderingChoice& ordering) {
  const Graph graph = graph_of(a, matched);
  return build_tree(graph, plan_elimination(graph, ordering), matched);
}

AssemblyTree build_tree(const Graph& graph, const Elimination& elimination, std::span<const int> matched) {
  AssemblyTree tree;
  tree.ordering = elimination.ordering;
  number_fronts(tree, elimination);
  if (!elimination.partners.empty()) align_pairs(tree, elimination.partners);
  list_rows(tree, graph);
  merge_leaves(tree);
  tree.column_order.resize(graph.nodes());
  Chunks(graph.nodes(), graph.nodes()).each_item([&](int k) {
    tree.column_order[k] = matched[tree.row_order[k]];
  });
  for (const AssemblyTree::Node& node : tree.nodes) {
    const double pivots = node.pivots;
    tree.entries += Index{node.pivots} * (node.pivots + 1) / 2 + Index{node.pivots} * node.contribution_rows;
    tree.flops += pivots * (pivots * pivots / 3 + node.contribution_rows * (pivots + node.contribution_rows));
  }
  return tree;
}

}  // namespace felsic::detail
