ROUTINE(BLAS(lacpy), uplo, m, n, dA, ldda, dB, lddb, queue) {
  lacpy(call.queue(), region_of(uplo), call.matrix(dA, ldda, {m, n}), call.matrix(dB, lddb, {m, n}));
}

ROUTINE(BLAS(laset), uplo, m, n, offdiag, diagonal, dA, ldda, queue) {
  laset(call.queue(), region_of(uplo), offdiag, diagonal, call.matrix(dA, ldda, {m, n}));
}

ROUTINE(BLAS(geadd2), m, n, alpha, dA, ldda, beta, dB, lddb, queue) {
  geadd(call.queue(), alpha, call.matrix(dA, ldda, {m, n}), beta, call.matrix(dB, lddb, {m, n}));
}
ROUTINE(BLAS(geadd), m, n, alpha, dA, ldda, dB, lddb, queue) {
  BLAS(geadd2)(call, m, n, alpha, dA, ldda, {alpha, 1}, dB, lddb, queue);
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
SYNONYM(BLAS(laswp2), BLAS(laswp), n, dAT, ldda, k1, k2, d_ipiv, inci, queue)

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
