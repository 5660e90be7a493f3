target_sources(felsic PRIVATE
  augmented_system.cpp choice.cpp cholesky_factors.cpp iterates.cpp ladder.cpp lu_factors.cpp qr_factors.cpp
  solver.cpp square_system.cpp)
