#pragma once

#include "sparse/ordering/dissection/compression.hpp"

namespace felsic::detail {

/// Renumbers a large graph breadth first, if its neighbours have numbers that are far apart. Every level of a
/// dissection would otherwise miss the cache at each edge, and could not cluster within chunks.
void improve_locality(CompressedGraph& compressed);

}  // namespace felsic::detail
