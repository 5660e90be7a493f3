ROUTINE(NAME(parse_opts), argc, argv, opts, matrices, queue) {
  argc.require(argc >= 1);
  // The argument before the first that is read stands for the program's name.
  const int skipped = std::clamp(*matrices, 1, argc.value) - 1;
  *matrices = skipped + parse(argc - skipped, &*argv + skipped, *opts);
  return 0;
}

ROUTINE(NAME(solverinfo_init), solver_par, precond_par, queue) {
  initialize(*solver_par, *precond_par);
  return 0;
}

// Test programs call this whatever their solver.
ROUTINE(NAME(eigensolverinfo_init), solver_par, queue) {
  solver_par->eigenvalues = nullptr;
  solver_par->eigenvectors = nullptr;
  if (solver_par->solver == Magma_LOBPCG) unsupported("eigensolver");
  return 0;
}

ROUTINE(NAME(solverinfo), solver_par, precond_par, queue) {
  print_outcome(*solver_par, *precond_par);
  return 0;
}

ROUTINE(NAME(solverinfo_free), solver_par, precond_par, queue) {
  magma_free_cpu(std::exchange(solver_par->res_vec, nullptr));
  magma_free_cpu(std::exchange(solver_par->timing, nullptr));
  solver_par->felsic_records = 0;
  return 0;
}

// The structure owns nothing: each solve sets up its own preconditioner, for the matrix that it is given.
ROUTINE(NAME(precondfree), precond_par, queue) {
  precond_par->setuptime = 0;
  return 0;
}

ROUTINE(NAME(_precondsetup), A, b, solver_par, precond_par, queue) {
  const double start = magma_wtime();
  if (solver_par->solver == Magma_JACOBI)
    inverse_diagonal(call.queue(), entries_in_double(call, A.value).to(call.device()));
  else
    set_up(call, queue, A.value, options_for<InDouble<SCALAR>>(*solver_par, *precond_par));
  precond_par->setuptime = magma_wtime() - start;
  return 0;
}

ROUTINE(NAME(_solver), A, b, x, opts, queue) {
  auto& outcome = opts->solver_par.info;
  outcome = guarded(__func__, [&] {
    return solve(call, queue, A.value, b.value, *x, opts->solver_par, opts->precond_par);
  });
  return outcome;
}
