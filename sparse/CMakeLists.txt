target_sources(felsic PRIVATE krylov/gmres.cpp)
