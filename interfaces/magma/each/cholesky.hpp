ROUTINE(NAME(potrf_gpu), uplo, n, dA, ldda, info) {
  const Uplo stored = uplo_of(uplo);
  return potrf(call.queue(), stored, call.matrix(dA, ldda, {n, n}));
}
SYNONYM(NAME(potrf), NAME(potrf_gpu), uplo, n, A, lda, info)
SYNONYM(NAME(potrf_native), NAME(potrf_gpu), uplo, n, dA, ldda, info)
ROUTINE(NAME(potf2_gpu), uplo, n, dA, ldda, queue, info) {
  return NAME(potrf_gpu)(call, uplo, n, dA, ldda, info);
}
ROUTINE(NAME(potrf_expert), uplo, n, A, lda, dA, ldda, info, queues) {
  const Uplo stored = uplo_of(uplo);
  const auto given = call.in_place(A, lda, {n, n});
  const auto a = call.matrix(dA, ldda, {n, n});
  call.refuse_capture();
  copy<SCALAR>(call.queue(), given, a);
  const Index minor = potrf(call.queue(), stored, a);
  copy<SCALAR>(call.queue(), a, given);
  return minor;
}
ROUTINE(NAME(potrf_expert_gpu_work), uplo, n, dA, ldda, info, mode, nb, recnb, host_work, lwork_host,
        device_work, lwork_device, events, queues) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  return NAME(potrf_gpu)(call, uplo, n, dA, ldda, info);
}

ROUTINE(NAME(potrs_gpu), uplo, n, nrhs, dA, ldda, dB, lddb, info) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(dA, ldda, {n, n});
  potrs(call.queue(), stored, a, call.matrix(dB, lddb, {n, nrhs}));
  return 0;
}
ROUTINE(NAME(potrs_expert_gpu_work), uplo, n, nrhs, dA, ldda, dB, lddb, info, host_work, lwork_host,
        device_work, lwork_device, queue) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  return NAME(potrs_gpu)(call, uplo, n, nrhs, dA, ldda, dB, lddb, info);
}

ROUTINE(NAME(posv_gpu), uplo, n, nrhs, dA, ldda, dB, lddb, info) {
  const Uplo stored = uplo_of(uplo);
  const auto a = call.matrix(dA, ldda, {n, n});
  return posv(call.queue(), stored, a, call.matrix(dB, lddb, {n, nrhs}));
}
SYNONYM(NAME(posv), NAME(posv_gpu), uplo, n, nrhs, A, lda, B, ldb, info)

ROUTINE(NAME(potri_gpu), uplo, n, dA, ldda, info) {
  const Uplo stored = uplo_of(uplo);
  return potri(call.queue(), stored, call.matrix(dA, ldda, {n, n}));
}
SYNONYM(NAME(potri), NAME(potri_gpu), uplo, n, A, lda, info)

ROUTINE(NAME(trtri_gpu), uplo, diag, n, dA, ldda, info) {
  const Uplo stored = uplo_of(uplo);
  const Diag diagonal = diag_of(diag);
  return trtri(call.queue(), stored, diagonal, call.matrix(dA, ldda, {n, n}));
}
SYNONYM(NAME(trtri), NAME(trtri_gpu), uplo, diag, n, A, lda, info)
ROUTINE(NAME(trtri_expert_gpu_work), uplo, diag, n, dA, ldda, info, host_work, lwork_host, device_work,
        lwork_device, queues) {
  if (answers_query(lwork_host, lwork_device)) return 0;
  return NAME(trtri_gpu)(call, uplo, diag, n, dA, ldda, info);
}

ROUTINE(FELSIC_NAME(magma_get_, potrf_nb), order) { return block_size; }
