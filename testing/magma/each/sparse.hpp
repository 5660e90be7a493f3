TEST_EACH(ConvertsMovesAndMultipliesSparseMatrices) {
  TYPES;
  std::array offsets{0, 2, 3};
  std::array indices{2, 0, 1};
  const Plain values(Vector<T>{2, number<T>(1, 1), 3}, Device::cpu());
  const Plain given(Vector<T>{1, 10, 100}, Device::cpu());
  FELSIC_MATRIX a{}, x{}, y{}, other{};
  NAME(csrset)(2, 3, offsets.data(), indices.data(), values, &a, queue);
  for (const auto format : {Magma_CSR, Magma_CUCSR, Magma_CSRCOO, Magma_CSC, Magma_COO, Magma_SELLP,
                            Magma_ELL, Magma_ELLPACKT, Magma_ELLD, Magma_ELLRT, Magma_CSRD, Magma_CSRLIST}) {
    for (const auto location : {Magma_CPU, Magma_DEV}) {
      SCOPED_TRACE(format);
      FELSIC_MATRIX converted, moved, transposed;
      ASSERT_EQ(NAME(mconvert)(a, &converted, Magma_CSR, format, queue), 0);
      ASSERT_EQ(NAME(mtransfer)(converted, &moved, Magma_CPU, location, queue), 0);
      ASSERT_EQ(NAME(mtranspose)(moved, &transposed, queue), 0);
      ASSERT_EQ(NAME(mtransposeconjugate)(transposed, &other, queue), 0);
      EXPECT_EQ(std::tuple(a.max_nnz_row, moved.max_nnz_row, transposed.max_nnz_row), std::tuple(2, 2, 1));
      NAME(vset)(3, 1, given, &x, queue);
      NAME(mtransfer)(x, &x, Magma_CPU, location, queue);
      NAME(vinit)(&y, location, 2, 1, THEIRS(1), queue);
      ASSERT_EQ(NAME(_spmv)(THEIRS(2), other, x, THEIRS(-1), y, queue), 0);
      int rows = 0, columns = 0;
      const Plain on_host(2, 1, Device::cpu());
      const Plain on_device(2, 1, device());
      NAME(vcopy)(y, &rows, &columns, on_host, queue);
      NAME(vcopy_dev)(y, &rows, &columns, on_device, queue);
      EXPECT_TRUE(near<T>(on_host, Vector<T>{number<T>(401, -2), 59}, 0));
      EXPECT_TRUE(same_bits<T>(on_device, on_host));
      EXPECT_NE(printed_by([&] { NAME(print_matrix)(moved, queue); }).find("2 2   3.0000"),
                std::string::npos);
      EXPECT_NE(printed_by([&] { NAME(print_vector)(y, 1, 1, queue); }).find("[   59.0000"),
                std::string::npos);
      for (auto* matrix : {&x, &y, &converted, &moved, &transposed, &other}) NAME(mfree)(matrix, queue);
    }
  }
  EXPECT_EQ(NAME(mconvert)(a, &other, Magma_CSR, Magma_CSR5, queue), MAGMA_ERR_NOT_SUPPORTED);
  indices[0] = 3;
  EXPECT_EQ(NAME(mtranspose)(a, &other, queue), MAGMA_ERR_ILLEGAL_VALUE);
  EXPECT_EQ(NAME(mfree)(&a, queue), 0);
}

TEST_EACH(LeavesAloneWhatAnOutputHeld) {
  TYPES;
  FELSIC_MATRIX first{};
  NAME(vinit)(&first, Magma_CPU, 99, 1, THEIRS(1), queue);
  // As a variable that is not initialized may be.
  FELSIC_MATRIX second = first, third = first;
  NAME(vinit)(&second, Magma_CPU, 99, 1, THEIRS(2), queue);
  NAME(mtransfer)(first, &third, Magma_CPU, Magma_CPU, queue);
  EXPECT_EQ(std::bit_cast<T>(first.val[0]), T(1));
  for (auto* vector : {&first, &second, &third}) NAME(mfree)(vector, queue);
}

