#pragma once

#include <span>

#include "core/host/chunks.hpp"
#include "core/host/raw_vector.hpp"

namespace felsic::detail {

/// A graph whose nodes stand for several unknowns, and whose edges for several edges. Its lists of neighbours
/// are unsorted, and have gaps between them, so that threads can write them knowing only a bound on each.
struct WeightedGraph {
  struct List {
    int begin;
    int end;
  };

  RawVector<List> lists;
  RawVector<int> neighbours;
  /// Empty if they are all 1.
  RawVector<int> edge_weights;
  RawVector<int> weights;
  int total_weight = 0;

  [[nodiscard]] int nodes() const { return static_cast<int>(lists.size()); }
  [[nodiscard]] int degree(int node) const { return lists[node].end - lists[node].begin; }
  [[nodiscard]] std::span<const int> of(int node) const {
    return {neighbours.data() + lists[node].begin, neighbours.data() + lists[node].end};
  }
  [[nodiscard]] Chunks chunks() const { return {nodes(), nodes() + std::ssize(neighbours)}; }

  /// Calls `visit(neighbour, edge's weight)`.
  template <class Visit>
  void each_edge(int node, const Visit& visit) const {
    const auto [begin, end] = lists[node];
    const int* to = neighbours.data();
    if (edge_weights.empty()) {
      for (int k = begin; k < end; ++k) visit(to[k], 1);
    } else {
      const int* weight = edge_weights.data();
      for (int k = begin; k < end; ++k) visit(to[k], weight[k]);
    }
  }
};

/// The size of a graph that is yet to be written. `edges` may be a bound.
struct GraphSize {
  int nodes = 0;
  int edges = 0;
  int weight = 0;

  GraphSize& operator+=(const GraphSize& other) {
    nodes += other.nodes;
    edges += other.edges;
    weight += other.weight;
    return *this;
  }
};

/// A graph of this size whose arrays are not filled.
inline WeightedGraph unwritten_graph(const GraphSize& size) {
  return {.lists = RawVector<WeightedGraph::List>(size.nodes),
          .neighbours = RawVector<int>(size.edges),
          .edge_weights = {},
          .weights = RawVector<int>(size.nodes),
          .total_weight = size.weight};
}

}  // namespace felsic::detail
