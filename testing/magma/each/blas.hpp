TEST_EACH(WorksOnVectorsWithAnyIncrement) {
  TYPES;
  const Plain x(Vector<T>{1, 9, -6, 9, 3}, device());
  const Plain y(3, 1, device());
  NAME(copy)(3, x, 2, y, -1, queue);
  NAME(axpy)(3, THEIRS(2), x, 2, y, 1, queue);
  NAME(scal)(2, THEIRS(-1), y, 2, queue);
  NAME(scal)(2, THEIRS(0), y, -1, queue);
  EXPECT_TRUE(near<T>(y, Vector<T>{-5, -18, -7}, 0));
  EXPECT_EQ(FELSIC_NAME(magma_i, amax)(3, x, 2, queue), 2);
  EXPECT_EQ(FELSIC_NORM(magma_, asum)(3, x, 2, queue), 10);
  EXPECT_NEAR(FELSIC_NORM(magma_, nrm2)(3, x, 2, queue), std::sqrt(46), 1e-5);
  EXPECT_EQ(std::bit_cast<T>(FELSIC_CONJ(magma_, dot)(3, x, -2, y, 1, queue)), T(86));
  NAME(swap)(3, x, 2, y, 1, queue);
  BLAS(swap)(1, x, 1, y, 1, queue);
  EXPECT_TRUE(near<T>(x, Vector<T>{1, 9, -18, 9, -7}, 0));
#if FELSIC_IS_COMPLEX
  const Plain z(Vector<T>{T(1, 1)}, device());
  FELSIC_BY_REAL(magma_, scal)(1, 2, z, 1, queue);
  EXPECT_EQ(std::bit_cast<T>(NAME(dotu)(1, z, 1, z, 1, queue)), T(0, 8));
  EXPECT_EQ(std::bit_cast<T>(NAME(dotc)(1, z, 1, z, 1, queue)), T(8));
#endif
}

TEST_EACH(RepeatsAnElementWhoseIncrementIsZero) {
  TYPES;
  const Plain x(Vector<T>{2, 3, 4}, device());
  const Plain y(3, 1, device());
  EXPECT_EQ(std::bit_cast<T>(FELSIC_CONJ(magma_, dot)(3, x, 1, x, 0, queue)), T(18));
  NAME(copy)(3, x, 0, y, 1, queue);
  NAME(copy)(3, x, 1, y, 0, queue);
  NAME(axpy)(3, THEIRS(5), x, 0, y, 1, queue);
  EXPECT_TRUE(near<T>(y, Vector<T>{14, 12, 12}, 0));
}

TEST_EACH(MultipliesGeneralMatrices) {
  TYPES;
  const auto left = uniform<T>(m, n);
  const auto right = uniform<T>(m, 3, 2);
  const auto start = uniform<T>(n, 3, 3);
  const auto expected = combined<T>(2, product<T>(left, right, Op::adjoint), -1, start);
  const Array a(left, device());
  const Array b(right, device());
  for (const bool own : {false, true}) {
    const Array c(start, device());
    const Array y(start, device());
    (own ? BLAS(gemm) : NAME(gemm))(MagmaConjTrans, MagmaNoTrans, n, 3, m, THEIRS(2), a, a.ld(), b, b.ld(),
                                    THEIRS(-1), c, c.ld(), queue);
    EXPECT_TRUE(near<T>(c, expected, m));
    (own ? BLAS(gemv) : NAME(gemv))(MagmaConjTrans, m, n, THEIRS(2), a, a.ld(), b, 1, THEIRS(-1), y, 1,
                                    queue);
    EXPECT_TRUE(near<T>(y.block(0, 0, n, 1), expected.block(0, 0, n, 1), m));
  }
  for (const Op op : {Op::adjoint, Op::transpose}) {
    auto* update = FELSIC_CONJ(magma_, ger);
#if FELSIC_IS_COMPLEX
    if (op == Op::transpose) update = NAME(geru);
#endif
    const Array outer(Matrix<T>(m, n), device());
    update(m, n, THEIRS(1), b, 1, a, a.ld(), outer, outer.ld(), queue);
    const auto y = applied<T>(Op::transpose, left.block(0, 0, 1, n));
    EXPECT_TRUE(near<T>(outer, product<T>(right.block(0, 0, m, 1), applied<T>(op, y)), 1));
  }
}

