ROUTINE(NAME(axpy), n, alpha, dx, incx, dy, incy, queue) {
  axpy(call.queue(), alpha, source_vector(call, dx, incx, n), call.vector(dy, incy, n));
}

ROUTINE(NAME(copy), n, dx, incx, dy, incy, queue) {
  if (n == 0) return;
  const auto x = source_vector(call, dx, incx, n);
  if (incy != 0) return copy_vector(call.queue(), x, call.vector(dy, incy, n));
  // Each element overwrites the one before it.
  copy_vector(call.queue(), x.block(x.rows() - 1, x.columns() - 1, 1, 1), call.column(dy, 1));
}

ROUTINE(NAME(scal), n, alpha, dx, incx, queue) { scal(call.queue(), alpha, lone_vector(call, dx, incx, n)); }

ROUTINE(NAME(swap), n, dx, incx, dy, incy, queue) {
  swap(call.queue(), call.vector(dx, incx, n), call.vector(dy, incy, n));
}
SYNONYM(BLAS(swap), NAME(swap), n, dx, incx, dy, incy, queue)

ROUTINE(FELSIC_NORM(magma_, nrm2), n, dx, incx, queue) {
  return nrm2(call.queue(), lone_vector(call, dx, incx, n));
}
ROUTINE(FELSIC_NORM(magma_, asum), n, dx, incx, queue) {
  return asum(call.queue(), lone_vector(call, dx, incx, n));
}
ROUTINE(FELSIC_NAME(magma_i, amax), n, dx, incx, queue) {
  return iamax(call.queue(), lone_vector(call, dx, incx, n));
}

ROUTINE(FELSIC_CONJ(magma_, dot), n, dx, incx, dy, incy, queue) {
  call.refuse_capture();
  return dot(call.queue(), source_vector(call, dx, incx, n), source_vector(call, dy, incy, n));
}

ROUTINE(FELSIC_CONJ(magma_, ger), m, n, alpha, dx, incx, dy, incy, dA, ldda, queue) {
  ger(call.queue(), alpha, call.vector(dx, incx, m), call.vector(dy, incy, n), call.matrix(dA, ldda, {m, n}));
}

#if FELSIC_IS_COMPLEX
ROUTINE(NAME(dotu), n, dx, incx, dy, incy, queue) {
  call.refuse_capture();
  return dot(call.queue(), source_vector(call, dx, incx, n), source_vector(call, dy, incy, n), Op::transpose);
}

ROUTINE(NAME(geru), m, n, alpha, dx, incx, dy, incy, dA, ldda, queue) {
  ger(call.queue(), alpha, call.vector(dx, incx, m), call.vector(dy, incy, n), call.matrix(dA, ldda, {m, n}),
      Op::transpose);
}

ROUTINE(FELSIC_BY_REAL(magma_, scal), n, alpha, dx, incx, queue) {
  NAME(scal)(call, n, {alpha, alpha.value}, dx, incx, queue);
}
#endif

ROUTINE(NAME(gemv), trans, m, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue) {
  const Op op = op_of(trans);
  const Size applied = Size{m, n}.before(op);
  // Unlike gemm, the BLAS's gemv does not scale y then.
  if (applied.empty()) return;
  gemv(call.queue(), op, alpha, call.matrix(dA, ldda, {m, n}), call.vector(dx, incx, applied.columns), beta,
       call.vector(dy, incy, applied.rows));
}
SYNONYM(BLAS(gemv), NAME(gemv), trans, m, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue)

ROUTINE(FELSIC_HE(magma_, mv), uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue) {
  hemv(call.queue(), uplo_of(uplo), alpha, call.matrix(dA, ldda, {n, n}), call.vector(dx, incx, n), beta,
       call.vector(dy, incy, n));
}
ROUTINE(FELSIC_HE(magmablas_, mv), uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue) {
  FELSIC_HE(magma_, mv)(call, uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue);
  return 0;
}
ROUTINE(FELSIC_HE(magmablas_, mv_work), uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, dwork, lwork,
        queue) {
  return FELSIC_HE(magmablas_, mv)(call, uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue);
}

