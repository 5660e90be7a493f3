#if FELSIC_IS_DOUBLE
ROUTINE(FELSIC_MIXED(magma_, gesv_gpu), trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx, dworkd,
        dworks, iter, info) {
  *iter = 0;
  const Op op = op_of(trans);
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto b = call.matrix(dB, lddb, {n, nrhs});
  const auto x = call.matrix(dX, lddx, {n, nrhs});
  return x.size() == 0 ? 0 : solve_general(call, op, a, ipiv, dipiv, b, x, *iter);
}

ROUTINE(FELSIC_MIXED(magma_, posv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, dworkd, dworks, iter,
        info) {
  *iter = 0;
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(dA, ldda, {n, n});
  const auto b = call.matrix(dB, lddb, {n, nrhs});
  const auto x = call.matrix(dX, lddx, {n, nrhs});
  return x.size() == 0 ? 0 : solve_hermitian(call, stored, a, b, x, *iter);
}

ROUTINE(FELSIC_MIXED(magma_, geqrsv_gpu), m, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info) {
  *iter = 0;
  n.require(n <= m);
  const auto a = call.matrix(dA, ldda, {m, n});
  const auto b = call.matrix(dB, lddb, {m, nrhs});
  const auto x = call.matrix(dX, lddx, {n, nrhs});
  return x.size() == 0 ? 0 : solve_tall(call, a, b, x, *iter);
}

#if !FELSIC_IS_COMPLEX
SYNONYM(magma_dsgesv_iteref_gpu, magma_dsgesv_gpu, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx,
        dworkd, dworks, iter, info)
SYNONYM(magma_dhgesv_iteref_gpu, magma_dsgesv_gpu, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx,
        dworkd, dworks, iter, info)
ROUTINE(magma_dshposv_gpu, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info) {
  return magma_dsposv_gpu(call, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, {}, {}, iter, info);
}
SYNONYM(magma_dshposv_native, magma_dshposv_gpu, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info)
ROUTINE(magma_dshposv_gpu_expert, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, dworkd, dworks, iter, mode,
        use_gmres, preprocess, cn, theta, info) {
  return magma_dshposv_gpu(call, uplo, n, nrhs, dA, ldda, dB, lddb, dX, lddx, iter, info);
}
ROUTINE(magma_dxgesv_gmres_gpu, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx, dworkd, dworks,
        factorization, refinement, iter, info, seconds) {
  const double start = magma_wtime();
  const Index outcome = magma_dsgesv_gpu(call, trans, n, nrhs, dA, ldda, ipiv, dipiv, dB, lddb, dX, lddx,
                                         dworkd, dworks, iter, info);
  if (seconds.value != nullptr) *seconds = magma_wtime() - start;
  return outcome;
}
#endif
#endif
