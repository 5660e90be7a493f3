ROUTINE(BLAS(lacpy), uplo, m, n, dA, ldda, dB, lddb, queue) {
  lacpy(call.queue(), region_of(uplo), call.matrix(dA, ldda, {m, n}), call.matrix(dB, lddb, {m, n}));
}

ROUTINE(BLAS(laset), uplo, m, n, offdiag, diagonal, dA, ldda, queue) {
  // MAGMA does nothing when told to clear a workspace that was never allocated, and programs rely on that.
  const bool clears_all =
      uplo == MagmaFull && ldda.value == m.value && offdiag.value == SCALAR() && diagonal.value == SCALAR();
  if (dA.value == nullptr && clears_all) return;
  laset(call.queue(), region_of(uplo), offdiag, diagonal, call.matrix(dA, ldda, {m, n}));
}

ROUTINE(BLAS(laset_band), uplo, m, n, k, offdiag, diagonal, dA, ldda, queue) {
  const Uplo stored = uplo_of(uplo);
  fill_band<SCALAR>(call.queue(), stored, k, offdiag, diagonal, call.matrix(dA, ldda, {m, n}));
}

ROUTINE(BLAS(geadd2), m, n, alpha, dA, ldda, beta, dB, lddb, queue) {
  geadd(call.queue(), alpha, call.matrix(dA, ldda, {m, n}), beta, call.matrix(dB, lddb, {m, n}));
}
ROUTINE(BLAS(geadd), m, n, alpha, dA, ldda, dB, lddb, queue) {
  BLAS(geadd2)(call, m, n, alpha, dA, ldda, {alpha, 1}, dB, lddb, queue);
}

ROUTINE(BLAS(geam), transA, transB, m, n, alpha, dA, ldda, beta, dB, lddb, dC, lddc, queue) {
  const Op op_a = op_of(transA);
  const Op op_b = op_of(transB);
  const auto a = call.matrix(dA, ldda, Size{m, n}.before(op_a));
  const auto b = call.matrix(dB, lddb, Size{m, n}.before(op_b));
  const auto c = call.matrix(dC, lddc, {m, n});
  add<SCALAR>(call.queue(), alpha, op_a == Op::none ? a : call.transposed(a, op_a), beta,
              op_b == Op::none ? b : call.transposed(b, op_b), c);
}

ROUTINE(BLAS(lascl), type, kl, ku, cfrom, cto, m, n, dA, ldda, queue, info) {
  const Part part = region_of(type);
  cfrom.require(cfrom != 0 && !std::isnan(cfrom.value));
  cto.require(!std::isnan(cto.value));
  lascl(call.queue(), part, cfrom, cto, call.matrix(dA, ldda, {m, n}));
}

ROUTINE(BLAS(laswpx), n, dA, ldx, ldy, k1, k2, ipiv, inci, queue) {
  swap_rows(call, n, dA, ldx, ldy, k1, k2, ipiv, inci);
}
ROUTINE(BLAS(laswp), n, dAT, ldda, k1, k2, ipiv, inci, queue) {
  swap_rows(call, n, dAT, ldda, {ldda, 1}, k1, k2, ipiv, inci);
}
ROUTINE(BLAS(laswp2), n, dAT, ldda, k1, k2, d_ipiv, inci, queue) {
  k1.require(k1 >= 1);
  k2.require(k2 >= k1 - 1);
  if (dAT.value != nullptr) dAT.value += Index{k1 - 1} * ldda;
  swap_rows(call, n, dAT, ldda, {ldda, 1}, {k1, 1}, {k2, k2 - k1 + 1}, d_ipiv, inci);
}

ROUTINE(BLAS(swapblk), order, n, dA, ldda, dB, lddb, i1, i2, ipiv, inci, offset, queue) {
  order.require(order == MagmaRowMajor || order == MagmaColMajor);
  if (n == 0) return;
  const Vector<int> pivots = fetch_pivots(call, i1, i2, ipiv, inci);
  Index rows_of_b = 0;
  for (Index k = 0; k < pivots.rows(); ++k) {
    if (pivots[k] == i1 + k) continue;
    ipiv.require(pivots[k] > offset);
    rows_of_b = std::max(rows_of_b, Index{pivots[k]} - offset);
  }
  const Op stored = order == MagmaColMajor ? Op::none : Op::transpose;
  const auto a = call.matrix(dA, ldda, Size{i2, n}.before(stored));
  const auto b = call.matrix(dB, lddb, Size{rows_of_b, n}.before(stored));
  const auto row = [&](View<SCALAR> matrix, Index number) {
    return stored == Op::none ? matrix.block(number - 1, 0, 1, n) : matrix.block(0, number - 1, n, 1);
  };
  for (Index k = 0; k < pivots.rows(); ++k) {
    if (pivots[k] != i1 + k) swap(call.queue(), row(a, i1 + k), row(b, Index{pivots[k]} - offset));
  }
}

