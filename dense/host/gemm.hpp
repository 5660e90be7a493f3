#pragma once

#include "dense/host/openblas.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail::host {

/// C = α A B + β C by one call of OpenBLAS, at once and not in a stream.
template <class T>
void call_gemm(T alpha, const Operand<T>& a, const Operand<T>& b, T beta, Block<T> c) {
  if (suits_gemv(a, b)) {
    const auto gemv = openblas<T>(cblas_sgemv, cblas_dgemv, cblas_cgemv, cblas_zgemv);
    const In<T> stored = a.block.by_rows() ? a.block.transposed() : a.block;
    return gemv(CblasColMajor, reading(a, false), narrow(stored.rows), narrow(stored.columns), scalar(alpha),
                stored.data, narrow(stored.ld()), b.block.data, narrow(b.block.row_step), scalar(beta),
                c.data, narrow(c.row_step));
  }
  const auto gemm = openblas<T>(cblas_sgemm, cblas_dgemm, cblas_cgemm, cblas_zgemm);
  gemm(order_of(c), reading(a, c.by_rows()), reading(b, c.by_rows()), narrow(c.rows), narrow(c.columns),
       narrow(a.block.columns), scalar(alpha), a.block.data, narrow(a.block.ld()), b.block.data,
       narrow(b.block.ld()), scalar(beta), c.data, narrow(c.ld()));
}

}  // namespace felsic::detail::host
