#pragma once

#include "sparse/ordering/graph.hpp"
#include "sparse/suitesparse/columns.hpp"
#include "sparse/suitesparse/common.hpp"

namespace felsic::detail::suitesparse {

template <class T>
inline constexpr int cholmod_scalar = is_complex<T> ? CHOLMOD_COMPLEX : CHOLMOD_REAL;

/// CHOLMOD's view of a vector.
template <class T>
cholmod_dense cholmod_column(T* values, Index size) {
  cholmod_dense view{};
  view.nrow = view.nzmax = view.d = size;
  view.ncol = 1;
  view.x = values;
  view.xtype = cholmod_scalar<T>;
  view.dtype = CHOLMOD_DOUBLE;
  return view;
}

/// CHOLMOD's view of a copy of M, which is given as the compressed rows of Mᵀ.
template <class T>
class CholmodOperand {
 public:
  explicit CholmodOperand(const SparseRows<T>& transpose)
      : CholmodOperand(transpose, identity_order(transpose.rows)) {}
  /// With the columns of M in this order.
  CholmodOperand(const SparseRows<T>& transpose, std::span<const int> order) : arrays_(transpose, order) {
    // CHOLMOD refuses null arrays, even for a matrix with no entries.
    arrays_.indices.reserve(1);
    arrays_.values.reserve(1);
    view_.nrow = transpose.columns;
    view_.ncol = transpose.rows;
    view_.nzmax = transpose.entries;
    view_.p = arrays_.offsets.data();
    view_.i = arrays_.indices.data();
    view_.x = arrays_.values.data();
    view_.itype = CHOLMOD_LONG;
    view_.xtype = cholmod_scalar<T>;
    view_.dtype = CHOLMOD_DOUBLE;
    view_.sorted = view_.packed = 1;
  }
  CholmodOperand(const CholmodOperand&) = delete;
  CholmodOperand& operator=(const CholmodOperand&) = delete;
  ~CholmodOperand() = default;

  cholmod_sparse* get() { return &view_; }

 private:
  Columns<T> arrays_;
  cholmod_sparse view_{};
};

}  // namespace felsic::detail::suitesparse
