! The routines of the module magma. Included once for each precision.
integer function NAME(magmaf_,LETTER,malloc)(pointer, n)
  integer(8) :: pointer
  integer :: n
end
integer function NAME(magmaf_,LETTER,malloc_cpu)(pointer, n)
  integer(8) :: pointer
  integer :: n
end
integer function NAME(magmaf_,LETTER,malloc_pinned)(pointer, n)
  integer(8) :: pointer
  integer :: n
end
subroutine NAME(magmaf_,LETTER,setmatrix)(m, n, A, lda, dB, lddb, queue)
  integer :: m, n, lda, lddb
  SCALAR :: A(*)
  integer(8) :: dB, queue
end
subroutine NAME(magmaf_,LETTER,getmatrix)(m, n, dA, ldda, B, ldb, queue)
  integer :: m, n, ldda, ldb
  integer(8) :: dA, queue
  SCALAR :: B(*)
end
subroutine NAME(magmaf_,LETTER,copymatrix)(m, n, dA, ldda, dB, lddb, queue)
  integer :: m, n, ldda, lddb
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmaf_,LETTER,setvector)(n, x, incx, dy, incy, queue)
  integer :: n, incx, incy
  SCALAR :: x(*)
  integer(8) :: dy, queue
end
subroutine NAME(magmaf_,LETTER,getvector)(n, dx, incx, y, incy, queue)
  integer :: n, incx, incy
  integer(8) :: dx, queue
  SCALAR :: y(*)
end
subroutine NAME(magmaf_,LETTER,copyvector)(n, dx, incx, dy, incy, queue)
  integer :: n, incx, incy
  integer(8) :: dx, dy, queue
end
subroutine NAME(magmaf_,LETTER,getrf)(m, n, A, lda, ipiv, info)
  integer :: m, n, lda, ipiv(*), info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,getrf_gpu)(m, n, dA, ldda, ipiv, info)
  integer :: m, n, ldda, ipiv(*), info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,getrf_native)(m, n, dA, ldda, ipiv, info)
  integer :: m, n, ldda, ipiv(*), info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,getrf_nopiv)(m, n, A, lda, info)
  integer :: m, n, lda, info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,getrf_nopiv_gpu)(m, n, dA, ldda, info)
  integer :: m, n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,getrs_gpu)(trans, n, nrhs, dA, ldda, ipiv, dB, lddb, info)
  character :: trans
  integer :: n, nrhs, ldda, ipiv(*), lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,getrs_nopiv_gpu)(trans, n, nrhs, dA, ldda, dB, lddb, info)
  character :: trans
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,gesv)(n, nrhs, A, lda, ipiv, B, ldb, info)
  integer :: n, nrhs, lda, ipiv(*), ldb, info
  SCALAR :: A(*), B(*)
end
subroutine NAME(magmaf_,LETTER,gesv_gpu)(n, nrhs, dA, ldda, ipiv, dB, lddb, info)
  integer :: n, nrhs, ldda, ipiv(*), lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,gesv_nopiv_gpu)(n, nrhs, dA, ldda, dB, lddb, info)
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,getri_gpu)(n, dA, ldda, ipiv, dwork, lwork, info)
  integer :: n, ldda, ipiv(*), lwork, info
  integer(8) :: dA, dwork
end
subroutine NAME(magmaf_,LETTER,potrf)(uplo, n, A, lda, info)
  character :: uplo
  integer :: n, lda, info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,potrf_gpu)(uplo, n, dA, ldda, info)
  character :: uplo
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,potrf_native)(uplo, n, dA, ldda, info)
  character :: uplo
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,potrs_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,posv)(uplo, n, nrhs, A, lda, B, ldb, info)
  character :: uplo
  integer :: n, nrhs, lda, ldb, info
  SCALAR :: A(*), B(*)
end
subroutine NAME(magmaf_,LETTER,posv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,potri)(uplo, n, A, lda, info)
  character :: uplo
  integer :: n, lda, info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,potri_gpu)(uplo, n, dA, ldda, info)
  character :: uplo
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,trtri)(uplo, diag, n, A, lda, info)
  character :: uplo, diag
  integer :: n, lda, info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,trtri_gpu)(uplo, diag, n, dA, ldda, info)
  character :: uplo, diag
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,HERMITIAN,trf)(uplo, n, A, lda, ipiv, info)
  character :: uplo
  integer :: n, lda, ipiv(*), info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,HERMITIAN,trf_gpu)(uplo, n, dA, ldda, ipiv, info)
  character :: uplo
  integer :: n, ldda, ipiv(*), info
  integer(8) :: dA
