// Pairs of rows that LDLᵀ can take as pivots of order 2 (Duff and Pralet, "Strategies for scaling and
// pivoting for sparse symmetric indefinite problems", 2005). A pair shares a front, so a row whose diagonal
// is zero always has a large entry to pivot on. `partners[i]` is the other row of i's pair, or i itself.
#pragma once

#include "core/export.hpp"
#include "sparse/ordering/ordering.hpp"

namespace felsic::detail {

/// Cuts the cycles of a symmetric A's matching into pairs. It is empty if the matching is the diagonal.
FELSIC_EXPORT std::vector<int> partners_from(const Pattern& a, std::span<const int> matched);

/// The graph in which each pair is one node.
class PairedGraph {
 public:
  /// The partners must outlive this.
  PairedGraph(const Graph& graph, std::span<const int> partners);

  [[nodiscard]] const Graph& graph() const { return graph_; }
  /// An order of the rows in which partners are consecutive. A given or the natural order is followed as far
  /// as that allows: a row waits for its partner.
  [[nodiscard]] NodeOrder order_by(const OrderingChoice& choice) const;

 private:
  std::span<const int> partners_;
  /// The later row of each node, and the node of each row.
  std::vector<int> last_rows_;
  std::vector<int> node_of_;
  Graph graph_;
};

}  // namespace felsic::detail
