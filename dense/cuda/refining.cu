#include "dense/refining.hpp"

#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {

void install_refining(DenseKernels& table) { install_in_double<RefiningOver, CudaLoops>(table); }

}  // namespace felsic::detail::gpu
