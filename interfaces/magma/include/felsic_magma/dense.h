/* The solvers and factorizations. A name that begins with d is an array on the device, and any other is on
 * the host. A routine that takes no queue returns when it is done. None needs its workspace. Included once
 * for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* ipiv, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_native),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_expert_gpu_work),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info,
   magma_mode_t mode, magma_int_t nb, magma_int_t recnb, void* host_work, magma_int_t* lwork_host,
   void* device_work, magma_int_t* lwork_device, magma_event_t* events, magma_queue_t* queues))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrf_nopiv_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getf2_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_queue_t queue,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getf2_nopiv),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
#if !FELSIC_IS_DOUBLE && !FELSIC_IS_COMPLEX
FELSIC_ROUTINE(magma_int_t, magma_htgetrf_gpu,
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info))
#endif
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrs_gpu),
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda,
   const magma_int_t* ipiv, FELSIC_T* dB, magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrs_expert_gpu_work),
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda,
   const magma_int_t* ipiv, FELSIC_T* dB, magma_int_t lddb, magma_int_t* info, magma_mode_t mode,
   void* host_work, magma_int_t* lwork_host, void* device_work, magma_int_t* lwork_device,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getrs_nopiv_gpu),
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T* A, magma_int_t lda, magma_int_t* ipiv, FELSIC_T* B,
   magma_int_t ldb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_gpu),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_nopiv_gpu),
  (magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb,
   magma_int_t* info))
/* Pivots in place of a random butterfly transformation. A is not changed. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gesv_rbt),
  (magma_bool_t refine, magma_int_t n, magma_int_t nrhs, const FELSIC_T* A, magma_int_t lda, FELSIC_T* B,
   magma_int_t ldb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getri_gpu),
  (magma_int_t n, FELSIC_T* dA, magma_int_t ldda, const magma_int_t* ipiv, FELSIC_T* dwork, magma_int_t lwork,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, getri_expert_gpu_work),
  (magma_int_t n, FELSIC_T* dA, magma_int_t ldda, const magma_int_t* ipiv, magma_int_t* info,
   magma_mode_t mode, void* host_work, magma_int_t* lwork_host, void* device_work, magma_int_t* lwork_device,
   magma_queue_t* queues))

FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_native),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
/* Factors A, and leaves a copy of the result in dA. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_expert),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* A, magma_int_t lda, FELSIC_T* dA, magma_int_t ldda,
   magma_int_t* info, magma_queue_t* queues))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrf_expert_gpu_work),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info, magma_mode_t mode,
   magma_int_t nb, magma_int_t recnb, void* host_work, magma_int_t* lwork_host, void* device_work,
   magma_int_t* lwork_device, magma_event_t* events, magma_queue_t* queues))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potf2_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrs_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potrs_expert_gpu_work),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info, void* host_work, magma_int_t* lwork_host, void* device_work,
   magma_int_t* lwork_device, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, posv),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* A, magma_int_t lda, FELSIC_T* B,
   magma_int_t ldb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, posv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potri),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, potri_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, trtri),
  (magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, trtri_gpu),
  (magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, trtri_expert_gpu_work),
  (magma_uplo_t uplo, magma_diag_t diag, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info,
   void* host_work, magma_int_t* lwork_host, void* device_work, magma_int_t* lwork_device,
   magma_queue_t* queues))

FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trf),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* ipiv, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trf_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trs_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda,
   const magma_int_t* ipiv, FELSIC_T* dB, magma_int_t lddb, magma_int_t* info, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, sv),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* A, magma_int_t lda, magma_int_t* ipiv,
   FELSIC_T* B, magma_int_t ldb, magma_int_t* info))
/* P A P^T = L T L^H. T has hetrf_aasen_nb diagonals on each side of its main one, and lies in that band of
 * A. L begins with as many columns of the identity, and its others lie below the band, shifted left. */
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trf_aasen),
  (magma_uplo_t uplo, magma_int_t cpu_panel, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* ipiv,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trf_nopiv),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trf_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, trs_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_, sv_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
#if FELSIC_IS_COMPLEX
FELSIC_ROUTINE(magma_int_t, FELSIC_SY(magma_, trf_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_SY(magma_, trs_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_SY(magma_, sv_nopiv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB,
   magma_int_t lddb, magma_int_t* info))
#endif
/* dneig gets the numbers of positive, negative and zero eigenvalues of D. */
FELSIC_ROUTINE(magma_int_t, FELSIC_SI(magmablas_, inertia),
  (magma_uplo_t uplo, magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, const magma_int_t* ipiv, int* dneig,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magmablas_, diinertia),
  (magma_int_t n, const FELSIC_T* dA, magma_int_t ldda, int* dneig, magma_queue_t queue))
#if !FELSIC_IS_COMPLEX
/* From the factors of sytrf. The digits of `job`, where not 0, ask for the inertia (hundreds), the determinant
 * det[0] 10^det[1] (tens), and the inverse in A's triangle (units). */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, sidi),
  (magma_uplo_t uplo, FELSIC_T* A, magma_int_t lda, magma_int_t n, const magma_int_t* ipiv, FELSIC_T* det,
   magma_int_t* inert, FELSIC_T* work, magma_int_t job, magma_int_t* info))
