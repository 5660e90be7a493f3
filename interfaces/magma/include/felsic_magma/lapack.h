/* The routines of magma_lapack.h. Included once for each precision. */
/* clang-format off */
void FELSIC_NAME(lapackf77_, getrf)(
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* ipiv,
  magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, getrf));
void FELSIC_NAME(lapackf77_, getrs)(
  const char* trans, const magma_int_t* n, const magma_int_t* nrhs, const FELSIC_T* A, const magma_int_t* lda,
  const magma_int_t* ipiv, FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, getrs));
void FELSIC_NAME(lapackf77_, gesv)(
  const magma_int_t* n, const magma_int_t* nrhs, FELSIC_T* A, const magma_int_t* lda, magma_int_t* ipiv,
  FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gesv));
void FELSIC_NAME(lapackf77_, gbsv)(
  const magma_int_t* n, const magma_int_t* kl, const magma_int_t* ku, const magma_int_t* nrhs, FELSIC_T* AB,
  const magma_int_t* ldab, magma_int_t* ipiv, FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gbsv));
void FELSIC_NAME(lapackf77_, getri)(
  const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, const magma_int_t* ipiv, FELSIC_T* work,
  const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, getri));
void FELSIC_NAME(lapackf77_, potrf)(
  const char* uplo, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, potrf));
void FELSIC_NAME(lapackf77_, potrs)(
  const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, potrs));
void FELSIC_NAME(lapackf77_, posv)(
  const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, FELSIC_T* A, const magma_int_t* lda,
  FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, posv));
void FELSIC_NAME(lapackf77_, potri)(
  const char* uplo, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, potri));
void FELSIC_HE(lapackf77_, trf)(
  const char* uplo, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* ipiv,
  FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_HE(, trf));
void FELSIC_HE(lapackf77_, trs)(
  const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, const FELSIC_T* A, const magma_int_t* lda,
  const magma_int_t* ipiv, FELSIC_T* B, const magma_int_t* ldb, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_HE(, trs));
void FELSIC_HE(lapackf77_, sv)(
  const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, FELSIC_T* A, const magma_int_t* lda,
  magma_int_t* ipiv, FELSIC_T* B, const magma_int_t* ldb, FELSIC_T* work, const magma_int_t* lwork,
  magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_HE(, sv));
#if FELSIC_IS_COMPLEX
void FELSIC_SY(lapackf77_, sv)(
  const char* uplo, const magma_int_t* n, const magma_int_t* nrhs, FELSIC_T* A, const magma_int_t* lda,
  magma_int_t* ipiv, FELSIC_T* B, const magma_int_t* ldb, FELSIC_T* work, const magma_int_t* lwork,
  magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_SY(, sv));
#endif
void FELSIC_NAME(lapackf77_, trtri)(
  const char* uplo, const char* diag, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda,
  magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, trtri));
void FELSIC_NAME(lapackf77_, lauum)(
  const char* uplo, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lauum));
void FELSIC_NAME(lapackf77_, geqrf)(
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, FELSIC_T* tau,
  FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, geqrf));
void FELSIC_NAME(lapackf77_, gelqf)(
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, FELSIC_T* tau,
  FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gelqf));
void FELSIC_NAME(lapackf77_, gels)(
  const char* trans, const magma_int_t* m, const magma_int_t* n, const magma_int_t* nrhs, FELSIC_T* A,
  const magma_int_t* lda, FELSIC_T* B, const magma_int_t* ldb, FELSIC_T* work, const magma_int_t* lwork,
  magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gels));
void FELSIC_UN(lapackf77_, gqr)(
  const magma_int_t* m, const magma_int_t* n, const magma_int_t* k, FELSIC_T* A, const magma_int_t* lda,
  const FELSIC_T* tau, FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_UN(, gqr));
void FELSIC_UN(lapackf77_, mqr)(
  const char* side, const char* trans, const magma_int_t* m, const magma_int_t* n, const magma_int_t* k,
  FELSIC_T* A, const magma_int_t* lda, const FELSIC_T* tau, FELSIC_T* C, const magma_int_t* ldc,
  FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_UN(, mqr));
void FELSIC_UN(lapackf77_, glq)(
  const magma_int_t* m, const magma_int_t* n, const magma_int_t* k, FELSIC_T* A, const magma_int_t* lda,
  const FELSIC_T* tau, FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_UN(, glq));
void FELSIC_UN(lapackf77_, mlq)(
  const char* side, const char* trans, const magma_int_t* m, const magma_int_t* n, const magma_int_t* k,
  FELSIC_T* A, const magma_int_t* lda, const FELSIC_T* tau, FELSIC_T* C, const magma_int_t* ldc,
  FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_UN(, mlq));
void FELSIC_NAME(lapackf77_, larfg)(
  const magma_int_t* n, FELSIC_T* alpha, FELSIC_T* x, const magma_int_t* incx, FELSIC_T* tau)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, larfg));
void FELSIC_NAME(lapackf77_, larft)(
  const char* direct, const char* storev, const magma_int_t* n, const magma_int_t* k, const FELSIC_T* V,
  const magma_int_t* ldv, const FELSIC_T* tau, FELSIC_T* triangle, const magma_int_t* ldt)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, larft));
