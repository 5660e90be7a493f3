// The choice of a fill-reducing ordering. Approximate minimum degree (Amestoy, Davis and Duff, 1996) is quick
// to find. Nested dissection (George, 1973), by METIS (Karypis and Kumar, 1998), takes longer, and usually
// leaves much less fill on large meshes.
#pragma once

#include <string_view>
#include <vector>

#include "core/export.hpp"
#include "sparse/ordering/graph.hpp"

namespace felsic::detail {

struct NodeOrder {
  /// "amd" or "metis", as a report names it.
  std::string_view name;
  /// The nodes of the graph, in the order of their elimination.
  std::vector<int> order;
};

NodeOrder minimum_degree_ordering(const Graph& graph);
NodeOrder nested_dissection_ordering(const Graph& graph);

/// Whether nested dissection may save more time than it takes to find. `flops` is the cost of factoring in
/// the order of minimum degree, and `edges` counts the entries of one triangle of the matrix.
FELSIC_EXPORT bool is_worth_dissecting(double flops, Index edges);

/// Orders by minimum degree, or by nested dissection if that is worth trying and needs fewer flops.
/// `analyse(graph, ordering)` must return an object with a member `flops`. The winner's is returned, so that
/// the caller need not repeat the analysis.
template <class Analyse>
auto choose_ordering(const Graph& graph, const Analyse& analyse) {
  auto by_degree = analyse(graph, minimum_degree_ordering(graph));
  if (!is_worth_dissecting(by_degree.flops, graph.nodes() + std::ssize(graph.neighbours) / 2))
    return by_degree;
  auto dissected = analyse(graph, nested_dissection_ordering(graph));
  if (dissected.flops < by_degree.flops) return dissected;
  return by_degree;
}

}  // namespace felsic::detail
