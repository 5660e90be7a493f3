TEST_EACH(SolvesBatches) {
  TYPES;
  const auto a = definite<T>(order);
  const auto b = uniform<T>(order, 2, 2);
  for (const int form : {0, 1, 2, 3, 4, 5, 6, 7}) {
    SCOPED_TRACE(form);
    const Repeated<FELSIC_T> factors(a, NAME(set_pointer), queue);
    const Repeated<FELSIC_T> x(b, NAME(set_pointer), queue);
    const Repeated<int> pivots(Vector<int>(order), magma_iset_pointer, queue);
    const Packed<int> codes(Vector<int>{9, 9, 9}, device());
    if (form == 0) info = NAME(gesv_batched)(order, 2, factors, order, pivots, x, order, codes, count, queue);
    if (form == 1) info = NAME(gesv_nopiv_batched)(order, 2, factors, order, x, order, codes, count, queue);
    if (form == 2)
      info = NAME(posv_batched)(MagmaLower, order, 2, factors, order, x, order, codes, count, queue);
    if (form == 3) {
      NAME(getrf_batched)(order, order, factors, order, pivots, codes, count, queue);
      info = NAME(getrs_batched)(MagmaConjTrans, order, 2, factors, order, pivots, x, order, count, queue);
      const Repeated<FELSIC_T> inverse(a, NAME(set_pointer), queue);
      NAME(getri_outofplace_batched)(order, factors, order, pivots, inverse, order, codes, count, queue);
      EXPECT_LT(inverse_ratio<T>(a, inverse.last()), ratio_threshold);
    }
    if (form == 4) {
      NAME(potrf_batched)(MagmaUpper, order, factors, order, codes, count, queue);
      info = NAME(potrs_batched)(MagmaUpper, order, 2, factors, order, x, order, count, queue);
    }
    if (form == 5) {
      info = NAME(getrf_nopiv_batched)(order, order, factors, order, codes, count, queue);
      BLAS(trsm_batched)(MagmaLeft, MagmaLower, MagmaNoTrans, MagmaUnit, order, 2, THEIRS(1), factors, order,
                         x, order, count, queue);
      BLAS(trsm_batched)(MagmaLeft, MagmaUpper, MagmaNoTrans, MagmaNonUnit, order, 2, THEIRS(1), factors,
                         order, x, order, count, queue);
    }
    if (form == 6) info = NAME(gesv_rbt_batched)(order, 2, factors, order, x, order, codes, count, queue);
    if (form == 7) {
      const Repeated<FELSIC_T> y(Matrix<T>(order, 2), NAME(set_pointer), queue);
      const auto solve = [&](magma_trans_t trans, FELSIC_T** from, FELSIC_T** to) {
        BLAS(trsm_inv_outofplace_batched)(MagmaLeft, MagmaLower, trans, MagmaNonUnit, 1, order, 2, THEIRS(1),
                                          factors, order, from, order, to, order, nullptr, 0, nullptr,
                                          nullptr, nullptr, nullptr, 1, count, queue);
      };
      info = NAME(potrf_batched)(MagmaLower, order, factors, order, codes, count, queue);
      solve(MagmaNoTrans, x, y);
      solve(MagmaConjTrans, y, x);
    }
    EXPECT_EQ(info, 0);
    EXPECT_TRUE(same_bits<int>(codes, Vector<int>(count)));
    EXPECT_LT(solve_ratio<T>(a, x.last(), b), ratio_threshold);
    EXPECT_EQ(NAME(getrf_batched)(order, order, factors, order - 1, pivots, codes, count, queue), -4);
    EXPECT_EQ(NAME(getrf_batched)(order, order, factors, order, pivots, codes, -1, queue), -7);
  }
  EXPECT_EQ(NAME(getrf_batched)(order, order, nullptr, order, nullptr, nullptr, 0, queue), 0);
}

TEST_EACH(MultipliesAndCopiesBatches) {
  TYPES;
  const auto left = uniform<T>(4, order);
  const auto right = uniform<T>(4, 2, 2);
  const auto expected = product<T>(left, right, Op::transpose);
  const Repeated<FELSIC_T> a(left, NAME(set_pointer), queue);
  const Repeated<FELSIC_T> b(right, NAME(set_pointer), queue);
  for (const int form : {0, 1, 2, 3, 4}) {
    SCOPED_TRACE(form);
    const Repeated<FELSIC_T> c(Matrix<T>(order, 2), NAME(set_pointer), queue);
    if (form < 2)
      (form == 0 ? NAME(gemm_batched) : BLAS(gemm_batched))(MagmaTrans, MagmaNoTrans, order, 2, 4, THEIRS(1),
                                                            a, 4, b, 4, THEIRS(0), c, order, count, queue);
    if (form == 2)
      BLAS(gemm_batched_strided)(MagmaTrans, MagmaNoTrans, order, 2, 4, THEIRS(1), a.all, 4, 0, b.all, 4, 8,
                                 THEIRS(0), c.all, order, 2 * order, count, queue);
    if (form == 3)
      BLAS(gemv_batched)(MagmaTrans, 4, order, THEIRS(1), a, 4, b, 1, THEIRS(0), c, 1, count, queue);
    if (form == 4)
      BLAS(gemv_batched_strided)(MagmaTrans, 4, order, THEIRS(1), a.all, 4, 0, b.all, 1, 8, THEIRS(0), c.all,
                                 1, 2 * order, count, queue);
    const int columns = form < 3 ? 2 : 1;
    EXPECT_TRUE(near<T>(c.last().block(0, 0, order, columns), expected.block(0, 0, order, columns), 1));
  }
  const Repeated<FELSIC_T> c(Matrix<T>(4, 2), NAME(set_pointer), queue);
  NAME(displace_pointers)(a, a, 4, 0, 1, count, queue);
  BLAS(lacpy_batched)(MagmaFull, 4, 2, a, 4, c, 4, count, queue);
  BLAS(geadd_batched)(4, 2, THEIRS(2), b, 4, c, 4, count, queue);
  EXPECT_TRUE(near<T>(c.last(), combined<T>(1, left.block(0, 1, 4, 2), 2, right), 1));
}

TEST_EACH(WorksOnBatchesOnTheHost) {
  TYPES;
  const auto upper = triangle<T>(Uplo::upper, dominant<T>(order, order));
  const auto start = uniform<T>(order, 2, 2);
  const Plain a(upper, Device::cpu());
  const Plain b(start, Device::cpu());
  const Plain c(order, 2, Device::cpu());
  // The batches share A, and each member of the others is one column.
  std::array<FELSIC_T*, 2> triangles{a, a};
  std::array<FELSIC_T*, 2> from{b, static_cast<FELSIC_T*>(b) + order};
  std::array<FELSIC_T*, 2> to{c, static_cast<FELSIC_T*>(c) + order};
  FELSIC_NAME(blas_, lacpy_batched)(MagmaFull, order, 1, from.data(), order, to.data(), order, 2);
  EXPECT_TRUE(same_bits<T>(c, start));
  FELSIC_NAME(blas_, gemm_batched)(MagmaTrans, MagmaNoTrans, order, 1, order, THEIRS(1), triangles.data(),
                                   order, from.data(), order, THEIRS(0), to.data(), order, 2);
  EXPECT_TRUE(near<T>(c, product<T>(upper, start, Op::transpose), order));
  FELSIC_NAME(blas_, trsm_batched)(MagmaLeft, MagmaUpper, MagmaTrans, MagmaNonUnit, order, 1, THEIRS(1),
                                   triangles.data(), order, to.data(), order, 2);
  EXPECT_TRUE(near<T>(c, start, order));
}