TEST_EACH(MultipliesHermitianMatrices) {
  TYPES;
  const auto whole = hermitian<T>(Uplo::lower, uniform<T>(n, n));
  const auto right = uniform<T>(n, 3, 2);
  const auto expected = product<T>(whole, right);
  const auto square = product<T>(right, applied<T>(Op::adjoint, right));
  const Array a(stored_triangle<T>(Uplo::lower, whole), device());
  const Array b(right, device());
  const Plain y(n, 1, device());
  EXPECT_EQ(FELSIC_HE(magmablas_, mv_work)(MagmaLower, n, THEIRS(1), a, a.ld(), b, 1, THEIRS(0), y, 1,
                                           nullptr, 0, queue),
            0);
  EXPECT_TRUE(near<T>(y, expected.block(0, 0, n, 1), n));
  for (const bool own : {false, true}) {
    const Array c(right, device());
    if (own)
      EXPECT_EQ(FELSIC_HE(magmablas_, mv)(MagmaLower, n, THEIRS(1), a, a.ld(), b, 1, THEIRS(0), c, 1, queue),
                0);
    else
      FELSIC_HE(magma_, mv)(MagmaLower, n, THEIRS(1), a, a.ld(), b, 1, THEIRS(0), c, 1, queue);
    EXPECT_TRUE(near<T>(c.block(0, 0, n, 1), expected.block(0, 0, n, 1), n));
    (own ? FELSIC_HE(magmablas_, mm) : FELSIC_HE(magma_, mm))(MagmaLeft, MagmaLower, n, 3, THEIRS(1), a,
                                                              a.ld(), b, b.ld(), THEIRS(0), c, c.ld(), queue);
    EXPECT_TRUE(near<T>(c, expected, n));
    const Array sum(whole, device());
    (own ? FELSIC_HE(magmablas_, rk) : FELSIC_HE(magma_, rk))(MagmaUpper, MagmaNoTrans, n, 3, 1, b, b.ld(), 2,
                                                              sum, sum.ld(), queue);
    (own ? FELSIC_HE(magmablas_, r2k) : FELSIC_HE(magma_, r2k))(MagmaUpper, MagmaNoTrans, n, 3, THEIRS(2), b,
                                                                b.ld(), b, b.ld(), 1, sum, sum.ld(), queue);
    EXPECT_TRUE(near<T>(sum, merged<T>(Part::upper, combined<T>(5, square, 2, whole), whole), n));
  }
  const Plain gram(3, 3, device());
  FELSIC_HE(magma_, rk)(MagmaLower, MagmaTrans, 3, n, 1, b, b.ld(), 0, gram, 3, queue);
  FELSIC_HE(magma_, r2k)(MagmaLower, MagmaTrans, 3, n, THEIRS(1), b, b.ld(), b, b.ld(), -1, gram, 3, queue);
  EXPECT_TRUE(near<T>(gram, triangle<T>(Uplo::lower, product<T>(right, right, Op::adjoint)), n));
}

TEST_EACH(MultipliesAndSolvesWithTriangles) {
  TYPES;
  const auto upper = triangle<T>(Uplo::upper, dominant<T>(n, n));
  const auto start = uniform<T>(3, n, 2);
  const Array a(stored_triangle<T>(Uplo::upper, upper), device());
  for (const bool own : {false, true}) {
    const Array b(start, device());
    (own ? BLAS(trmm) : NAME(trmm))(MagmaRight, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 3, n, THEIRS(1), a,
                                    a.ld(), b, b.ld(), queue);
    EXPECT_TRUE(near<T>(b, product<T>(start, upper), n));
    (own ? BLAS(trsm) : NAME(trsm))(MagmaRight, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 3, n, THEIRS(1), a,
                                    a.ld(), b, b.ld(), queue);
    EXPECT_TRUE(near<T>(b, start, 1));
    (own ? BLAS(trmv) : NAME(trmv))(MagmaUpper, MagmaTrans, MagmaNonUnit, n, a, a.ld(), b, b.ld(), queue);
    EXPECT_TRUE(near<T>(b.block(0, 0, 1, n), product<T>(start.block(0, 0, 1, n), upper), n));
    (own ? BLAS(trsv) : NAME(trsv))(MagmaUpper, MagmaTrans, MagmaNonUnit, n, a, a.ld(), b, b.ld(), queue);
    EXPECT_TRUE(near<T>(b, start, 1));
  }
  const Plain on_host(upper, Device::cpu());
  const Plain b(product<T>(start, upper), Device::cpu());
  for (const int gpus : {0, 2}) {
    EXPECT_EQ(NAME(trsm_m)(gpus, MagmaRight, MagmaUpper, MagmaNoTrans, MagmaNonUnit, 3, n, THEIRS(1), on_host,
                           n, b, 3),
              gpus == 0 ? -1 : 0);
  }
  EXPECT_TRUE(near<T>(b, start, 1));
}
