#pragma once

#include "sparse/ordering/dissection/weighted_graph.hpp"
#include "sparse/ordering/graph.hpp"

namespace felsic::detail {

/// A graph without its dense nodes, and with one node for each set of indistinguishable ones.
struct CompressedGraph {
  static constexpr int dense = -1;

  WeightedGraph graph;
  /// For each original node: the node that stands for it, or `dense`.
  RawVector<int> node_of;
};

CompressedGraph compress(const Graph& graph);

}  // namespace felsic::detail
