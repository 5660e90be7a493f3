#pragma once

#include <string_view>

#include "core/export.hpp"
#include "sparse/ordering/ordering.hpp"

namespace felsic::detail {

inline constexpr int no_parent = -1;

/// An order of elimination, and the shape of its Cholesky factor L. The order is a postorder of the
/// elimination tree, so the pivot indices of each subtree are consecutive.
struct Elimination {
  /// The name of the fill-reducing ordering.
  std::string_view ordering;
  /// The node of the graph for each pivot index.
  std::vector<int> order;
  /// The elimination tree: the parent of j is the first row below the diagonal in column j of L.
  std::vector<int> parents;
  /// The column counts: the entries in each column of L, with the diagonal.
  std::vector<int> counts;
  /// The sum of the squared column counts, which is about the cost of Cholesky.
  double flops = 0;
  /// As in sparse/ordering/pairs.hpp, or empty. One row of a pair is the other's parent.
  std::vector<int> partners{};
};

/// `Ordering::automatic` tries the second ordering only if the first leaves doubt, and keeps the one with
/// fewer flops.
FELSIC_EXPORT Elimination plan_elimination(const Graph& graph,
                                           const OrderingChoice& choice = Ordering::automatic,
                                           TreeShape shape = TreeShape::any, std::vector<int> partners = {});

}  // namespace felsic::detail
