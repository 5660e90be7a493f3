target_sources(felsic PRIVATE
  augmented_system.cpp choice.cpp cholesky_factors.cpp iterates.cpp krylov_ladder.cpp krylov_solver.cpp
  krylov_stage.cpp ladder.cpp lu_factors.cpp qr_factors.cpp
  solver.cpp square_system.cpp)
