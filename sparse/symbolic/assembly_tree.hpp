#pragma once

#include "sparse/symbolic/elimination.hpp"

namespace felsic::detail {

/// The result of the symbolic analysis: the tree of frontal matrices, in which each passes its contribution
/// block to its parent. Fronts are numbered in postorder. A pivot index is a position in the order of
/// elimination, and the pivots of a front have consecutive ones.
struct AssemblyTree {
  struct Node {
    /// The front eliminates `pivots` pivot indices, from `first` on.
    int first = 0;
    int pivots = 0;
    /// The order of the contribution block. Its rows are listed in `rows`, from `first_row` on.
    int contribution_rows = 0;
    int parent = no_parent;
    Index first_row = 0;
  };

  /// The name of the fill-reducing ordering.
  std::string_view ordering;
  /// The row and the column of A for each pivot index, before any row swaps within a front.
  std::vector<int> row_order;
  std::vector<int> column_order;
  std::vector<Node> nodes;
  /// The pivot indices of the contribution blocks' rows, rising within each front.
  RawVector<int> rows;

  /// The entries of a Cholesky factor, with the explicit zeros of amalgamation, and the flops to compute it.
  /// LU has about twice as many of both.
  Index entries = 0;
  double flops = 0;

  [[nodiscard]] std::span<const int> rows_of(int front) const {
    return std::span(rows).subspan(nodes[front].first_row, nodes[front].contribution_rows);
  }
};

/// Orders and analyses a square A on the host, in which row i has its pivot in column `matched[i]`.
FELSIC_EXPORT AssemblyTree build_tree(const Pattern& a, std::span<const int> matched,
                                      const OrderingChoice& ordering);
/// The same, from A's `graph_of` and an elimination of that.
AssemblyTree build_tree(const Graph& graph, const Elimination& elimination, std::span<const int> matched);

}  // namespace felsic::detail
