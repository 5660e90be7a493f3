// A = L Q is the adjoint of Aᴴ = Qᴴ Lᴴ, and LAPACK stores it as the adjoint of that QR.
ROUTINE(NAME(gelqf_gpu), m, n, dA, ldda, tau, work, lwork, info) {
  ldda.require(ldda >= m);
  if (answers_query(work, lwork, m)) return 0;
  const auto a = call.matrix(dA, ldda, {m, n});
  const auto adjoint = call.transposed<SCALAR>(a, Op::adjoint);
  geqrf(call.queue(), adjoint, call.column(tau, Size{m, n}.least()));
  transpose<SCALAR>(call.queue(), adjoint, a, Op::adjoint);
  return 0;
}
SYNONYM(NAME(gelqf), NAME(gelqf_gpu), m, n, A, lda, tau, work, lwork, info)

ROUTINE(FELSIC_UN(magma_, glq), m, n, k, A, lda, tau, dT, nb, info) {
  n.require(n >= m);
  k.require(k <= m);
  const auto a = call.matrix(A, lda, {m, n});
  const auto adjoint = call.transposed<SCALAR>(a, Op::adjoint);
  ungqr(call.queue(), adjoint, call.column(tau, k));
  transpose<SCALAR>(call.queue(), adjoint, a, Op::adjoint);
  return 0;
}

ROUTINE(FELSIC_UN(magma_, mlq), side, trans, m, n, k, A, lda, tau, C, ldc, work, lwork, info) {
  const Side from = side_of(side);
  const Op opposite = unitary_op_of<SCALAR>(trans) == Op::none ? Op::adjoint : Op::none;
  const Index order = square_beside(from, m, n).rows;
  k.require(k <= order);
  lda.require(lda >= k);
  ldc.require(ldc >= m);
  if (answers_query(work, lwork, from == Side::left ? n : m)) return 0;
  const auto reflectors = call.transposed(call.matrix(A, lda, {k, order}), Op::adjoint);
  const auto scalars = call.column(tau, k);
  unmqr<SCALAR>(call.queue(), from, opposite, reflectors, scalars, call.matrix(C, ldc, {m, n}));
  return 0;
}

ROUTINE(FELSIC_NAME(magma_get_, gelqf_nb), rows, columns) { return block_size; }
