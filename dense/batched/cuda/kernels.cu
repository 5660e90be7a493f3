#include "core/cuda/cuda_loops.cuh"
#include "dense/batched/cuda/install.hpp"
#include "dense/batched/elementwise.hpp"

extern "C" __attribute__((visibility("default"))) const void* felsic_batch_kernels() {
  using namespace felsic::detail;
  static const BatchKernels on_gpu = [] {
    BatchKernels table;
    gpu::install_batch_lu(table);
    gpu::install_batch_cholesky(table);
    gpu::install_batch_qr(table);
    gpu::install_batch_blas(table);
    install_in_each_precision<BatchElementwiseOver, CudaLoops>(table);
    install_in_each_precision<BatchRoundingOver, CudaLoops>(table);
    return table;
  }();
  return &on_gpu;
}
