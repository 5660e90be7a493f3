// As HiOp calls them: `ipiv` is on the host, and the counts are on the device.
TEST_EACH(FactorsSolvesAndCountsByLdlt) {
  TYPES;
  const auto a = saddle_point<T>(n, negative, true);
  const auto b = uniform<T>(n, 2, 2);
  Vector<int> pivots(n);
  for (const auto& [uplo, ours] : {std::pair(MagmaLower, Uplo::lower), {MagmaUpper, Uplo::upper}}) {
    for (const auto factor : {FELSIC_HE(magma_, trf), FELSIC_HE(magma_, trf_gpu)}) {
      const Array factored(stored_triangle<T>(ours, a), side(factor != FELSIC_HE(magma_, trf)));
      EXPECT_EQ(factor(uplo, n, factored, factored.ld(), pivots.data(), &info), 0);
      const Array factors(factored.on_cpu(), device());
      const Array x(b, device());
      FELSIC_HE(magma_, trs_gpu)(uplo, n, 2, factors, factors.ld(), pivots.data(), x, x.ld(), &info, queue);
      EXPECT_EQ(info, 0);
      EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);

      const Plain on_host(factored.on_cpu(), Device::cpu());
      const Plain y(b, Device::cpu());
      const int one = 1;
      FELSIC_HE(lapackf77_, trs)(lapack_uplo_const(uplo), &n, &one, on_host, &n, pivots.data(), y, &n, &info);
      EXPECT_LT(solve_ratio<T>(a, column<T>(y, 0), column<T>(b, 0)), ratio_threshold);

      const Packed<int> counts(3, 1, device());
      EXPECT_EQ(FELSIC_SI(magmablas_, inertia)(uplo, n, factors, factors.ld(), pivots.data(), counts, queue),
                0);
      EXPECT_EQ(fetched_counts(counts, queue), (std::array{n - negative, negative, 0}));
    }
    const Array factors(stored_triangle<T>(ours, a), Device::cpu());
    const Array x(b, Device::cpu());
    EXPECT_EQ(FELSIC_HE(magma_, sv)(uplo, n, 2, factors, factors.ld(), pivots.data(), x, x.ld(), &info), 0);
    EXPECT_LT(solve_ratio<T>(a, x, b), ratio_threshold);
  }
  EXPECT_GT(FELSIC_HE(magma_get_, trf_nb)(n), 0);
  EXPECT_GT(FELSIC_HE(magma_get_, trf_nopiv_nb)(n), 0);
}

TEST_EACH(FactorsSolvesAndCountsByLdltWithoutPivoting) {
  TYPES;
  const auto a = quasi_definite<T>(n, negative, true);
  const auto b = uniform<T>(n, 2, 2);
  for (const auto& [uplo, ours] : {std::pair(MagmaLower, Uplo::lower), {MagmaUpper, Uplo::upper}}) {
    for (const auto factor : {FELSIC_HE(magma_, trf_nopiv), FELSIC_HE(magma_, trf_nopiv_gpu)}) {
      const Array factored(stored_triangle<T>(ours, a), side(factor != FELSIC_HE(magma_, trf_nopiv)));
      EXPECT_EQ(factor(uplo, n, factored, factored.ld(), &info), 0);
      const Array factors(factored.on_cpu(), device());
      const Array x(b, device());
      EXPECT_EQ(FELSIC_HE(magma_, trs_nopiv_gpu)(uplo, n, 2, factors, factors.ld(), x, x.ld(), &info), 0);
      EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
      const Packed<int> counts(3, 1, device());
      EXPECT_EQ(BLAS(diinertia)(n, factors, factors.ld(), counts, queue), 0);
      EXPECT_EQ(fetched_counts(counts, queue), (std::array{n - negative, negative, 0}));
    }
    const Array factors(stored_triangle<T>(ours, a), device());
    const Array x(b, device());
    EXPECT_EQ(FELSIC_HE(magma_, sv_nopiv_gpu)(uplo, n, 2, factors, factors.ld(), x, x.ld(), &info), 0);
    EXPECT_LT(solve_ratio<T>(a, x.on_cpu(), b), ratio_threshold);
  }
}

#if FELSIC_IS_COMPLEX
TEST_EACH(SolvesAComplexSymmetricSystemWithoutPivoting) {
  TYPES;
  const auto a = quasi_definite<T>(n, negative, false);
  const auto b = uniform<T>(n, 2, 2);
  const Array l(stored_triangle<T>(Uplo::lower, a), device());
  const Array u(stored_triangle<T>(Uplo::upper, a), device());
  const Array x(b, device());
  const Array y(b, device());
  EXPECT_EQ(NAME(sytrf_nopiv_gpu)(MagmaLower, n, l, l.ld(), &info), 0);
  EXPECT_EQ(NAME(sytrs_nopiv_gpu)(MagmaLower, n, 2, l, l.ld(), x, x.ld(), &info), 0);
  EXPECT_EQ(NAME(sysv_nopiv_gpu)(MagmaUpper, n, 2, u, u.ld(), y, y.ld(), &info), 0);
  for (const Array* answer : {&x, &y}) EXPECT_LT(solve_ratio<T>(a, answer->on_cpu(), b), ratio_threshold);
}
#endif

