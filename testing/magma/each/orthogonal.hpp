TEST_EACH(PivotsColumnsAsLapackDoes) {
  TYPES;
  // The columns' lengths are far apart, so that rounding decides no pivot.
  const auto a = uniform<T>(m, order);
  for (int j = 0; j < order; ++j) scale<T>(column<T>(a, j), j * 5 % order);
  const Vector<int> fixed{0, 0, 0, 0, 1, 0};
  const Plain expected(a, Device::cpu());
  const Plain expected_tau(order, 1, Device::cpu());
  const auto expected_jpvt = fixed.to(Device::cpu());
  const auto with_info = [&](auto routine, auto... arguments) {
#if FELSIC_IS_COMPLEX
    std::array<FELSIC_R, 2 * std::size_t{order}> real_work{};
    routine(arguments..., real_work.data(), &info);
#else
    routine(arguments..., &info);
#endif
    return info;
  };
  FELSIC_T wanted{};
  ASSERT_EQ(with_info(NAME(geqp3), m, order, nullptr, m, nullptr, nullptr, &wanted, -1), 0);
  const int lwork = static_cast<int>(std::real(std::bit_cast<T>(wanted)));
  const Plain work(lwork, 1, Device::cpu());
  using Pointer = FELSIC_T*;
  ASSERT_EQ(with_info(FELSIC_NAME(lapackf77_, geqp3), &m, &order, Pointer(expected), &m, expected_jpvt.data(),
                      Pointer(expected_tau), Pointer(work), &lwork),
            0);
  for (const int form : {0, 1, 2}) {
    const Array factors(a, side(form > 0));
    const Plain tau(order, 1, side(form > 0));
    const auto jpvt = fixed.to(Device::cpu());
    int host_bytes = -1;
    int device_bytes = -1;
    if (form < 2) {
      with_info(form == 0 ? NAME(geqp3) : NAME(geqp3_gpu), m, order, Pointer(factors), factors.ld(),
                jpvt.data(), Pointer(tau), nullptr, lwork);
    }
    // The first call asks for the workspace.
    for (int call = 0; form == 2 && call < 2; ++call) {
      NAME(geqp3_expert_gpu_work)(m, order, factors, factors.ld(), jpvt.data(), tau, nullptr, &host_bytes,
                                  nullptr, &device_bytes, &info, queue);
    }
    EXPECT_EQ(info, 0);
    EXPECT_TRUE(same_bits<int>(jpvt, expected_jpvt));
    EXPECT_TRUE(near<T>(factors, expected, m));
    EXPECT_TRUE(near<T>(tau, expected_tau, m));
  }
  EXPECT_EQ(with_info(NAME(geqp3), m, order, Pointer(expected), m, nullptr, nullptr, Pointer(work), 1), -8);
  EXPECT_EQ(with_info(NAME(geqp3), m, order, Pointer(expected), m, nullptr, nullptr, Pointer(work), lwork),
            -5);
  EXPECT_GT(FELSIC_NAME(magma_get_, geqp3_nb)(m, n), 0);
}

TEST_EACH(FactorsByLqAsLapackDoes) {
  TYPES;
  const auto a = dominant<T>(n, m);
  const int lwork = m * FELSIC_NAME(magma_get_, gelqf_nb)(n, m);
  const Plain work(lwork, 1, Device::cpu());
  const Plain expected(a, Device::cpu());
  const Plain tau(n, 1, Device::cpu());
  FELSIC_NAME(lapackf77_, gelqf)(&n, &m, expected, &n, tau, work, &lwork, &info);
  for (const bool on_device : {false, true}) {
    const Array factors(a, side(on_device));
    const Plain found(n, 1, Device::cpu());
    EXPECT_EQ(
        (on_device ? NAME(gelqf_gpu) : NAME(gelqf))(n, m, factors, factors.ld(), found, work, lwork, &info),
        0);
    EXPECT_TRUE(near<T>(factors, expected, m));
    EXPECT_TRUE(near<T>(found, tau, m));
  }
  const auto lower = triangle<T>(Uplo::lower, expected);
  const Plain c(lower, Device::cpu());
  FELSIC_UN(magma_, mlq)(MagmaRight, MagmaNoTrans, n, m, n, expected, n, tau, c, n, work, lwork, &info);
  EXPECT_TRUE(near<T>(c, a, m));
  FELSIC_UN(magma_, mlq)(MagmaRight, MagmaConjTrans, n, m, n, expected, n, tau, c, n, work, lwork, &info);
  EXPECT_TRUE(near<T>(c, lower, m));
  EXPECT_EQ(FELSIC_UN(magma_, glq)(n, m, n, expected, n, tau, nullptr, 1, &info), 0);
  EXPECT_TRUE(near<T>(product<T>(lower.block(0, 0, n, n), expected), a, m));
  EXPECT_EQ(FELSIC_UN(magma_, glq)(m, n, n, expected, m, tau, nullptr, 1, &info), -2);
}

TEST_EACH(FormsAndAppliesQAsIfOnManyGpus) {
  TYPES;
  const auto a = uniform<T>(m, n);
  const Plain factors(a, Device::cpu());
  const Plain tau(n, 1, Device::cpu());
  NAME(geqrf)(m, n, factors, m, tau, nullptr, n, &info);
  const auto r = triangle<T>(Uplo::upper, factors);
  const Plain c(r, Device::cpu());
  for (const int gpus : {0, 2}) {
    EXPECT_EQ(FELSIC_UN(magma_, mqr_m)(gpus, MagmaLeft, MagmaNoTrans, m, n, n, factors, m, tau, c, m, nullptr,
                                       n, &info),
              gpus == 0 ? -1 : 0);
  }
  EXPECT_TRUE(near<T>(c, a, m));
  EXPECT_EQ(FELSIC_UN(magma_, gqr_m)(m, n, n, factors, m, tau, nullptr, 1, &info), 0);
  EXPECT_TRUE(near<T>(product<T>(factors, r.block(0, 0, n, n)), a, m));
}
