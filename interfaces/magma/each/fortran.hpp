// Included once for each precision.
FORTRAN(FELSIC_NAME(magmaf_, malloc), FELSIC_NAME(magma_, malloc), pointer, n)
FORTRAN(FELSIC_NAME(magmaf_, malloc_cpu), FELSIC_NAME(magma_, malloc_cpu), pointer, n)
FORTRAN(FELSIC_NAME(magmaf_, malloc_pinned), FELSIC_NAME(magma_, malloc_pinned), pointer, n)
FORTRAN(FELSIC_NAME(magmaf_, setmatrix), FELSIC_NAME(magma_, setmatrix), m, n, A, lda, dB, lddb, queue)
FORTRAN(FELSIC_NAME(magmaf_, getmatrix), FELSIC_NAME(magma_, getmatrix), m, n, dA, ldda, B, ldb, queue)
FORTRAN(FELSIC_NAME(magmaf_, copymatrix), FELSIC_NAME(magma_, copymatrix), m, n, dA, ldda, dB, lddb, queue)
FORTRAN(FELSIC_NAME(magmaf_, setvector), FELSIC_NAME(magma_, setvector), n, x, incx, dy, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, getvector), FELSIC_NAME(magma_, getvector), n, dx, incx, y, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, copyvector), FELSIC_NAME(magma_, copyvector), n, dx, incx, dy, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, getrf), FELSIC_NAME(magma_, getrf), m, n, A, lda, ipiv, info)
FORTRAN(FELSIC_NAME(magmaf_, getrf_gpu), FELSIC_NAME(magma_, getrf_gpu), m, n, dA, ldda, ipiv, info)
FORTRAN(FELSIC_NAME(magmaf_, getrf_native), FELSIC_NAME(magma_, getrf_native), m, n, dA, ldda, ipiv, info)
FORTRAN(FELSIC_NAME(magmaf_, getrf_nopiv), FELSIC_NAME(magma_, getrf_nopiv), m, n, A, lda, info)
FORTRAN(FELSIC_NAME(magmaf_, getrf_nopiv_gpu), FELSIC_NAME(magma_, getrf_nopiv_gpu), m, n, dA, ldda, info)
FORTRAN(FELSIC_NAME(magmaf_, getrs_gpu), FELSIC_NAME(magma_, getrs_gpu), trans, n, nrhs, dA, ldda, ipiv, dB,
        lddb, info)
FORTRAN(FELSIC_NAME(magmaf_, getrs_nopiv_gpu), FELSIC_NAME(magma_, getrs_nopiv_gpu), trans, n, nrhs, dA, ldda,
        dB, lddb, info)
FORTRAN(FELSIC_NAME(magmaf_, gesv), FELSIC_NAME(magma_, gesv), n, nrhs, A, lda, ipiv, B, ldb, info)
FORTRAN(FELSIC_NAME(magmaf_, gesv_gpu), FELSIC_NAME(magma_, gesv_gpu), n, nrhs, dA, ldda, ipiv, dB, lddb,
        info)
FORTRAN(FELSIC_NAME(magmaf_, gesv_nopiv_gpu), FELSIC_NAME(magma_, gesv_nopiv_gpu), n, nrhs, dA, ldda, dB,
        lddb, info)
FORTRAN(FELSIC_NAME(magmaf_, getri_gpu), FELSIC_NAME(magma_, getri_gpu), n, dA, ldda, ipiv, dwork, lwork,
        info)
FORTRAN(FELSIC_NAME(magmaf_, potrf), FELSIC_NAME(magma_, potrf), uplo, n, A, lda, info)
FORTRAN(FELSIC_NAME(magmaf_, potrf_gpu), FELSIC_NAME(magma_, potrf_gpu), uplo, n, dA, ldda, info)
FORTRAN(FELSIC_NAME(magmaf_, potrf_native), FELSIC_NAME(magma_, potrf_native), uplo, n, dA, ldda, info)
FORTRAN(FELSIC_NAME(magmaf_, potrs_gpu), FELSIC_NAME(magma_, potrs_gpu), uplo, n, nrhs, dA, ldda, dB, lddb,
        info)
