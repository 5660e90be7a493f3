ROUTINE(FELSIC_HE(magma_, trf_gpu), uplo, n, dA, ldda, ipiv, info) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(dA, ldda, {n, n});
  return hetrf(call.queue(), stored, a, call.column(ipiv, n));
}
SYNONYM(FELSIC_HE(magma_, trf), FELSIC_HE(magma_, trf_gpu), uplo, n, A, lda, ipiv, info)

ROUTINE(FELSIC_HE(magma_, trs_gpu), uplo, n, nrhs, dA, ldda, ipiv, dB, lddb, info, queue) {
  const Uplo stored = uplo_of(uplo);
  call.refuse_capture();
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto pivots = call.column(ipiv, n);
  hetrs(call.queue(), stored, a, pivots, call.matrix(dB, lddb, {n, nrhs}));
  return 0;
}

ROUTINE(FELSIC_HE(magma_, sv), uplo, n, nrhs, A, lda, ipiv, B, ldb, info) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(A, lda, {n, n});
  const auto pivots = call.column(ipiv, n);
  const auto b = call.matrix(B, ldb, {n, nrhs});
  const Index zero = hetrf(call.queue(), stored, a, pivots);
  if (zero == 0) hetrs<SCALAR>(call.queue(), stored, a, pivots, b);
  return zero;
}

ROUTINE(FELSIC_HE(magma_, trf_aasen), uplo, cpu_panel, n, A, lda, ipiv, info) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(A, lda, {n, n});
  reduce_to_band(call, stored, a, call.in_place(ipiv, {ipiv, n}, {n, 1}));
  return 0;
}

// The routines without pivoting, for `he` or `sy`, each made by a macro such as FELSIC_HE.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define UNPIVOTED(NAMED, factor, solve)                                            \
  ROUTINE(NAMED(magma_, trf_nopiv_gpu), uplo, n, dA, ldda, info) {                 \
    const Uplo stored = uplo_of(uplo);                                             \
    return factor(call.queue(), stored, call.matrix(dA, ldda, {n, n}));            \
  }                                                                                \
  ROUTINE(NAMED(magma_, trs_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb, info) { \
    const Uplo stored = uplo_of(uplo);                                             \
    const auto a = call.matrix(dA, ldda, {n, n});                                  \
    solve(call.queue(), stored, a, call.matrix(dB, lddb, {n, nrhs}));              \
    return 0;                                                                      \
  }                                                                                \
  ROUTINE(NAMED(magma_, sv_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb, info) {  \
    const Uplo stored = uplo_of(uplo);                                             \
    const auto a = call.matrix(dA, ldda, {n, n});                                  \
    const auto b = call.matrix(dB, lddb, {n, nrhs});                               \
    const Index zero = factor(call.queue(), stored, a);                            \
    if (zero == 0) solve<SCALAR>(call.queue(), stored, a, b);                      \
    return zero;                                                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)
UNPIVOTED(FELSIC_HE, hetrf_nopiv, hetrs_nopiv)
#if FELSIC_IS_COMPLEX
UNPIVOTED(FELSIC_SY, sytrf_nopiv, sytrs_nopiv)
#endif
#undef UNPIVOTED
SYNONYM(FELSIC_HE(magma_, trf_nopiv), FELSIC_HE(magma_, trf_nopiv_gpu), uplo, n, A, lda, info)

ROUTINE(FELSIC_SI(magmablas_, inertia), uplo, n, dA, ldda, ipiv, dneig, queue) {
  const Uplo stored = uplo_of(uplo);
  call.refuse_capture();
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto pivots = call.column(ipiv, n);
  return give_inertia(call, heinertia(call.queue(), stored, a, pivots), dneig);
}

ROUTINE(BLAS(diinertia), n, dA, ldda, dneig, queue) {
  return give_inertia(call, heinertia_nopiv(call.queue(), call.matrix(dA, ldda, {n, n})), dneig);
}

#if !FELSIC_IS_COMPLEX
ROUTINE(NAME(sidi), uplo, A, lda, n, ipiv, det, inert, work, job, info) {
  const Uplo stored = uplo_of(uplo);
  job.require(job >= 0);
  const auto a = call.in_place(A, lda, {n, n});
  const auto pivots = call.in_place(ipiv, {ipiv, n}, {n, 1});
  // This also checks the pivots.
  const Inertia inertia = heinertia<SCALAR>(Queue(), stored, a, pivots);
  if (job / 100 % 10 != 0) copy<int>(Queue(), counts_of(inertia), call.in_place(inert, {inert, 3}, {3, 1}));
  if (job / 10 % 10 != 0) std::ranges::copy(decimal_determinant<SCALAR>(stored, a, pivots), &*det);
  if (job % 10 == 0) return 0;
  const auto factors = call.matrix(A, lda, {n, n});
  const auto inverse = call.temporary<SCALAR>({n, n});
  laset(call.queue(), Part::whole, 0, 1, inverse);
  hetrs<SCALAR>(call.queue(), stored, factors, call.column(ipiv, n), inverse);
  lacpy<SCALAR>(call.queue(), part_of(stored), inverse, factors);
  return 0;
}
#endif

ROUTINE(FELSIC_HE(magma_get_, trf_nb), order) { return block_size; }
ROUTINE(FELSIC_HE(magma_get_, trf_nopiv_nb), order) { return block_size; }
ROUTINE(FELSIC_HE(magma_get_, trf_aasen_nb), order) { return band_width; }
