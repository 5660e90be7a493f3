#include "interfaces/magma/sparse/layout_kernels.hpp"
#include "sparse/cuda/cuda_rows.cuh"

extern "C" __attribute__((visibility("default"))) const void* felsic_magma_layout_kernels() {
  using namespace felsic::detail;
  static const LayoutKernels on_gpu = [] {
    LayoutKernels table;
    install_in_each_precision<LayoutsOver, CudaRows>(table);
    return table;
  }();
  return &on_gpu;
}
