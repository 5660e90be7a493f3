#pragma once

#include "core/buffer.hpp"
#include "dense/pivot_list.hpp"
#include "sparse/simplicial/lines.hpp"
#include "sparse/simplicial/row_subtrees.hpp"
#include "sparse/strategy/strategy.hpp"

namespace felsic::detail {

/// Cholesky of a matrix on the host whose factor has short columns, in precision T. It reads the lower
/// triangle of the permuted matrix. As it takes no roots, it also factors a quasi-definite matrix.
template <class T>
class SimplicialCholesky {
 public:
  /// The order must be of one block, and outlive this.
  SimplicialCholesky(Stream& stream, const SimplicialOrder& order);
  SimplicialCholesky(Stream& stream, NarrowBand band);

  /// Where the factorization stopped.
  struct Failure {
    /// The row of A whose pivot has the wrong sign.
    int row;
    /// The least modulus among the pivots up to that one.
    double least_pivot;
  };

  /// Factors the scaled matrix plus `shift` times the identity. Each pivot must be positive, or if A
  /// `is_quasi_definite` have the sign of its diagonal entry.
  std::optional<Failure> factor(const ScaledRows<Double<T>>& a, double shift, bool is_quasi_definite);
  /// X = A⁻¹ X or A⁻ᵀ X, for an X that suits `with_lanes` and whose rows are permuted by `row_order`.
  void solve(bool transposed, Block<T> x) const;
  /// With G = L √D, and X as for `solve`: X = G⁻¹ X or G⁻ᴴ X, and X = G X or Gᴴ X.
  void solve_factor(bool adjoint, Block<T> vectors) const;
  void multiply_factor(bool adjoint, Block<T> vectors) const;
  [[nodiscard]] PivotList<Double<T>> pivots() const;

  /// The row of A for each pivot index. Null stands for the natural order.
  [[nodiscard]] const int* row_order() const { return order_; }
  [[nodiscard]] const int* column_order() const { return order_; }
  [[nodiscard]] std::string_view ordering() const { return ordering_; }
  [[nodiscard]] Index entries() const { return starts_.back() + size(); }

 private:
  [[nodiscard]] int size() const { return static_cast<int>(reciprocals_.size()); }
  /// The part of column j that has been computed.
  [[nodiscard]] SparseLine<T> column(int j) const {
    return {indices_.data() + starts_[j], values_.data() + starts_[j], lengths_[j]};
  }
  template <bool Conjugated, class X>
  void substitute(X* x) const;

  std::string_view ordering_;
  const int* order_ = nullptr;
  std::vector<int> pivot_index_of_;
  RowSubtrees subtrees_;

  /// The columns of L, without its unit diagonal.
  std::vector<Index> starts_;
  std::vector<int> lengths_;
  Buffer<int> indices_;
  Buffer<T> values_;
  /// Of D's diagonal.
  std::vector<Real<T>> reciprocals_;
};

}  // namespace felsic::detail
