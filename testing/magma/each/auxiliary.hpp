TEST_EACH(CopiesSetsAddsAndScales) {
  TYPES;
  const auto first = uniform<T>(m, n);
  const auto second = uniform<T>(m, n, 2);
  const Array a(first, device());
  const Array b(second, device());
  BLAS(geadd)(m, n, THEIRS(2), a, a.ld(), b, b.ld(), queue);
  BLAS(geadd2)(m, n, THEIRS(-1), a, a.ld(), THEIRS(3), b, b.ld(), queue);
  BLAS(lascl)(MagmaFull, 0, 0, 4, 2, m, n, b, b.ld(), queue, &info);
  EXPECT_TRUE(near<T>(b, combined<T>(2.5, first, 1.5, second), 1));
  BLAS(lascl)(MagmaFull, 0, 0, 0, 2, m, n, b, b.ld(), queue, &info);
  EXPECT_EQ(info, -4);
  BLAS(laset)(MagmaFull, m, n, THEIRS(0), THEIRS(1), b, b.ld(), nullptr);
  EXPECT_TRUE(same_bits<T>(b.block(0, 0, n, n), identity<T>(n)));
  BLAS(lacpy)(MagmaLower, m, n, a, a.ld(), b, b.ld(), queue);
  EXPECT_TRUE(same_bits<T>(b, triangle<T>(Uplo::lower, first)));
  BLAS(symmetrize)(MagmaLower, n, b, b.ld(), queue);
  EXPECT_TRUE(near<T>(b.block(0, 0, n, n), hermitian<T>(Uplo::lower, first.block(0, 0, n, n)), 0));
}

TEST_EACH(Transposes) {
  TYPES;
  const auto values = uniform<T>(m, n);
  const Array a(values, device());
  const Array b(Matrix<T>(n, m), device());
  BLAS(transpose)(m, n, a, a.ld(), b, b.ld(), queue);
  EXPECT_TRUE(same_bits<T>(b, applied<T>(Op::transpose, values)));
  BLAS(transpose_inplace)(n, b, b.ld(), queue);
  EXPECT_TRUE(same_bits<T>(b.block(0, 0, n, n), values.block(0, 0, n, n)));
#if FELSIC_IS_COMPLEX
  BLAS(transpose_conj)(m, n, a, a.ld(), b, b.ld(), queue);
  EXPECT_TRUE(same_bits<T>(b, applied<T>(Op::adjoint, values)));
  BLAS(transpose_conj_inplace)(n, b, b.ld(), queue);
  EXPECT_TRUE(same_bits<T>(b.block(0, 0, n, n), values.block(0, 0, n, n)));
#endif
}

TEST_EACH(SwapsRows) {
  TYPES;
  const auto before = Matrix<T>::from_rows({{1, 5}, {2, 6}, {3, 7}, {4, 8}});
  const auto after = Matrix<T>::from_rows({{1, 5}, {4, 8}, {2, 6}, {3, 7}});
  const Vector<int> pivots{9, 0, 4, 0, 4, 0};
  // For laswp2, which counts from the first row that it swaps.
  const Packed<int> on_device(Vector<int>{3, 0, 3, 0}, device());
  const Array a(before, device());
  BLAS(laswpx)(2, a, 1, a.ld(), 2, 3, pivots.data(), 2, queue);
  EXPECT_TRUE(same_bits<T>(a, after));
  for (const auto swap : {BLAS(laswp), BLAS(laswp2)}) {
    const Array transposed(applied<T>(Op::transpose, before), device());
    swap(2, transposed, transposed.ld(), 2, 3, swap == BLAS(laswp) ? pivots.data() : on_device.data(), 2,
         queue);
    EXPECT_TRUE(same_bits<T>(transposed, applied<T>(Op::transpose, after)));
  }
}

