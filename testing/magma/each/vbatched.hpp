// The last matrix of each batch has the order `part`, and is the leading block of its tile.

TEST_EACH(SolvesBatchesOfMixedSizes) {
  TYPES;
  const auto a = definite<T>(order);
  const auto b = uniform<T>(order, 2, 2);
  const auto [n, sides, ld] = mixed_sizes();
  const auto one = THEIRS(1);
  magma_int_t nb = 0;
  magma_int_t recnb = 0;
  FELSIC_NAME(magma_get_, getrf_vbatched_nbparam)(order, order, &nb, &recnb);
  EXPECT_GT(std::min(nb, recnb), 0);
  for (int form = 0; form < 9; ++form) {
    SCOPED_TRACE(form);
    const Repeated<FELSIC_T> f(a, NAME(set_pointer), queue);
    const Repeated<FELSIC_T> x(b, NAME(set_pointer), queue);
    const Repeated<int> pivots(Vector<int>(order), magma_iset_pointer, queue);
    const Packed<int> codes(Vector<int>{9, 9, 9}, device());
    magma_int_t lwork = -1;
    if (form == 0) info = NAME(getrf_vbatched)(n, n, f, ld, pivots, codes, count, queue);
    if (form == 1)
      info = NAME(getrf_vbatched_max_nocheck)(n, n, n, order, order, order, order * order, nb, recnb, f, ld,
                                              pivots, nullptr, codes, count, queue);
    for (int call = 0; call < 2; ++call) {
      if (form == 2)
        info = NAME(getrf_vbatched_max_nocheck_work)(n, n, order, order, order, order * order, f, ld, pivots,
                                                     codes, nullptr, &lwork, count, queue);
      if (form == 3)
        info = NAME(getrf_nopiv_vbatched_max_nocheck_work)(n, n, order, order, order, order * order, f, ld,
                                                           nullptr, 0, codes, nullptr, &lwork, count, queue);
    }
    if (form == 4) info = NAME(getrf_nopiv_vbatched)(n, n, f, ld, codes, count, queue);
    if (form == 5) info = NAME(getrf_nopiv_expert_vbatched)(n, n, f, ld, nullptr, 1e-6, codes, count, queue);
    if (form == 6)
      info = NAME(getrf_nopiv_vbatched_max_nocheck)(n, n, n, order, order, order, order * order, nb, recnb, f,
                                                    ld, nullptr, 0, codes, count, queue);
    if (form == 7) info = NAME(potrf_vbatched)(MagmaLower, n, f, ld, codes, count, queue);
    if (form == 8) info = NAME(potrf_vbatched_max_nocheck)(MagmaLower, n, f, ld, codes, count, order, queue);
    EXPECT_EQ(info, 0);
    EXPECT_TRUE(same_bits<int>(codes, Vector<int>(count)));

    if (form < 3) {
      EXPECT_EQ(NAME(getrs_vbatched)(MagmaNoTrans, n, sides, f, ld, pivots, x, ld, count, queue), 0);
    } else if (form == 3) {
      BLAS(trsm_vbatched)(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaUnit, n, sides, one, f, ld, x, ld, count,
                          queue);
      BLAS(trsm_inv_vbatched)(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, n, sides, one, f, ld, x, ld,
                              count, queue);
    } else if (form < 7) {
      const Repeated<FELSIC_T> given(b, NAME(set_pointer), queue);
      BLAS(trsm_vbatched_nocheck)(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaUnit, n, sides, one, f, ld, given,
                                  ld, count, queue);
      BLAS(trsm_inv_outofplace_vbatched)(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 1, n, sides, one,
                                         f, ld, given, ld, x, ld, nullptr, nullptr, nullptr, nullptr, nullptr,
                                         nullptr, 1, count, order, 2, queue);
    } else {
      BLAS(trsm_vbatched_max)(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaNonUnit, order, 2, n, sides, one, f,
                              ld, x, ld, count, queue);
      BLAS(trsm_vbatched_max_nocheck)(MagmaLeft, MagmaLower, MagmaConjTrans, MagmaNonUnit, order, 2, n, sides,
                                      one, f, ld, x, ld, count, queue);
    }
    EXPECT_LT(
        solve_ratio<T>(a.block(0, 0, part, part), x.last().block(0, 0, part, 2), b.block(0, 0, part, 2)),
        ratio_threshold);
    EXPECT_EQ(x.last()(part, 0), b(part, 0));
    EXPECT_EQ(NAME(getrf_vbatched)(n, n, f, sides, pivots, codes, count, queue), -4);
  }

  // A tolerance above every pivot replaces them all.
  const Repeated<FELSIC_T> f(identity<T>(order), NAME(set_pointer), queue);
  const Packed<int> codes(count, 1, device());
  const Packed<FELSIC_R> tolerances(Vector<FELSIC_R>{0, 2, 2}, device());
  EXPECT_EQ(NAME(getrf_nopiv_expert_vbatched)(n, n, f, ld, tolerances, 0, codes, count, queue), 0);
  EXPECT_EQ(fetched_counts(codes, queue), (std::array{0, order, part}));
  const Packed<int> negative_size(Vector<int>{1, -1, 1}, device());
  EXPECT_EQ(NAME(potrf_vbatched)(MagmaLower, negative_size, f, ld, codes, count, queue), -2);
  EXPECT_EQ(NAME(getrf_vbatched)(nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, 0, queue), 0);
}

