#include "sparse/cuda/cuda_rows.cuh"
#include "sparse/precond/amg/cuda/products.cuh"
#include "sparse/precond/amg/prolongation.hpp"
#include "sparse/precond/amg/relaxation.hpp"

extern "C" __attribute__((visibility("default"))) const void* felsic_multigrid_kernels() {
  using namespace felsic::detail;
  static const amg::MultigridKernels on_gpu = [] {
    amg::MultigridKernels table;
    install<amg::AggregationOver<CudaRows>>(table);
    install_in_double<amg::CoarseningOver, CudaRows>(table);
    install_in_double<amg::CudaMatrixProducts>(table);
    install_in_each_precision<amg::RelaxationOver, CudaRows>(table);
    return table;
  }();
  return &on_gpu;
}
