#pragma once

#include "sparse/symbolic/elimination.hpp"

namespace felsic::detail {

/// The entries in each column of the Cholesky factor, with the diagonal. `order` must be a postorder of the
/// elimination tree `parents`.
std::vector<int> column_counts(const Graph& graph, std::span<const int> order, std::span<const int> parents);

}  // namespace felsic::detail
