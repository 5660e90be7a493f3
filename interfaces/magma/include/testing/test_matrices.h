/* Included once for each precision. */
/* clang-format off */
/* Mirrors the lower triangle. The second also adds n to the diagonal, which makes a uniform matrix definite. */
FELSIC_ROUTINE(void,
  FELSIC_PICK(magma_smake_symmetric, magma_dmake_symmetric, magma_cmake_hermitian, magma_zmake_hermitian),
  (magma_int_t n, FELSIC_T* A, magma_int_t lda))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, make_hpd), (magma_int_t n, FELSIC_T* A, magma_int_t lda))
FELSIC_R FELSIC_LANHE(safe_lapackf77_)(
  const char* norm, const char* uplo, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_LANHE());
/* clang-format on */