#endif
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_get_, trf_nb), (magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_get_, trf_nopiv_nb), (magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magma_get_, trf_aasen_nb), (magma_int_t n))

FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, FELSIC_T* tau, FELSIC_T* work,
   magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf2_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* tau, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqr2_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dtau, FELSIC_R* dwork,
   magma_queue_t queue, magma_int_t* info))
/* Also write dT, nb by 2 min(m, n): each block's T, and then each diagonal block of R, which geqrf_gpu inverts. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* tau, FELSIC_T* dT,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf3_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* tau, FELSIC_T* dT,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrf_expert_gpu_work),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* tau, FELSIC_T* dT,
   magma_int_t* info, magma_mode_t mode, magma_int_t nb, void* host_work, magma_int_t* lwork_host,
   void* device_work, magma_int_t* lwork_device, magma_queue_t* queues))
#if FELSIC_IS_COMPLEX
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqp3),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* jpvt, FELSIC_T* tau,
   FELSIC_T* work, magma_int_t lwork, FELSIC_R* rwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqp3_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* jpvt, FELSIC_T* dtau,
   FELSIC_T* dwork, magma_int_t lwork, FELSIC_R* rwork, magma_int_t* info))
#else
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqp3),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, magma_int_t* jpvt, FELSIC_T* tau,
   FELSIC_T* work, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqp3_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* jpvt, FELSIC_T* dtau,
   FELSIC_T* dwork, magma_int_t lwork, magma_int_t* info))
#endif
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqp3_expert_gpu_work),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, magma_int_t* jpvt, FELSIC_T* dtau,
   void* host_work, magma_int_t* lwork_host, void* device_work, magma_int_t* lwork_device, magma_int_t* info,
   magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrs_gpu),
  (magma_int_t m, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* tau,
   const FELSIC_T* dT, FELSIC_T* dB, magma_int_t lddb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, geqrs3_gpu),
  (magma_int_t m, magma_int_t n, magma_int_t nrhs, const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* tau,
   const FELSIC_T* dT, FELSIC_T* dB, magma_int_t lddb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gels),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, FELSIC_T* A, magma_int_t lda,
   FELSIC_T* B, magma_int_t ldb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gels_gpu),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda,
   FELSIC_T* dB, magma_int_t lddb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gels3_gpu),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda,
   FELSIC_T* dB, magma_int_t lddb, FELSIC_T* hwork, magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, gqr),
  (magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T* A, magma_int_t lda, const FELSIC_T* tau,
   const FELSIC_T* dT, magma_int_t nb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, gqr_m),
  (magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T* A, magma_int_t lda, const FELSIC_T* tau,
   const FELSIC_T* triangles, magma_int_t nb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, gqr2),
  (magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T* A, magma_int_t lda, const FELSIC_T* tau,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, gqr_gpu),
  (magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* tau,
   const FELSIC_T* dT, magma_int_t nb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mqr),
  (magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, const FELSIC_T* A,
   magma_int_t lda, const FELSIC_T* tau, FELSIC_T* C, magma_int_t ldc, FELSIC_T* work, magma_int_t lwork,
   magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mqr_m),
  (magma_int_t ngpu, magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k,
   const FELSIC_T* A, magma_int_t lda, const FELSIC_T* tau, FELSIC_T* C, magma_int_t ldc, FELSIC_T* work,
   magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mqr_gpu),
  (magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* tau, FELSIC_T* dC, magma_int_t lddc, FELSIC_T* hwork, magma_int_t lwork,
   const FELSIC_T* dT, magma_int_t nb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mqr2_gpu),
  (magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* tau, FELSIC_T* dC, magma_int_t lddc, const FELSIC_T* wA,
   magma_int_t ldwa, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, larfb_gpu),
  (magma_side_t side, magma_trans_t trans, magma_direct_t direct, magma_storev_t storev, magma_int_t m,
   magma_int_t n, magma_int_t k, const FELSIC_T* dV, magma_int_t lddv, const FELSIC_T* dT, magma_int_t lddt,
   FELSIC_T* dC, magma_int_t lddc, FELSIC_T* dwork, magma_int_t ldwork, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, larfb_gpu_gemm),
  (magma_side_t side, magma_trans_t trans, magma_direct_t direct, magma_storev_t storev, magma_int_t m,
   magma_int_t n, magma_int_t k, const FELSIC_T* dV, magma_int_t lddv, const FELSIC_T* dT, magma_int_t lddt,
   FELSIC_T* dC, magma_int_t lddc, FELSIC_T* dwork, magma_int_t ldwork, FELSIC_T* dworkvt,
   magma_int_t ldworkvt, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, larfg),
  (magma_int_t n, FELSIC_T* dalpha, FELSIC_T* dx, magma_int_t incx, FELSIC_T* dtau, magma_queue_t queue))

FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gelqf),
  (magma_int_t m, magma_int_t n, FELSIC_T* A, magma_int_t lda, FELSIC_T* tau, FELSIC_T* work,
   magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, gelqf_gpu),
  (magma_int_t m, magma_int_t n, FELSIC_T* dA, magma_int_t ldda, FELSIC_T* tau, FELSIC_T* work,
   magma_int_t lwork, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, glq),
  (magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T* A, magma_int_t lda, const FELSIC_T* tau,
   const FELSIC_T* dT, magma_int_t nb, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_UN(magma_, mlq),
  (magma_side_t side, magma_trans_t trans, magma_int_t m, magma_int_t n, magma_int_t k, const FELSIC_T* A,
   magma_int_t lda, const FELSIC_T* tau, FELSIC_T* C, magma_int_t ldc, FELSIC_T* work, magma_int_t lwork,
   magma_int_t* info))

/* Only geqrf's block size has an effect. The others are for sizing workspace. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, getrf_nb),
  (magma_int_t m, magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, getrf_native_nb),
  (magma_int_t m, magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, getri_nb),
  (magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, potrf_nb),
  (magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, geqrf_nb),
  (magma_int_t m, magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, geqp3_nb),
  (magma_int_t m, magma_int_t n))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_get_, gelqf_nb),
  (magma_int_t m, magma_int_t n))
#if FELSIC_IS_DOUBLE
/* `iter` counts the corrections. Or the answer is from double precision, whose factors are then in dA and ipiv:
 * -3 if the single-precision factorization broke down, and -31 if refinement did not converge.
 * Otherwise ipiv has the pivots of the single-precision factors. Unless dipiv is null, it gets the order,
 * from 0, into which the swaps put the rows, or for a transposed solve the inverse of that order. */
