/* QR of many small matrices. Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf_batched),
  (magma_int_t m, magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dtau_array,
   magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf_batched_work),
  (magma_int_t m, magma_int_t n, FELSIC_T** dA_array, magma_int_t ldda, FELSIC_T** dtau_array,
   magma_int_t* info_array, void* device_work, magma_int_t* device_lwork, magma_int_t batchCount,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mqr_batched),
  (magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T** dA_array,
   magma_int_t ldda, FELSIC_T** dtau_array, FELSIC_T** dC_array, magma_int_t lddc, void* device_work,
   int64_t* device_lwork, magma_int_t* info_array, magma_int_t batchCount, magma_queue_t queue))
/* For m >= n and MagmaNoTrans. `info_array` is on the device, and the work array is not used. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gels_batched),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, FELSIC_T** dA_array, magma_int_t ldda,
   FELSIC_T** dB_array, magma_int_t lddb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info_array,
   magma_int_t batchCount, magma_queue_t queue))
/* clang-format on */
