target_sources(felsic PRIVATE
  block_reflector.cpp cholesky.cpp condition.cpp equilibration.cpp kernels.cpp ldlt.cpp lu.cpp qr.cpp residual.cpp
  survey.cpp sytrf_storage.cpp products/product.cpp
  host/bands.cpp host/blas.cpp host/elementwise.cpp host/long_calls.cpp host/openblas.cpp host/panels.cpp host/pivoting.cpp
  host/indefinite.cpp host/residual.cpp host/substitution.cpp
  rank/pivoted_qr.cpp rank/qlp.cpp rank/weighted_qr.cpp rank/host/kernels.cpp
  routines/auxiliary.cpp routines/blas.cpp routines/cholesky.cpp routines/condition.cpp routines/convert.cpp
  routines/inverses.cpp routines/ldlt.cpp routines/lu.cpp routines/norms.cpp routines/pivoted_qr.cpp routines/qr.cpp
  batched/algorithms.cpp batched/host/kernels.cpp batched/routines.cpp batched/sizes.cpp)
if(FELSIC_HAS_CUDA)
  target_sources(felsic_cuda PRIVATE
    cuda/bands.cu cuda/blas.cpp cuda/elementwise.cu cuda/householder.cu cuda/kernels.cpp
    cuda/panel.cu cuda/refining.cu cuda/residual.cu cuda/splitting.cu cuda/substitution.cu cuda/swaps.cu
    cuda/half_blas.cpp cuda/indefinite.cu cuda/symmetric_residual.cu cuda/tile_solve.cu rank/cuda/kernels.cu
    batched/cuda/blas.cu batched/cuda/cholesky.cu batched/cuda/kernels.cu batched/cuda/lu.cu batched/cuda/qr.cu)
endif()
