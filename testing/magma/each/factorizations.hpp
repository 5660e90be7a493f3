TEST_EACH(FactorsAndSolvesByLu) {
  TYPES;
  const auto a = uniform<T>(n, n);
  const auto b = uniform<T>(n, 2, 2);
  Vector<int> pivots(n);
  for (const auto factor :
       {NAME(getrf), NAME(getrf_gpu), NAME(getrf_native), FELSIC_PICK(magma_htgetrf_gpu, , , )}) {
    const Array lu(a, side(factor != NAME(getrf)));
    EXPECT_EQ(factor(n, n, lu, lu.ld(), pivots.data(), &info), 0);
    EXPECT_LT(lu_ratio<T>(a, lu.on_cpu(), pivots), ratio_threshold);
  }
  const Array unblocked(a, device());
  NAME(getf2_gpu)(n, n, unblocked, unblocked.ld(), pivots.data(), queue, &info);
  EXPECT_LT(lu_ratio<T>(a, unblocked.on_cpu(), pivots), ratio_threshold);
  for (const auto solve : {NAME(gesv), NAME(gesv_gpu)}) {
    const Array lu(a, side(solve != NAME(gesv)));
    const Array x(b, lu.memory_location());
    solve(n, 2, lu, lu.ld(), pivots.data(), x, x.ld(), &info);
    EXPECT_EQ(info, 0);
    EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
  }

  const Array lu(a, device());
  std::array queues{queue, queue};
  int host = -1;
  int work = -1;
  for (const bool query : {true, false}) {
    NAME(getrf_expert_gpu_work)(n, n, lu, lu.ld(), pivots.data(), &info, MagmaNative, 32, 32, nullptr, &host,
                                nullptr, &work, nullptr, queues.data());
    EXPECT_EQ(same_bits<T>(lu, a), query);
    EXPECT_GT(std::min(host, work), 0);
  }
  const Array x(b, device());
  const Array y(b, device());
  NAME(getrs_gpu)(MagmaTrans, n, 2, lu, lu.ld(), pivots.data(), x, x.ld(), &info);
  EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b, Op::transpose), ratio_threshold);
  NAME(getrs_expert_gpu_work)(MagmaConjTrans, n, 2, lu, lu.ld(), pivots.data(), y, y.ld(), &info, MagmaNative,
                              nullptr, &host, nullptr, &work, queue);
  EXPECT_LT(solve_ratio<T>(a, y.on_cpu(), b, Op::adjoint), ratio_threshold);

  const Array inverse(lu.on_cpu(), device());
  NAME(getri_gpu)(n, inverse, inverse.ld(), pivots.data(), nullptr, n * FELSIC_NAME(magma_get_, getri_nb)(n),
                  &info);
  EXPECT_LT(inverse_ratio<T>(a, inverse.on_cpu()), ratio_threshold);
  NAME(getri_expert_gpu_work)(n, lu, lu.ld(), pivots.data(), &info, MagmaNative, nullptr, &host, nullptr,
                              &work, queues.data());
  EXPECT_LT(inverse_ratio<T>(a, lu.on_cpu()), ratio_threshold);
  EXPECT_GT(FELSIC_NAME(magma_get_, getrf_nb)(n, n), 0);
  EXPECT_GT(FELSIC_NAME(magma_get_, getrf_native_nb)(n, n), 0);
}

TEST_EACH(SolvesWithoutPivoting) {
  TYPES;
  const auto a = dominant<T>(n, n);
  const auto b = uniform<T>(n, 2, 2);
  for (const auto factor : {NAME(getrf_nopiv), NAME(getf2_nopiv), NAME(getrf_nopiv_gpu)}) {
    const Array factored(a, side(factor == NAME(getrf_nopiv_gpu)));
    EXPECT_EQ(factor(n, n, factored, factored.ld(), &info), 0);
    const Array lu(factored.on_cpu(), device());
    const Array x(b, device());
    NAME(getrs_nopiv_gpu)(MagmaNoTrans, n, 2, lu, lu.ld(), x, x.ld(), &info);
    EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
  }
  const Array lu(a, device());
  const Array x(b, device());
  NAME(gesv_nopiv_gpu)(n, 2, lu, lu.ld(), x, x.ld(), &info);
  EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
}

