#pragma once

#include <vector>

#include "core/backend.hpp"
#include "dense/block_diagonal.hpp"
#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// P A Pᵀ = L D Lᴴ or L D Lᵀ of a sparse matrix, on the host and in the precision T.
template <class T>
class DelayedLdlt {
 public:
  /// The tree is of A's symmetric pattern, and must outlive this.
  DelayedLdlt(Stream& stream, const AssemblyTree& tree);

  /// `threshold` is that of `ThresholdPivoting`.
  void factor(const ScaledRows<Double<T>>& a, bool is_hermitian, Real<T> threshold);
  /// B = A⁻¹ B, in the rows' own order. A zero pivot counts as `stand_in`.
  void solve(Block<T> b, Real<T> stand_in) const;

  [[nodiscard]] BlockDiagonal<T> d() const {
    return {column_at(diagonal_.data(), std::ssize(diagonal_)), below_.data(), is_hermitian_};
  }
  [[nodiscard]] Index entries() const { return std::ssize(multipliers_) + std::ssize(diagonal_); }

 private:
  /// A contribution block, whose first rows are the pivots that its front has delayed.
  struct Contribution {
    int parent;
    int order;
    int delayed;
  };
  /// A front's part of L: its first `pivots` columns, below their diagonal.
  struct Columns {
    int pivots;
    int order;
  };

  /// Lists a front's rows in `labels_`, and returns how many are fully summed.
  int list_rows(int front);
  void assemble(int front, const ScaledRows<Double<T>>& a, Block<T> f);
  void keep(int front, In<T> f, int summed, int pivots);
  void substitute(T* x, T* gathered, Real<T> stand_in) const;

  Stream* stream_;
  const AssemblyTree* tree_;
  std::vector<int> pivot_index_of_;
  bool is_hermitian_ = true;

  // The factors. A row's label is its pivot index in the tree while they are made, and then its place in D.
  std::vector<Columns> columns_;
  std::vector<int> factor_labels_;
  std::vector<T> multipliers_;
  std::vector<T> diagonal_;
  std::vector<T> below_;
  /// The row of A at each place in D.
  std::vector<int> order_;

  // The present front's labels and each label's row in it, and the stack of contribution blocks. Those are
  // packed by columns from the diagonal down.
  std::vector<int> labels_;
  std::vector<int> row_of_label_;
  std::vector<Contribution> stack_;
  std::vector<int> stacked_labels_;
  std::vector<T> stacked_values_;
};

}  // namespace felsic::detail