void FELSIC_NAME(lapackf77_, larfb)(
  const char* side, const char* trans, const char* direct, const char* storev, const magma_int_t* m,
  const magma_int_t* n, const magma_int_t* k, const FELSIC_T* V, const magma_int_t* ldv,
  const FELSIC_T* triangle, const magma_int_t* ldt, FELSIC_T* C, const magma_int_t* ldc, FELSIC_T* work,
  const magma_int_t* ldwork) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, larfb));
void FELSIC_NAME(lapackf77_, larnv)(
  const magma_int_t* idist, magma_int_t* iseed, const magma_int_t* n, FELSIC_T* x)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, larnv));
void FELSIC_NAME(lapackf77_, lacpy)(
  const char* uplo, const magma_int_t* m, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_T* B, const magma_int_t* ldb) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lacpy));
void FELSIC_NAME(lapackf77_, laset)(
  const char* uplo, const magma_int_t* m, const magma_int_t* n, const FELSIC_T* offdiag,
  const FELSIC_T* diagonal, FELSIC_T* A, const magma_int_t* lda) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, laset));
void FELSIC_NAME(lapackf77_, lascl)(
  const char* type, const magma_int_t* kl, const magma_int_t* ku, const FELSIC_R* cfrom, const FELSIC_R* cto,
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lascl));
void FELSIC_NAME(lapackf77_, laswp)(
  const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, const magma_int_t* k1, const magma_int_t* k2,
  const magma_int_t* ipiv, const magma_int_t* incx) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, laswp));
FELSIC_R FELSIC_NAME(lapackf77_, lange)(
  const char* norm, const magma_int_t* m, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lange));
FELSIC_R FELSIC_NAME(lapackf77_, lansy)(
  const char* norm, const char* uplo, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lansy));
FELSIC_R FELSIC_NAME(lapackf77_, lantr)(
  const char* norm, const char* uplo, const char* diag, const magma_int_t* m, const magma_int_t* n,
  const FELSIC_T* A, const magma_int_t* lda, FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lantr));
void FELSIC_NAME(blasf77_, axpy)(
  const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* x, const magma_int_t* incx, FELSIC_T* y,
  const magma_int_t* incy) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, axpy));
void FELSIC_NAME(blasf77_, copy)(
  const magma_int_t* n, const FELSIC_T* x, const magma_int_t* incx, FELSIC_T* y, const magma_int_t* incy)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, copy));
void FELSIC_NAME(blasf77_, scal)(
  const magma_int_t* n, const FELSIC_T* alpha, FELSIC_T* x, const magma_int_t* incx)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, scal));
void FELSIC_NAME(blasf77_, swap)(
  const magma_int_t* n, FELSIC_T* x, const magma_int_t* incx, FELSIC_T* y, const magma_int_t* incy)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, swap));
void FELSIC_CONJ(blasf77_, ger)(
  const magma_int_t* m, const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* x,
  const magma_int_t* incx, const FELSIC_T* y, const magma_int_t* incy, FELSIC_T* A, const magma_int_t* lda)
  FELSIC_MAGMA_SYMBOL(FELSIC_CONJ(, ger));
void FELSIC_NAME(blasf77_, gemv)(
  const char* trans, const magma_int_t* m, const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* A,
  const magma_int_t* lda, const FELSIC_T* x, const magma_int_t* incx, const FELSIC_T* beta, FELSIC_T* y,
  const magma_int_t* incy) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gemv));
void FELSIC_HE(blasf77_, mv)(
  const char* uplo, const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* A, const magma_int_t* lda,
  const FELSIC_T* x, const magma_int_t* incx, const FELSIC_T* beta, FELSIC_T* y, const magma_int_t* incy)
  FELSIC_MAGMA_SYMBOL(FELSIC_HE(, mv));
void FELSIC_NAME(blasf77_, trmv)(
  const char* uplo, const char* trans, const char* diag, const magma_int_t* n, const FELSIC_T* A,
  const magma_int_t* lda, FELSIC_T* x, const magma_int_t* incx) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, trmv));
void FELSIC_NAME(blasf77_, trsv)(
  const char* uplo, const char* trans, const char* diag, const magma_int_t* n, const FELSIC_T* A,
  const magma_int_t* lda, FELSIC_T* x, const magma_int_t* incx) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, trsv));
void FELSIC_NAME(blasf77_, gemm)(
  const char* transA, const char* transB, const magma_int_t* m, const magma_int_t* n, const magma_int_t* k,
  const FELSIC_T* alpha, const FELSIC_T* A, const magma_int_t* lda, const FELSIC_T* B, const magma_int_t* ldb,
  const FELSIC_T* beta, FELSIC_T* C, const magma_int_t* ldc) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, gemm));
void FELSIC_HE(blasf77_, mm)(
  const char* side, const char* uplo, const magma_int_t* m, const magma_int_t* n, const FELSIC_T* alpha,
  const FELSIC_T* A, const magma_int_t* lda, const FELSIC_T* B, const magma_int_t* ldb, const FELSIC_T* beta,
  FELSIC_T* C, const magma_int_t* ldc) FELSIC_MAGMA_SYMBOL(FELSIC_HE(, mm));