TEST_EACH(FactorsSolvesAndInvertsByCholesky) {
  TYPES;
  const auto a = definite<T>(n);
  const auto stored = stored_triangle<T>(Uplo::upper, a);
  const auto b = uniform<T>(n, 2, 2);
  for (const auto factor : {NAME(potrf), NAME(potrf_gpu), NAME(potrf_native)}) {
    const bool on_device = factor != NAME(potrf);
    const Array u(stored, side(on_device));
    EXPECT_EQ(factor(MagmaUpper, n, u, u.ld(), &info), 0);
    EXPECT_LT(cholesky_ratio<T>(Uplo::upper, a, u.on_cpu()), ratio_threshold);
    const Array inverse(u.on_cpu(), side(on_device));
    (on_device ? NAME(trtri_gpu) : NAME(trtri))(MagmaUpper, MagmaNonUnit, n, inverse, inverse.ld(), &info);
    EXPECT_LT(
        inverse_ratio<T>(triangle<T>(Uplo::upper, u.on_cpu()), triangle<T>(Uplo::upper, inverse.on_cpu())),
        ratio_threshold);
    (on_device ? NAME(potri_gpu) : NAME(potri))(MagmaUpper, n, u, u.ld(), &info);
    EXPECT_LT(inverse_ratio<T>(a, hermitian<T>(Uplo::upper, u.on_cpu())), ratio_threshold);

    const Array factored(stored, side(on_device));
    const Array x(b, side(on_device));
    (on_device ? NAME(posv_gpu) : NAME(posv))(MagmaUpper, n, 2, factored, factored.ld(), x, x.ld(), &info);
    EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
  }
  const Array l(a, device());
  const Array x(b, device());
  const Array y(b, device());
  int bytes = 0;
  NAME(potrf_expert_gpu_work)(MagmaLower, n, l, l.ld(), &info, MagmaHybrid,
                              FELSIC_NAME(magma_get_, potrf_nb)(n), 32, nullptr, &bytes, nullptr, &bytes,
                              nullptr, nullptr);
  NAME(potrs_gpu)(MagmaLower, n, 2, l, l.ld(), x, x.ld(), &info);
  NAME(potrs_expert_gpu_work)(MagmaLower, n, 2, l, l.ld(), y, y.ld(), &info, nullptr, &bytes, nullptr, &bytes,
                              queue);
  for (const Array* answer : {&x, &y}) EXPECT_LT(solve_ratio<T>(a, answer->on_cpu(), b), ratio_threshold);

  const Array unblocked(a, device());
  NAME(potf2_gpu)(MagmaLower, n, unblocked, unblocked.ld(), queue, &info);
  EXPECT_LT(cholesky_ratio<T>(Uplo::lower, a, unblocked.on_cpu()), ratio_threshold);
  NAME(trtri_expert_gpu_work)(MagmaLower, MagmaNonUnit, n, unblocked, unblocked.ld(), &info, nullptr, &bytes,
                              nullptr, &bytes, nullptr);
  EXPECT_LT(
      inverse_ratio<T>(triangle<T>(Uplo::lower, l.on_cpu()), triangle<T>(Uplo::lower, unblocked.on_cpu())),
      ratio_threshold);
}

TEST_EACH(FactorsByQrAndFormsQ) {
  TYPES;
  const auto a = uniform<T>(m, n);
  const Plain tau(n, 1, Device::cpu());
  const Plain work(1, 1, Device::cpu());
  const Array on_host(a, Device::cpu());
  NAME(geqrf)(m, n, on_host, on_host.ld(), tau, work, -1, &info);
  const int lwork = static_cast<int>(std::real(work[0]));
  EXPECT_GE(lwork, n);
  NAME(geqrf)(m, n, on_host, on_host.ld(), tau, work, lwork, &info);
  EXPECT_LT(qr_ratio<T>(a, on_host, tau), ratio_threshold);
  const Array unblocked(a, device());
  const Plain dtau(n, 1, device());
  NAME(geqr2_gpu)(m, n, unblocked, unblocked.ld(), dtau, nullptr, queue, &info);
  EXPECT_LT(qr_ratio<T>(a, unblocked.on_cpu(), dtau.on_cpu()), ratio_threshold);
  const Array qr(a, device());
  NAME(geqrf2_gpu)(m, n, qr, qr.ld(), tau, &info);
  const auto factors = qr.on_cpu();
  EXPECT_LT(qr_ratio<T>(a, factors, tau), ratio_threshold);

  const auto r = triangle<T>(Uplo::upper, factors);
  for (const int form : {0, 1, 2}) {
    const Array v(factors, side(form > 0));
    const Array c(r, side(form > 0));
    if (form == 0)
      FELSIC_UN(magma_, mqr)(MagmaLeft, MagmaNoTrans, m, n, n, v, v.ld(), tau, c, c.ld(), work, lwork, &info);
    if (form == 1)
      FELSIC_UN(magma_, mqr_gpu)(MagmaLeft, MagmaNoTrans, m, n, n, v, v.ld(), tau, c, c.ld(), work, lwork,
                                 nullptr, 1, &info);
    if (form == 2)
      FELSIC_UN(magma_, mqr2_gpu)(MagmaLeft, MagmaNoTrans, m, n, n, v, v.ld(), tau, c, c.ld(), nullptr, m,
                                  &info);
    EXPECT_TRUE(near<T>(c, a, n));
    const Array q(factors, side(form == 2));
    if (form == 0) FELSIC_UN(magma_, gqr2)(m, n, n, q, q.ld(), tau, &info);
    if (form > 0)
      (form == 1 ? FELSIC_UN(magma_, gqr) : FELSIC_UN(magma_, gqr_gpu))(m, n, n, q, q.ld(), tau, nullptr, 1,
                                                                        &info);
    EXPECT_TRUE(near<T>(product<T>(q.on_cpu(), r.block(0, 0, n, n)), a, n));
  }
}

