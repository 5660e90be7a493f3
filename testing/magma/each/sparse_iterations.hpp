// In single complex the program has no function of its own, which must be an error.
#if FELSIC_PICK(1, 1, 0, 1)
// NOLINTBEGIN(misc-definitions-in-headers): one source includes this file
/// The matrix that the function stands for.
const FELSIC_MATRIX* NAME(hidden) = nullptr;

extern "C" magma_int_t NAME(customspmv)(magma_int_t m, magma_int_t n, FELSIC_T alpha, FELSIC_T beta,
                                        FELSIC_T* x, FELSIC_T* y, magma_queue_t queue) {
  if (NAME(hidden) == nullptr) return MAGMA_ERR_UNALLOCATED;
  FELSIC_MATRIX from{}, to{};
  NAME(vset_dev)(m, n, x, &from, queue);
  NAME(vset_dev)(m, n, y, &to, queue);
  return NAME(_spmv)(alpha, *NAME(hidden), from, beta, to, queue);
}
// NOLINTEND(misc-definitions-in-headers)
#endif

TEST_EACH(IteratesWithEachKindOfMatrix) {
  TYPES;
  constexpr int side = 20;
  FELSIC_MATRIX stencil{Magma_CSR}, a{Magma_CSR}, padded{Magma_CSR}, b{Magma_CSR}, x{Magma_CSR};
  NAME(m_5stencil)(side, &stencil, queue);
  NAME(mtransfer)(stencil, &a, Magma_CPU, Magma_DEV, queue);
  NAME(mconvert)(a, &padded, Magma_CSR, Magma_ELL, queue);
  NAME(vinit)(&b, Magma_DEV, side * side, 1, THEIRS(1), queue);
  NAME(opts) opts{};
  const auto solve = [&](const FELSIC_MATRIX& matrix, magma_solver_type solver,
                         magma_solver_type preconditioner = Magma_NONE, int iterations = 200) {
    opts = {};
    opts.solver_par.solver = solver;
    opts.solver_par.rtol = 1e-4;
    opts.solver_par.maxiter = iterations;
    opts.precond_par.solver = preconditioner;
    NAME(vinit)(&x, Magma_DEV, side * side, 1, THEIRS(0), queue);
    return NAME(_solver)(matrix, b, &x, &opts, queue);
  };
  const auto is_solved = [&] {
    FELSIC_R residual = 0;
    return NAME(residual)(a, b, x, &residual, queue) == 0 && residual < 1.1e-4 * side;
  };
  EXPECT_EQ(solve(padded, Magma_CG), 0);
  EXPECT_TRUE(is_solved());
  const int plain = opts.solver_par.numiter;
  EXPECT_EQ(solve(padded, Magma_PCG, Magma_AMG), 0);
  EXPECT_TRUE(is_solved());
  EXPECT_LT(2 * opts.solver_par.numiter, plain);

  // Two sweeps from 0 give 1/4 + 2/16 in a corner, and 1/4 + 4/16 inside.
  EXPECT_EQ(solve(padded, Magma_JACOBI, Magma_NONE, 2), 0);
  std::array<FELSIC_T, side + 2> first{};
  NAME(getvector)(side + 2, x.dval, 1, first.data(), 1, queue);
  EXPECT_EQ(
      std::tuple(opts.solver_par.numiter, std::bit_cast<T>(first.front()), std::bit_cast<T>(first.back())),
      std::tuple(2, T(0.375), T(0.5)));
  stencil.val[0] = THEIRS(1e-3);
  EXPECT_EQ(solve(stencil, Magma_JACOBI, Magma_NONE, 5), MAGMA_DIVERGENCE);
  stencil.val[0] = THEIRS(0);
  EXPECT_EQ(solve(stencil, Magma_JACOBI), MAGMA_ERR_BADPRECOND);

  FELSIC_MATRIX function{Magma_SPMVFUNCTION, Magma_DEV};
  function.num_rows = function.num_cols = side * side;
#if FELSIC_PICK(1, 1, 0, 1)
  NAME(hidden) = &padded;
  for (const auto solver : {Magma_CG, Magma_BICGSTAB, Magma_GMRES, Magma_IDR, Magma_ITERREF}) {
    EXPECT_EQ(solve(function, solver), 0) << solver;
    EXPECT_TRUE(is_solved()) << solver;
  }
  EXPECT_EQ(NAME(_spmv)(THEIRS(-2), function, x, THEIRS(2), b, queue), 0);
  EXPECT_LT(FELSIC_NORM(magma_, nrm2)(side * side, b.dval, 1, queue), 2.2e-4 * side);
  EXPECT_EQ(solve(function, Magma_PCG, Magma_ILU), MAGMA_ERR_NOT_SUPPORTED);
  EXPECT_EQ(solve(function, Magma_JACOBI), MAGMA_ERR_NOT_SUPPORTED);
  NAME(hidden) = nullptr;
  EXPECT_EQ(solve(function, Magma_CG), MAGMA_ERR_UNALLOCATED);
#else
  EXPECT_EQ(solve(function, Magma_CG), MAGMA_ERR_NOT_FOUND);
#endif
  function.num_cols = 1;
  EXPECT_EQ(NAME(_spmv)(THEIRS(1), function, x, THEIRS(0), b, queue), MAGMA_ERR_ILLEGAL_VALUE);
  for (auto* matrix : {&stencil, &a, &padded, &b, &x}) NAME(mfree)(matrix, queue);
}
