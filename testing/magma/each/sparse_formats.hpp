TEST_EACH(LaysOutEachFormatAsMagmaDoes) {
  TYPES;
  // [1 0 2; 0 0 0; 3 4 5]
  const Packed<int> offsets(Vector<int>{0, 2, 2, 5}, device());
  const Packed<int> indices(Vector<int>{0, 2, 0, 1, 2}, device());
  const Plain values(Vector<T>{1, 2, 3, 4, 5}, device());
  FELSIC_MATRIX a{}, made{}, on_host{};
  NAME(csrset_gpu)(3, 3, offsets, indices, values, &a, queue);
  const auto expect = [&](magma_storage_t format, const std::vector<int>& row, const std::vector<int>& col,
                          const std::vector<T>& val) {
    SCOPED_TRACE(format);
    NAME(mfree)(&on_host, queue);
    ASSERT_EQ(NAME(mconvert)(a, &made, Magma_CSR, format, queue), 0);
    ASSERT_EQ(NAME(mtransfer)(made, &on_host, Magma_DEV, Magma_CPU, queue), 0);
    EXPECT_EQ(std::vector(on_host.row, on_host.row + row.size()), row);
    EXPECT_EQ(std::vector(on_host.col, on_host.col + col.size()), col);
    EXPECT_EQ(std::vector(magma::native(on_host.val), magma::native(on_host.val) + val.size()), val);
    const bool is_whole = made.fill_mode == MagmaFull;
    double distance = -1;
    EXPECT_EQ(NAME(mdiff)(made, a, &distance, queue), 0);
    EXPECT_EQ(distance == 0, is_whole);
    NAME(mfree)(&made, queue);
  };
  expect(Magma_ELL, {}, {0, 0, 0, 2, 0, 1, 0, 0, 2}, {1, 0, 3, 2, 0, 4, 0, 0, 5});
  EXPECT_EQ(std::tuple(on_host.nnz, on_host.max_nnz_row), std::tuple(5, 3));
  on_host.col[2] = 3;
  FELSIC_MATRIX x{}, y{};
  for (auto* vector : {&x, &y}) NAME(vinit)(vector, Magma_CPU, 3, 1, THEIRS(1), queue);
  EXPECT_EQ(NAME(_spmv)(THEIRS(1), on_host, x, THEIRS(0), y, queue), MAGMA_ERR_ILLEGAL_VALUE);
  on_host.col[2] = 0;
  EXPECT_EQ(NAME(_spmv)(THEIRS(1), on_host, x, THEIRS(0), x, queue), MAGMA_ERR_ILLEGAL_VALUE);
  expect(Magma_ELLPACKT, {}, {0, 2, -1, -1, -1, -1, 0, 1, 2}, {1, 2, 0, 0, 0, 0, 3, 4, 5});
  expect(Magma_ELLD, {}, {0, 2, -1, -1, -1, -1, 2, 0, 1}, {1, 2, 0, 0, 0, 0, 5, 3, 4});
  made.alignment = 2;
  expect(Magma_ELLRT, {2, 0, 3}, {0, 2, 0, 0, 0, 0, 0, 0, 0, 1, 2, 0}, {1, 2, 0, 0, 0, 0, 0, 0, 3, 4, 5, 0});
  expect(Magma_CSRD, {0, 2, 2, 5}, {0, 2, 2, 0, 1}, {1, 2, 5, 3, 4});
  expect(Magma_CSRLIST, {0, 2, 2, 5}, {0, 2, 0, 1, 2}, {1, 2, 3, 4, 5});
  EXPECT_EQ(std::vector(on_host.list, on_host.list + on_host.true_nnz),
            (std::vector{1, 0, 3, 4, 0, -1, -1, -1, -1, -1, -1}));
  on_host.list[2] = 4;
  EXPECT_EQ(NAME(mconvert)(on_host, &made, Magma_CSRLIST, Magma_CSR, queue), MAGMA_ERR_NOT_SUPPORTED);
  expect(Magma_CSRU, {0, 2, 2, 3}, {0, 2, 2}, {1, 2, 5});
  EXPECT_EQ(std::tuple(on_host.storage_type, on_host.fill_mode), std::tuple(Magma_CSR, MagmaUpper));
  expect(Magma_CSRL, {0, 1, 1, 4}, {0, 0, 1, 2}, {1, 3, 4, 5});
  made.diagorder_type = Magma_UNITY;
  expect(Magma_CSRL, {0, 1, 1, 4}, {0, 0, 1, 2}, {1, 3, 4, 1});
  for (auto* matrix : {&on_host, &x, &y}) NAME(mfree)(matrix, queue);
}