TEST_EACH(SwapsRowsBetweenMatrices) {
  TYPES;
  const Vector<int> pivots{9, 4, 3, 2};
  for (const Op op : {Op::none, Op::transpose}) {
    const auto stored = [&](View<const T> rows) { return applied<T>(op, rows); };
    const Array a(stored(Matrix<T>::from_rows({{1, 1}, {2, 2}, {3, 3}, {4, 4}})), device());
    const Array b(stored(Matrix<T>::from_rows({{5, 0}, {6, 0}, {7, 0}})), device());
    BLAS(swapblk)(op == Op::none ? MagmaColMajor : MagmaRowMajor, 2, a, a.ld(), b, b.ld(), 2, 4,
                  pivots.data(), 1, 1, queue);
    EXPECT_TRUE(same_bits<T>(a, stored(Matrix<T>::from_rows({{1, 1}, {7, 0}, {3, 3}, {5, 0}}))));
    EXPECT_TRUE(same_bits<T>(b, stored(Matrix<T>::from_rows({{4, 4}, {6, 0}, {2, 2}}))));
  }
}

TEST_EACH(AddsTransposesAlsoInPlace) {
  TYPES;
  const auto first = uniform<T>(n, n);
  const auto second = uniform<T>(n, n, 2);
  for (const int target : {0, 1, 2}) {
    const std::array<Plain, 3> all{Plain(first, device()), Plain(second, device()),
                                   Plain(poison<T>(n, n), device())};
    BLAS(geam)(MagmaNoTrans, MagmaConjTrans, n, n, THEIRS(2), all[0], n, THEIRS(3), all[1], n, all[target], n,
               queue);
    EXPECT_TRUE(near<T>(all[target], combined<T>(2, first, 3, applied<T>(Op::adjoint, second)), 1));
  }
}

TEST_EACH(SetsBandsAndMirrorsTiles) {
  TYPES;
  const Array a(Matrix<T>(3, 4), device());
  BLAS(laset_band)(MagmaUpper, 3, 4, 2, THEIRS(1), THEIRS(2), a, a.ld(), queue);
  BLAS(laset_band)(MagmaLower, 3, 4, 9, THEIRS(3), THEIRS(4), a, a.ld(), queue);
  EXPECT_TRUE(same_bits<T>(a, Matrix<T>::from_rows({{4, 1, 0, 0}, {3, 4, 1, 0}, {3, 3, 4, 1}})));
  BLAS(symmetrize_tiles)(MagmaLower, 2, a, a.ld(), 2, 1, 2, queue);
  EXPECT_TRUE(near<T>(a, Matrix<T>::from_rows({{4, 3, 0, 0}, {3, 4, 1, 4}, {3, 3, 4, 1}}), 0));
}

TEST_EACH(ClearsANullWorkspaceInSilence) {
  TYPES;
  for (const int value : {0, 1}) {
    ::testing::internal::CaptureStderr();
    BLAS(laset)(MagmaFull, 2, 2, THEIRS(0), THEIRS(value), nullptr, 2, queue);
    EXPECT_EQ(::testing::internal::GetCapturedStderr().empty(), value == 0);
  }
}

TEST_EACH(TakesNorms) {
  TYPES;
  const Array a(Matrix<T>::from_rows({{1, -2}, {4, 10}}), device());
  for (const auto& [letter, norm] : {std::pair('1', 12), {'i', 14}, {'M', 10}, {'f', 11}})
    EXPECT_NEAR(BLAS(lange)(magma_norm_const(letter), 2, 2, a, a.ld(), nullptr, 2, queue), norm, 1e-5);
  EXPECT_EQ(FELSIC_LANHE(magmablas_)(MagmaInfNorm, MagmaUpper, 2, a, a.ld(), nullptr, 2, queue), 12);
  EXPECT_TRUE(std::isnan(BLAS(lange)(MagmaTwoNorm, 2, 2, a, a.ld(), nullptr, 2, queue)));
}

