#pragma once

#include "sparse/ordering/dissection/separator.hpp"
#include "sparse/ordering/graph.hpp"

namespace felsic::detail {

/// A part of the whole graph.
struct Part {
  WeightedGraph graph;
  /// The number of each of its nodes in the whole.
  RawVector<int> labels;
};

/// The two sides of a separator of a part, which is given by its graph and its labels.
std::array<Part, 2> split(const WeightedGraph& graph, std::span<const int> labels,
                          const Separator& separator);

/// The graph of a part's nodes, and after them of their neighbours outside it, without the edges among those.
/// In `positions` the part's nodes must count up from `first`, and their other neighbours come later.
Graph with_halo(const WeightedGraph& whole, std::span<const int> labels, std::span<const int> positions,
                int first);

}  // namespace felsic::detail
