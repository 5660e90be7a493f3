#pragma once

#include "sparse/rank/columns.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {

/// The null space of a sparse M, in a sparse basis.
template <class T>
class SparseNullSpace {
 public:
  /// `r` is of M with its column j times 2^scales[j], and has errors of up to `noise`. The scales span at
  /// most `reach`.
  SparseNullSpace(const SparseTrapezoid<T>& r, std::vector<int> scales, double noise);

  static constexpr int reach = 900;

  /// Independent columns of M, in an order that keeps the fill low. They include those of the largest units,
  /// so that a solution which uses no others is not much longer than the one of least norm.
  [[nodiscard]] const std::vector<int>& kept_columns() const { return kept_; }
  [[nodiscard]] Index entries() const {
    return std::ssize(basis_.values) + (split_ ? split_->entries : std::ssize(gram_.r11.above.values));
  }

  /// Removes the null space's part, as it is in M's own coordinates, from unknowns of the scaled matrix.
  void project_unknowns(T* x) const { project(x, 1); }
  /// Likewise from a vector such as the scaled matrix's adjoint gives.
  void project_image(T* g) const { project(g, -1); }

 private:
  void project(T* v, int sign) const;
  /// The coefficients of v's projection on the basis, in the order of its factors.
  [[nodiscard]] std::vector<T> parts_of(const T* v) const;

  std::vector<int> scales_;
  /// Well-conditioned, and in M's own coordinates.
  SparseColumns<T> basis_;
  /// The R of the basis.
  SparseTrapezoid<T> gram_;
  /// In its place, if many null vectors share a few columns, which are then dense rows of the basis.
  std::unique_ptr<suitesparse::Factors<T>> split_;
  std::vector<int> kept_;
};

}  // namespace felsic::detail