TEST_EACH(MultipliesBatchesOfMixedSizes) {
  TYPES;
  const auto left = uniform<T>(order, order);
  const auto right = uniform<T>(order, 2, 2);
  const auto expected = product<T>(left.block(0, 0, part, part), right.block(0, 0, part, 2), Op::adjoint);
  const auto [n, sides, ld] = mixed_sizes();
  const Packed<int> ones(Vector<int>{1, 1, 1}, device());
  const Repeated<FELSIC_T> a(left, NAME(set_pointer), queue);
  const Repeated<FELSIC_T> b(right, NAME(set_pointer), queue);
  const auto one = THEIRS(1);
  const auto zero = THEIRS(0);
  constexpr auto op = MagmaConjTrans;
  for (int form = 0; form < 8; ++form) {
    const Repeated<FELSIC_T> c(poison<T>(order, 2), NAME(set_pointer), queue);
    if (form == 0)
      BLAS(gemm_vbatched)(op, MagmaNoTrans, n, sides, n, one, a, ld, b, ld, zero, c, ld, count, queue);
    if (form == 1)
      BLAS(gemm_vbatched_nocheck)(op, MagmaNoTrans, n, sides, n, one, a, ld, b, ld, zero, c, ld, count,
                                  queue);
    if (form == 2)
      BLAS(gemm_vbatched_max)(op, MagmaNoTrans, n, sides, n, one, a, ld, b, ld, zero, c, ld, order, 2, order,
                              count, queue);
    if (form == 3)
      BLAS(gemm_vbatched_max_nocheck)(op, MagmaNoTrans, n, sides, n, one, a, ld, b, ld, zero, c, ld, order, 2,
                                      order, count, queue);
    if (form == 4) BLAS(gemv_vbatched)(op, n, n, one, a, ld, b, ones, zero, c, ones, count, queue);
    if (form == 5) BLAS(gemv_vbatched_nocheck)(op, n, n, one, a, ld, b, ones, zero, c, ones, count, queue);
    if (form == 6)
      BLAS(gemv_vbatched_max)(op, n, n, one, a, ld, b, ones, zero, c, ones, count, order, order, queue);
    if (form == 7)
      BLAS(gemv_vbatched_max_nocheck)(op, n, n, one, a, ld, b, ones, zero, c, ones, count, order, order,
                                      queue);
    const Index columns = form < 4 ? 2 : 1;
    EXPECT_TRUE(near<T>(c.last().block(0, 0, part, columns), expected.block(0, 0, part, columns), part))
        << form;
  }
}

TEST_EACH(FactorsBatchesByQr) {
  TYPES;
  const auto tall = dominant<T>(order, part);
  const Packed<int> codes(Vector<int>{9, 9, 9}, device());
  const Repeated<FELSIC_T> tau(Matrix<T>(part, 1), NAME(set_pointer), queue);
  for (const bool with_work : {false, true}) {
    const Repeated<FELSIC_T> a(tall, NAME(set_pointer), queue);
    magma_int_t lwork = -1;
    for (int call = 0; with_work && call < 2; ++call)
      NAME(geqrf_batched_work)(order, part, a, order, tau, codes, nullptr, &lwork, count, queue);
    if (!with_work) NAME(geqrf_batched)(order, part, a, order, tau, codes, count, queue);
    EXPECT_LT(qr_ratio<T>(tall, a.last(), tau.last()), ratio_threshold);
    EXPECT_TRUE(same_bits<int>(codes, Vector<int>(count)));

    const Repeated<FELSIC_T> c(tall, NAME(set_pointer), queue);
    std::int64_t bytes = -1;
    for (int call = 0; call < 2; ++call)
      FELSIC_UN(magma_, mqr_batched)(MagmaLeft, MagmaConjTrans, order, part, part, a, order, tau, c, order,
                                     nullptr, &bytes, codes, count, queue);
    EXPECT_TRUE(near<T>(c.last(), merged<T>(Part::upper, a.last(), Matrix<T>(order, part)), 10 * order));
  }
  const auto x = uniform<T>(part, 2, 2);
  const Repeated<FELSIC_T> a(tall, NAME(set_pointer), queue);
  const Repeated<FELSIC_T> b(product<T>(tall, x), NAME(set_pointer), queue);
  EXPECT_EQ(
      NAME(gels_batched)(MagmaNoTrans, order, part, 2, a, order, b, order, nullptr, 0, codes, count, queue),
      0);
  EXPECT_TRUE(near<T>(b.last().block(0, 0, part, 2), x, order));
  EXPECT_EQ(
      NAME(gels_batched)(MagmaNoTrans, part, order, 2, a, order, b, order, nullptr, 0, codes, count, queue),
      -3);
}