TEST_EACH(KeepsBlocksOfTAndR) {
  TYPES;
  const auto a = uniform<T>(m, n);
  const Plain tau(n, 1, Device::cpu());
  for (const int form : {0, 1, 2}) {
    const int nb = form == 2 ? 8 : FELSIC_NAME(magma_get_, geqrf_nb)(m, n);
    const int k = std::min(nb, n);
    const Plain blocks(nb, 2 * n, device());
    const Array qr(a, device());
    int bytes = 0;
    if (form < 2) (form == 0 ? NAME(geqrf3_gpu) : NAME(geqrf_gpu))(m, n, qr, qr.ld(), tau, blocks, &info);
    if (form == 2)
      NAME(geqrf_expert_gpu_work)(m, n, qr, qr.ld(), tau, blocks, &info, MagmaHybrid, nb, nullptr, &bytes,
                                  nullptr, &bytes, nullptr);
    const auto r = triangle<T>(Uplo::upper, qr.on_cpu());
    const auto kept = blocks.block(0, n, k, k).to(Device::cpu());
    EXPECT_TRUE(form == 0 ? same_bits<T>(kept, r.block(0, 0, k, k))
                          : near<T>(product<T>(kept, r.block(0, 0, k, k)), identity<T>(k), n));

    // The blocks' reflectors, one after another, turn A into R.
    const Array c(a, device());
    for (int i = 0; i < n; i += nb) {
      const FELSIC_T* v = static_cast<FELSIC_T*>(qr) + i + i * qr.ld();
      const FELSIC_T* t = static_cast<FELSIC_T*>(blocks) + i * nb;
      FELSIC_T* rest = static_cast<FELSIC_T*>(c) + i;
      const int width = std::min(nb, n - i);
      if (form == 0)
        NAME(larfb_gpu_gemm)(MagmaLeft, MagmaConjTrans, MagmaForward, MagmaColumnwise, m - i, n, width, v,
                             qr.ld(), t, nb, rest, c.ld(), nullptr, n, nullptr, n, queue);
      if (form > 0)
        NAME(larfb_gpu)(MagmaLeft, MagmaConjTrans, MagmaForward, MagmaColumnwise, m - i, n, width, v, qr.ld(),
                        t, nb, rest, c.ld(), nullptr, n, queue);
    }
    EXPECT_TRUE(near<T>(c, r, n));

    const auto x = uniform<T>(n, 2, 2);
    const Array b(product<T>(a, x), device());
    (form == 0 ? NAME(geqrs3_gpu) : NAME(geqrs_gpu))(m, n, 2, qr, qr.ld(), tau, blocks, b, b.ld(), nullptr, 2,
                                                     &info);
    EXPECT_TRUE(near<T>(b.block(0, 0, n, 2), x, n));
  }
}

TEST_EACH(SolvesLeastSquares) {
  TYPES;
  const auto a = uniform<T>(m, n);
  const auto x = uniform<T>(n, 2, 2);
  for (const auto solve : {NAME(gels), NAME(gels_gpu), NAME(gels3_gpu)}) {
    const Array qr(a, side(solve != NAME(gels)));
    const Array b(product<T>(a, x), qr.memory_location());
    EXPECT_EQ(solve(MagmaNoTrans, m, n, 2, qr, qr.ld(), b, b.ld(), nullptr, 2, &info), 0);
    EXPECT_TRUE(near<T>(b.block(0, 0, n, 2), x, n));
  }
}