end
subroutine NAME(magmaf_,HERMITIAN,trs_gpu)(uplo, n, nrhs, dA, ldda, ipiv, dB, lddb, info, queue)
  character :: uplo
  integer :: n, nrhs, ldda, ipiv(*), lddb, info
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmaf_,HERMITIAN,sv)(uplo, n, nrhs, A, lda, ipiv, B, ldb, info)
  character :: uplo
  integer :: n, nrhs, lda, ipiv(*), ldb, info
  SCALAR :: A(*), B(*)
end
subroutine NAME(magmaf_,HERMITIAN,trf_nopiv)(uplo, n, A, lda, info)
  character :: uplo
  integer :: n, lda, info
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,HERMITIAN,trf_nopiv_gpu)(uplo, n, dA, ldda, info)
  character :: uplo
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,HERMITIAN,trs_nopiv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,HERMITIAN,sv_nopiv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
#if IS_COMPLEX
subroutine NAME(magmaf_,LETTER,sytrf_nopiv_gpu)(uplo, n, dA, ldda, info)
  character :: uplo
  integer :: n, ldda, info
  integer(8) :: dA
end
subroutine NAME(magmaf_,LETTER,sytrs_nopiv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
subroutine NAME(magmaf_,LETTER,sysv_nopiv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, info
  integer(8) :: dA, dB
end
#endif
integer function NAME(magmablasf_,INDEFINITE,inertia)(uplo, n, dA, ldda, ipiv, dneig, queue)
  character :: uplo
  integer :: n, ldda, ipiv(*)
  integer(8) :: dA, dneig, queue
end
integer function NAME(magmablasf_,LETTER,diinertia)(n, dA, ldda, dneig, queue)
  integer :: n, ldda
  integer(8) :: dA, dneig, queue
end
integer function NAME(magmaf_get_,HERMITIAN,trf_nb)(n)
  integer :: n
end
integer function NAME(magmaf_get_,HERMITIAN,trf_nopiv_nb)(n)
  integer :: n
end
subroutine NAME(magmaf_,LETTER,geqrf)(m, n, A, lda, tau, work, lwork, info)
  integer :: m, n, lda, lwork, info
  SCALAR :: A(*), tau(*), work(*)
end
subroutine NAME(magmaf_,LETTER,geqrf2_gpu)(m, n, dA, ldda, tau, info)
  integer :: m, n, ldda, info
  integer(8) :: dA
  SCALAR :: tau(*)
end
subroutine NAME(magmaf_,LETTER,geqrf_gpu)(m, n, dA, ldda, tau, dT, info)
  integer :: m, n, ldda, info
  integer(8) :: dA, dT
  SCALAR :: tau(*)
end
subroutine NAME(magmaf_,LETTER,geqrf3_gpu)(m, n, dA, ldda, tau, dT, info)
  integer :: m, n, ldda, info
  integer(8) :: dA, dT
  SCALAR :: tau(*)
end
subroutine NAME(magmaf_,LETTER,geqrs_gpu)(m, n, nrhs, dA, ldda, tau, dT, dB, lddb, hwork, &
    lwork, info)
  integer :: m, n, nrhs, ldda, lddb, lwork, info
  integer(8) :: dA, dT, dB
  SCALAR :: tau(*), hwork(*)
end
subroutine NAME(magmaf_,LETTER,geqrs3_gpu)(m, n, nrhs, dA, ldda, tau, dT, dB, lddb, hwork, &
    lwork, info)
  integer :: m, n, nrhs, ldda, lddb, lwork, info
  integer(8) :: dA, dT, dB
  SCALAR :: tau(*), hwork(*)
end
subroutine NAME(magmaf_,LETTER,gels)(trans, m, n, nrhs, A, lda, B, ldb, hwork, lwork, info)
  character :: trans
  integer :: m, n, nrhs, lda, ldb, lwork, info
  SCALAR :: A(*), B(*), hwork(*)
end
subroutine NAME(magmaf_,LETTER,gels_gpu)(trans, m, n, nrhs, dA, ldda, dB, lddb, hwork, lwork, &
    info)
  character :: trans
  integer :: m, n, nrhs, ldda, lddb, lwork, info
  integer(8) :: dA, dB
  SCALAR :: hwork(*)
end
subroutine NAME(magmaf_,LETTER,gels3_gpu)(trans, m, n, nrhs, dA, ldda, dB, lddb, hwork, lwork, &
    info)
  character :: trans
  integer :: m, n, nrhs, ldda, lddb, lwork, info
  integer(8) :: dA, dB
  SCALAR :: hwork(*)
end
subroutine NAME(magmaf_,UNITARY,gqr)(m, n, k, A, lda, tau, dT, nb, info)
  integer :: m, n, k, lda, nb, info
  SCALAR :: A(*), tau(*)
  integer(8) :: dT
end
subroutine NAME(magmaf_,UNITARY,gqr2)(m, n, k, A, lda, tau, info)
  integer :: m, n, k, lda, info
  SCALAR :: A(*), tau(*)
end
subroutine NAME(magmaf_,UNITARY,gqr_gpu)(m, n, k, dA, ldda, tau, dT, nb, info)
  integer :: m, n, k, ldda, nb, info
  integer(8) :: dA, dT
  SCALAR :: tau(*)
end
subroutine NAME(magmaf_,UNITARY,mqr)(side, trans, m, n, k, A, lda, tau, C, ldc, work, lwork, info)
  character :: side, trans
  integer :: m, n, k, lda, ldc, lwork, info
  SCALAR :: A(*), tau(*), C(*), work(*)
end
subroutine NAME(magmaf_,UNITARY,mqr_gpu)(side, trans, m, n, k, dA, ldda, tau, dC, lddc, hwork, &
    lwork, dT, nb, info)
  character :: side, trans
  integer :: m, n, k, ldda, lddc, lwork, nb, info
  integer(8) :: dA, dC, dT
  SCALAR :: tau(*), hwork(*)
end
subroutine NAME(magmaf_,UNITARY,mqr2_gpu)(side, trans, m, n, k, dA, ldda, tau, dC, lddc, wA, &
    ldwa, info)
  character :: side, trans
  integer :: m, n, k, ldda, lddc, ldwa, info
  integer(8) :: dA, dC
  SCALAR :: tau(*), wA(*)
end
subroutine NAME(magmaf_,LETTER,larfb_gpu)(side, trans, direct, storev, m, n, k, dV, lddv, dT, &
    lddt, dC, lddc, dwork, ldwork, queue)
  character :: side, trans, direct, storev
  integer :: m, n, k, lddv, lddt, lddc, ldwork
  integer(8) :: dV, dT, dC, dwork, queue
end
integer function NAME(magmaf_get_,LETTER,getrf_nb)(m, n)
  integer :: m, n
end
integer function NAME(magmaf_get_,LETTER,getri_nb)(n)
  integer :: n
end
integer function NAME(magmaf_get_,LETTER,potrf_nb)(n)
  integer :: n
end
integer function NAME(magmaf_get_,LETTER,geqrf_nb)(m, n)
  integer :: m, n
end
#if IS_DOUBLE
subroutine NAME(magmaf_,MIXED,gesv_gpu)(trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, &
    lddx, dworkd, dworks, iter, info)
  character :: trans
  integer :: n, nrhs, ldda, ipiv(*), lddb, lddx, iter, info
  integer(8) :: dA, dipiv, dB, dX, dworkd, dworks
end
subroutine NAME(magmaf_,MIXED,posv_gpu)(uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, dworkd, &
    dworks, iter, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, lddx, iter, info
  integer(8) :: dA, dB, dX, dworkd, dworks
end
subroutine NAME(magmaf_,MIXED,geqrsv_gpu)(m, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
  integer :: m, n, nrhs, ldda, lddb, lddx, iter, info
  integer(8) :: dA, dB, dX
end
#if !IS_COMPLEX
subroutine magmaf_dsgesv_iteref_gpu(trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx, &
    dworkd, dworks, iter, info)
  character :: trans
  integer :: n, nrhs, ldda, ipiv(*), lddb, lddx, iter, info
  integer(8) :: dA, dipiv, dB, dX, dworkd, dworks
end
subroutine magmaf_dhgesv_iteref_gpu(trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx, &
    dworkd, dworks, iter, info)
  character :: trans
  integer :: n, nrhs, ldda, ipiv(*), lddb, lddx, iter, info
  integer(8) :: dA, dipiv, dB, dX, dworkd, dworks
end
subroutine magmaf_dshposv_gpu(uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, lddx, iter, info
  integer(8) :: dA, dB, dX
end
subroutine magmaf_dshposv_native(uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
  character :: uplo
  integer :: n, nrhs, ldda, lddb, lddx, iter, info
  integer(8) :: dA, dB, dX
end
#endif
#endif
subroutine NAME(magmablasf_,LETTER,lacpy)(uplo, m, n, dA, ldda, dB, lddb, queue)
  character :: uplo
  integer :: m, n, ldda, lddb
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmablasf_,LETTER,laset)(uplo, m, n, offdiag, diagonal, dA, ldda, queue)
  character :: uplo
  integer :: m, n, ldda
  SCALAR :: offdiag, diagonal
  integer(8) :: dA, queue
end
subroutine NAME(magmablasf_,LETTER,geadd)(m, n, alpha, dA, ldda, dB, lddb, queue)
  integer :: m, n, ldda, lddb
  SCALAR :: alpha
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmablasf_,LETTER,geadd2)(m, n, alpha, dA, ldda, beta, dB, lddb, queue)
  integer :: m, n, ldda, lddb
  SCALAR :: alpha, beta
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmablasf_,LETTER,lascl)(type, kl, ku, cfrom, cto, m, n, dA, ldda, queue, info)
  character :: type
  integer :: kl, ku, m, n, ldda, info
  real(KIND_OF) :: cfrom, cto
  integer(8) :: dA, queue
end
subroutine NAME(magmablasf_,LETTER,laswp)(n, dAT, ldda, k1, k2, ipiv, inci, queue)
  integer :: n, ldda, k1, k2, ipiv(*), inci
  integer(8) :: dAT, queue
end
subroutine NAME(magmablasf_,LETTER,transpose)(m, n, dA, ldda, dAT, lddat, queue)
  integer :: m, n, ldda, lddat
  integer(8) :: dA, dAT, queue
end
subroutine NAME(magmablasf_,LETTER,transpose_inplace)(n, dA, ldda, queue)
  integer :: n, ldda
  integer(8) :: dA, queue
end
subroutine NAME(magmablasf_,LETTER,symmetrize)(uplo, m, dA, ldda, queue)
  character :: uplo
  integer :: m, ldda
  integer(8) :: dA, queue
end
real(KIND_OF) function NAME(magmablasf_,LETTER,lange)(norm, m, n, dA, ldda, dwork, lwork, queue)
  character :: norm
  integer :: m, n, ldda, lwork
  integer(8) :: dA, dwork, queue
end
real(KIND_OF) function NAME(magmablasf_,LETTER,LANHE)(norm, uplo, n, dA, ldda, dwork, lwork, &
    queue)
  character :: norm, uplo
  integer :: n, ldda, lwork
  integer(8) :: dA, dwork, queue
end
#if IS_DOUBLE
subroutine NAME(magmablasf_,LETTER,lag2)LOW(m, n, dA, ldda, dSA, lddsa, queue, info)
  integer :: m, n, ldda, lddsa, info
  integer(8) :: dA, dSA, queue
end
subroutine NAME(magmablasf_,LETTER,lat2)LOW(uplo, n, dA, ldda, dSA, lddsa, queue, info)
  character :: uplo
  integer :: n, ldda, lddsa, info
  integer(8) :: dA, dSA, queue
end
subroutine NAME(magmablasf_,LOW,lag2)LETTER(m, n, dSA, lddsa, dA, ldda, queue, info)
  integer :: m, n, lddsa, ldda, info
  integer(8) :: dSA, dA, queue
end
subroutine NAME(magmablasf_,LOW,lat2)LETTER(uplo, n, dSA, lddsa, dA, ldda, queue, info)
  character :: uplo
  integer :: n, lddsa, ldda, info
  integer(8) :: dSA, dA, queue
end
#endif
subroutine NAME(magmaf_,LETTER,axpy)(n, alpha, dx, incx, dy, incy, queue)
  integer :: n, incx, incy
  SCALAR :: alpha
  integer(8) :: dx, dy, queue
end
subroutine NAME(magmaf_,LETTER,copy)(n, dx, incx, dy, incy, queue)
  integer :: n, incx, incy
  integer(8) :: dx, dy, queue
end
subroutine NAME(magmaf_,LETTER,scal)(n, alpha, dx, incx, queue)
  integer :: n, incx
  SCALAR :: alpha
  integer(8) :: dx, queue
end
subroutine NAME(magmaf_,LETTER,swap)(n, dx, incx, dy, incy, queue)
  integer :: n, incx, incy
  integer(8) :: dx, dy, queue
end
real(KIND_OF) function NAME(magmaf_,REAL_RESULT,nrm2)(n, dx, incx, queue)
  integer :: n, incx
  integer(8) :: dx, queue
end
real(KIND_OF) function NAME(magmaf_,REAL_RESULT,asum)(n, dx, incx, queue)
  integer :: n, incx
  integer(8) :: dx, queue
end
integer function NAME(magmaf_i,LETTER,amax)(n, dx, incx, queue)
  integer :: n, incx
  integer(8) :: dx, queue
end
SCALAR function NAME(magmaf_,LETTER,DOT)(n, dx, incx, dy, incy, queue)
  integer :: n, incx, incy
  integer(8) :: dx, dy, queue
end
subroutine NAME(magmaf_,LETTER,gemv)(trans, m, n, alpha, dA, ldda, dx, incx, beta, dy, incy, &
    queue)
  character :: trans
  integer :: m, n, ldda, incx, incy
  SCALAR :: alpha, beta
  integer(8) :: dA, dx, dy, queue
end
subroutine NAME(magmablasf_,LETTER,gemv)(trans, m, n, alpha, dA, ldda, dx, incx, beta, dy, &
    incy, queue)
  character :: trans
  integer :: m, n, ldda, incx, incy
  SCALAR :: alpha, beta
  integer(8) :: dA, dx, dy, queue
end
subroutine NAME(magmaf_,HERMITIAN,mv)(uplo, n, alpha, dA, ldda, dx, incx, beta, dy, incy, queue)
  character :: uplo
  integer :: n, ldda, incx, incy
  SCALAR :: alpha, beta
  integer(8) :: dA, dx, dy, queue
end
subroutine NAME(magmaf_,LETTER,trsv)(uplo, trans, diag, n, dA, ldda, dx, incx, queue)
  character :: uplo, trans, diag
  integer :: n, ldda, incx
  integer(8) :: dA, dx, queue
end
subroutine NAME(magmaf_,LETTER,gemm)(transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, beta, &
    dC, lddc, queue)
  character :: transA, transB
  integer :: m, n, k, ldda, lddb, lddc
  SCALAR :: alpha, beta
  integer(8) :: dA, dB, dC, queue
end
subroutine NAME(magmablasf_,LETTER,gemm)(transA, transB, m, n, k, alpha, dA, ldda, dB, lddb, &
    beta, dC, lddc, queue)
  character :: transA, transB
  integer :: m, n, k, ldda, lddb, lddc
  SCALAR :: alpha, beta
  integer(8) :: dA, dB, dC, queue
end
subroutine NAME(magmaf_,HERMITIAN,mm)(side, uplo, m, n, alpha, dA, ldda, dB, lddb, beta, dC, &
    lddc, queue)
  character :: side, uplo
  integer :: m, n, ldda, lddb, lddc
  SCALAR :: alpha, beta
  integer(8) :: dA, dB, dC, queue
end
subroutine NAME(magmaf_,HERMITIAN,rk)(uplo, trans, n, k, alpha, dA, ldda, beta, dC, lddc, queue)
  character :: uplo, trans
  integer :: n, k, ldda, lddc
  real(KIND_OF) :: alpha, beta
  integer(8) :: dA, dC, queue
end
subroutine NAME(magmaf_,HERMITIAN,r2k)(uplo, trans, n, k, alpha, dA, ldda, dB, lddb, beta, dC, &
    lddc, queue)
  character :: uplo, trans
  integer :: n, k, ldda, lddb, lddc
  SCALAR :: alpha
  integer(8) :: dA, dB, dC, queue
  real(KIND_OF) :: beta
end
subroutine NAME(magmaf_,LETTER,trmm)(side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, &
    queue)
  character :: side, uplo, trans, diag
  integer :: m, n, ldda, lddb
  SCALAR :: alpha
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmaf_,LETTER,trsm)(side, uplo, trans, diag, m, n, alpha, dA, ldda, dB, lddb, &
    queue)
  character :: side, uplo, trans, diag
  integer :: m, n, ldda, lddb
  SCALAR :: alpha
  integer(8) :: dA, dB, queue
end
subroutine NAME(magmaf_,LETTER,trmv)(uplo, trans, diag, n, dA, ldda, dx, incx, queue)
  character :: uplo, trans, diag
  integer :: n, ldda, incx
  integer(8) :: dA, dx, queue
end
subroutine NAME(magmaf_,LETTER,print)(m, n, A, lda)
  integer :: m, n, lda
  SCALAR :: A(*)
end
subroutine NAME(magmaf_,LETTER,print_gpu)(m, n, dA, ldda, queue)
  integer :: m, n, ldda
  integer(8) :: dA, queue
end
subroutine NAME(magmaf_,LETTER,off1d)(moved, dx, incx, i)
  integer(8) :: moved, dx
  integer :: incx, i
end
subroutine NAME(magmaf_,LETTER,off2d)(moved, dA, ldda, i, j)
  integer(8) :: moved, dA
  integer :: ldda, i, j
end