ROUTINE(NAME(trmv), uplo, trans, diag, n, dA, ldda, dx, incx, queue) {
  trmv(call.queue(), uplo_of(uplo), op_of(trans), diag_of(diag), call.matrix(dA, ldda, {n, n}),
       call.vector(dx, incx, n));
}
SYNONYM(BLAS(trmv), NAME(trmv), uplo, trans, diag, n, dA, ldda, dx, incx, queue)

ROUTINE(NAME(trsv), uplo, trans, diag, n, dA, ldda, dx, incx, queue) {
  trsv(call.queue(), uplo_of(uplo), op_of(trans), diag_of(diag), call.matrix(dA, ldda, {n, n}),
       call.vector(dx, incx, n));
}
SYNONYM(BLAS(trsv), NAME(trsv), uplo, trans, diag, n, dA, ldda, dx, incx, queue)

ROUTINE(NAME(gemm), transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, beta, dC, lddc, queue) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  gemm(call.queue(), op_a, op_b, alpha, call.matrix(dA, ldda, Size{m, k}.before(op_a)),
       call.matrix(dB, lddb, Size{k, n}.before(op_b)), beta, call.matrix(dC, lddc, {m, n}));
}
SYNONYM(BLAS(gemm), NAME(gemm), transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, beta, dC, lddc, queue)

ROUTINE(FELSIC_HE(magma_, mm), side, uplo, m, n, alpha, dA, ldda, dB, lddb, beta, dC, lddc, queue) {
  const Side from = side_of(side);
  hemm(call.queue(), from, uplo_of(uplo), alpha, call.matrix(dA, ldda, square_beside(from, m, n)),
       call.matrix(dB, lddb, {m, n}), beta, call.matrix(dC, lddc, {m, n}));
}
SYNONYM(FELSIC_HE(magmablas_, mm), FELSIC_HE(magma_, mm), side, uplo, m, n, alpha, dA, ldda, dB, lddb, beta,
        dC, lddc, queue)

ROUTINE(FELSIC_HE(magma_, rk), uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue) {
  const Op op = hermitian_op_of(trans);
  herk(call.queue(), uplo_of(uplo), op, alpha, call.matrix(dA, ldda, Size{n, k}.before(op)), beta,
       call.matrix(dC, lddc, {n, n}));
}
SYNONYM(FELSIC_HE(magmablas_, rk), FELSIC_HE(magma_, rk), uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc,
        queue)

ROUTINE(FELSIC_HE(magma_, r2k), uplo, trans, n, k, alpha, dA, ldda, dB, lddb, beta, dC, lddc, queue) {
  const Op op = hermitian_op_of(trans);
  const Size stored = Size{n, k}.before(op);
  her2k(call.queue(), uplo_of(uplo), op, alpha, call.matrix(dA, ldda, stored), call.matrix(dB, lddb, stored),
        beta, call.matrix(dC, lddc, {n, n}));
}
SYNONYM(FELSIC_HE(magmablas_, r2k), FELSIC_HE(magma_, r2k), uplo, trans, n, k, alpha, dA, ldda, dB, lddb,
        beta, dC, lddc, queue)

ROUTINE(NAME(trmm), side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, queue) {
  const Side from = side_of(side);
  trmm(call.queue(), from, uplo_of(uplo), op_of(trans), diag_of(diag), alpha,
       call.matrix(dA, ldda, square_beside(from, m, n)), call.matrix(dB, lddb, {m, n}));
}
SYNONYM(BLAS(trmm), NAME(trmm), side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, queue)

ROUTINE(NAME(trsm), side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, queue) {
  const Side from = side_of(side);
  trsm(call.queue(), from, uplo_of(uplo), op_of(trans), diag_of(diag), alpha,
       call.matrix(dA, ldda, square_beside(from, m, n)), call.matrix(dB, lddb, {m, n}));
}
SYNONYM(BLAS(trsm), NAME(trsm), side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, queue)
ROUTINE(NAME(trsm_m), ngpu, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb) {
  ngpu.require(ngpu >= 1);
  NAME(trsm)(call, side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, {});
  return 0;
}
