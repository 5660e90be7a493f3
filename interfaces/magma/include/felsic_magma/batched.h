/* Many small matrices in one call. Every array is on the device, and the calls only queue their work.
 * Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_batched),
  (magma_int_t m, magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, magma_int_t** ipiv_array,
   magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_batched),
  (magma_int_t m, magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrs_batched),
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda,
   magma_int_t** ipiv_array, FELSIC_T** dB_array, magma_int_t lddb, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_batched),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda, magma_int_t** ipiv_array,
   FELSIC_T** dB_array, magma_int_t lddb, magma_int_t* info_array, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_nopiv_batched),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dB_array,
   magma_int_t lddb, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
/* Pivots in place of a random butterfly transformation, and waits for the queue. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_rbt_batched),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dB_array,
   magma_int_t lddb, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getri_outofplace_batched),
  (magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, magma_int_t** ipiv_array, FELSIC_T** dinvA_array,
   magma_int_t lddia, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_batched),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrs_batched),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda,
   FELSIC_T** dB_array, magma_int_t lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, posv_batched),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda,
   FELSIC_T** dB_array, magma_int_t lddb, magma_int_t* info_array, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, lacpy_batched),
  (magma_uplo_t uplo, magma_int_t m, magma_int_t n, const FELSIC_T* const* dA_array, magma_int_t ldda,
   FELSIC_T** dB_array, magma_int_t lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, geadd_batched),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* const* dA_array, magma_int_t ldda,
   FELSIC_T** dB_array, magma_int_t lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, gemm_batched),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t ldda, const FELSIC_T* const* dB_array, magma_int_t lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t lddc, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_batched),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t ldda, const FELSIC_T* const* dB_array, magma_int_t lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t lddc, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_batched_strided),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* dA, magma_int_t ldda, magma_int_t strideA, const FELSIC_T* dB, magma_int_t lddb,
   magma_int_t strideB, FELSIC_T beta, FELSIC_T* dC, magma_int_t lddc, magma_int_t strideC,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_batched),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* const* dA_array,
   magma_int_t ldda, const FELSIC_T* const* dx_array, magma_int_t incx, FELSIC_T beta, FELSIC_T** dy_array,
   magma_int_t incy, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_batched_strided),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda,
   magma_int_t strideA, const FELSIC_T* dx, magma_int_t incx, magma_int_t stridex, FELSIC_T beta,
   FELSIC_T* dy, magma_int_t incy, magma_int_t stridey, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_batched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dB_array, magma_int_t lddb,
   magma_int_t batchCount, magma_queue_t queue))
/* The solutions go to X. It substitutes, so it neither reads nor writes the inverted blocks in dinvA_array. */
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_inv_outofplace_batched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t flag,
   magma_int_t m, magma_int_t n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dB_array,
   magma_int_t lddb, FELSIC_T** dX_array, magma_int_t lddx, FELSIC_T** dinvA_array, magma_int_t dinvA_length,
   FELSIC_T** dA_displ, FELSIC_T** dB_displ, FELSIC_T** dX_displ, FELSIC_T** dinvA_displ,
   magma_int_t resetozero, magma_int_t batchCount, magma_queue_t queue))
/* Pointer k is that of element (row, column) of the matrix that begins k strides after `input`. */
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, set_pointer),
  (FELSIC_T** output_array, FELSIC_T* input, magma_int_t lda, magma_int_t row, magma_int_t column,
   magma_int_t stride, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, displace_pointers),
  (FELSIC_T** output_array, FELSIC_T** input_array, magma_int_t lda, magma_int_t row, magma_int_t column,
   magma_int_t batchCount, magma_queue_t queue))
/* clang-format on */
