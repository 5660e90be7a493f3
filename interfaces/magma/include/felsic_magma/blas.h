/* The BLAS on arrays on the device. The magmablas_ forms are the same routines.
 * Included once for each precision: see each_precision.h. */
/* clang-format off */
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, axpy),
  (magma_int_t n, FELSIC_T alpha, const FELSIC_T* dx, magma_int_t incx, FELSIC_T* dy, magma_int_t incy,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, copy),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, scal),
  (magma_int_t n, FELSIC_T alpha, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, swap),
  (magma_int_t n, FELSIC_T* dx, magma_int_t incx, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, swap),
  (magma_int_t n, FELSIC_T* dx, magma_int_t incx, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(FELSIC_R, FELSIC_NORM(magma_, nrm2),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(FELSIC_R, FELSIC_NORM(magma_, asum),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_i, amax),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(FELSIC_T, FELSIC_CONJ(magma_, dot),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, const FELSIC_T* dy, magma_int_t incy,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_CONJ(magma_, ger),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dx, magma_int_t incx, const FELSIC_T* dy,
   magma_int_t incy, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
#if FELSIC_IS_COMPLEX
FELSIC_ROUTINE(FELSIC_T, FELSIC_NAME(magma_, dotu),
  (magma_int_t n, const FELSIC_T* dx, magma_int_t incx, const FELSIC_T* dy, magma_int_t incy,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, geru),
  (magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dx, magma_int_t incx, const FELSIC_T* dy,
   magma_int_t incy, FELSIC_T* dA, magma_int_t ldda, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_BY_REAL(magma_, scal),
  (magma_int_t n, FELSIC_R alpha, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
#endif
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, gemv),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda,
   const FELSIC_T* dx, magma_int_t incx, FELSIC_T beta, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemv),
  (magma_trans_t trans, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda,
   const FELSIC_T* dx, magma_int_t incx, FELSIC_T beta, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magma_, mv),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dx,
   magma_int_t incx, FELSIC_T beta, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magmablas_, mv),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dx,
   magma_int_t incx, FELSIC_T beta, FELSIC_T* dy, magma_int_t incy, magma_queue_t queue))
FELSIC_ROUTINE(magma_int_t, FELSIC_HE(magmablas_, mv_work),
  (magma_uplo_t uplo, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dx,
   magma_int_t incx, FELSIC_T beta, FELSIC_T* dy, magma_int_t incy, FELSIC_T* dwork, magma_int_t lwork,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, trsv),
  (magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t n, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsv),
  (magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t n, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, gemm),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T beta, FELSIC_T* dC,
   magma_int_t lddc, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, gemm),
  (magma_trans_t transA, magma_trans_t transB, magma_int_t m, magma_int_t n, magma_int_t k, FELSIC_T alpha,
   const FELSIC_T* dA, magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T beta, FELSIC_T* dC,
   magma_int_t lddc, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magma_, mm),
  (magma_side_t side, magma_uplo_t uplo, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T beta, FELSIC_T* dC, magma_int_t lddc,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magmablas_, mm),
  (magma_side_t side, magma_uplo_t uplo, magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_T beta, FELSIC_T* dC, magma_int_t lddc,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magma_, rk),
  (magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, FELSIC_R alpha, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_R beta, FELSIC_T* dC, magma_int_t lddc, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magmablas_, rk),
  (magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, FELSIC_R alpha, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_R beta, FELSIC_T* dC, magma_int_t lddc, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magma_, r2k),
  (magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, FELSIC_T alpha, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_R beta, FELSIC_T* dC, magma_int_t lddc,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_HE(magmablas_, r2k),
  (magma_uplo_t uplo, magma_trans_t trans, magma_int_t n, magma_int_t k, FELSIC_T alpha, const FELSIC_T* dA,
   magma_int_t ldda, const FELSIC_T* dB, magma_int_t lddb, FELSIC_R beta, FELSIC_T* dC, magma_int_t lddc,
   magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, trmm),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trmm),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, trsm),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trsm),
  (magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t m, magma_int_t n,
   FELSIC_T alpha, const FELSIC_T* dA, magma_int_t ldda, FELSIC_T* dB, magma_int_t lddb, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magma_, trmv),
  (magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t n, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
FELSIC_ROUTINE(void, FELSIC_NAME(magmablas_, trmv),
  (magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag, magma_int_t n, const FELSIC_T* dA,
   magma_int_t ldda, FELSIC_T* dx, magma_int_t incx, magma_queue_t queue))
/* On arrays on the host, by the current device alone. */
FELSIC_ROUTINE(magma_int_t, FELSIC_NAME(magma_, trsm_m),
  (magma_int_t ngpu, magma_side_t side, magma_uplo_t uplo, magma_trans_t trans, magma_diag_t diag,
   magma_int_t m, magma_int_t n, FELSIC_T alpha, const FELSIC_T* A, magma_int_t lda, FELSIC_T* B,
   magma_int_t ldb))
/* clang-format on */