FELSIC_ROUTINE(magma_int_t, FELSIC_MIXED(magma_, gesv_gpu),
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv,
   magma_int_t* dipiv, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd,
   FELSIC_SINGLE* dworks, magma_int_t* iter, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_MIXED(magma_, posv_gpu),
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB,
   magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd, FELSIC_SINGLE* dworks,
   magma_int_t* iter, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, FELSIC_MIXED(magma_, geqrsv_gpu),
  (magma_int_t m, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB,
   magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, magma_int_t* iter, magma_int_t* info))
#if !FELSIC_IS_COMPLEX
FELSIC_ROUTINE(magma_int_t, magma_dsgesv_iteref_gpu,
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv,
   magma_int_t* dipiv, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd,
   FELSIC_SINGLE* dworks, magma_int_t* iter, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, magma_dhgesv_iteref_gpu,
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv,
   magma_int_t* dipiv, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd,
   FELSIC_SINGLE* dworks, magma_int_t* iter, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, magma_dshposv_gpu,
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB,
   magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, magma_int_t* iter, magma_int_t* info))
FELSIC_ROUTINE(magma_int_t, magma_dshposv_native,
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB,
   magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, magma_int_t* iter, magma_int_t* info))
/* These two ignore how they are told to factor and refine. `seconds` is for the whole solve. */
FELSIC_ROUTINE(magma_int_t, magma_dxgesv_gmres_gpu,
  (magma_trans_t trans, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, magma_int_t* ipiv,
   magma_int_t* dipiv, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd,
   FELSIC_SINGLE* dworks, magma_refinement_t factorization, magma_refinement_t refinement, magma_int_t* iter,
   magma_int_t* info, real_Double_t* seconds))
FELSIC_ROUTINE(magma_int_t, magma_dshposv_gpu_expert,
  (magma_uplo_t uplo, magma_int_t n, magma_int_t nrhs, FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB,
   magma_int_t lddb, FELSIC_T* dX, magma_int_t lddx, FELSIC_T* dworkd, FELSIC_SINGLE* dworks,
   magma_int_t* iter, magma_mode_t mode, magma_int_t use_gmres, magma_int_t preprocess, float cn, float theta,
   magma_int_t* info))
#endif
#endif
/* clang-format on */
