#pragma once

#include <string_view>

#include "core/export.hpp"
#include "felsic/options.hpp"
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
};

/// The elimination in the order that `choose_ordering` finds best.
FELSIC_EXPORT Elimination plan_elimination(const Graph& graph,
                                           const OrderingChoice& choice = Ordering::automatic);

/// The nodes of a forest in postorder, with the siblings whose subtrees weigh most first. Each parent must
/// have a higher number than its children, and weights must be positive.
std::vector<int> postorder(std::span<const int> parents, std::span<const Index> weights);

}  // namespace felsic::detail
