target_sources(felsic PRIVATE
  assembly.cpp formats.cpp working_matrix.cpp host/kernels.cpp host/products.cpp host/sorting.cpp
  krylov/bicgstab.cpp krylov/cg.cpp krylov/gmres.cpp krylov/idr.cpp krylov/minres.cpp precond/preconditioners.cpp)
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE cuda/kernels.cu cuda/products.cu cuda/sorting.cu)
endif()
add_subdirectory(direct)
