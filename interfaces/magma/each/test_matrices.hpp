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
