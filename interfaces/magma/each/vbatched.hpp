// Felsic chooses its own blocks, so these only suit MAGMA's checks.
ROUTINE(FELSIC_NAME(magma_get_, getrf_vbatched_nbparam), max_m, max_n, nb, recnb) { *nb = *recnb = 32; }

ROUTINE(NAME(getrf_vbatched_max_nocheck), dm, dn, dminmn, max_m, max_n, max_minmn, max_mxn, nb, recnb, dA,
        dldda, dipiv, dpivinfo, dinfo, batchCount, queue) {
  const auto a = mixed_batch(call, dA, dldda, Extent{dm, max_m}.sizes(batchCount),
                             Extent{dn, max_n}.sizes(batchCount), batchCount);
  batched::getrf(call.queue(), a, call.columns(dipiv, Size{max_m, max_n}.least(), batchCount),
                 call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(getrf_vbatched_max_nocheck_work), dm, dn, max_m, max_n, max_minmn, max_mxn, dA, dldda, dipiv,
        dinfo, work, lwork, batchCount, queue) {
  if (is_work_query(lwork)) return 0;
  return bodies::NAME(getrf_vbatched_max_nocheck)(call, dm, dn, {}, max_m, max_n, {}, {}, {}, {}, dA, dldda,
                                                  dipiv, {}, dinfo, batchCount, queue);
}

ROUTINE(NAME(getrf_vbatched), dm, dn, dA, dldda, dipiv, dinfo, batchCount, queue) {
  const Checked rows(call, dm, batchCount);
  const Checked columns(call, dn, batchCount);
  Checked(call, dldda, batchCount).require_at_least(rows);
  return bodies::NAME(getrf_vbatched_max_nocheck)(call, dm, dn, {}, rows.most(), columns.most(), {}, {}, {},
                                                  {}, dA, dldda, dipiv, {}, dinfo, batchCount, queue);
}

ROUTINE(NAME(getrf_nopiv_vbatched_max_nocheck), dm, dn, dminmn, max_m, max_n, max_minmn, max_mxn, nb, recnb,
        dA, dldda, dtol, eps, dinfo, batchCount, queue) {
  const auto a = mixed_batch(call, dA, dldda, Extent{dm, max_m}.sizes(batchCount),
                             Extent{dn, max_n}.sizes(batchCount), batchCount);
  const View<int> codes = call.column(dinfo, batchCount);
  if (dtol.value != nullptr) {
    batched::getrf_nopiv<SCALAR>(call.queue(), a, call.column(dtol, batchCount), codes);
  } else if (eps.value > 0) {
    const View<FELSIC_R> floors = call.temporary<FELSIC_R>({batchCount, 1});
    laset<FELSIC_R>(call.queue(), Part::whole, eps, eps, floors);
    batched::getrf_nopiv<SCALAR>(call.queue(), a, floors, codes);
  } else {
    batched::getrf_nopiv(call.queue(), a, codes);
  }
  return 0;
}

ROUTINE(NAME(getrf_nopiv_vbatched_max_nocheck_work), dm, dn, max_m, max_n, max_minmn, max_mxn, dA, dldda,
        dtol, eps, dinfo, work, lwork, batchCount, queue) {
  if (is_work_query(lwork)) return 0;
  return bodies::NAME(getrf_nopiv_vbatched_max_nocheck)(call, dm, dn, {}, max_m, max_n, {}, {}, {}, {}, dA,
                                                        dldda, dtol, eps, dinfo, batchCount, queue);
}

ROUTINE(NAME(getrf_nopiv_expert_vbatched), dm, dn, dA, dldda, dtol, eps, dinfo, batchCount, queue) {
  const Checked rows(call, dm, batchCount);
  const Checked columns(call, dn, batchCount);
  Checked(call, dldda, batchCount).require_at_least(rows);
  return bodies::NAME(getrf_nopiv_vbatched_max_nocheck)(call, dm, dn, {}, rows.most(), columns.most(), {}, {},
                                                        {}, {}, dA, dldda, dtol, eps, dinfo, batchCount,
                                                        queue);
}

ROUTINE(NAME(getrf_nopiv_vbatched), dm, dn, dA, dldda, dinfo, batchCount, queue) {
  return bodies::NAME(getrf_nopiv_expert_vbatched)(call, dm, dn, dA, dldda, {}, {}, dinfo, batchCount, queue);
}

ROUTINE(NAME(getrs_vbatched), trans, dn, dnrhs, dA, dldda, dipiv, dB, dlddb, batchCount, queue) {
  const Op op = op_of(trans);
  const Checked orders(call, dn, batchCount);
  const BatchSizes n = Extent{dn, orders.most()}.sizes(batchCount);
  const BatchSizes sides = Extent{dnrhs, Checked(call, dnrhs, batchCount).most()}.sizes(batchCount);
  for (const Argument<int*> ld : {dldda, dlddb}) Checked(call, ld, batchCount).require_at_least(orders);
  batched::getrs<SCALAR>(call.queue(), op, mixed_batch(call, dA, dldda, n, n, batchCount),
                         call.columns(dipiv, n.most(), batchCount),
                         mixed_batch(call, dB, dlddb, n, sides, batchCount));
  return 0;
}

ROUTINE(NAME(potrf_vbatched_max_nocheck), uplo, dn, dA, dldda, dinfo, batchCount, max_n, queue) {
  const Uplo stored = uplo_of(uplo);
  const BatchSizes n = Extent{dn, max_n}.sizes(batchCount);
  batched::potrf(call.queue(), stored, mixed_batch(call, dA, dldda, n, n, batchCount),
                 call.column(dinfo, batchCount));
  return 0;
}

ROUTINE(NAME(potrf_vbatched), uplo, dn, dA, dldda, dinfo, batchCount, queue) {
  const Checked orders(call, dn, batchCount);
  Checked(call, dldda, batchCount).require_at_least(orders);
  return bodies::NAME(potrf_vbatched_max_nocheck)(call, uplo, dn, dA, dldda, dinfo, batchCount, orders.most(),
                                                  queue);
}

ROUTINE(BLAS(gemm_vbatched_max_nocheck), transA, transB, dm, dn, dk, alpha, dA, dldda, dB, dlddb, beta, dC,
        dlddc, max_m, max_n, max_k, batchCount, queue) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  const BatchSizes m = Extent{dm, max_m}.sizes(batchCount);
  const BatchSizes n = Extent{dn, max_n}.sizes(batchCount);
  const BatchSizes k = Extent{dk, max_k}.sizes(batchCount);
  batched::gemm(call.queue(), op_a, op_b, alpha, mixed_operands(call, op_a, dA, dldda, m, k, batchCount),
                mixed_operands(call, op_b, dB, dlddb, k, n, batchCount), beta,
                mixed_batch(call, dC, dlddc, m, n, batchCount));
}