TEST_EACH(ReportsAZeroPivotAndIllegalArgumentsOfLdlt) {
  TYPES;
  const Matrix<T> a = identity<T>(3);
  a(1, 1) = 0;
  const auto b = uniform<T>(3, 1);
  Vector<int> pivots(3);
  const Plain on_host(a, Device::cpu());
  const Plain x(b, Device::cpu());
  const Plain factors(a, device());
  const Plain y(b, device());
  const Packed<int> counts(3, 1, device());
  EXPECT_EQ(FELSIC_HE(magma_, sv)(MagmaLower, 3, 1, on_host, 3, pivots.data(), x, 3, &info), 2);
  EXPECT_EQ(FELSIC_HE(magma_, sv_nopiv_gpu)(MagmaLower, 3, 1, factors, 3, y, 3, &info), 2);
  EXPECT_TRUE(same_bits<T>(x, b) && same_bits<T>(y, b));
  EXPECT_EQ(FELSIC_SI(magmablas_, inertia)(MagmaLower, 3, factors, 3, pivots.data(), counts, queue), 0);
  EXPECT_EQ(fetched_counts(counts, queue), (std::array{2, 0, 1}));

  ::testing::internal::CaptureStderr();
  EXPECT_EQ(FELSIC_HE(magma_, trf_gpu)(MagmaFull, 3, factors, 3, pivots.data(), &info), -1);
  EXPECT_EQ(FELSIC_HE(magma_, trf_gpu)(MagmaLower, 3, factors, 2, pivots.data(), &info), -4);
  EXPECT_EQ(FELSIC_HE(magma_, trs_gpu)(MagmaLower, 3, 1, factors, 3, pivots.data(), y, 2, &info, queue), -8);
  EXPECT_EQ(FELSIC_SI(magmablas_, inertia)(MagmaLower, 3, factors, 3, pivots.data(), nullptr, queue), -6);
  EXPECT_EQ(BLAS(diinertia)(3, factors, 2, counts, queue), -3);
  EXPECT_NE(::testing::internal::GetCapturedStderr().find("argument 6, dneig"), std::string::npos);
}

TEST_EACH(ReducesToABandAsAasenDoes) {
  TYPES;
  const int band = FELSIC_HE(magma_get_, trf_aasen_nb)(m);
  for (const auto& [size, uplo] : {std::pair(m, Uplo::lower), {2 * band, Uplo::upper}, {3, Uplo::lower}}) {
    const auto a = hermitian<T>(Uplo::lower, uniform<T>(size, size));
    const Array stored(stored_triangle<T>(uplo, a), Device::cpu());
    Vector<int> pivots(size);
    EXPECT_EQ(FELSIC_HE(magma_, trf_aasen)(uplo == Uplo::lower ? MagmaLower : MagmaUpper, 1, size, stored,
                                           stored.ld(), pivots.data(), &info),
              0);
    const auto t = hermitian<T>(uplo, stored.on_cpu());
    const auto l = identity<T>(size);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j < i - band; ++j) {
        l(i, j + band) = t(i, j);
        t(i, j) = t(j, i) = 0;
      }
    }
    laswp<T>(Queue(), l, pivots, Direct::backward);
    EXPECT_TRUE(near<T>(product<T>(product<T>(l, t), applied<T>(Op::adjoint, l)), a, size));
  }
}

#if !FELSIC_IS_COMPLEX
TEST_EACH(GivesInertiaDeterminantAndInverseOfFactors) {
  TYPES;
  const auto a = Matrix<T>::from_rows({{0, 20, 0}, {20, 1, 0}, {0, 0, 3}});
  for (const auto& [uplo, ours] : {std::pair(MagmaLower, Uplo::lower), {MagmaUpper, Uplo::upper}}) {
    const Plain factors(a, Device::cpu());
    std::array<int, 3> pivots{};
    std::array<int, 3> inertia{};
    std::array<T, 2> determinant{};
    FELSIC_HE(magma_, trf)(uplo, 3, factors, 3, pivots.data(), &info);
    EXPECT_EQ(NAME(sidi)(uplo, factors, 3, 3, pivots.data(), nullptr, inertia.data(), nullptr, 100, &info),
              0);
    EXPECT_EQ(inertia, (std::array{2, 1, 0}));
    EXPECT_EQ(NAME(sidi)(uplo, factors, 3, 3, pivots.data(), nullptr, nullptr, nullptr, 10, &info), -6);
    EXPECT_EQ(NAME(sidi)(uplo, factors, 3, 3, pivots.data(), determinant.data(), nullptr, nullptr, 11, &info),
              0);
    EXPECT_NEAR(determinant[0], -1.2, 1e-6);
    EXPECT_EQ(determinant[1], 3);
    EXPECT_LT(inverse_ratio<T>(a, hermitian<T>(ours, factors)), ratio_threshold);
  }
}
#endif
