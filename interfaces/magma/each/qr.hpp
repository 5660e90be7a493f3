ROUTINE(NAME(geqrf2_gpu), m, n, dA, ldda, tau, info) {
  const auto a = call.matrix(dA, ldda, {m, n});
  geqrf(call.queue(), a, call.column(tau, Size{m, n}.least()));
  return 0;
}
ROUTINE(NAME(geqr2_gpu), m, n, dA, ldda, dtau, dwork, queue, info) {
  return NAME(geqrf2_gpu)(call, m, n, dA, ldda, dtau, info);
}
ROUTINE(NAME(geqrf), m, n, A, lda, tau, work, lwork, info) {
  lda.require(lda >= m);
  if (answers_query(work, lwork, n)) return 0;
  return NAME(geqrf2_gpu)(call, m, n, A, lda, tau, info);
}

ROUTINE(NAME(geqrf_gpu), m, n, dA, ldda, tau, dT, info) {
  return geqrf_with_blocks(call, call.matrix(dA, ldda, {m, n}), tau, dT, block_size, true);
}
ROUTINE(NAME(geqrf3_gpu), m, n, dA, ldda, tau, dT, info) {
  return geqrf_with_blocks(call, call.matrix(dA, ldda, {m, n}), tau, dT, block_size, false);
}
ROUTINE(NAME(geqrf_expert_gpu_work), m, n, dA, ldda, tau, dT, info, mode, nb, host_work, lwork_host,
        device_work, lwork_device, queues) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  nb.require(nb > 0);
  return geqrf_with_blocks(call, call.matrix(dA, ldda, {m, n}), tau, dT, nb, true);
}

// Only the complex forms take `rwork`.
#if FELSIC_IS_COMPLEX
#define GEQP3(name, ...) ROUTINE(name, __VA_ARGS__, rwork, info)
#else
#define GEQP3(name, ...) ROUTINE(name, __VA_ARGS__, info)
#endif
GEQP3(NAME(geqp3), m, n, A, lda, jpvt, tau, work, lwork) {
  lda.require(lda >= m);
  if (answers_query(work, lwork, Size{m, n}.empty() ? 0 : n + Index{1})) return 0;
  return factor_pivoted_qr(call, {m, n}, A, lda, jpvt, tau);
}
GEQP3(NAME(geqp3_gpu), m, n, dA, ldda, jpvt, dtau, dwork, lwork) {
  lwork.require(lwork >= 0);
  return factor_pivoted_qr(call, {m, n}, dA, ldda, jpvt, dtau);
}
#undef GEQP3
ROUTINE(NAME(geqp3_expert_gpu_work), m, n, dA, ldda, jpvt, dtau, host_work, lwork_host, device_work,
        lwork_device, info, queue) {
  if (!answers_query(lwork_host, lwork_device)) {
    call.refuse_capture();
    return factor_pivoted_qr(call, {m, n}, dA, ldda, jpvt, dtau);
  }
  // Callers also size LAPACK's workspace by this answer, and it needs 3 n + 1 elements.
  const Index bytes = (3 * Index{n} + 1) * Index{sizeof(FELSIC_T)};
  *lwork_device = static_cast<magma_int_t>(std::min<Index>(bytes, std::numeric_limits<magma_int_t>::max()));
  return 0;
}

// R stays whole in dA, so nothing needs dT.
ROUTINE(NAME(geqrs_gpu), m, n, nrhs, dA, ldda, tau, dT, dB, lddb, hwork, lwork, info) {
  n.require(n <= m);
  ldda.require(ldda >= m);
  lddb.require(lddb >= m);
  if (answers_query(hwork, lwork, nrhs)) return 0;
  const auto a = call.matrix(dA, ldda, {m, n});
  const auto scalars = call.column(tau, n);
  const auto b = call.matrix(dB, lddb, {m, nrhs});
  unmqr(call.queue(), Side::left, Op::adjoint, a, scalars, b);
  trsm(call.queue(), Side::left, Uplo::upper, Op::none, Diag::non_unit, 1, a.block(0, 0, n, n),
       b.block(0, 0, n, nrhs));
  return 0;
}
SYNONYM(NAME(geqrs3_gpu), NAME(geqrs_gpu), m, n, nrhs, dA, ldda, tau, dT, dB, lddb, hwork, lwork, info)

ROUTINE(NAME(gels_gpu), trans, m, n, nrhs, dA, ldda, dB, lddb, hwork, lwork, info) {
  const Op op = unitary_op_of<SCALAR>(trans);
  ldda.require(ldda >= m);
  lddb.require(lddb >= Size{m, n}.greatest());
  if (answers_query(hwork, lwork, nrhs)) return 0;
  const auto a = call.matrix(dA, ldda, {m, n});
  return gels(call.queue(), op, a, call.matrix(dB, lddb, {Size{m, n}.greatest(), nrhs}));
}
SYNONYM(NAME(gels), NAME(gels_gpu), trans, m, n, nrhs, A, lda, B, ldb, hwork, lwork, info)
SYNONYM(NAME(gels3_gpu), NAME(gels_gpu), trans, m, n, nrhs, dA, ldda, dB, lddb, hwork, lwork, info)

