/* Copies, norms and conversions of arrays on the device.
 * Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, lacpy),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, laset),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, FELSIC_T offdiag, FELSIC_T diagonal, FELSIC_T* dA,
   magma_int_t ldda, magma_queue_t queue))
/* Sets k diagonals of a triangle, the main one among them. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, laset_band),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T offdiag, FELSIC_T diagonal,
   FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, geadd),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, geadd2),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T beta,
   FELSIC_T* dB, magma_int_t lddb, magma_queue_t queue))
/* C = alpha op(A) + beta op(B), where C may be A or B. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, geam),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, FELSIC_T alpha,
   const FELSIC_T* dA, magma_int_t ldda, FELSIC_T beta, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T* dC,
   magma_int_t lddc, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, lascl),
  (magma_type_t type, magma_int_t kl, magma_int_t ku, FELSIC_R cfrom, FELSIC_R cto, magma_int_t m,
   magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue, magma_int_t* info))
/* These swap the rows of the matrix whose transpose is dAT, and so dAT's columns. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, laswp),
  (magma_int_t n, FELSIC_T* dAT, magma_int_t ldda, magma_int_t k1, magma_int_t k2, const magma_int_t* ipiv,
   magma_int_t inci, magma_queue_t queue))
/* Here d_ipiv begins with the pivot of row k1, and numbers that row 1. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, laswp2),
  (magma_int_t n, FELSIC_T* dAT, magma_int_t ldda, magma_int_t k1, magma_int_t k2, const magma_int_t* d_ipiv,
   magma_int_t inci, magma_queue_t queue))
/* Element (i, j) is dA[i * ldx + j * ldy], and one of the two steps is 1. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, laswpx),
  (magma_int_t n, FELSIC_T* dA, magma_int_t ldx, magma_int_t ldy, magma_int_t k1, magma_int_t k2,
   const magma_int_t* ipiv, magma_int_t inci, magma_queue_t queue))
/* Swaps each row i of A, from i1 to i2, with the row of B that is its pivot less `offset`, unless its pivot
 * is i. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, swapblk),
  (magma_order_t order, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb,
   magma_int_t i1, magma_int_t i2, const magma_int_t* ipiv, magma_int_t inci, magma_int_t offset,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, transpose),
  (magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dAT, magma_int_t lddat,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, transpose_inplace),
  (magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, symmetrize),
  (magma_uplo_t uplo, magma_int_t m, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, symmetrize_tiles),
  (magma_uplo_t uplo, magma_int_t m, FELSIC_T* dA, magma_int_t ldda, magma_int_t ntile, magma_int_t mstride,
   magma_int_t nstride, magma_queue_t queue))
FELSIC_ROUTINE(FELSIC_R, FELSIC_NAME(magmablas_, lange),
  (magma_norm_t norm, magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_R* dwork,
   magma_int_t lwork, magma_queue_t queue))
FELSIC_ROUTINE(FELSIC_R, FELSIC_LANHE(magmablas_),
  (magma_norm_t norm, magma_uplo_t uplo, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_R* dwork,
   magma_int_t lwork, magma_queue_t queue))
#if FELSIC_IS_COMPLEX
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, transpose_conj),
  (magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dAT, magma_int_t lddat,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, transpose_conj_inplace),
  (magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
#endif
#if FELSIC_IS_DOUBLE
/* `info` is 1 if an element overflows. */
FELSIC_ROUTINE(void, FELSIC_NARROW(magmablas_, lag2, ),
  (magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_SINGLE* dSA, magma_int_t lddsa,
   magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(void, FELSIC_NARROW(magmablas_, lat2, ),
  (magma_uplo_t uplo, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_SINGLE* dSA,
   magma_int_t lddsa, magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(void, FELSIC_WIDEN(magmablas_, lag2, ),
  (magma_int_t m, magma_int_t n, const FELSIC_SINGLE* dSA, magma_int_t lddsa, FELSIC_T* dA, magma_int_t ldda,
   magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(void, FELSIC_WIDEN(magmablas_, lat2, ),
  (magma_uplo_t uplo, magma_int_t n, const FELSIC_SINGLE* dSA, magma_int_t lddsa, FELSIC_T* dA,
   magma_int_t ldda, magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(void, FELSIC_NARROW(magmablas_, lag2, _sparse),
  (magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, FELSIC_SINGLE* dSA, magma_int_t lddsa,
   magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(void, FELSIC_WIDEN(magmablas_, lag2, _sparse),
  (magma_int_t m, magma_int_t n, const FELSIC_SINGLE* dSA, magma_int_t lddsa, FELSIC_T* dA, magma_int_t ldda,
   magma_queue_t queue, magma_int_t* info))
#endif
/* clang-format on */
