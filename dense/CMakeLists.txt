target_sources(felsic PRIVATE
  equilibration.cpp kernels.cpp lapack.cpp lu.cpp product.cpp residual.cpp
  host/blas.cpp host/elementwise.cpp host/pivoting.cpp host/residual.cpp)
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE
    cuda/blas.cpp cuda/elementwise.cu cuda/kernels.cpp cuda/panel.cu cuda/refining.cu cuda/residual.cu
    cuda/splitting.cu cuda/substitution.cu cuda/swaps.cu)
endif()
