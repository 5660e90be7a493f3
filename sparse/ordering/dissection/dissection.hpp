#pragma once

#include "core/export.hpp"
#include "sparse/ordering/graph.hpp"
#include "sparse/ordering/node_order.hpp"

namespace felsic::detail {

/// The order does not depend on timing, or on the number of threads.
FELSIC_EXPORT NodeOrder nested_dissection(const Graph& graph);

/// The size of a separator that two breadth-first searches find, which on a mesh is near the best.
int middle_level_set(const Graph& graph);

}  // namespace felsic::detail
