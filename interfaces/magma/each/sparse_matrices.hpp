ROUTINE(NAME(csrset), m, n, row, col, val, A, queue) {
  return borrow_csr(Magma_CPU, {m, n}, row, col, val, *A, call);
}
ROUTINE(NAME(csrset_gpu), m, n, row, col, val, A, queue) {
  return borrow_csr(Magma_DEV, {m, n}, row, col, val, *A, call);
}
ROUTINE(NAME(csrget), A, m, n, row, col, val, queue) {
  return lend_csr(call, A.value, Magma_CPU, *m, *n, *row, *col, *val);
}
ROUTINE(NAME(csrget_gpu), A, m, n, row, col, val, queue) {
  return lend_csr(call, A.value, Magma_DEV, *m, *n, *row, *col, *val);
}

ROUTINE(NAME(vset), m, n, val, v, queue) { return borrow_vectors(Magma_CPU, {m, n}, val, *v, call); }
ROUTINE(NAME(vset_dev), m, n, val, v, queue) { return borrow_vectors(Magma_DEV, {m, n}, val, *v, call); }
ROUTINE(NAME(vget), v, m, n, val, queue) { return lend_vectors(call, v.value, Magma_CPU, *m, *n, *val); }
ROUTINE(NAME(vget_dev), v, m, n, val, queue) { return lend_vectors(call, v.value, Magma_DEV, *m, *n, *val); }

ROUTINE(NAME(vcopy), v, m, n, val, queue) {
  const auto from = vectors_of(call, v.value);
  *m = v.value.num_rows;
  *n = v.value.num_cols;
  copy<SCALAR>(call.queue(), from, call.in_place(val, {val, *m}, {*m, *n}));
  return 0;
}
SYNONYM(NAME(vcopy_dev), NAME(vcopy), v, m, n, dval, queue)

ROUTINE(NAME(vinit), x, location, m, n, value, queue) {
  Output out(call, described<FELSIC_MATRIX>(Magma_DENSE, location, {m, n}, Index{m} * n));
  const auto values = out.allocate(out->val, out->nnz);
  laset(queue_at(call, location), Part::whole, value, value, values);
  return deliver(call, *x, out.take());
}

ROUTINE(NAME(vinit_rand), x, location, m, n, queue) {
  Output out(call, described<FELSIC_MATRIX>(Magma_DENSE, location, {m, n}, Index{m} * n));
  Matrix<SCALAR> values(out->nnz, 1);
  detail::fill_uniform<SCALAR>(values, ++last_seed);
  out.fill(out->val, values);
  return deliver(call, *x, out.take());
}

ROUTINE(NAME(write_vector), x, filename, queue) {
  write_vector<SCALAR>(&*filename, call.copy_on<SCALAR>(Device::cpu(), vectors_of(call, x.value)));
  return 0;
}

ROUTINE(NAME(vread), x, length, filename, queue) {
  length.require(length >= 0);
  Output out(call, described<FELSIC_MATRIX>(Magma_DENSE, Magma_CPU, {length, 1}, length));
  read_vector(&*filename, out.allocate(out->val, length));
  return deliver(call, *x, out.take());
}

ROUTINE(NAME(_csr_mtx), A, filename, queue) {
  return deliver(call, *A,
                 stored<FELSIC_MATRIX>(call, read_sparse<SCALAR>(&*filename), Magma_CSR, Magma_CPU));
}

ROUTINE(NAME(write_csrtomtx), A, filename, queue) {
  // MAGMA writes Matrix Market, whatever the name.
  detail::OutputFile file(&*filename);
  detail::append_market_list(file, csr_of(call, A.value).to(Device::cpu()));
  file.commit();
  return 0;
}
ROUTINE(NAME(write_csr_mtx), A, order, filename, queue) {
  return NAME(write_csrtomtx)(call, A, filename, queue);
}

ROUTINE(NAME(m_5stencil), n, A, queue) {
  return deliver(call, *A, stored<FELSIC_MATRIX>(call, laplacian<SCALAR>(n), Magma_CSR, Magma_CPU));
}

ROUTINE(NAME(mtransfer), A, B, src, dst, queue) {
  FELSIC_MATRIX from = A;
  from.memory_location = src;
  return deliver(call, *B, transferred(call, from, dst), arrays_of(from));
}

ROUTINE(NAME(mconvert), A, B, old_format, new_format, queue) {
  FELSIC_MATRIX from = A;
  from.storage_type = old_format;
  return deliver(call, *B, converted(call, from, new_format, *B), arrays_of(from));
}

ROUTINE(NAME(mtranspose), A, B, queue) { return store_transposed(call, A.value, Op::transpose, *B); }
ROUTINE(NAME(mtransposeconjugate), A, B, queue) { return store_transposed(call, A.value, Op::adjoint, *B); }

ROUTINE(NAME(mscale), A, scaling, queue) {
  if (scaling != Magma_NOSCALE) scale_both_sides(call, *A, scaling);
  return 0;
}

ROUTINE(NAME(mscale_generate), n, scaling, side, A, scaling_factors, queue) {
  generate_scalings(call, n, &*scaling, side, *A, &*scaling_factors);
  return 0;
}

ROUTINE(NAME(mscale_apply), n, side, scaling_factors, A, queue) {
  apply_scalings(call, n, side, &*scaling_factors, *A);
  return 0;
}

ROUTINE(NAME(dimv), vecA, vecB, queue) {
  scale_vectors(call, *vecA, *vecB);
  return 0;
}

ROUTINE(NAME(mdiff), A, B, res, queue) {
  *res = distance(call, A.value, B.value);
  return 0;
}

ROUTINE(NAME(mfree), A, queue) {
  if (A->memory_location == Magma_DEV) call.queue().synchronize();
  release(*A);
  return 0;
}

ROUTINE(NAME(print_matrix), A, queue) {
  const auto entries = to_coo(csr_of(call, A.value)).to(Device::cpu());
  for (Index k = 0; k < entries.values.rows(); ++k) {
    std::printf("%d %d", entries.row_indices[k] + 1, entries.column_indices[k] + 1);
    print_element(entries.values[k]);
    std::puts("");
  }
  return 0;
}

ROUTINE(NAME(print_vector), x, offset, length, queue) {
  print<SCALAR>(call.copy_on<SCALAR>(Device::cpu(), vectors_of(call, x.value).block(offset, 0, length, 1)));
  return 0;
}

ROUTINE(NAME(_spmv), alpha, A, x, beta, y, queue) {
  multiply(call, queue, alpha, A.value, vectors_of(call, x.value), beta, vectors_of(call, y.value));
  return 0;
}

ROUTINE(NAME(residual), A, b, x, res, queue) {
  std::ranges::copy(residual_norms(call, queue, A.value, b.value, x.value), &*res);
  return 0;
}
