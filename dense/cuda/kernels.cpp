#include "dense/cuda/install.hpp"

extern "C" __attribute__((visibility("default"))) const void* felsic_dense_kernels() {
  using namespace felsic::detail;
  static const DenseKernels on_gpu = [] {
    DenseKernels table;
    gpu::install_blas(table);
    gpu::install_substitution(table);
    gpu::install_pivoting(table);
    gpu::install_cholesky(table);
    gpu::install_indefinite(table);
    gpu::install_householder(table);
    gpu::install_auxiliary(table);
    gpu::install_elementwise(table);
    gpu::install_splitting(table);
    gpu::install_residual(table);
    gpu::install_refining(table);
    return table;
  }();
  return &on_gpu;
}
