target_sources(felsic PRIVATE
  augmented_system.cpp choice.cpp cholesky_factors.cpp iterates.cpp krylov_ladder.cpp krylov_solver.cpp
  krylov_stage.cpp ladder.cpp lu_factors.cpp qr_factors.cpp
  solver.cpp sparse_analysis.cpp sparse_augmented_system.cpp sparse_factors.cpp sparse_square_system.cpp
  square_system.cpp)
