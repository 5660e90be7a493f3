#include "sparse/ordering/ordering.hpp"

#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {

NodeOrder minimum_degree_ordering(const Graph& graph) { return {"amd", suitesparse::minimum_degree(graph)}; }

NodeOrder nested_dissection_ordering(const Graph& graph) {
  return {"metis", suitesparse::nested_dissection(graph)};
}

bool is_worth_dissecting(double flops, Index edges) {
  // The time that METIS takes for an edge, in flops of a factorization, given that an ordering serves a few
  // factorizations.
  constexpr double flops_per_edge = 10'000;
  return flops > flops_per_edge * static_cast<double>(edges);
}

}  // namespace felsic::detail
