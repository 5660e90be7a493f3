// The elimination tree and the column counts of a Cholesky factor L, found in nearly linear time without
// forming its pattern:
//
//     parent(j) = min {i > j : L(i, j) ≠ 0},    count(j) = |{i ≥ j : L(i, j) ≠ 0}|.
//
// Liu, "The role of elimination trees in sparse factorization", 1990. Gilbert, Ng and Peyton, "An efficient
// algorithm to compute row and column counts for sparse Cholesky factorization", 1994.
#include "sparse/symbolic/elimination.hpp"

#include <algorithm>
#include <utility>

namespace felsic::detail {
namespace {

/// Liu's algorithm. Each entry (i, j) of A with j < i makes i the parent of the root of j's subtree so far.
/// `ancestors` shortens the walks to those roots, by path compression.
std::vector<int> elimination_tree(const Graph& graph, std::span<const int> order) {
  const std::vector<int> pivot_index_of = inverse_of(order);
  std::vector<int> parents(order.size(), no_parent);
  std::vector<int> ancestors = parents;
  for (int i = 0; i < graph.nodes(); ++i) {
    for (const int neighbour : graph.of(order[i])) {
      for (int j = pivot_index_of[neighbour]; j != no_parent && j < i; j = std::exchange(ancestors[j], i)) {
        if (ancestors[j] == no_parent) parents[j] = i;
      }
    }
  }
  return parents;
}

/// The column counts, for an order that is a postorder. Row i of L is its row subtree: the union of the paths
/// from the entries of row i of A up to i. Put 1 at each such entry, -1 at its least common ancestor with the
/// entry before, and -1 at the parent of i. The sum over the subtree of j is then 1 if L has the entry
/// (i, j), and otherwise 0. The weights of all rows are summed in one pass.
std::vector<int> column_counts(const Graph& graph, std::span<const int> order, std::span<const int> parents) {
  const std::vector<int> pivot_index_of = inverse_of(order);
  std::vector<int> counts(order.size(), 0);
  std::vector<int> previous(order.size(), no_parent);
  // A disjoint-set forest for least common ancestors: a finished node leads to its lowest unfinished
  // ancestor.
  std::vector<int> above = identity_order(graph.nodes());
  const auto add_entry = [&](int i, int j) {
    ++counts[j];
    int join = std::exchange(previous[i], j);
    if (join == no_parent) return;
    while (above[join] != join) join = above[join] = above[above[join]];
    --counts[join];
  };
  for (int j = 0; j < graph.nodes(); ++j) {
    add_entry(j, j);
    for (const int neighbour : graph.of(order[j])) {
      if (pivot_index_of[neighbour] > j) add_entry(pivot_index_of[neighbour], j);
    }
    if (parents[j] == no_parent) continue;
    above[j] = parents[j];
    counts[parents[j]] += counts[j] - 1;
  }
  return counts;
}

/// Analyses an ordering, after renumbering it in postorder, which does not change the fill.
Elimination eliminate(const Graph& graph, const NodeOrder& ordering) {
  const std::vector<int>& order = ordering.order;
  const std::vector<int> parents = elimination_tree(graph, order);
  const std::vector<int> postordered = postorder(parents, std::vector<Index>(order.size(), 1));
  const std::vector<int> renumbered = inverse_of(postordered);
  Elimination result{.ordering = ordering.name, .order = {}, .parents = {}, .counts = {}};
  for (const int pivot_index : postordered) {
    result.order.push_back(order[pivot_index]);
    result.parents.push_back(parents[pivot_index] == no_parent ? no_parent
                                                               : renumbered[parents[pivot_index]]);
  }
  result.counts = column_counts(graph, result.order, result.parents);
  for (const double count : result.counts) result.flops += count * count;
  return result;
}

}  // namespace

std::vector<int> postorder(std::span<const int> parents, std::span<const Index> weights) {
  const int nodes = static_cast<int>(parents.size());
  std::vector<Index> totals(weights.begin(), weights.end());
  std::vector<int> sizes(nodes, 1);
  for (int node = 0; node < nodes; ++node) {
    if (parents[node] == no_parent) continue;
    totals[parents[node]] += totals[node];
    sizes[parents[node]] += sizes[node];
  }
  // Since weights are positive, this order also puts each parent before its children.
  std::vector<int> heaviest_first = identity_order(nodes);
  std::ranges::stable_sort(heaviest_first, std::greater(), [&](int node) { return totals[node]; });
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

Elimination plan_elimination(const Graph& graph, const OrderingChoice& choice) {
  if (const auto* given = std::get_if<std::vector<Index>>(&choice))
    return eliminate(graph, {"given", {given->begin(), given->end()}});
  switch (std::get<Ordering>(choice)) {
    case Ordering::amd: return eliminate(graph, minimum_degree_ordering(graph));
    case Ordering::dissection: return eliminate(graph, nested_dissection_ordering(graph));
    case Ordering::natural: return eliminate(graph, {"natural", identity_order(graph.nodes())});
    case Ordering::automatic: break;
  }
  return choose_ordering(graph, eliminate);
}

}  // namespace felsic::detail