TEST_EACH(ConvertsMatricesWithNoEntries) {
  for (const int order : {0, 2}) {
    std::array offsets{0, 0, 0};
    FELSIC_MATRIX given{Magma_CSR}, a{Magma_CSR}, made{Magma_CSR};
    NAME(csrset)(order, order, offsets.data(), nullptr, nullptr, &given, queue);
    NAME(mtransfer)(given, &a, Magma_CPU, Magma_DEV, queue);
    for (const auto format : {Magma_ELL, Magma_ELLD, Magma_ELLRT, Magma_CSRL, Magma_CSRD, Magma_CSRLIST}) {
      double distance = -1;
      ASSERT_EQ(NAME(mconvert)(a, &made, Magma_CSR, format, queue), 0) << format;
      EXPECT_EQ(NAME(mdiff)(made, a, &distance, queue), 0) << format;
      EXPECT_EQ(std::tuple(made.nnz, distance), std::tuple(0, 0.0)) << format;
    }
    for (auto* matrix : {&a, &made}) NAME(mfree)(matrix, queue);
  }
}

TEST_EACH(MeasuresTheDistanceOfTwoPatterns) {
  TYPES;
  std::array offsets{0, 2};
  std::array indices{0, 1, 2};
  const Plain values(Vector<T>{2, number<T>(1, 4), 4}, Device::cpu());
  FELSIC_T* const first = values;
  FELSIC_MATRIX given{}, a{}, b{};
  NAME(csrset)(1, 3, offsets.data(), indices.data(), first, &given, queue);
  NAME(mtransfer)(given, &a, Magma_CPU, Magma_DEV, queue);
  const Plain others(Vector<T>{5, 4}, Device::cpu());
  NAME(csrset)(1, 3, offsets.data(), &indices[1], others, &b, queue);
  double distance = 0;
  ASSERT_EQ(NAME(mdiff)(a, b, &distance, queue), 0);
  EXPECT_NEAR(distance, std::sqrt(FELSIC_IS_COMPLEX ? 52.0 : 36.0), 1e-5);
  b.num_cols = 4;
  EXPECT_EQ(NAME(mdiff)(a, b, &distance, queue), MAGMA_ERR_ILLEGAL_VALUE);
  NAME(mfree)(&a, queue);
}

TEST_EACH(GeneratesAndAppliesScalings) {
  TYPES;
  // [4 0; 3 16]
  std::array offsets{0, 1, 3};
  std::array indices{0, 0, 1};
  const Plain values(Vector<T>{4, 3, 16}, Device::cpu());
  FELSIC_MATRIX given{Magma_CSR}, padded{Magma_CSR}, a{Magma_CSR}, factors{Magma_CSR}, x{Magma_CSR};
  NAME(csrset)(2, 2, offsets.data(), indices.data(), values, &given, queue);
  NAME(mconvert)(given, &padded, Magma_CSR, Magma_ELL, queue);
  NAME(vinit)(&factors, Magma_CPU, 2, 1, THEIRS(0), queue);
  const auto on_host = [&](const FELSIC_MATRIX& matrix, Index size) {
    magma_queue_sync(queue);
    return View<const T>(magma::native(matrix.dval), size, 1, size, device()).to(Device::cpu());
  };
  // The result is that of the slots, by columns.
  for (auto [scaling, side, result] :
       {std::tuple(Magma_UNITDIAG, MagmaLeft, std::array<T, 4>{1, 3.0 / 16, 0, 1}),
        {Magma_UNITCOL, MagmaRight, {0.8, 0.6, 0, 1}},
        {Magma_UNITDIAG, MagmaBothSides, {1, 3.0 / 8, 0, 1}}}) {
    NAME(mtransfer)(padded, &a, Magma_CPU, Magma_DEV, queue);
    ASSERT_EQ(NAME(mscale_generate)(1, &scaling, &side, &a, &factors, queue), 0);
    ASSERT_EQ(NAME(mscale_apply)(1, &side, &factors, &a, queue), 0);
    for (int k = 0; k < 4; ++k) EXPECT_LT(std::abs(on_host(a, 4)[k] - result[k]), 1e-6) << side;
  }
  NAME(vinit)(&x, Magma_DEV, 2, 2, THEIRS(8), queue);
  ASSERT_EQ(NAME(dimv)(&factors, &x, queue), 0);
  EXPECT_TRUE(near<T>(on_host(x, 4), Vector<T>{4, 2, 4, 2}, 0));
  EXPECT_EQ(NAME(dimv)(&x, &factors, queue), MAGMA_ERR_ILLEGAL_VALUE);
  magma_side_t side = MagmaLeft;
  EXPECT_EQ(NAME(mscale_apply)(1, &side, &x, &a, queue), MAGMA_ERR_ILLEGAL_VALUE);
  values[0] = 0;
  EXPECT_EQ(NAME(mscale)(&given, Magma_UNITDIAG, queue), MAGMA_ERR_ILLEGAL_VALUE);
  for (auto* matrix : {&padded, &a, &factors, &x}) NAME(mfree)(matrix, queue);
}