ROUTINE(BLAS(gemm_vbatched), transA, transB, dm, dn, dk, alpha, dA, dldda, dB, dlddb, beta, dC, dlddc,
        batchCount, queue) {
  const Checked m(call, dm, batchCount);
  const Checked n(call, dn, batchCount);
  const Checked k(call, dk, batchCount);
  Checked(call, dldda, batchCount).require_at_least(op_of(transA) == Op::none ? m : k);
  Checked(call, dlddb, batchCount).require_at_least(op_of(transB) == Op::none ? k : n);
  Checked(call, dlddc, batchCount).require_at_least(m);
  bodies::BLAS(gemm_vbatched_max_nocheck)(call, transA, transB, dm, dn, dk, alpha, dA, dldda, dB, dlddb, beta,
                                          dC, dlddc, m.most(), n.most(), k.most(), batchCount, queue);
}
SYNONYM(BLAS(gemm_vbatched_nocheck), BLAS(gemm_vbatched), transA, transB, dm, dn, dk, alpha, dA, dldda, dB,
        dlddb, beta, dC, dlddc, batchCount, queue)

ROUTINE(BLAS(gemm_vbatched_max), transA, transB, dm, dn, dk, alpha, dA, dldda, dB, dlddb, beta, dC, dlddc,
        max_m, max_n, max_k, batchCount, queue) {
  bodies::BLAS(gemm_vbatched)(call, transA, transB, dm, dn, dk, alpha, dA, dldda, dB, dlddb, beta, dC, dlddc,
                              batchCount, queue);
}

ROUTINE(BLAS(gemv_vbatched_max_nocheck), trans, dm, dn, alpha, dA, dldda, dx, dincx, beta, dy, dincy,
        batchCount, max_m, max_n, queue) {
  const Op op = op_of(trans);
  const BatchSizes m = Extent{dm, max_m}.sizes(batchCount);
  const BatchSizes n = Extent{dn, max_n}.sizes(batchCount);
  batched::gemv<SCALAR>(call.queue(), op, alpha, mixed_batch(call, dA, dldda, m, n, batchCount),
                        mixed_batch(call, dx, dincx, 1, op == Op::none ? n : m, batchCount), beta,
                        mixed_batch(call, dy, dincy, 1, op == Op::none ? m : n, batchCount));
}

