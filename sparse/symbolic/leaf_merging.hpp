#pragma once

#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// Merges runs of tiny leaves that share a parent with many children. The row lists must be filled in, and
/// are left with gaps between them.
void merge_leaves(AssemblyTree& tree);

}  // namespace felsic::detail