void FELSIC_HE(blasf77_, rk)(
  const char* uplo, const char* trans, const magma_int_t* n, const magma_int_t* k, const FELSIC_R* alpha,
  const FELSIC_T* A, const magma_int_t* lda, const FELSIC_R* beta, FELSIC_T* C, const magma_int_t* ldc)
  FELSIC_MAGMA_SYMBOL(FELSIC_HE(, rk));
void FELSIC_HE(blasf77_, r2k)(
  const char* uplo, const char* trans, const magma_int_t* n, const magma_int_t* k, const FELSIC_T* alpha,
  const FELSIC_T* A, const magma_int_t* lda, const FELSIC_T* B, const magma_int_t* ldb, const FELSIC_R* beta,
  FELSIC_T* C, const magma_int_t* ldc) FELSIC_MAGMA_SYMBOL(FELSIC_HE(, r2k));
void FELSIC_NAME(blasf77_, trmm)(
  const char* side, const char* uplo, const char* trans, const char* diag, const magma_int_t* m,
  const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* A, const magma_int_t* lda, FELSIC_T* B,
  const magma_int_t* ldb) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, trmm));
void FELSIC_NAME(blasf77_, trsm)(
  const char* side, const char* uplo, const char* trans, const char* diag, const magma_int_t* m,
  const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* A, const magma_int_t* lda, FELSIC_T* B,
  const magma_int_t* ldb) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, trsm));
magma_int_t FELSIC_NAME(blasf77_i, amax)(
  const magma_int_t* n, const FELSIC_T* x, const magma_int_t* incx) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(i, amax));
#if FELSIC_IS_COMPLEX
FELSIC_R FELSIC_NAME(lapackf77_, lanhe)(
  const char* norm, const char* uplo, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda,
  FELSIC_R* work) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lanhe));
void FELSIC_NAME(lapackf77_, lacgv)(
  const magma_int_t* n, FELSIC_T* x, const magma_int_t* incx) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lacgv));
void FELSIC_NAME(blasf77_, geru)(
  const magma_int_t* m, const magma_int_t* n, const FELSIC_T* alpha, const FELSIC_T* x,
  const magma_int_t* incx, const FELSIC_T* y, const magma_int_t* incy, FELSIC_T* A, const magma_int_t* lda)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, geru));
void FELSIC_BY_REAL(blasf77_, scal)(
  const magma_int_t* n, const FELSIC_R* alpha, FELSIC_T* x, const magma_int_t* incx)
  FELSIC_MAGMA_SYMBOL(FELSIC_BY_REAL(, scal));
void FELSIC_BY_REAL(blasf77_, rot)(
  const magma_int_t* n, FELSIC_T* x, const magma_int_t* incx, FELSIC_T* y, const magma_int_t* incy,
  const FELSIC_R* c, const FELSIC_R* s) FELSIC_MAGMA_SYMBOL(FELSIC_BY_REAL(, rot));
void FELSIC_NAME(lapackf77_, geqp3)(
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* jpvt,
  FELSIC_T* tau, FELSIC_T* work, const magma_int_t* lwork, FELSIC_R* rwork, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, geqp3));
#else
void FELSIC_NAME(blasf77_, rot)(
  const magma_int_t* n, FELSIC_T* x, const magma_int_t* incx, FELSIC_T* y, const magma_int_t* incy,
  const FELSIC_R* c, const FELSIC_R* s) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, rot));
void FELSIC_NAME(lapackf77_, geqp3)(
  const magma_int_t* m, const magma_int_t* n, FELSIC_T* A, const magma_int_t* lda, magma_int_t* jpvt,
  FELSIC_T* tau, FELSIC_T* work, const magma_int_t* lwork, magma_int_t* info)
  FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, geqp3));
FELSIC_R FELSIC_NAME(lapackf77_, lapy2)(
  const FELSIC_R* x, const FELSIC_R* y) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lapy2));
FELSIC_R FELSIC_NAME(lapackf77_, lamch)(
  const char* kind) FELSIC_MAGMA_SYMBOL(FELSIC_NAME(, lamch));
#endif
#if FELSIC_IS_DOUBLE
void FELSIC_NARROW(lapackf77_, lag2, )(
  const magma_int_t* m, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda, FELSIC_SINGLE* SA,
  const magma_int_t* ldsa, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NARROW(, lag2, ));
void FELSIC_NARROW(lapackf77_, lat2, )(
  const char* uplo, const magma_int_t* n, const FELSIC_T* A, const magma_int_t* lda, FELSIC_SINGLE* SA,
  const magma_int_t* ldsa, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_NARROW(, lat2, ));
void FELSIC_WIDEN(lapackf77_, lag2, )(
  const magma_int_t* m, const magma_int_t* n, const FELSIC_SINGLE* SA, const magma_int_t* ldsa, FELSIC_T* A,
  const magma_int_t* lda, magma_int_t* info) FELSIC_MAGMA_SYMBOL(FELSIC_WIDEN(, lag2, ));
#endif
/* clang-format on */
