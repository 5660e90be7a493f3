// The choice of a fill-reducing ordering. Approximate minimum degree (Amestoy, Davis and Duff, 1996) is quick
// on one thread, and best for networks and circuits. Nested dissection runs on many, and leaves much less
// fill on large meshes.
#pragma once

#include "core/export.hpp"
#include "felsic/options.hpp"
#include "sparse/ordering/graph.hpp"
#include "sparse/ordering/node_order.hpp"

namespace felsic::detail {

/// The choice must not be `Ordering::automatic`.
NodeOrder order_by(const Graph& graph, const OrderingChoice& choice);

/// The ordering that is likely to be better, and the flops above which it is poor enough to try the other.
struct FirstOrdering {
  Ordering ordering;
  double most_flops;
};

/// Minimum degree makes a chain of the tree of a beam or a strip, which is best on a CPU. A GPU needs many
/// fronts at each level.
enum class TreeShape : std::uint8_t { any, shallow };

/// By tests that cost a fraction of either ordering.
FELSIC_EXPORT FirstOrdering first_ordering(const Graph& graph, TreeShape shape);

/// Whether nested dissection may save more time than it takes to find. `flops` is the cost of factoring in
/// the order of minimum degree, and `edges` counts the entries of one triangle of the matrix.
bool is_worth_dissecting(double flops, Index edges);

}  // namespace felsic::detail
