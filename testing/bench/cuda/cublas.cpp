#include "testing/bench/cuda/cublas.hpp"

#include <cublas_v2.h>

#include "testing/bench/cuda/status.hpp"

namespace felsic::bench {

void cublas_gesv(const Queue& queue, Index n, Index rhs, View<double* const> a, View<int> pivots,
                 View<double* const> b, View<int> info) {
  auto* handle = static_cast<cublasHandle_t>(queue.cublas_handle());
  int illegal = 0;
  check_status(cublasDgetrfBatched(handle, n, a.data(), n, pivots.data(), info.data(), a.rows()));
  check_status(cublasDgetrsBatched(handle, CUBLAS_OP_N, n, rhs, a.data(), n, pivots.data(), b.data(), n,
                                   &illegal, a.rows()));
  check_status(illegal);
}

}  // namespace felsic::bench
