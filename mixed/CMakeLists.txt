target_sources(felsic PRIVATE
  factorization/dense_revealing_qr.cpp factorization/dense_row_space.cpp factorization/guarded_qr.cpp
  factorization/rank_rules.cpp factorization/small_sparse_qr.cpp factorization/sparse_revealing_qr.cpp

  factorization/cholesky_lead.cpp factorization/foresight.cpp factorization/dense.cpp factorization/dense_cholesky.cpp factorization/dense_lu.cpp factorization/dense_qr.cpp
  factorization/factorization.cpp factorization/multifrontal.cpp factorization/on_host.cpp
  factorization/square_qr.cpp factorization/suitesparse.cpp
  factorization/by_stages.cpp factorization/level_scheduled.cpp factorization/planned.cpp
  factorization/dense_ldlt.cpp factorization/delayed_pivots.cpp factorization/multigrid_cg.cpp factorization/simplicial.cpp

  null_space/null_space.cpp null_space/subspace.cpp refinement/deflated_factors.cpp

  refinement/assessment.cpp
  refinement/correctors.cpp refinement/escalation.cpp refinement/forward_error.cpp refinement/learning.cpp
  refinement/progress.cpp
  refinement/refine.cpp refinement/refining_solver.cpp refinement/singularity.cpp refinement/stages.cpp
  refinement/stopping.cpp refinement/usefulness.cpp refinement/workspace.cpp refinement/host/kernels.cpp

  solver/determinant_correction.cpp solver/direct_driver.cpp solver/from_triangle.cpp solver/krylov_driver.cpp solver/krylov_solver.cpp
  solver/factor_access.cpp solver/given_columns.cpp solver/gpu_start.cpp solver/least_squares.cpp solver/option_checks.cpp
  solver/resolve.cpp solver/solver.cpp solver/solver_state.cpp
  solver/systems/dense_augmented.cpp solver/systems/dense_square.cpp solver/systems/sparse_analysis.cpp
  solver/systems/sparse_augmented.cpp solver/systems/indefinite_analysis.cpp
  solver/systems/sparse_multigrid.cpp solver/systems/sparse_square.cpp)
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE refinement/cuda/kernels.cu)
endif()
add_subdirectory(krylov)
add_subdirectory(batched)
