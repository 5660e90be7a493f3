target_sources(felsic PRIVATE
  reference.cpp reference_factors.cpp residuals.cpp round_trip.cpp sparsity.cpp verdict.cpp)
