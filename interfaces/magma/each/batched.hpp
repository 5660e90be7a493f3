ROUTINE(NAME(getrf_batched), m, n, dA, ldda, dipiv, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {m, n}, batchCount);
  batched::getrf(call.queue(), a, call.columns(dipiv, Size{m, n}.least(), batchCount),
                 call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(getrf_nopiv_batched), m, n, dA, ldda, dinfo, batchCount, queue) {
  batched::getrf_nopiv(call.queue(), call.batch(dA, ldda, {m, n}, batchCount),
                       call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(getrs_batched), trans, n, nrhs, dA, ldda, dipiv, dB, lddb, batchCount, queue) {
  const Op op = op_of(trans);
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::getrs<SCALAR>(call.queue(), op, a, call.columns(dipiv, n, batchCount),
                         call.batch(dB, lddb, {n, nrhs}, batchCount));
  return 0;
}

ROUTINE(NAME(gesv_batched), n, nrhs, dA, ldda, dipiv, dB, lddb, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::gesv(call.queue(), a, call.columns(dipiv, n, batchCount),
                call.batch(dB, lddb, {n, nrhs}, batchCount), call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(gesv_nopiv_batched), n, nrhs, dA, ldda, dB, lddb, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::gesv_nopiv(call.queue(), a, call.batch(dB, lddb, {n, nrhs}, batchCount),
                      call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(gesv_rbt_batched), n, nrhs, dA, ldda, dB, lddb, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  const auto b = call.batch(dB, lddb, {n, nrhs}, batchCount);
  if (batchCount == 0) return 0;
  const Batch<int> pivots(call.temporary<int>({n, batchCount}).block(0, 0, n, 1), n, batchCount);
  batched::gesv(call.queue(), a, pivots, b, call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(getri_outofplace_batched), n, dA, ldda, dipiv, dinvA, lddia, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::getri<SCALAR>(call.queue(), a, call.columns(dipiv, n, batchCount),
                         call.batch(dinvA, lddia, {n, n}, batchCount), call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(potrf_batched), uplo, n, dA, ldda, dinfo, batchCount, queue) {
  const Uplo stored = uplo_of(uplo);
  batched::potrf(call.queue(), stored, call.batch(dA, ldda, {n, n}, batchCount),
                 call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(potrs_batched), uplo, n, nrhs, dA, ldda, dB, lddb, batchCount, queue) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::potrs<SCALAR>(call.queue(), stored, a, call.batch(dB, lddb, {n, nrhs}, batchCount));
  return 0;
}

ROUTINE(NAME(posv_batched), uplo, n, nrhs, dA, ldda, dB, lddb, dinfo, batchCount, queue) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.batch(dA, ldda, {n, n}, batchCount);
  batched::posv(call.queue(), stored, a, call.batch(dB, lddb, {n, nrhs}, batchCount),
                call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(BLAS(lacpy_batched), uplo, m, n, dA, ldda, dB, lddb, batchCount, queue) {
  batched::lacpy(call.queue(), region_of(uplo), call.batch(dA, ldda, {m, n}, batchCount),
                 call.batch(dB, lddb, {m, n}, batchCount));
}

ROUTINE(BLAS(geadd_batched), m, n, alpha, dA, ldda, dB, lddb, batchCount, queue) {
  batched::geadd(call.queue(), alpha, call.batch(dA, ldda, {m, n}, batchCount), 1,
                 call.batch(dB, lddb, {m, n}, batchCount));
}

ROUTINE(BLAS(gemm_batched), transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, beta, dC, lddc, batchCount,
        queue) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  batched::gemm(call.queue(), op_a, op_b, alpha, call.batch(dA, ldda, Size{m, k}.before(op_a), batchCount),
                call.batch(dB, lddb, Size{k, n}.before(op_b), batchCount), beta,
                call.batch(dC, lddc, {m, n}, batchCount));
}
SYNONYM(NAME(gemm_batched), BLAS(gemm_batched), transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, beta, dC,
        lddc, batchCount, queue)

ROUTINE(BLAS(gemm_batched_strided), transA, transB, m, n, k, alpha, dA, ldda, strideA, dB, lddb, strideB,
        beta, dC, lddc, strideC, batchCount, queue) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  if (batchCount == 0) return;
  batched::gemm(call.queue(), op_a, op_b, alpha,
                call.batch(dA, ldda, strideA, Size{m, k}.before(op_a), batchCount),
                call.batch(dB, lddb, strideB, Size{k, n}.before(op_b), batchCount), beta,
                call.batch(dC, lddc, strideC, {m, n}, batchCount));
}

ROUTINE(BLAS(gemv_batched), trans, m, n, alpha, dA, ldda, dx, incx, beta, dy, incy, batchCount, queue) {
  const Op op = op_of(trans);
  const Size applied = Size{m, n}.before(op);
  if (applied.empty()) return;
  batched::gemv(call.queue(), op, alpha, call.batch(dA, ldda, {m, n}, batchCount),
                call.batch(dx, incx, {1, applied.columns}, batchCount), beta,
                call.batch(dy, incy, {1, applied.rows}, batchCount));
}

ROUTINE(BLAS(gemv_batched_strided), trans, m, n, alpha, dA, ldda, strideA, dx, incx, stridex, beta, dy, incy,
        stridey, batchCount, queue) {
  const Op op = op_of(trans);
  const Size applied = Size{m, n}.before(op);
  if (applied.empty() || batchCount == 0) return;
  batched::gemv(call.queue(), op, alpha, call.batch(dA, ldda, strideA, {m, n}, batchCount),
                call.batch(dx, incx, stridex, {1, applied.columns}, batchCount), beta,
                call.batch(dy, incy, stridey, {1, applied.rows}, batchCount));
}

ROUTINE(BLAS(trsm_batched), side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, batchCount, queue) {
  const Side from = side_of(side);
  batched::trsm<SCALAR>(call.queue(), from, uplo_of(uplo), op_of(trans), diag_of(diag), alpha,
                        call.batch(dA, ldda, square_beside(from, m, n), batchCount),
                        call.batch(dB, lddb, {m, n}, batchCount));
}

ROUTINE(BLAS(trsm_inv_outofplace_batched), side, uplo, trans, diag, flag, m, n, alpha, dA, ldda, dB, lddb, dX,
        lddx, dinvA, dinvA_length, dA_displ, dB_displ, dX_displ, dinvA_displ, resetozero, batchCount, queue) {
  const auto b = call.batch(dB, lddb, {m, n}, batchCount);
  batched::lacpy<SCALAR>(call.queue(), Part::whole, b, call.batch(dX, lddx, {m, n}, batchCount));
  BLAS(trsm_batched)(call, side, uplo, trans, diag, m, n, alpha, dA, ldda, dX, lddx, batchCount, queue);
}

ROUTINE(NAME(set_pointer), doutput, input, lda, row, column, stride, batchCount, queue) {
  set_pointers(call, doutput, input.value + row + Index{column} * lda, stride, batchCount);
}

ROUTINE(NAME(displace_pointers), doutput, dinput, lda, row, column, batchCount, queue) {
  Vector<SCALAR*> pointers(batchCount);
  copy<SCALAR*>(call.queue(), call.column(dinput, batchCount), pointers);
  for (Index k = 0; k < batchCount; ++k) pointers[k] += row + Index{column} * lda;
  copy<SCALAR*>(call.queue(), pointers, call.column(doutput, batchCount));
}
