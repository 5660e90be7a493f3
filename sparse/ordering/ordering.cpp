#include "sparse/ordering/ordering.hpp"

#include <cmath>

#include "sparse/ordering/dissection/dissection.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

/// Below this many edges minimum degree takes at most about ten milliseconds, and it alone can tell a network
/// or a chemical plant with little fill from a mesh.
constexpr Index few_edges = Index{1} << 17;
/// From this many edges, dissection on a few threads is as quick as minimum degree on one.
constexpr Index many_edges = Index{1} << 19;

Index edges_of(const Graph& graph) { return graph.nodes() + std::ssize(graph.neighbours) / 2; }

/// The time that dissection takes for an edge, in flops. Near that limit the fronts are small, and do a few
/// flops a nanosecond.
constexpr double flops_per_edge = 1000;

/// The sums of the degrees and of their squares, over the nodes that have neighbours and are not dense.
struct DegreeMoments {
  double nodes = 0;
  double sum = 0;
  double squares = 0;

  explicit DegreeMoments(const Graph& graph) {
    const int most = graph.most_sparse_degree();
    for (int node = 0; node < graph.nodes(); ++node) {
      const double degree = graph.degree(node) <= most ? graph.degree(node) : 0;
      nodes += degree > 0 ? 1 : 0;
      sum += degree;
      squares += degree * degree;
    }
  }

  /// Degrees vary far more than in any mesh. Such a graph seldom has small separators.
  [[nodiscard]] bool has_hubs() const { return squares * nodes > 3 * sum * sum; }
  /// Minimum degree reads a hub's list each time that it eliminates a neighbour, so its time goes with the
  /// squares. It equals dissection's at about a hundred for each edge.
  [[nodiscard]] bool hubs_slow_minimum_degree() const { return squares > 100 * sum; }
};

/// Whether the graph looks like a beam or a strip from its first node: a breadth-first search through a
/// sixteenth of it takes levels in proportion to its nodes. In a plane it would take their square root.
bool is_slender(const Graph& graph) {
  const int most_degree = graph.most_sparse_degree();
  const std::size_t enough = graph.nodes() / 16;
  std::vector<bool> is_reached(graph.nodes());
  int root = 0;
  while (root + 1 < graph.nodes() && graph.degree(root) > most_degree) ++root;
  std::vector<int> reached{root};
  is_reached[root] = true;
  int levels = 0;
  int levels_in_first_quarter = 0;
  for (std::size_t next = 0; next < enough; ++levels) {
    if (next == reached.size()) return false;
    if (4 * next <= enough) ++levels_in_first_quarter;
    for (const std::size_t end = reached.size(); next < end; ++next) {
      for (const int other : graph.of(reached[next])) {
        if (is_reached[other] || graph.degree(other) > most_degree) continue;
        is_reached[other] = true;
        reached.push_back(other);
      }
    }
  }
  return levels > 3 * levels_in_first_quarter;
}

}  // namespace

NodeOrder order_by(const Graph& graph, const OrderingChoice& choice) {
  if (const auto* given = std::get_if<std::vector<Index>>(&choice))
    return {"given", {given->begin(), given->end()}};
  const Ordering named = std::get<Ordering>(choice);
  if (named == Ordering::dissection) return nested_dissection(graph);
  if (named == Ordering::natural) return {"natural", identity_order(graph.nodes())};
  return {"amd", suitesparse::minimum_degree(graph)};
}

FirstOrdering first_ordering(const Graph& graph, TreeShape shape) {
  const Index edges = edges_of(graph);
  const FirstOrdering by_degree{Ordering::amd, flops_per_edge * static_cast<double>(edges)};
  // A 3-D mesh needs less than half of these flops, so above them the graph has no good separators.
  const FirstOrdering by_dissection{Ordering::dissection, std::pow(edges, 2)};
  if (graph.nodes() == 0) return by_degree;
  const DegreeMoments degrees(graph);
  if (degrees.has_hubs())
    return edges >= few_edges && degrees.hubs_slow_minimum_degree() ? by_dissection : by_degree;
  // Dissection gains little on a slender mesh until its cross-section is itself a large one.
  if (shape == TreeShape::any && is_slender(graph)) return {Ordering::amd, 10 * by_degree.most_flops};
  if (edges < few_edges) return by_degree;
  if (edges >= many_edges) return by_dissection;
  // Minimum degree needs about ten times the cube of a mesh's middle level set in flops. A level set that is
  // wider than a 3-D mesh's says nothing.
  const double width = middle_level_set(graph);
  const bool is_like_a_mesh = width <= std::pow(edges, 2.0 / 3);
  return is_like_a_mesh && is_worth_dissecting(10 * std::pow(width, 3), edges) ? by_dissection : by_degree;
}

bool is_worth_dissecting(double flops, Index edges) {
  return flops > flops_per_edge * static_cast<double>(edges);
}

}  // namespace felsic::detail