TEST_EACH(ConvertsDenseMatricesByRows) {
  TYPES;
  const Plain rows(Vector<T>{0, 0, number<T>(1, 1), 2, 3, 0}, device());
  const Plain restored(6, 1, Device::cpu());
  FELSIC_MATRIX given{}, sparse{}, on_host{}, dense{};
  NAME(vset_dev)(2, 3, rows, &given, queue);
  ASSERT_EQ(NAME(mconvert)(given, &sparse, Magma_DENSE, Magma_CSR, queue), 0);
  NAME(mtransfer)(sparse, &on_host, Magma_DEV, Magma_CPU, queue);
  EXPECT_EQ(std::tuple(on_host.nnz, on_host.row[1], on_host.col[0]), std::tuple(3, 1, 2));
  ASSERT_EQ(NAME(mconvert)(sparse, &dense, Magma_CSR, Magma_DENSE, queue), 0);
  NAME(getvector)(6, dense.dval, 1, restored, 1, queue);
  EXPECT_TRUE(same_bits<T>(restored, rows));
  for (auto* matrix : {&sparse, &on_host, &dense}) NAME(mfree)(matrix, queue);
}

TEST_EACH(LendsAndBorrowsArrays) {
  TYPES;
  const Packed<int> offsets(Vector<int>{0, 1}, device());
  const Packed<int> indices(Vector<int>{2}, device());
  const Plain values(Vector<T>{7}, device());
  FELSIC_MATRIX a{}, v{};
  NAME(csrset_gpu)(1, 3, offsets, indices, values, &a, queue);
  NAME(vset_dev)(1, 1, values, &v, queue);
  int rows = 0, columns = 0, *row = nullptr, *col = nullptr;
  FELSIC_T *val = nullptr, *element = nullptr;
  NAME(csrget_gpu)(a, &rows, &columns, &row, &col, &val, queue);
  NAME(vget_dev)(v, &rows, &columns, &element, queue);
  EXPECT_TRUE(row == offsets.data() && val == element && val == static_cast<FELSIC_T*>(values));
  NAME(vget)(v, &rows, &columns, &element, queue);
  NAME(csrget)(a, &rows, &columns, &row, &col, &val, queue);
  EXPECT_EQ(std::tuple(rows, columns, row[1], *col, std::bit_cast<T>(*val), std::bit_cast<T>(*element)),
            std::tuple(1, 3, 1, 2, T(7), T(7)));
  for (void* copied : std::initializer_list<void*>{row, col, val, element}) magma_free_cpu(copied);
}

