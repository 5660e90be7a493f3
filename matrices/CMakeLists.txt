target_sources(felsic PRIVATE dense_generators.cpp sparse_generators.cpp triplets.cpp)
