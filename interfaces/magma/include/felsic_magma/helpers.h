/* Small services on the host.
 * Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, print),
  (magma_int_t m, magma_int_t n, const FELSIC_T* A, magma_int_t lda))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, print_gpu),
  (magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
/* These return how many elements are NaN or infinite. Either count may be null. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, nan_inf),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, const FELSIC_T* A, magma_int_t lda, magma_int_t* cnt_nan,
   magma_int_t* cnt_inf))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, nan_inf_gpu),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda,
   magma_int_t* cnt_nan, magma_int_t* cnt_inf, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _isnan),
  (FELSIC_T x))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _isinf),
  (FELSIC_T x))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, _isnan_inf),
  (FELSIC_T x))
FELSIC_ROUTINE(FELSIC_T, FELSIC_NAME(magma_, sqrt),
  (FELSIC_T x))
/* The least value that holds no less than `lwork`. */
FELSIC_ROUTINE(FELSIC_T, FELSIC_NAME(magma_, make_lwork),
  (magma_int_t lwork))
FELSIC_ROUTINE(FELSIC_R, FELSIC_NORM(magma_cblas_, asum),
  (magma_int_t n, const FELSIC_T* x, magma_int_t incx))
FELSIC_ROUTINE(FELSIC_R, FELSIC_NORM(magma_cblas_, nrm2),
  (magma_int_t n, const FELSIC_T* x, magma_int_t incx))
FELSIC_ROUTINE(FELSIC_T, FELSIC_CONJ(magma_cblas_, dot),
  (magma_int_t n, const FELSIC_T* x, magma_int_t incx, const FELSIC_T* y, magma_int_t incy))
#if FELSIC_IS_COMPLEX
FELSIC_ROUTINE(FELSIC_T, FELSIC_NAME(magma_cblas_, dotu),
  (magma_int_t n, const FELSIC_T* x, magma_int_t incx, const FELSIC_T* y, magma_int_t incy))
#endif
/* One matrix after another, as a reference for the batched routines. */
FELSIC_ROUTINE(void, FELSIC_NAME(blas_, lacpy_batched),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, const FELSIC_T* const* hA_array, magma_int_t lda,
   FELSIC_T** hB_array, magma_int_t ldb, magma_int_t batchCount))
FELSIC_ROUTINE(void, FELSIC_NAME(blas_, gemm_batched),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* const* hA_array, magma_int_t lda, const FELSIC_T* const* hB_array, magma_int_t ldb,
   FELSIC_T beta, FELSIC_T** hC_array, magma_int_t ldc, magma_int_t batchCount))
FELSIC_ROUTINE(void, FELSIC_NAME(blas_, trsm_batched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, FELSIC_T** hA_array, magma_int_t lda, FELSIC_T** hB_array, magma_int_t ldb,
   magma_int_t batchCount))
/* clang-format on */
