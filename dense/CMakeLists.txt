target_sources(felsic PRIVATE
  equilibration.cpp kernels.cpp lapack.cpp lu.cpp product.cpp residual.cpp
  host/blas.cpp host/elementwise.cpp host/pivoting.cpp host/residual.cpp)
