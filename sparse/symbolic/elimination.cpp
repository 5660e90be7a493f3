// The elimination tree of a Cholesky factor L, found in nearly linear time without forming its pattern:
//
//     parent(j) = min {i > j : L(i, j) ≠ 0}.
//
// Liu, "The role of elimination trees in sparse factorization", 1990.
#include "sparse/symbolic/elimination.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/progress.hpp"
#include "sparse/ordering/pairs.hpp"
#include "sparse/symbolic/column_counts.hpp"

namespace felsic::detail {
namespace {

/// Liu's algorithm. Each entry (i, j) of A with j < i makes i the parent of the root of j's subtree so far.
/// `ancestors` shortens the walks to those roots, by path compression.
RawVector<int> elimination_tree(const Graph& graph, const NodeOrder& ordering) {
  const std::vector<int> pivot_index_of = inverse_of(ordering.order);
  RawVector<int> parents(graph.nodes());
  RawVector<int> ancestors(graph.nodes());
  const auto add_rows = [&](Range rows) {
    Monitor::checkpoint();
    for (int i = static_cast<int>(rows.begin); i < rows.end; ++i) {
      parents[i] = ancestors[i] = no_parent;
      for (const int neighbour : graph.of(ordering.order[i])) {
        for (int j = pivot_index_of[neighbour]; j != no_parent && j < i; j = std::exchange(ancestors[j], i)) {
          if (ancestors[j] == no_parent) parents[j] = i;
        }
      }
    }
  };
  if (ordering.stages.empty()) add_rows({0, graph.nodes()});
  for (const std::vector<Range>& stage : ordering.stages)
    run_tasks(std::ssize(stage), [&](Index k) { add_rows(stage[k]); });
  return parents;
}

/// The new number of each node of a forest in a postorder. The largest subtree of each node comes first, and
/// so gets the first chance to merge into it, and the others keep their order.
RawVector<int> numbers_in_postorder(std::span<const int> parents) {
  const int nodes = static_cast<int>(parents.size());
  // One more node is the parent of the roots.
  const auto parent_of = [&](int node) { return parents[node] == no_parent ? nodes : parents[node]; };
  std::vector<int> sizes(nodes + 1, 1);
  std::vector<int> largest_children(nodes + 1, no_parent);
  for (int node = 0; node < nodes; ++node) {
    sizes[parent_of(node)] += sizes[node];
    int& largest = largest_children[parent_of(node)];
    if (largest == no_parent || sizes[node] > sizes[largest]) largest = node;
  }
  // `ends` has the end of the numbers that are left for each node's other children.
  RawVector<int> numbers(nodes + 1);
  RawVector<int> ends(nodes + 1);
  numbers[nodes] = ends[nodes] = nodes;
  for (int node = nodes - 1; node >= 0; --node) {
    const int parent = parent_of(node);
    const bool is_first = largest_children[parent] == node;
    ends[node] = numbers[node] = is_first ? numbers[parent] - sizes[parent] + sizes[node] : ends[parent] - 1;
    if (!is_first) ends[parent] -= sizes[node];
  }
  numbers.pop_back();
  return numbers;
}

/// Analyses an ordering, after renumbering it in postorder, which does not change the fill.
Elimination eliminate(const Graph& graph, const NodeOrder& ordering) {
  const int n = graph.nodes();
  const RawVector<int> parents = elimination_tree(graph, ordering);
  const RawVector<int> numbers = numbers_in_postorder(parents);
  Elimination result{
      .ordering = ordering.name, .order = std::vector<int>(n), .parents = std::vector<int>(n), .counts = {}};
  Chunks(n, n).each_item([&](int j) {
    result.order[numbers[j]] = ordering.order[j];
    result.parents[numbers[j]] = parents[j] == no_parent ? no_parent : numbers[parents[j]];
  });
  result.counts = column_counts(graph, result.order, result.parents);
  for (const double count : result.counts) result.flops += count * count;
  return result;
}

}  // namespace

Elimination plan_elimination(const Graph& graph, const OrderingChoice& choice, TreeShape shape,
                             std::vector<int> partners) {
  std::optional<PairedGraph> paired;
  if (!partners.empty()) paired.emplace(graph, partners);
  const auto eliminate_by = [&](const OrderingChoice& own) {
    return eliminate(graph, paired ? paired->order_by(own) : order_by(graph, own));
  };
  const auto eliminate_by_better = [&] {
    const auto [first, most_flops] = first_ordering(paired ? paired->graph() : graph, shape);
    Elimination elimination = eliminate_by(first);
    if (elimination.flops <= most_flops) return elimination;
    Elimination second = eliminate_by(first == Ordering::amd ? Ordering::dissection : Ordering::amd);
    return std::move(second.flops < elimination.flops ? second : elimination);
  };
  Elimination best =
      choice == OrderingChoice(Ordering::automatic) ? eliminate_by_better() : eliminate_by(choice);
  best.partners = std::move(partners);
  return best;
}

}  // namespace felsic::detail
