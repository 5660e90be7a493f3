target_sources(felsic PRIVATE choice.cpp dense_system.cpp iterates.cpp ladder.cpp lu_factors.cpp solver.cpp)
