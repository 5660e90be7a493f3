#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/cuda/cuda_teams.cuh"
#include "sparse/multifrontal/cuda/install.hpp"
#include "sparse/multifrontal/entries.hpp"

extern "C" __attribute__((visibility("default"))) const void* felsic_direct_kernels() {
  using namespace felsic::detail;
  static const DirectKernels on_gpu = [] {
    DirectKernels table;
    install_in_double<EntriesOver, CudaRows>(table);
    install_in_each_precision<FrontAssemblyOver, CudaTeams>(table);
    gpu::install_narrow_factoring(table);
    gpu::install_strip_solving(table);
    return table;
  }();
  return &on_gpu;
}
