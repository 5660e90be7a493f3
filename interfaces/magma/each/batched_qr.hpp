ROUTINE(NAME(geqrf_batched), m, n, dA, ldda, dtau, dinfo, batchCount, queue) {
  const auto a = call.batch(dA, ldda, {m, n}, batchCount);
  clear_info(call, dinfo, batchCount);
  batched::geqrf(call.queue(), a, call.columns(dtau, Size{m, n}.least(), batchCount));
  return 0;
}

ROUTINE(NAME(geqrf_batched_work), m, n, dA, ldda, dtau, dinfo, work, lwork, batchCount, queue) {
  return is_work_query(lwork)
             ? 0
             : bodies::NAME(geqrf_batched)(call, m, n, dA, ldda, dtau, dinfo, batchCount, queue);
}

ROUTINE(FELSIC_UN(magma_, mqr_batched), side, trans, m, n, k, dA, ldda, dtau, dC, lddc, work, lwork, dinfo,
        batchCount, queue) {
  const Side from = side_of(side);
  const Op op = unitary_op_of<SCALAR>(trans);
  const Index length = square_beside(from, m, n).rows;
  k.require(k <= length);
  if (is_work_query(lwork)) return 0;
  const auto a = call.batch(dA, ldda, {length, k}, batchCount);
  const auto c = call.batch(dC, lddc, {m, n}, batchCount);
  clear_info(call, dinfo, batchCount);
  batched::unmqr<SCALAR>(call.queue(), from, op, a, call.columns(dtau, k, batchCount), c);
  return 0;
}

ROUTINE(NAME(gels_batched), trans, m, n, nrhs, dA, ldda, dB, lddb, hwork, lwork, dinfo, batchCount, queue) {
  trans.require(op_of(trans) == Op::none);
  n.require(n <= m);
  if (lwork == -1) {
    *hwork = 1;
    return 0;
  }
  const auto a = call.batch(dA, ldda, {m, n}, batchCount);
  const auto b = call.batch(dB, lddb, {m, nrhs}, batchCount);
  if (batchCount == 0) return 0;
  const View<SCALAR> tau = call.temporary<SCALAR>({n, batchCount});
  batched::gels<SCALAR>(call.queue(), a, {tau.block(0, 0, n, 1), n, batchCount}, b,
                        call.column(dinfo, batchCount));
  return 0;
}
