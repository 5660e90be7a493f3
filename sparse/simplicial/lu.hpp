#pragma once

#include "core/backend.hpp"
#include "dense/pivot_list.hpp"
#include "sparse/simplicial/lines.hpp"
#include "sparse/strategy/strategy.hpp"

namespace felsic::detail {

/// The rows of a sparse triangular factor, which are appended one by one.
template <class T>
struct GrowingRows {
  std::vector<Index> starts;
  /// These two are at least as long as the rows so far.
  std::vector<int> indices;
  std::vector<T> values;

  [[nodiscard]] SparseLine<T> row(int k) const {
    return {indices.data() + starts[k], values.data() + starts[k], starts[k + 1] - starts[k]};
  }
  void make_room(Index entries);
  /// Ends row k after `count` entries, and returns the place for their indices.
  int* append(int k, Index count);
};

/// LU with threshold partial pivoting of a matrix on the host whose factors have short rows, in precision T.
/// Only the diagonal blocks of a block triangular matrix are factored.
template <class T>
class SimplicialLu {
 public:
  /// The order must outlive this.
  SimplicialLu(Stream& stream, const SimplicialOrder& order);

  /// Every call must have the same pattern. Returns how many pivots were replaced, or nothing if it has given
  /// up because exchanges cause too much fill.
  std::optional<Index> factor(const ScaledRows<Double<T>>& a);
  /// X = A⁻¹ X or A⁻ᵀ X, for an X that suits `with_lanes`. X's rows must be permuted by `row_order` on entry,
  /// and are permuted by `column_order` on return. A transposed solve exchanges the two orders.
  void solve(bool transposed, Block<T> vectors) const;
  [[nodiscard]] PivotList<Double<T>> pivots() const;

  /// The row of A that has its pivot in each column of `column_order`.
  [[nodiscard]] const int* row_order() const { return pivot_rows_.data(); }
  [[nodiscard]] const int* column_order() const { return order_->column_order.data(); }
  [[nodiscard]] std::string_view ordering() const { return order_->ordering; }
  [[nodiscard]] Index entries() const { return lower_.starts.back() + upper_.starts.back() + size(); }

 private:
  class PatternSearch;

  [[nodiscard]] int size() const { return static_cast<int>(reciprocals_.size()); }
  /// With no `search` it keeps the last pattern and pivots, and fails if one of those is too small or zero.
  /// With one it fails if the pivots that it chooses cause too much fill.
  bool eliminate(const ScaledRows<Double<T>>& a, PatternSearch* search);
  /// Computes row k of L, and leaves the rest of the row in x. Returns its multiply-adds.
  Index reduce_row(const ScaledRows<Double<T>>& a, int k, int block_begin, T* x);
  /// Returns whether row k has an acceptable pivot, which it always has if it `may_exchange` columns.
  bool choose_pivot(int k, const T* x, bool may_exchange);
  /// Returns whether what is left of row k is zero or mere rounding, and then makes its pivot zero.
  bool clear_if_rounding(int k, T* x) const;
  /// Moves the pivot and row k of U out of x.
  void finish_row(int k, T* x);

  const SimplicialOrder* order_;
  /// A position is a place in the order's `column_order`. The factors' indices are positions.
  std::vector<int> position_of_column_;
  /// The position of the pivot of each step, and the inverse of that.
  std::vector<int> position_at_step_;
  std::vector<int> step_at_position_;
  std::vector<int> pivot_rows_;

  /// Each row of L begins with the entries of A that lie left of its block. U has a unit diagonal.
  GrowingRows<T> lower_;
  GrowingRows<T> upper_;
  std::vector<T> reciprocals_;
  bool has_pattern_ = false;
  Index replaced_pivots_ = 0;
};

}  // namespace felsic::detail
