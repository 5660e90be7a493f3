target_sources(felsic PRIVATE
  elimination.cpp graph.cpp matching.cpp multifrontal.cpp schedule.cpp tree.cpp host/kernels.cpp
  host/factoring.cpp host/solving.cpp suitesparse/orderings.cpp)
if(FELSIC_GPL)
  target_sources(felsic PRIVATE suitesparse/spqr.cpp suitesparse/umfpack.cpp)
  felsic_link_suitesparse(felsic amd metis umfpack spqr cholmod)
else()
  target_sources(felsic PRIVATE suitesparse/without_gpl.cpp)
  felsic_link_suitesparse(felsic amd metis klu)
endif()
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE cuda/factoring.cu cuda/kernels.cu cuda/solving.cu)
endif()