TEST_EACH(ScalesWritesAndReads) {
  TYPES;
  const std::string path = ::testing::TempDir() + "felsic-magma-" + std::to_string(getpid());
  FELSIC_MATRIX a{}, x{};
  for (const auto& [scaling, corner] :
       {std::pair(Magma_NOSCALE, 4.0), {Magma_UNITDIAG, 1.0}, {Magma_UNITROW, 4.0 / 18}}) {
    FELSIC_MATRIX stencil, by_columns, moved;
    NAME(m_5stencil)(2, &stencil, queue);
    const bool in_place = scaling == Magma_UNITDIAG;
    NAME(mconvert)(stencil, &by_columns, Magma_CSR, Magma_CSC, queue);
    NAME(mtransfer)(in_place ? stencil : by_columns, &moved, Magma_CPU, Magma_DEV, queue);
    EXPECT_EQ(NAME(mscale)(&moved, scaling, queue), 0);
    EXPECT_EQ(in_place ? NAME(write_csrtomtx)(moved, path.c_str(), queue)
                       : NAME(write_csr_mtx)(moved, MagmaRowMajor, path.c_str(), queue),
              0);
    ASSERT_EQ(NAME(_csr_mtx)(&a, path.c_str(), queue), 0);
    EXPECT_EQ(std::pair(a.num_rows, a.nnz), std::pair(4, 12));
    EXPECT_NEAR(std::real(std::bit_cast<T>(a.val[0])), corner, 1e-6);
    for (auto* matrix : {&stencil, &by_columns, &moved, &a}) NAME(mfree)(matrix, queue);
  }
  for (const char* text : {"1.5\r\n\r\n-2e0", "1.5 0\n-2 0\n", "\xEF\xBB\xBF 1.5D0\n -2D0\n",
                           "%%MatrixMarket matrix array real general\n2 1\n1.5\n-2\n"}) {
    std::ofstream(path) << text;
    ASSERT_EQ(NAME(vread)(&x, 2, path.c_str(), queue), 0);
    EXPECT_EQ(std::bit_cast<T>(x.val[1]), T(-2));
    EXPECT_NE(NAME(vread)(&x, 3, path.c_str(), queue), 0);
    NAME(mfree)(&x, queue);
  }
  FELSIC_MATRIX random, another;
  for (auto* vector : {&random, &another}) NAME(vinit_rand)(vector, Magma_CPU, 2, 1, queue);
  EXPECT_EQ(NAME(write_vector)(random, path.c_str(), queue), 0);
  ASSERT_EQ(NAME(vread)(&x, 2, path.c_str(), queue), 0);
  EXPECT_EQ(std::bit_cast<T>(x.val[1]), std::bit_cast<T>(random.val[1]));
  EXPECT_NE(std::bit_cast<T>(x.val[1]), std::bit_cast<T>(another.val[1]));
  for (auto* vector : {&random, &another, &x}) NAME(mfree)(vector, queue);
  std::ofstream(path) << "1 1\n";
  EXPECT_EQ(NAME(vread)(&x, 1, path.c_str(), queue), FELSIC_IS_COMPLEX ? 0 : MAGMA_ERR_FILESYSTEM);
  std::ofstream(path) << "1,5\n2\n";
  EXPECT_EQ(NAME(vread)(&x, 2, path.c_str(), queue), MAGMA_ERR_FILESYSTEM);
  std::remove(path.c_str());
  EXPECT_EQ(NAME(_csr_mtx)(&a, path.c_str(), queue), MAGMA_ERR_FILESYSTEM);
  for (auto* matrix : {&a, &x}) NAME(mfree)(matrix, queue);
}

