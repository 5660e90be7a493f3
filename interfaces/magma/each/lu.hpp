ROUTINE(NAME(getrf_gpu), m, n, dA, ldda, ipiv, info) {
  const auto a = call.matrix(dA, ldda, {m, n});
  return getrf(call.queue(), a, call.column(ipiv, Size{m, n}.least()));
}
SYNONYM(NAME(getrf), NAME(getrf_gpu), m, n, A, lda, ipiv, info)
SYNONYM(NAME(getrf_native), NAME(getrf_gpu), m, n, dA, ldda, ipiv, info)
ROUTINE(NAME(getf2_gpu), m, n, dA, ldda, ipiv, queue, info) {
  return NAME(getrf_gpu)(call, m, n, dA, ldda, ipiv, info);
}
#if !FELSIC_IS_DOUBLE && !FELSIC_IS_COMPLEX
SYNONYM(magma_htgetrf_gpu, magma_sgetrf_gpu, m, n, dA, ldda, ipiv, info)
#endif
ROUTINE(NAME(getrf_expert_gpu_work), m, n, dA, ldda, ipiv, info, mode, nb, recnb, host_work, lwork_host,
        device_work, lwork_device, events, queues) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  return NAME(getrf_gpu)(call, m, n, dA, ldda, ipiv, info);
}

ROUTINE(NAME(getrf_nopiv_gpu), m, n, dA, ldda, info) {
  return getrf_nopiv(call.queue(), call.matrix(dA, ldda, {m, n}));
}
SYNONYM(NAME(getrf_nopiv), NAME(getrf_nopiv_gpu), m, n, A, lda, info)
SYNONYM(NAME(getf2_nopiv), NAME(getrf_nopiv_gpu), m, n, A, lda, info)

ROUTINE(NAME(getrs_gpu), trans, n, nrhs, dA, ldda, ipiv, dB, lddb, info) {
  const Op op = op_of(trans);
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto pivots = call.column(ipiv, n);
  getrs(call.queue(), op, a, pivots, call.matrix(dB, lddb, {n, nrhs}));
  return 0;
}
ROUTINE(NAME(getrs_expert_gpu_work), trans, n, nrhs, dA, ldda, ipiv, dB, lddb, info, mode, host_work,
        lwork_host, device_work, lwork_device, queue) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  return NAME(getrs_gpu)(call, trans, n, nrhs, dA, ldda, ipiv, dB, lddb, info);
}

ROUTINE(NAME(getrs_nopiv_gpu), trans, n, nrhs, dA, ldda, dB, lddb, info) {
  const Op op = op_of(trans);
  const auto a = call.matrix(dA, ldda, {n, n});
  getrs_nopiv(call.queue(), op, a, call.matrix(dB, lddb, {n, nrhs}));
  return 0;
}

ROUTINE(NAME(gesv_gpu), n, nrhs, dA, ldda, ipiv, dB, lddb, info) {
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto pivots = call.column(ipiv, n);
  return gesv(call.queue(), a, pivots, call.matrix(dB, lddb, {n, nrhs}));
}
SYNONYM(NAME(gesv), NAME(gesv_gpu), n, nrhs, A, lda, ipiv, B, ldb, info)

ROUTINE(NAME(gesv_nopiv_gpu), n, nrhs, dA, ldda, dB, lddb, info) {
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto b = call.matrix(dB, lddb, {n, nrhs});
  const Index zero = getrf_nopiv(call.queue(), a);
  if (zero == 0) getrs_nopiv<SCALAR>(call.queue(), Op::none, a, b);
  return zero;
}

ROUTINE(NAME(gesv_rbt), refine, n, nrhs, A, lda, B, ldb, info) {
  // A is left as it is, and only the residual needs it on the device beside its factors.
  const Argument<const SCALAR*> given{A, A.value};
  const auto a = refine == MagmaFalse ? call.in_place(given, lda, {n, n}) : call.matrix(given, lda, {n, n});
  const auto b = call.matrix(B, ldb, {n, nrhs});
  const Queue& queue = call.queue();
  const auto factors = call.copy_on<SCALAR>(call.device(), a);
  const auto pivots = call.temporary<int>({n, 1});
  if (refine == MagmaFalse) return gesv<SCALAR>(queue, factors, pivots, b);
  // One step in the working precision makes the solve componentwise backward stable (Skeel, 1980).
  const auto residual = call.copy_on<SCALAR>(call.device(), b);
  if (const Index zero = gesv<SCALAR>(queue, factors, pivots, b); zero != 0) return zero;
  gemm<SCALAR>(queue, Op::none, Op::none, -1, a, b, 1, residual);
  getrs<SCALAR>(queue, Op::none, factors, pivots, residual);
  geadd<SCALAR>(queue, 1, residual, 1, b);
  queue.synchronize();
  return 0;
}

ROUTINE(NAME(getri_gpu), n, dA, ldda, ipiv, dwork, lwork, info) {
  const auto a = call.matrix(dA, ldda, {n, n});
  lwork.require(lwork >= 0);
  return getri(call.queue(), a, call.column(ipiv, n));
}
ROUTINE(NAME(getri_expert_gpu_work), n, dA, ldda, ipiv, info, mode, host_work, lwork_host, device_work,
        lwork_device, queues) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  const auto a = call.matrix(dA, ldda, {n, n});
  return getri(call.queue(), a, call.column(ipiv, n));
}

ROUTINE(FELSIC_NAME(magma_get_, getrf_nb), rows, columns) { return block_size; }
ROUTINE(FELSIC_NAME(magma_get_, getrf_native_nb), rows, columns) { return block_size; }
ROUTINE(FELSIC_NAME(magma_get_, getri_nb), order) { return block_size; }