FORTRAN(FELSIC_NAME(magmaf_, posv), FELSIC_NAME(magma_, posv), uplo, n, nrhs, A, lda, B, ldb, info)
FORTRAN(FELSIC_NAME(magmaf_, posv_gpu), FELSIC_NAME(magma_, posv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb,
        info)
FORTRAN(FELSIC_NAME(magmaf_, potri), FELSIC_NAME(magma_, potri), uplo, n, A, lda, info)
FORTRAN(FELSIC_NAME(magmaf_, potri_gpu), FELSIC_NAME(magma_, potri_gpu), uplo, n, dA, ldda, info)
FORTRAN(FELSIC_NAME(magmaf_, trtri), FELSIC_NAME(magma_, trtri), uplo, diag, n, A, lda, info)
FORTRAN(FELSIC_NAME(magmaf_, trtri_gpu), FELSIC_NAME(magma_, trtri_gpu), uplo, diag, n, dA, ldda, info)
FORTRAN(FELSIC_HE(magmaf_, trf), FELSIC_HE(magma_, trf), uplo, n, A, lda, ipiv, info)
FORTRAN(FELSIC_HE(magmaf_, trf_gpu), FELSIC_HE(magma_, trf_gpu), uplo, n, dA, ldda, ipiv, info)
FORTRAN(FELSIC_HE(magmaf_, trs_gpu), FELSIC_HE(magma_, trs_gpu), uplo, n, nrhs, dA, ldda, ipiv, dB, lddb,
        info, queue)
FORTRAN(FELSIC_HE(magmaf_, sv), FELSIC_HE(magma_, sv), uplo, n, nrhs, A, lda, ipiv, B, ldb, info)
FORTRAN(FELSIC_HE(magmaf_, trf_nopiv), FELSIC_HE(magma_, trf_nopiv), uplo, n, A, lda, info)
FORTRAN(FELSIC_HE(magmaf_, trf_nopiv_gpu), FELSIC_HE(magma_, trf_nopiv_gpu), uplo, n, dA, ldda, info)
FORTRAN(FELSIC_HE(magmaf_, trs_nopiv_gpu), FELSIC_HE(magma_, trs_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB,
        lddb, info)
FORTRAN(FELSIC_HE(magmaf_, sv_nopiv_gpu), FELSIC_HE(magma_, sv_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb,
        info)
#if FELSIC_IS_COMPLEX
FORTRAN(FELSIC_SY(magmaf_, trf_nopiv_gpu), FELSIC_SY(magma_, trf_nopiv_gpu), uplo, n, dA, ldda, info)
FORTRAN(FELSIC_SY(magmaf_, trs_nopiv_gpu), FELSIC_SY(magma_, trs_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB,
        lddb, info)
FORTRAN(FELSIC_SY(magmaf_, sv_nopiv_gpu), FELSIC_SY(magma_, sv_nopiv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb,
        info)
#endif
FORTRAN(FELSIC_SI(magmablasf_, inertia), FELSIC_SI(magmablas_, inertia), uplo, n, dA, ldda, ipiv, dneig,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, diinertia), FELSIC_NAME(magmablas_, diinertia), n, dA, ldda, dneig, queue)
FORTRAN(FELSIC_HE(magmaf_get_, trf_nb), FELSIC_HE(magma_get_, trf_nb), n)
FORTRAN(FELSIC_HE(magmaf_get_, trf_nopiv_nb), FELSIC_HE(magma_get_, trf_nopiv_nb), n)
FORTRAN(FELSIC_NAME(magmaf_, geqrf), FELSIC_NAME(magma_, geqrf), m, n, A, lda, tau, work, lwork, info)
FORTRAN(FELSIC_NAME(magmaf_, geqrf2_gpu), FELSIC_NAME(magma_, geqrf2_gpu), m, n, dA, ldda, tau, info)
FORTRAN(FELSIC_NAME(magmaf_, geqrf_gpu), FELSIC_NAME(magma_, geqrf_gpu), m, n, dA, ldda, tau, dT, info)
FORTRAN(FELSIC_NAME(magmaf_, geqrf3_gpu), FELSIC_NAME(magma_, geqrf3_gpu), m, n, dA, ldda, tau, dT, info)
FORTRAN(FELSIC_NAME(magmaf_, geqrs_gpu), FELSIC_NAME(magma_, geqrs_gpu), m, n, nrhs, dA, ldda, tau, dT, dB,
        lddb, hwork, lwork, info)
FORTRAN(FELSIC_NAME(magmaf_, geqrs3_gpu), FELSIC_NAME(magma_, geqrs3_gpu), m, n, nrhs, dA, ldda, tau, dT, dB,
        lddb, hwork, lwork, info)
FORTRAN(FELSIC_NAME(magmaf_, gels), FELSIC_NAME(magma_, gels), trans, m, n, nrhs, A, lda, B, ldb, hwork,
        lwork, info)
FORTRAN(FELSIC_NAME(magmaf_, gels_gpu), FELSIC_NAME(magma_, gels_gpu), trans, m, n, nrhs, dA, ldda, dB, lddb,
        hwork, lwork, info)
FORTRAN(FELSIC_NAME(magmaf_, gels3_gpu), FELSIC_NAME(magma_, gels3_gpu), trans, m, n, nrhs, dA, ldda, dB,
        lddb, hwork, lwork, info)
FORTRAN(FELSIC_UN(magmaf_, gqr), FELSIC_UN(magma_, gqr), m, n, k, A, lda, tau, dT, nb, info)
FORTRAN(FELSIC_UN(magmaf_, gqr2), FELSIC_UN(magma_, gqr2), m, n, k, A, lda, tau, info)
FORTRAN(FELSIC_UN(magmaf_, gqr_gpu), FELSIC_UN(magma_, gqr_gpu), m, n, k, dA, ldda, tau, dT, nb, info)
FORTRAN(FELSIC_UN(magmaf_, mqr), FELSIC_UN(magma_, mqr), side, trans, m, n, k, A, lda, tau, C, ldc, work,
        lwork, info)
FORTRAN(FELSIC_UN(magmaf_, mqr_gpu), FELSIC_UN(magma_, mqr_gpu), side, trans, m, n, k, dA, ldda, tau, dC,
        lddc, hwork, lwork, dT, nb, info)
FORTRAN(FELSIC_UN(magmaf_, mqr2_gpu), FELSIC_UN(magma_, mqr2_gpu), side, trans, m, n, k, dA, ldda, tau, dC,
        lddc, wA, ldwa, info)
FORTRAN(FELSIC_NAME(magmaf_, larfb_gpu), FELSIC_NAME(magma_, larfb_gpu), side, trans, direct, storev, m, n, k,
        dV, lddv, dT, lddt, dC, lddc, dwork, ldwork, queue)
FORTRAN(FELSIC_NAME(magmaf_get_, getrf_nb), FELSIC_NAME(magma_get_, getrf_nb), m, n)
FORTRAN(FELSIC_NAME(magmaf_get_, getri_nb), FELSIC_NAME(magma_get_, getri_nb), n)
FORTRAN(FELSIC_NAME(magmaf_get_, potrf_nb), FELSIC_NAME(magma_get_, potrf_nb), n)
FORTRAN(FELSIC_NAME(magmaf_get_, geqrf_nb), FELSIC_NAME(magma_get_, geqrf_nb), m, n)
#if FELSIC_IS_DOUBLE
FORTRAN(FELSIC_MIXED(magmaf_, gesv_gpu), FELSIC_MIXED(magma_, gesv_gpu), trans, n, nrhs, dA, ldda, ipiv,
        dipiv, dB, lddb, dX, lddx, dworkd, dworks, iter, info)
FORTRAN(FELSIC_MIXED(magmaf_, posv_gpu), FELSIC_MIXED(magma_, posv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb,
        dX, lddx, dworkd, dworks, iter, info)
FORTRAN(FELSIC_MIXED(magmaf_, geqrsv_gpu), FELSIC_MIXED(magma_, geqrsv_gpu), m, n, nrhs, dA, ldda, dB, lddb,
        dX, lddx, iter, info)
#if !FELSIC_IS_COMPLEX
FORTRAN(magmaf_dsgesv_iteref_gpu, magma_dsgesv_iteref_gpu, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb,
        dX, lddx, dworkd, dworks, iter, info)
FORTRAN(magmaf_dhgesv_iteref_gpu, magma_dhgesv_iteref_gpu, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb,
        dX, lddx, dworkd, dworks, iter, info)
FORTRAN(magmaf_dshposv_gpu, magma_dshposv_gpu, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
FORTRAN(magmaf_dshposv_native, magma_dshposv_native, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
#endif
#endif
FORTRAN(FELSIC_NAME(magmablasf_, lacpy), FELSIC_NAME(magmablas_, lacpy), uplo, m, n, dA, ldda, dB, lddb,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, laset), FELSIC_NAME(magmablas_, laset), uplo, m, n, offdiag, diagonal, dA,
        ldda, queue)
FORTRAN(FELSIC_NAME(magmablasf_, geadd), FELSIC_NAME(magmablas_, geadd), m, n, alpha, dA, ldda, dB, lddb,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, geadd2), FELSIC_NAME(magmablas_, geadd2), m, n, alpha, dA, ldda, beta, dB,
        lddb, queue)
FORTRAN(FELSIC_NAME(magmablasf_, lascl), FELSIC_NAME(magmablas_, lascl), type, kl, ku, cfrom, cto, m, n, dA,
        ldda, queue, info)
FORTRAN(FELSIC_NAME(magmablasf_, laswp), FELSIC_NAME(magmablas_, laswp), n, dAT, ldda, k1, k2, ipiv, inci,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, transpose), FELSIC_NAME(magmablas_, transpose), m, n, dA, ldda, dAT, lddat,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, transpose_inplace), FELSIC_NAME(magmablas_, transpose_inplace), n, dA, ldda,
        queue)
FORTRAN(FELSIC_NAME(magmablasf_, symmetrize), FELSIC_NAME(magmablas_, symmetrize), uplo, m, dA, ldda, queue)
FORTRAN(FELSIC_NAME(magmablasf_, lange), FELSIC_NAME(magmablas_, lange), norm, m, n, dA, ldda, dwork, lwork,
        queue)
FORTRAN(FELSIC_LANHE(magmablasf_), FELSIC_LANHE(magmablas_), norm, uplo, n, dA, ldda, dwork, lwork, queue)
#if FELSIC_IS_DOUBLE
FORTRAN(FELSIC_NARROW(magmablasf_, lag2, ), FELSIC_NARROW(magmablas_, lag2, ), m, n, dA, ldda, dSA, lddsa,
        queue, info)
FORTRAN(FELSIC_NARROW(magmablasf_, lat2, ), FELSIC_NARROW(magmablas_, lat2, ), uplo, n, dA, ldda, dSA, lddsa,
        queue, info)
FORTRAN(FELSIC_WIDEN(magmablasf_, lag2, ), FELSIC_WIDEN(magmablas_, lag2, ), m, n, dSA, lddsa, dA, ldda,
        queue, info)
FORTRAN(FELSIC_WIDEN(magmablasf_, lat2, ), FELSIC_WIDEN(magmablas_, lat2, ), uplo, n, dSA, lddsa, dA, ldda,
        queue, info)
#endif
FORTRAN(FELSIC_NAME(magmaf_, axpy), FELSIC_NAME(magma_, axpy), n, alpha, dx, incx, dy, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, copy), FELSIC_NAME(magma_, copy), n, dx, incx, dy, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, scal), FELSIC_NAME(magma_, scal), n, alpha, dx, incx, queue)
FORTRAN(FELSIC_NAME(magmaf_, swap), FELSIC_NAME(magma_, swap), n, dx, incx, dy, incy, queue)
FORTRAN(FELSIC_NORM(magmaf_, nrm2), FELSIC_NORM(magma_, nrm2), n, dx, incx, queue)
FORTRAN(FELSIC_NORM(magmaf_, asum), FELSIC_NORM(magma_, asum), n, dx, incx, queue)
FORTRAN(FELSIC_NAME(magmaf_i, amax), FELSIC_NAME(magma_i, amax), n, dx, incx, queue)
FORTRAN(FELSIC_CONJ(magmaf_, dot), FELSIC_CONJ(magma_, dot), n, dx, incx, dy, incy, queue)
FORTRAN(FELSIC_NAME(magmaf_, gemv), FELSIC_NAME(magma_, gemv), trans, m, n, alpha, dA, ldda, dx, incx, beta,
        dy, incy, queue)
FORTRAN(FELSIC_NAME(magmablasf_, gemv), FELSIC_NAME(magmablas_, gemv), trans, m, n, alpha, dA, ldda, dx, incx,
        beta, dy, incy, queue)
FORTRAN(FELSIC_HE(magmaf_, mv), FELSIC_HE(magma_, mv), uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy,
        queue)
FORTRAN(FELSIC_NAME(magmaf_, trsv), FELSIC_NAME(magma_, trsv), uplo, trans, diag, n, dA, ldda, dx, incx,
        queue)
FORTRAN(FELSIC_NAME(magmaf_, gemm), FELSIC_NAME(magma_, gemm), transA, transB, m, n, k, alpha, dA, ldda, dB,
        lddb, beta, dC, lddc, queue)
FORTRAN(FELSIC_NAME(magmablasf_, gemm), FELSIC_NAME(magmablas_, gemm), transA, transB, m, n, k, alpha, dA,
        ldda, dB, lddb, beta, dC, lddc, queue)
FORTRAN(FELSIC_HE(magmaf_, mm), FELSIC_HE(magma_, mm), side, uplo, m, n, alpha, dA, ldda, dB, lddb, beta, dC,
        lddc, queue)
FORTRAN(FELSIC_HE(magmaf_, rk), FELSIC_HE(magma_, rk), uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc,
        queue)
FORTRAN(FELSIC_HE(magmaf_, r2k), FELSIC_HE(magma_, r2k), uplo, trans, n, k, alpha, dA, ldda, dB, lddb, beta,
        dC, lddc, queue)
FORTRAN(FELSIC_NAME(magmaf_, trmm), FELSIC_NAME(magma_, trmm), side, uplo, trans, diag, m, n, alpha, dA, ldda,
        dB, lddb, queue)
FORTRAN(FELSIC_NAME(magmaf_, trsm), FELSIC_NAME(magma_, trsm), side, uplo, trans, diag, m, n, alpha, dA, ldda,
        dB, lddb, queue)
FORTRAN(FELSIC_NAME(magmaf_, trmv), FELSIC_NAME(magma_, trmv), uplo, trans, diag, n, dA, ldda, dx, incx,
        queue)
FORTRAN(FELSIC_NAME(magmaf_, print), FELSIC_NAME(magma_, print), m, n, A, lda)
FORTRAN(FELSIC_NAME(magmaf_, print_gpu), FELSIC_NAME(magma_, print_gpu), m, n, dA, ldda, queue)
OFFSETS(FELSIC_NAME(magmaf_, off1d), FELSIC_NAME(magmaf_, off2d), FELSIC_T)
