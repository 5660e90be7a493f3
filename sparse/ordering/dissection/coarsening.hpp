#pragma once

#include <cstdint>

#include "sparse/ordering/dissection/weighted_graph.hpp"

namespace felsic::detail {

/// A graph whose nodes are clusters of a finer one's.
struct CoarseLevel {
  WeightedGraph graph;
  /// The cluster of each node of the finer graph.
  RawVector<int> cluster_of;
};

/// Merges a few strongly connected neighbours at a time, into clusters that weigh at most `heaviest`.
CoarseLevel coarsen(const WeightedGraph& fine, int heaviest, std::uint32_t seed);

}  // namespace felsic::detail
