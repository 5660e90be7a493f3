#include "matrices/row_sums.hpp"

#include "core/require.hpp"
#include "matrices/parts.hpp"

namespace felsic::detail {

void require_row_sum(bool is_finite, Index row) {
  require(is_finite, "the sum of row {} of A overflows, so A*1 cannot serve as b", row + 1);
}

template <Scalar T>
Matrix<T> row_sums(View<const T> a) {
  Matrix<T> b(a.rows(), 1);
  for (Index j = 0; j < a.columns(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) b[i] += a(i, j);
  }
  for (Index i = 0; i < a.rows(); ++i) require_row_sum(has_finite_parts(b[i]), i);
  return b;
}

template <Scalar T>
Matrix<T> row_sums(const Csr<T>& a, Index first_row) {
  Matrix<T> b(a.rows(), 1);
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) b[i] += a.values()[k];
    require_row_sum(has_finite_parts(b[i]), first_row + i);
  }
  return b;
}

#define FELSIC_INSTANTIATE_ROW_SUMS(T)               \
  template Matrix<T> row_sums(const Csr<T>&, Index); \
  template Matrix<T> row_sums(View<const T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_ROW_SUMS)

}  // namespace felsic::detail
