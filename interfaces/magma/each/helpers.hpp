ROUTINE(NAME(print), m, n, A, lda) { print(call.in_place(A, lda, {m, n})); }
ROUTINE(NAME(print_gpu), m, n, dA, ldda, queue) {
  print<SCALAR>(call.copy_on(Device::cpu(), call.matrix(dA, ldda, {m, n})));
}

ROUTINE(NAME(nan_inf), uplo, m, n, A, lda, cnt_nan, cnt_inf) {
  return count_not_finite(region_of(uplo), call.in_place(A, lda, {m, n}), cnt_nan, cnt_inf);
}
ROUTINE(NAME(nan_inf_gpu), uplo, m, n, dA, ldda, cnt_nan, cnt_inf, queue) {
  return count_not_finite<SCALAR>(region_of(uplo), call.copy_on(Device::cpu(), call.matrix(dA, ldda, {m, n})),
                                  cnt_nan, cnt_inf);
}

ROUTINE(NAME(_isnan), x) { return is_nan(x.value); }
ROUTINE(NAME(_isinf), x) { return is_infinite(x.value); }
ROUTINE(NAME(_isnan_inf), x) { return is_nan(x.value) || is_infinite(x.value); }
ROUTINE(NAME(sqrt), x) { return std::sqrt(x.value); }

ROUTINE(NAME(make_lwork), lwork) {
  const auto nearest = static_cast<FELSIC_R>(lwork);
  return static_cast<Index>(nearest) < lwork ? std::nextafter(nearest, 2 * nearest) : nearest;
}

ROUTINE(FELSIC_NORM(magma_cblas_, asum), n, x, incx) {
  return incx > 0 ? asum(Queue(), call.in_place(x, incx, {1, n})) : 0;
}
ROUTINE(FELSIC_NORM(magma_cblas_, nrm2), n, x, incx) {
  return incx > 0 ? nrm2(Queue(), call.in_place(x, incx, {1, n})) : 0;
}
ROUTINE(FELSIC_CONJ(magma_cblas_, dot), n, x, incx, y, incy) {
  call.stay_on_host();
  return dot(call.queue(), call.vector(x, incx, n), call.vector(y, incy, n));
}
#if FELSIC_IS_COMPLEX
ROUTINE(FELSIC_NAME(magma_cblas_, dotu), n, x, incx, y, incy) {
  call.stay_on_host();
  return dot(call.queue(), call.vector(x, incx, n), call.vector(y, incy, n), Op::transpose);
}
#endif

ROUTINE(FELSIC_NAME(blas_, lacpy_batched), uplo, m, n, hA, lda, hB, ldb, batchCount) {
  const Part part = region_of(uplo);
  for (Index s = 0; s < batchCount; ++s)
    lacpy(Queue(), part, member(call, hA, s, lda, {m, n}), member(call, hB, s, ldb, {m, n}));
}

ROUTINE(FELSIC_NAME(blas_, gemm_batched), transA, transB, m, n, k, alpha, hA, lda, hB, ldb, beta, hC, ldc,
        batchCount) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  for (Index s = 0; s < batchCount; ++s) {
    gemm(Queue(), op_a, op_b, alpha, member(call, hA, s, lda, Size{m, k}.before(op_a)),
         member(call, hB, s, ldb, Size{k, n}.before(op_b)), beta, member(call, hC, s, ldc, {m, n}));
  }
}

ROUTINE(FELSIC_NAME(blas_, trsm_batched), side, uplo, trans, diag, m, n, alpha, hA, lda, hB, ldb,
        batchCount) {
  const Side from = side_of(side);
  for (Index s = 0; s < batchCount; ++s) {
    trsm<SCALAR>(Queue(), from, uplo_of(uplo), op_of(trans), diag_of(diag), alpha,
                 member(call, hA, s, lda, square_beside(from, m, n)), member(call, hB, s, ldb, {m, n}));
  }
}