ROUTINE(BLAS(gemv_vbatched), trans, dm, dn, alpha, dA, dldda, dx, dincx, beta, dy, dincy, batchCount, queue) {
  const Checked m(call, dm, batchCount);
  const Checked n(call, dn, batchCount);
  Checked(call, dldda, batchCount).require_at_least(m);
  for (const Argument<int*> increments : {dincx, dincy})
    Checked(call, increments, batchCount).require_positive();
  bodies::BLAS(gemv_vbatched_max_nocheck)(call, trans, dm, dn, alpha, dA, dldda, dx, dincx, beta, dy, dincy,
                                          batchCount, m.most(), n.most(), queue);
}
SYNONYM(BLAS(gemv_vbatched_nocheck), BLAS(gemv_vbatched), trans, dm, dn, alpha, dA, dldda, dx, dincx, beta,
        dy, dincy, batchCount, queue)

ROUTINE(BLAS(gemv_vbatched_max), trans, dm, dn, alpha, dA, dldda, dx, dincx, beta, dy, dincy, batchCount,
        max_m, max_n, queue) {
  bodies::BLAS(gemv_vbatched)(call, trans, dm, dn, alpha, dA, dldda, dx, dincx, beta, dy, dincy, batchCount,
                              queue);
}

ROUTINE(BLAS(trsm_vbatched_max_nocheck), side, uplo, trans, diag, max_m, max_n, dm, dn, alpha, dA, dldda, dB,
        dlddb, batchCount, queue) {
  const Side from = side_of(side);
  const BatchSizes m = Extent{dm, max_m}.sizes(batchCount);
  const BatchSizes n = Extent{dn, max_n}.sizes(batchCount);
  const BatchSizes& order = from == Side::left ? m : n;
  batched::trsm<SCALAR>(call.queue(), from, uplo_of(uplo), op_of(trans), diag_of(diag), alpha,
                        mixed_batch(call, dA, dldda, order, order, batchCount),
                        mixed_batch(call, dB, dlddb, m, n, batchCount));
}

ROUTINE(BLAS(trsm_vbatched), side, uplo, trans, diag, dm, dn, alpha, dA, dldda, dB, dlddb, batchCount,
        queue) {
  const Checked m(call, dm, batchCount);
  const Checked n(call, dn, batchCount);
  Checked(call, dldda, batchCount).require_at_least(side_of(side) == Side::left ? m : n);
  Checked(call, dlddb, batchCount).require_at_least(m);
  bodies::BLAS(trsm_vbatched_max_nocheck)(call, side, uplo, trans, diag, m.most(), n.most(), dm, dn, alpha,
                                          dA, dldda, dB, dlddb, batchCount, queue);
}
SYNONYM(BLAS(trsm_vbatched_nocheck), BLAS(trsm_vbatched), side, uplo, trans, diag, dm, dn, alpha, dA, dldda,
        dB, dlddb, batchCount, queue)
SYNONYM(BLAS(trsm_inv_vbatched), BLAS(trsm_vbatched), side, uplo, trans, diag, dm, dn, alpha, dA, dldda, dB,
        dlddb, batchCount, queue)

ROUTINE(BLAS(trsm_vbatched_max), side, uplo, trans, diag, max_m, max_n, dm, dn, alpha, dA, dldda, dB, dlddb,
        batchCount, queue) {
  bodies::BLAS(trsm_vbatched)(call, side, uplo, trans, diag, dm, dn, alpha, dA, dldda, dB, dlddb, batchCount,
                              queue);
}

ROUTINE(BLAS(trsm_inv_outofplace_vbatched), side, uplo, trans, diag, flag, dm, dn, alpha, dA, dldda, dB,
        dlddb, dX, dlddx, dinvA, dinvA_length, dA_displ, dB_displ, dX_displ, dinvA_displ, resetozero,
        batchCount, max_m, max_n, queue) {
  const BatchSizes m = Extent{dm, max_m}.sizes(batchCount);
  const BatchSizes n = Extent{dn, max_n}.sizes(batchCount);
  batched::geadd<SCALAR>(call.queue(), 1, mixed_batch(call, dB, dlddb, m, n, batchCount), 0,
                         mixed_batch(call, dX, dlddx, m, n, batchCount));
  bodies::BLAS(trsm_vbatched_max_nocheck)(call, side, uplo, trans, diag, max_m, max_n, dm, dn, alpha, dA,
                                          dldda, dX, dlddx, batchCount, queue);
}
