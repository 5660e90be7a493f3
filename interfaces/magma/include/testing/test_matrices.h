/* Included once for each precision. */
/* clang-format off */
/* Mirrors the lower triangle. The second also adds n to the diagonal, which makes a uniform matrix definite. */
FELSIC_ROUTINE(void,
  FELSIC_PICK(magma_smake_symmetric, magma_dmake_symmetric, magma_cmake_hermitian, magma_zmake_hermitian),
  (magma_int_t n, FELSIC_T* A, magma_int_t lda))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, make_hpd), (magma_int_t n, FELSIC_T* A, magma_int_t lda))
#if FELSIC_IS_COMPLEX
/* Likewise, but they do not conjugate, and leave the diagonal complex. */
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, make_symmetric), (magma_int_t n, FELSIC_T* A, magma_int_t lda))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, make_spd), (magma_int_t n, FELSIC_T* A, magma_int_t lda))
#endif
/* The test ratio |A P - Q R| / (max(m, n) eps |A|) in the one norm, for the first k reflectors of geqp3 in
 * AF. */
FELSIC_ROUTINE(FELSIC_R, FELSIC_NAME(lapackf77_, qpt01),
  (const magma_int_t* m, const magma_int_t* n, const magma_int_t* k, const FELSIC_T* A, FELSIC_T* AF,
   const magma_int_t* lda, const FELSIC_T* tau, const magma_int_t* jpvt, FELSIC_T* work,
   const magma_int_t* lwork))
FELSIC_R FELSIC_LANHE(safe_lapackf77_)(
  const char* norm, const char* uplo, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_LANHE());
/* clang-format on */
