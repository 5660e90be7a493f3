#if FELSIC_IS_DOUBLE
TEST_EACH(RefinesLuOrFallsBack) {
  TYPES;
  std::vector solvers{FELSIC_MIXED(magma_, gesv_gpu)};
#if !FELSIC_IS_COMPLEX
  solvers.insert(solvers.end(), {magma_dsgesv_iteref_gpu, magma_dhgesv_iteref_gpu});
  solvers.push_back([](magma_trans_t trans, int order, int nrhs, double* a, int lda, int* ipiv, int*,
                       const double* b, int ldb, double* x, int ldx, double*, float*, int* iter, int* info) {
    double seconds = -1;
    magma_dxgesv_gmres_gpu(trans, order, nrhs, a, lda, ipiv, nullptr, b, ldb, x, ldx, nullptr, nullptr,
                           Magma_PREC_SHT, Magma_REFINE_IRGMSTRS, iter, info, &seconds);
    EXPECT_GE(seconds, 0);
    return *info;
  });
#endif
  Vector<int> pivots(n);
  int iter = 99;
  const auto solved = [&](auto solve, View<const T> a) {
    const auto b = uniform<T>(a.rows(), 2, 2);
    const Array given(a, device());
    const Array right(b, device());
    const Array x(b, device());
    solve(MagmaTrans, a.rows(), 2, given, given.ld(), pivots.data(), nullptr, right, right.ld(), x, x.ld(),
          nullptr, nullptr, &iter, &info);
    EXPECT_TRUE(info != 0 || solve_ratio<T>(a, x.on_cpu(), b, Op::transpose) < ratio_threshold);
    EXPECT_TRUE(iter < 0 ? lu_ratio<T>(a, given.on_cpu(), pivots.block(0, 0, a.rows(), 1)) < ratio_threshold
                         : same_bits<T>(given, a));
    return std::pair(info, iter);
  };
  for (const auto solve : solvers) {
    EXPECT_EQ(solved(solve, uniform<T>(n, n)).first, 0);
    EXPECT_TRUE(iter >= 1 && iter <= 5) << iter;
    EXPECT_EQ(solved(solve, with_condition<T>(n, 1e15)), std::pair(0, -31));
    EXPECT_EQ(solved(solve, Matrix<T>::from_rows({{1e300, 1}, {1, 1e-200}})).first, 0);
    EXPECT_EQ(solved(solve, Matrix<T>::from_rows({{1, 1}, {1, 1}})), std::pair(2, -3));
  }
}

TEST_EACH(WritesThePivotsOfAMixedSolve) {
  TYPES;
  for (const magma_trans_t trans : {MagmaNoTrans, MagmaTrans}) {
    const Plain a(Matrix<T>::from_rows({{1, 2, 9}, {9, 1, 1}, {2, 9, 1}}), device());
    const Plain b(uniform<T>(3, 1), device());
    const Plain x(3, 1, device());
    const Packed<int> rows(3, 1, device());
    std::array<int, 3> pivots{};
    int iter = -1;
    FELSIC_MIXED(magma_, gesv_gpu)(trans, 3, 1, a, 3, pivots.data(), rows, b, 3, x, 3, nullptr, nullptr,
                                   &iter, &info);
    EXPECT_TRUE(info == 0 && iter >= 0);
    EXPECT_EQ(pivots, (std::array{2, 3, 3}));
    EXPECT_TRUE(same_bits<int>(rows, trans == MagmaNoTrans ? Vector<int>{1, 2, 0} : Vector<int>{2, 0, 1}));
  }
}

TEST_EACH(RefinesCholeskyFromOneTriangle) {
  TYPES;
  int iter = 99;
  const auto solved = [&](View<const T> a, [[maybe_unused]] int form) {
    const int order = static_cast<int>(a.rows());
    const auto b = uniform<T>(order, 2, 2);
    const Array given(stored_triangle<T>(Uplo::upper, a), device());
    const Array right(b, device());
    const Array x(b, device());
    if (FELSIC_IS_COMPLEX || form == 0)
      FELSIC_MIXED(magma_, posv_gpu)(MagmaUpper, order, 2, given, given.ld(), right, right.ld(), x, x.ld(),
                                     nullptr, nullptr, &iter, &info);
#if !FELSIC_IS_COMPLEX
    if (form == 3)
      magma_dshposv_gpu_expert(MagmaUpper, order, 2, given, given.ld(), right, right.ld(), x, x.ld(), nullptr,
                               nullptr, &iter, MagmaNative, 1, 0, 0, 0, &info);
    if (form == 1 || form == 2)
      (form == 1 ? magma_dshposv_gpu : magma_dshposv_native)(MagmaUpper, order, 2, given, given.ld(), right,
                                                             right.ld(), x, x.ld(), &iter, &info);
#endif
    EXPECT_TRUE(info != 0 || solve_ratio<T>(a, x.on_cpu(), b) < ratio_threshold);
    return std::pair(info, iter);
  };
  for (const int form : {0, 1, 2, 3}) {
    EXPECT_EQ(solved(definite<T>(n), form).first, 0);
    EXPECT_GE(iter, 1);
    EXPECT_EQ(solved(Matrix<T>::from_rows({{1, 1}, {1, 1 + 1e-10}}), form), std::pair(0, -3));
    EXPECT_EQ(solved(Matrix<T>::from_rows({{1, 2}, {2, 1}}), form), std::pair(2, -3));
  }
}

TEST_EACH(RefinesAnInconsistentLeastSquaresProblem) {
  TYPES;
  const auto a = uniform<T>(m, n);
  const auto b = uniform<T>(m, 1, 2);
  const Array given(a, device());
  const Array right(b, device());
  const Array x(Matrix<T>(n, 1), device());
  int iter = 0;
  EXPECT_EQ(FELSIC_MIXED(magma_, geqrsv_gpu)(m, n, 1, given, given.ld(), right, right.ld(), x, x.ld(), &iter,
                                             &info),
            0);
  EXPECT_GE(iter, 1);
  const auto residual = combined<T>(1, b, -1, product<T>(a, x.on_cpu()));
  EXPECT_TRUE(near<T>(product<T>(a, residual, Op::adjoint), Matrix<T>(n, 1), m));
}
#endif