TEST_EACH(SolvesSparseSystems) {
  TYPES;
  FELSIC_MATRIX stencil{}, a{}, b{}, x{};
  NAME(m_5stencil)(8, &stencil, queue);
  NAME(mtransfer)(stencil, &a, Magma_CPU, Magma_DEV, queue);
  NAME(vinit)(&b, Magma_DEV, 64, 1, THEIRS(1), queue);
  FELSIC_R residual = 0;
  std::string report;
  const auto solve = [&](const std::string& line) {
    Arguments arguments("program --verbose 2 " + line + " A.mtx");
    NAME(opts) opts;
    int next = 0;
    if (const int code = NAME(parse_opts)(arguments.count(), arguments.words.data(), &opts, &next, queue))
      return code;
    EXPECT_EQ(next, arguments.count() - 1);
    NAME(mfree)(&x, queue);
    NAME(vinit)(&x, Magma_DEV, 64, 1, THEIRS(0), queue);
    NAME(solverinfo_init)(&opts.solver_par, &opts.precond_par, queue);
    EXPECT_EQ(NAME(eigensolverinfo_init)(&opts.solver_par, queue), 0);
    int code = NAME(_precondsetup)(a, b, &opts.solver_par, &opts.precond_par, queue);
    if (code == 0) {
      code = NAME(_solver)(a, b, &x, &opts, queue);
      NAME(residual)(a, b, x, &residual, queue);
      EXPECT_EQ(std::tuple(opts.solver_par.info, opts.solver_par.final_res, opts.solver_par.res_vec[0]),
                std::tuple(code, residual, 8));
      report = printed_by([&] { NAME(solverinfo)(&opts.solver_par, &opts.precond_par, queue); });
    }
    EXPECT_EQ(NAME(precondfree)(&opts.precond_par, queue), 0);
    NAME(solverinfo_free)(&opts.solver_par, &opts.precond_par, queue);
    EXPECT_EQ(opts.solver_par.res_vec, nullptr);
    return code;
  };
  for (const char* line : {"", "--solver PCG --precond ILU", "--solver PBICGSTAB --precond JACOBI",
                           "--solver GMRES", "--solver PIDRMERGE --restart 8 --precond ILU",
                           "--solver ITERREF --precond CG", "--solver JACOBI --format ELL", "--precond AMG",
                           "--solver GMRES --precond AMG", "--rtol 0 --atol 1e-11"}) {
    EXPECT_EQ(solve(line), 0) << line;
    EXPECT_LT(residual, FELSIC_IS_DOUBLE ? 8e-10 : 1e-4) << line;
  }
  EXPECT_NE(report.find("solver CGMERGE, preconditioner NONE: success"), std::string::npos) << report;
  for (const std::string method : {"CG", "BICGSTAB", "IDR", "GMRES"}) {
    EXPECT_EQ(solve("--basic --psweeps 3 --ppattern 1 --ev 2 --precond ILU --solver " + method), 0);
    EXPECT_NE(report.find("solver P" + method + ", preconditioner ILU"), std::string::npos) << report;
  }
  NAME(opts) lacking{};
  lacking.solver_par.solver = Magma_LOBPCG;
  EXPECT_EQ(NAME(eigensolverinfo_init)(&lacking.solver_par, queue), MAGMA_ERR_NOT_SUPPORTED);
  NAME(_solver)(a, b, &x, &lacking, queue);
  report = printed_by([&] { NAME(solverinfo)(&lacking.solver_par, &lacking.precond_par, queue); });
  EXPECT_NE(report.find("solver 450, preconditioner NONE: not supported"), std::string::npos) << report;
  EXPECT_EQ(solve("--maxiter 6"), MAGMA_SLOW_CONVERGENCE);
  // CG's first step raises the residual from 8, and x is that iterate all the same.
  EXPECT_EQ(solve("--maxiter 1"), MAGMA_DIVERGENCE);
  EXPECT_NEAR(residual, std::sqrt(96.0), 1e-4);
  for (const char* line :
       {"--solver QMR", "--solver AMG", "--solver PCG --precond ILU --plevels 1", "--unknown"})
    EXPECT_EQ(solve(line), MAGMA_ERR_NOT_SUPPORTED) << line;
  EXPECT_EQ(solve("--rtol small"), MAGMA_ERR_ILLEGAL_VALUE);
  for (auto* matrix : {&stencil, &a, &b, &x}) NAME(mfree)(matrix, queue);
}

#if FELSIC_IS_DOUBLE
TEST_EACH(ConvertsVectorsWhereTheyLive) {
  TYPES;
  for (const auto location : {Magma_CPU, Magma_DEV}) {
    for (const bool queued : {false, true}) {
      FELSIC_MATRIX x{}, wide{}, on_host{};
      FELSIC_PICK(, magma_s_matrix, , magma_c_matrix) narrow;
      for (const double value : {1e39, 0.1}) {
        // What was there is neither read nor freed.
        std::memset(&narrow, 1, sizeof narrow);
        NAME(vinit)(&x, location, 3, 2, THEIRS(value), queue);
        EXPECT_EQ(queued ? FELSIC_NARROW(magma_vector_, lag2, )(x, &narrow, queue)
                         : FELSIC_NARROW(magma_vector_, lag2, )(x, &narrow),
                  value > 1);
        EXPECT_EQ(queued ? FELSIC_WIDEN(magma_vector_, lag2, )(narrow, &wide, queue)
                         : FELSIC_WIDEN(magma_vector_, lag2, )(narrow, &wide),
                  0);
        EXPECT_EQ(std::tuple(wide.memory_location, wide.num_rows, wide.num_cols), std::tuple(location, 3, 2));
        NAME(mtransfer)(wide, &on_host, location, Magma_CPU);
        EXPECT_EQ(std::bit_cast<T>(on_host.val[5]), T(value > 1 ? HUGE_VALF : 0.1F));
        FELSIC_PICK(, magma_s_vfree, , magma_c_vfree)(&narrow);
        for (auto* vector : {&x, &wide, &on_host}) NAME(mfree)(vector);
      }
    }
  }
}
#endif