ROUTINE(BLAS(transpose), m, n, dA, ldda, dAT, lddat, queue) {
  transpose(call.queue(), call.matrix(dA, ldda, {m, n}), call.matrix(dAT, lddat, {n, m}));
}
ROUTINE(BLAS(transpose_inplace), n, dA, ldda, queue) {
  BLAS(transpose)(call, n, n, read_only(dA), ldda, dA, ldda, queue);
}

#if FELSIC_IS_COMPLEX
ROUTINE(BLAS(transpose_conj), m, n, dA, ldda, dAT, lddat, queue) {
  transpose(call.queue(), call.matrix(dA, ldda, {m, n}), call.matrix(dAT, lddat, {n, m}), Op::adjoint);
}
ROUTINE(BLAS(transpose_conj_inplace), n, dA, ldda, queue) {
  BLAS(transpose_conj)(call, n, n, read_only(dA), ldda, dA, ldda, queue);
}
#endif

ROUTINE(BLAS(symmetrize), uplo, m, dA, ldda, queue) {
  symmetrize(call.queue(), uplo_of(uplo), call.matrix(dA, ldda, {m, m}));
}

ROUTINE(BLAS(symmetrize_tiles), uplo, m, dA, ldda, ntile, mstride, nstride, queue) {
  const Uplo stored = uplo_of(uplo);
  ntile.require(ntile >= 0);
  mstride.require(mstride >= 0);
  nstride.require(nstride >= 0);
  if (m == 0 || ntile == 0) return;
  // Tiles must not overlap.
  mstride.require(ntile == 1 || mstride >= m || nstride >= m);
  const Index last = ntile - 1;
  const auto a = call.matrix(dA, ldda, {m + last * mstride, m + last * nstride});
  for (Index k = 0; k <= last; ++k) symmetrize(call.queue(), stored, a.block(k * mstride, k * nstride, m, m));
}

ROUTINE(BLAS(lange), norm, m, n, dA, ldda, dwork, lwork, queue) {
  return lange(call.queue(), norm_of(norm), call.matrix(dA, ldda, {m, n}));
}

ROUTINE(FELSIC_LANHE(magmablas_), norm, uplo, n, dA, ldda, dwork, lwork, queue) {
  return lanhe(call.queue(), norm_of(norm), uplo_of(uplo), call.matrix(dA, ldda, {n, n}));
}

#if FELSIC_IS_DOUBLE
ROUTINE(FELSIC_NARROW(magmablas_, lag2, ), m, n, dA, ldda, dSA, lddsa, queue, info) {
  *info = overflows(call, Part::whole, {m, n}, dA, ldda, dSA, lddsa);
}
ROUTINE(FELSIC_WIDEN(magmablas_, lag2, ), m, n, dSA, lddsa, dA, ldda, queue, info) {
  *info = overflows(call, Part::whole, {m, n}, dSA, lddsa, dA, ldda);
}
ROUTINE(FELSIC_NARROW(magmablas_, lat2, ), uplo, n, dA, ldda, dSA, lddsa, queue, info) {
  *info = overflows(call, part_of(uplo_of(uplo)), {n, n}, dA, ldda, dSA, lddsa);
}
ROUTINE(FELSIC_WIDEN(magmablas_, lat2, ), uplo, n, dSA, lddsa, dA, ldda, queue, info) {
  *info = overflows(call, part_of(uplo_of(uplo)), {n, n}, dSA, lddsa, dA, ldda);
}
SYNONYM(FELSIC_NARROW(magmablas_, lag2, _sparse), FELSIC_NARROW(magmablas_, lag2, ), m, n, dA, ldda, dSA,
        lddsa, queue, info)
SYNONYM(FELSIC_WIDEN(magmablas_, lag2, _sparse), FELSIC_WIDEN(magmablas_, lag2, ), m, n, dSA, lddsa, dA, ldda,
        queue, info)
#endif
