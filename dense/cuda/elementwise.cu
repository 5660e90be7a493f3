#include "dense/elementwise.hpp"

#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {

void install_elementwise(DenseKernels& table) {
  install_in_each_precision<ElementwiseOver, CudaLoops>(table);
  install_in_each_precision<ConversionOver, CudaLoops>(table);
}

}  // namespace felsic::detail::gpu
