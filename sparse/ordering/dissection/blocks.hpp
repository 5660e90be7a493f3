// The unknowns at one point of a mesh are usually numbered together. Where couplings cancel, as in elasticity
// on bricks, their rows differ a little and they are not indistinguishable, but are still best ordered as
// one.
#pragma once

#include "core/export.hpp"
#include "sparse/ordering/graph.hpp"

namespace felsic::detail {

/// The largest small b for which the graph's b × b blocks are either empty or nearly full, by a sample; or 1.
FELSIC_EXPORT int block_size_of(const Graph& graph);

/// The graph whose node k stands for the `size` nodes from k × size on.
Graph graph_of_blocks(const Graph& graph, int size);

}  // namespace felsic::detail
