#pragma once

#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// Fills in `rows` of a tree whose nodes and `row_order` are known.
void list_rows(AssemblyTree& tree, const Graph& graph);

}  // namespace felsic::detail