TEST_EACH(MakesAReflector) {
  TYPES;
  const Plain numbers(Vector<T>{3, 0, 9, 4, 7}, device());
  FELSIC_T* first = numbers;
  BLAS(larfg)(3, first, first + 1, 2, first + 4, queue);
  EXPECT_TRUE(near<T>(numbers, Vector<T>{-5, 0, 9, 0.5, 1.6}, 1));
}

TEST_EACH(BlamesTheIllegalArgument) {
  TYPES;
  const Array a(Matrix<T>(3, 3), device());
  Vector<int> pivots(3);
  EXPECT_EQ(NAME(getrf_gpu)(-1, 3, a, a.ld(), pivots.data(), &info), -1);
  EXPECT_EQ(NAME(getrf_gpu)(3, -1, a, a.ld(), pivots.data(), &info), -2);
  EXPECT_EQ(NAME(getrf_gpu)(3, 3, nullptr, a.ld(), pivots.data(), &info), -3);
  EXPECT_EQ(NAME(getrf_gpu)(3, 3, a, 2, pivots.data(), &info), -4);
  EXPECT_EQ(info, -4);
  EXPECT_EQ(NAME(getrf_gpu)(3, 3, a, a.ld(), nullptr, &info), -5);
  EXPECT_EQ(NAME(getrf_gpu)(3, 3, a, a.ld(), pivots.data(), nullptr), -6);
  EXPECT_EQ(NAME(getrf_gpu)(0, 3, nullptr, 1, nullptr, &info), 0);
  EXPECT_EQ(NAME(getrs_gpu)(magma_trans_const('x'), 3, 1, a, a.ld(), pivots.data(), a, a.ld(), &info), -1);
  EXPECT_EQ(NAME(getrs_gpu)(MagmaNoTrans, 3, 1, a, a.ld(), pivots.data(), a, 2, &info), -8);
  EXPECT_EQ(NAME(getrs_gpu)(MagmaNoTrans, 3, 1, a, a.ld(), pivots.data(), a, a.ld(), &info),
            MAGMA_ERR_ILLEGAL_VALUE);
  EXPECT_EQ(NAME(potrf_gpu)(MagmaFull, 3, a, a.ld(), &info), -1);
  EXPECT_EQ(NAME(gels_gpu)(MagmaNoTrans, 3, 3, 2, a, a.ld(), a, a.ld(), nullptr, 1, &info), -10);
  FELSIC_T size;
  EXPECT_EQ(NAME(gels_gpu)(MagmaNoTrans, 3, 3, 2, nullptr, 2, nullptr, 3, &size, -1, &info), -6);
  EXPECT_EQ(NAME(gels_gpu)(MagmaNoTrans, 3, 3, 2, nullptr, 3, nullptr, 2, &size, -1, &info), -8);
  EXPECT_EQ(NAME(geqrf)(3, 3, nullptr, 2, nullptr, &size, -1, &info), -4);
  EXPECT_EQ(NAME(getrf_gpu)(3, 3, a, a.ld(), pivots.data(), &info), 1);
  EXPECT_EQ(NAME(potrf_gpu)(MagmaLower, 3, a, a.ld(), &info), 1);
}

TEST_EACH(SolvesInPlaceOfAButterfly) {
  TYPES;
  const auto a = uniform<T>(n, n);
  a(0, 0) = 0;
  const auto b = uniform<T>(n, 2, 2);
  const Array given(a, Device::cpu());
  const Plain zeros(n, n, Device::cpu());
  for (const magma_bool_t refine : {MagmaFalse, MagmaTrue}) {
    const Array x(b, Device::cpu());
    EXPECT_EQ(NAME(gesv_rbt)(refine, n, 2, zeros, n, x, x.ld(), &info), 1);
    EXPECT_EQ(NAME(gesv_rbt)(refine, n, 2, given, given.ld(), x, x.ld(), &info), 0);
    EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
    EXPECT_TRUE(same_bits<T>(given, a));
  }
}

TEST_EACH(LeavesCholeskysFactorOnBothSides) {
  TYPES;
  const auto a = definite<T>(n);
  const Array on_host(a, Device::cpu());
  const Array on_device(Matrix<T>(n, n), device());
  std::array queues{queue, queue};
  EXPECT_EQ(NAME(potrf_expert)(MagmaUpper, n, on_host, on_host.ld(), on_device, on_device.ld(), &info,
                               queues.data()),
            0);
  EXPECT_LT(cholesky_ratio<T>(Uplo::upper, a, on_host.on_cpu()), ratio_threshold);
  EXPECT_TRUE(same_bits<T>(on_device, on_host));
}
