#include "core/cuda/cuda_stream.hpp"

namespace felsic::detail {
namespace {

/// Built for the same GPUs as every other kernel.
__global__ void specimen() {}

}  // namespace

// A newer card may be running code that was built for Ampere, which cannot wait.
bool CudaStream::starts_kernels_early() {
  if (!kernels_can_wait_) {
    gpu().require_room_for(specimen);
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, specimen), "loading a kernel");
    kernels_can_wait_ = attributes.ptxVersion >= 90;
  }
  return *kernels_can_wait_ && backend().tuning.early_starts;
}

}  // namespace felsic::detail
