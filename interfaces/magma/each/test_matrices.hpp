ROUTINE(FELSIC_PICK(magma_smake_symmetric, magma_dmake_symmetric, magma_cmake_hermitian,
                    magma_zmake_hermitian),
        n, A, lda) {
  symmetrize(Queue(), Uplo::lower, call.in_place(A, lda, {n, n}));
}

ROUTINE(FELSIC_NAME(magma_, make_hpd), n, A, lda) {
  const auto a = call.in_place(A, lda, {n, n});
  symmetrize(Queue(), Uplo::lower, a);
  for (Index i = 0; i < n; ++i) a(i, i) += static_cast<FELSIC_R>(n);
}

#if FELSIC_IS_COMPLEX
ROUTINE(NAME(make_symmetric), n, A, lda) {
  const auto a = call.in_place(A, lda, {n, n});
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < j; ++i) a(i, j) = a(j, i);
  }
}

ROUTINE(NAME(make_spd), n, A, lda) {
  NAME(make_symmetric)(call, n, A, lda);
  const auto a = call.in_place(A, lda, {n, n});
  for (Index i = 0; i < n; ++i) a(i, i) += static_cast<FELSIC_R>(n);
}
#endif

ROUTINE(FELSIC_NAME(lapackf77_, qpt01), m, n, k, A, AF, lda, tau, jpvt, work, lwork) {
  const Size size{*m, *n};
  k.require(*k >= 0 && *k <= size.least());
  return pivoted_qr_ratio<SCALAR>(call.in_place(A, {lda, *lda}, size), call.in_place(AF, {lda, *lda}, size),
                                  call.in_place(tau, {k, *k}, {*k, 1}), jpvt);
}
