/* Batches whose matrices differ in size. Every array is on the device, the sizes too. A routine whose name
 * ends in
 * `_max_nocheck` or `_max_nocheck_work` only queues its work. The others first wait to read and check the
 * sizes. Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(void, FELSIC_NAME(magma_get_, getrf_vbatched_nbparam),
  (magma_int_t max_m, magma_int_t max_n, magma_int_t* nb, magma_int_t* recnb))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_vbatched),
  (magma_int_t* m, magma_int_t* n, FELSIC_T** dA_array, magma_int_t* ldda, magma_int_t** ipiv_array,
   magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_vbatched_max_nocheck),
  (magma_int_t* m, magma_int_t* n, magma_int_t* minmn, magma_int_t max_m, magma_int_t max_n,
   magma_int_t max_minmn, magma_int_t max_mxn, magma_int_t nb, magma_int_t recnb, FELSIC_T** dA_array,
   magma_int_t* ldda, magma_int_t** ipiv_array, magma_int_t** pivinfo_array, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_vbatched_max_nocheck_work),
  (magma_int_t* m, magma_int_t* n, magma_int_t max_m, magma_int_t max_n, magma_int_t max_minmn,
   magma_int_t max_mxn, FELSIC_T** dA_array, magma_int_t* ldda, magma_int_t** ipiv_array,
   magma_int_t* info_array, void* work, magma_int_t* lwork, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_vbatched),
  (magma_int_t* m, magma_int_t* n, FELSIC_T** dA_array, magma_int_t* ldda, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_expert_vbatched),
  (magma_int_t* m, magma_int_t* n, FELSIC_T** dA_array, magma_int_t* ldda, FELSIC_R* dtol_array, FELSIC_R eps,
   magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_vbatched_max_nocheck),
  (magma_int_t* m, magma_int_t* n, magma_int_t* minmn, magma_int_t max_m, magma_int_t max_n,
   magma_int_t max_minmn, magma_int_t max_mxn, magma_int_t nb, magma_int_t recnb, FELSIC_T** dA_array,
   magma_int_t* ldda, FELSIC_R* dtol_array, FELSIC_R eps, magma_int_t* info_array, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_vbatched_max_nocheck_work),
  (magma_int_t* m, magma_int_t* n, magma_int_t max_m, magma_int_t max_n, magma_int_t max_minmn,
   magma_int_t max_mxn, FELSIC_T** dA_array, magma_int_t* ldda, FELSIC_R* dtol_array, FELSIC_R eps,
   magma_int_t* info_array, void* work, magma_int_t* lwork, magma_int_t batchCount, magma_queue_t queue))
/* MAGMA 2.9 has no such routine. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrs_vbatched),
  (magma_trans_t trans, magma_int_t* n, magma_int_t* nrhs, FELSIC_T** dA_array, magma_int_t* ldda,
   magma_int_t** ipiv_array, FELSIC_T** dB_array, magma_int_t* lddb, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_vbatched),
  (magma_uplo_t uplo, magma_int_t* n, FELSIC_T** dA_array, magma_int_t* ldda, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_vbatched_max_nocheck),
  (magma_uplo_t uplo, magma_int_t* n, FELSIC_T** dA_array, magma_int_t* ldda, magma_int_t* info_array,
   magma_int_t batchCount, magma_int_t max_n, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_vbatched),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t* m, magma_int_t* n, magma_int_t* k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t* ldda, const FELSIC_T* const* dB_array, magma_int_t* lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t* lddc, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_vbatched_nocheck),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t* m, magma_int_t* n, magma_int_t* k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t* ldda, const FELSIC_T* const* dB_array, magma_int_t* lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t* lddc, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_vbatched_max),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t* m, magma_int_t* n, magma_int_t* k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t* ldda, const FELSIC_T* const* dB_array, magma_int_t* lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t* lddc, magma_int_t max_m, magma_int_t max_n,
   magma_int_t max_k, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm_vbatched_max_nocheck),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t* m, magma_int_t* n, magma_int_t* k, FELSIC_T alpha,
   const FELSIC_T* const* dA_array, magma_int_t* ldda, const FELSIC_T* const* dB_array, magma_int_t* lddb,
   FELSIC_T beta, FELSIC_T** dC_array, magma_int_t* lddc, magma_int_t max_m, magma_int_t max_n,
   magma_int_t max_k, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_vbatched),
  (magma_trans_t trans, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array,
   magma_int_t* ldda, FELSIC_T** dx_array, magma_int_t* incx, FELSIC_T beta, FELSIC_T** dy_array,
   magma_int_t* incy, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_vbatched_nocheck),
  (magma_trans_t trans, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array,
   magma_int_t* ldda, FELSIC_T** dx_array, magma_int_t* incx, FELSIC_T beta, FELSIC_T** dy_array,
   magma_int_t* incy, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_vbatched_max),
  (magma_trans_t trans, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array,
   magma_int_t* ldda, FELSIC_T** dx_array, magma_int_t* incx, FELSIC_T beta, FELSIC_T** dy_array,
   magma_int_t* incy, magma_int_t batchCount, magma_int_t max_m, magma_int_t max_n, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv_vbatched_max_nocheck),
  (magma_trans_t trans, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array,
   magma_int_t* ldda, FELSIC_T** dx_array, magma_int_t* incx, FELSIC_T beta, FELSIC_T** dy_array,
   magma_int_t* incy, magma_int_t batchCount, magma_int_t max_m, magma_int_t max_n, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_vbatched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t* m,
   magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda, FELSIC_T** dB_array,
   magma_int_t* lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_vbatched_nocheck),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t* m,
   magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda, FELSIC_T** dB_array,
   magma_int_t* lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_vbatched_max),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t max_m,
   magma_int_t max_n, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda,
   FELSIC_T** dB_array, magma_int_t* lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_vbatched_max_nocheck),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t max_m,
   magma_int_t max_n, magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda,
   FELSIC_T** dB_array, magma_int_t* lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_inv_vbatched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t* m,
   magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda, FELSIC_T** dB_array,
   magma_int_t* lddb, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm_inv_outofplace_vbatched),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t flag,
   magma_int_t* m, magma_int_t* n, FELSIC_T alpha, FELSIC_T** dA_array, magma_int_t* ldda,
   FELSIC_T** dB_array, magma_int_t* lddb, FELSIC_T** dX_array, magma_int_t* lddx, FELSIC_T** dinvA_array,
   magma_int_t* dinvA_length, FELSIC_T** dA_displ, FELSIC_T** dB_displ, FELSIC_T** dX_displ,
   FELSIC_T** dinvA_displ, magma_int_t resetozero, magma_int_t batchCount, magma_int_t max_m,
   magma_int_t max_n, magma_queue_t queue))
/* clang-format on */