ROUTINE(FELSIC_UN(magma_, gqr2), m, n, k, A, lda, tau, info) {
  n.require(n <= m);
  k.require(k <= n);
  const auto a = call.matrix(A, lda, {m, n});
  ungqr(call.queue(), a, call.column(tau, k));
  return 0;
}
ROUTINE(FELSIC_UN(magma_, gqr_gpu), m, n, k, dA, ldda, tau, dT, nb, info) {
  return FELSIC_UN(magma_, gqr2)(call, m, n, k, dA, ldda, tau, info);
}
SYNONYM(FELSIC_UN(magma_, gqr), FELSIC_UN(magma_, gqr_gpu), m, n, k, A, lda, tau, dT, nb, info)
SYNONYM(FELSIC_UN(magma_, gqr_m), FELSIC_UN(magma_, gqr_gpu), m, n, k, A, lda, tau, triangles, nb, info)

ROUTINE(FELSIC_UN(magma_, mqr2_gpu), side, trans, m, n, k, dA, ldda, tau, dC, lddc, wA, ldwa, info) {
  return apply_q(call, side, trans, {m, n}, k, dA, ldda, tau, dC, lddc);
}
ROUTINE(FELSIC_UN(magma_, mqr), side, trans, m, n, k, A, lda, tau, C, ldc, work, lwork, info) {
  lda.require(lda >= square_beside(side_of(side), m, n).rows);
  ldc.require(ldc >= m);
  if (answers_query(work, lwork, side_of(side) == Side::left ? n : m)) return 0;
  return apply_q(call, side, trans, {m, n}, k, A, lda, tau, C, ldc);
}
ROUTINE(FELSIC_UN(magma_, mqr_m), ngpu, side, trans, m, n, k, A, lda, tau, C, ldc, work, lwork, info) {
  ngpu.require(ngpu >= 1);
  return FELSIC_UN(magma_, mqr)(call, side, trans, m, n, k, A, lda, tau, C, ldc, work, lwork, info);
}
ROUTINE(FELSIC_UN(magma_, mqr_gpu), side, trans, m, n, k, dA, ldda, tau, dC, lddc, hwork, lwork, dT, nb,
        info) {
  return FELSIC_UN(magma_, mqr)(call, side, trans, m, n, k, dA, ldda, tau, dC, lddc, hwork, lwork, info);
}

ROUTINE(NAME(larfb_gpu), side, trans, direct, storev, m, n, k, dV, lddv, dT, lddt, dC, lddc, dwork, ldwork,
        queue) {
  const Side from = side_of(side);
  const Op op = unitary_op_of<SCALAR>(trans);
  const Direct order = direct_of(direct);
  const StoreV stored = storev_of(storev);
  const Index length = square_beside(from, m, n).rows;
  if (Size{m, n}.empty()) return 0;
  k.require(k <= length);
  const auto v = call.matrix(dV, lddv, stored == StoreV::columnwise ? Size{length, k} : Size{k, length});
  const auto t = call.matrix(dT, lddt, {k, k});
  larfb(call.queue(), from, op, order, stored, v, t, call.matrix(dC, lddc, {m, n}));
  return 0;
}
ROUTINE(NAME(larfb_gpu_gemm), side, trans, direct, storev, m, n, k, dV, lddv, dT, lddt, dC, lddc, dwork,
        ldwork, dworkvt, ldworkvt, queue) {
  return NAME(larfb_gpu)(call, side, trans, direct, storev, m, n, k, dV, lddv, dT, lddt, dC, lddc, dwork,
                         ldwork, queue);
}

ROUTINE(BLAS(larfg), n, dalpha, dx, incx, dtau, queue) {
  call.refuse_capture();
  const auto tau = call.column(dtau, 1);
  if (n == 0) return laset(call.queue(), Part::whole, 0, 0, tau);
  const auto alpha = call.column(dalpha, 1);
  const auto x = call.vector(dx, incx, n - 1);
  const auto whole = call.temporary<SCALAR>({n, 1});
  copy_vector<SCALAR>(call.queue(), alpha, whole.block(0, 0, 1, 1));
  copy_vector<SCALAR>(call.queue(), x, whole.block(1, 0, n - 1, 1));
  larfg(call.queue(), whole, tau);
  copy_vector<SCALAR>(call.queue(), whole.block(0, 0, 1, 1), alpha);
  copy_vector<SCALAR>(call.queue(), whole.block(1, 0, n - 1, 1), x);
}

ROUTINE(FELSIC_NAME(magma_get_, geqrf_nb), rows, columns) { return block_size; }
ROUTINE(FELSIC_NAME(magma_get_, geqp3_nb), rows, columns) { return block_size; }
