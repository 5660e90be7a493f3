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

/// Whether degrees vary far more than in any mesh, even without the dense nodes. Such a graph has hubs, and
/// seldom has small separators.
bool is_irregular(const Graph& graph) {
  constexpr double most_spread = 3;
  const int most = graph.most_sparse_degree();
  Index sum = 0;
  Index squares = 0;
  Index connected = 0;
  for (int node = 0; node < graph.nodes(); ++node) {
    const Index degree = graph.degree(node) <= most ? graph.degree(node) : 0;
    sum += degree;
    squares += degree * degree;
    connected += degree > 0 ? 1 : 0;
  }
  return static_cast<double>(squares) * static_cast<double>(connected) > most_spread * std::pow(sum, 2);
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

Ordering first_ordering(const Graph& graph) {
  const Index edges = edges_of(graph);
  if (edges < few_edges || is_irregular(graph)) return Ordering::amd;
  if (edges >= many_edges) return Ordering::dissection;
  // Minimum degree needs about ten times the cube of a mesh's middle level set in flops. A level set that is
  // wider than a 3-D mesh's says nothing.
  const double width = middle_level_set(graph);
  const bool is_like_a_mesh = width <= std::pow(edges, 2.0 / 3);
  return is_like_a_mesh && is_worth_dissecting(10 * std::pow(width, 3), edges) ? Ordering::dissection
                                                                               : Ordering::amd;
}

bool deserves_second_ordering(const Graph& graph, Ordering first, double flops) {
  if (first == Ordering::amd) return is_worth_dissecting(flops, edges_of(graph));
  // A 3-D mesh needs less than half of this, so the graph has no good separators.
  return flops > std::pow(edges_of(graph), 2);
}

// Near the limit the fronts are small, and do a few flops a nanosecond, so this is about the time that
// dissection takes for an edge.
bool is_worth_dissecting(double flops, Index edges) {
  constexpr double flops_per_edge = 1000;
  return flops > flops_per_edge * static_cast<double>(edges);
}

}  // namespace felsic::detail
