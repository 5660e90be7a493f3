#include "dense/bands.hpp"

#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {

void install_auxiliary(DenseKernels& table) {
  install_in_each_precision<AuxiliaryOver, CudaLoops>(table);
  install_in_single<RoundingOver, CudaLoops>(table);
}

}  // namespace felsic::detail::gpu