#if FELSIC_IS_DOUBLE
TEST_EACH(ConvertsAndTellsOfOverflow) {
  TYPES;
  using Single = magma::Native<FELSIC_SINGLE>;
  const auto values = uniform<T>(n, n);
  const auto rounded = converted<T, Single>(converted<Single, T>(values));
  const Array a(values, device());
  const Array huge(Vector<T>{1e39}, device());
  for (const int form : {0, 1, 2}) {
    const Passed<FELSIC_SINGLE> low(Matrix<Single>(n, n), device());
    const Array high(Matrix<T>(n, n), device());
    const auto narrow =
        form == 0 ? FELSIC_NARROW(magmablas_, lag2, ) : FELSIC_NARROW(magmablas_, lag2, _sparse);
    const auto widen = form == 0 ? FELSIC_WIDEN(magmablas_, lag2, ) : FELSIC_WIDEN(magmablas_, lag2, _sparse);
    narrow(1, 1, huge, 1, low, 1, queue, &info);
    EXPECT_EQ(info, 1);
    if (form < 2) narrow(n, n, a, a.ld(), low, low.ld(), queue, &info);
    if (form == 2) FELSIC_NARROW(magmablas_, lat2, )(MagmaUpper, n, a, a.ld(), low, low.ld(), queue, &info);
    EXPECT_EQ(info, 0);
    if (form < 2) widen(n, n, low, low.ld(), high, high.ld(), queue, &info);
    if (form == 2)
      FELSIC_WIDEN(magmablas_, lat2, )(MagmaUpper, n, low, low.ld(), high, high.ld(), queue, &info);
    EXPECT_TRUE(
        same_bits<T>(high, merged<T>(form < 2 ? Part::whole : Part::upper, rounded, Matrix<T>(n, n))));
  }
}
#endif

TEST_EACH(HelpsOnTheHost) {
  TYPES;
  using Limits = std::numeric_limits<FELSIC_R>;
  const Plain odd(Matrix<T>::from_rows({{1, Limits::quiet_NaN()}, {Limits::infinity(), -2.5}}),
                  Device::cpu());
  const Plain on_device(odd, device());
  int nans = 9;
  EXPECT_EQ(NAME(nan_inf)(MagmaLower, 2, 2, odd, 2, &nans, nullptr), 1);
  EXPECT_EQ(nans, 0);
  EXPECT_EQ(NAME(nan_inf_gpu)(MagmaFull, 2, 2, on_device, 2, &nans, nullptr, queue), 2);
  EXPECT_EQ(nans, 1);
  for (const int k : {0, 1, 2}) {
    EXPECT_EQ(NAME(_isinf)(THEIRS(odd[k])), k == 1);
    EXPECT_EQ(NAME(_isnan)(THEIRS(odd[k])), k == 2);
    EXPECT_EQ(NAME(_isnan_inf)(THEIRS(odd[k])), k > 0);
  }
  const std::string text = printed_by([&] { NAME(print)(2, 2, odd, 2); });
  EXPECT_NE(text.find(" -2.5000"), std::string::npos);
  EXPECT_EQ(printed_by([&] { NAME(print_gpu)(2, 2, on_device, 2, queue); }), text);
  const Plain row(Matrix<T>::from_rows({{0, 1}}), Device::cpu());
  EXPECT_EQ(
      printed_by([&] { NAME(print)(1, 2, row, 1); }),
      FELSIC_IS_COMPLEX ? "[    0.                 1.0000+  0.0000i ];\n" : "[    0.       1.0000 ];\n");
  EXPECT_EQ(std::bit_cast<T>(NAME(sqrt)(THEIRS(9))), T(3));
  EXPECT_GE(static_cast<double>(std::real(std::bit_cast<T>(NAME(make_lwork)((1 << 24) + 1)))), (1 << 24) + 1);

  const Plain x(Vector<T>{3, 7, -4}, Device::cpu());
  EXPECT_EQ(FELSIC_NORM(magma_cblas_, asum)(2, x, 2), 7);
  EXPECT_NEAR(FELSIC_NORM(magma_cblas_, nrm2)(2, x, 2), 5, 1e-5);
  EXPECT_EQ(std::bit_cast<T>(FELSIC_CONJ(magma_cblas_, dot)(2, x, 2, x, -1)), T(9));
#if FELSIC_IS_COMPLEX
  x[0] = T(0, 1);
  EXPECT_EQ(std::bit_cast<T>(NAME(sqrt)(THEIRS(-1))), x[0]);
  EXPECT_EQ(std::bit_cast<T>(FELSIC_NAME(magma_cblas_, dotu)(1, x, 1, x, 1)), T(-1));
#endif
}
