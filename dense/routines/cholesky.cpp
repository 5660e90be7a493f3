#include "dense/cholesky.hpp"

#include "dense/arguments.hpp"
#include "felsic/lapack.hpp"

namespace felsic {

using namespace detail;

// The upper case is the lower one on the transposed view: if A = Uᴴ U, then Aᵀ = Uᵀ (Uᵀ)ᴴ.
template <Scalar T>
Index potrf(const Queue& queue, Uplo uplo, View<T> a) {
  refuse_capture(queue, "potrf");
  const auto matrix = square_on(queue, a, "a");
  Product<DeviceScalar<T>> product(queue.stream());
  return factor_cholesky(product, as_lower(uplo, matrix), queue.device().backend().tuning.cholesky_block);
}

template <Scalar T>
void potrs(const Queue& queue, Uplo uplo, View<const T> factor, View<T> b) {
  refuse_capture(queue, "potrs");
  const auto stored = square_on(queue, factor, "factor");
  Product<DeviceScalar<T>> product(queue.stream());
  solve_cholesky(product, lower_factor(uplo, stored), block_on(queue, b, "b", stored.rows, b.columns()));
  queue.synchronize();
}

template <Scalar T>
Index posv(const Queue& queue, Uplo uplo, View<T> a, View<T> b) {
  refuse_capture(queue, "posv");
  require_square(a, "a");
  block_on(queue, b, "b", a.rows(), b.columns());
  const Index info = potrf(queue, uplo, a);
  if (info == 0) potrs<T>(queue, uplo, a, b);
  return info;
}

#define FELSIC_INSTANTIATE(T)                                      \
  template Index potrf(const Queue&, Uplo, View<T>);               \
  template void potrs(const Queue&, Uplo, View<const T>, View<T>); \
  template Index posv(const Queue&, Uplo, View<T>, View<T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
