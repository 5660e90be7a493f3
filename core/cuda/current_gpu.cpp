#include "core/cuda/current_gpu.hpp"

#include <dlfcn.h>

#include <array>
#include <atomic>

#include "core/cuda/cuda_stream.hpp"

namespace felsic::detail {
namespace {

/// The driver is not linked, so that the module loads on a machine without one. CUDA's runtime has loaded it
/// by the time that a GPU is open.
template <class Function>
Function* from_driver(const char* name) {
  return reinterpret_cast<Function*>(dlsym(dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD), name));
}

/// More than CUDA shows to one process.
constexpr std::size_t most_gpus = 256;
std::array<std::atomic<CUcontext>, most_gpus> primary_contexts{};

}  // namespace

CUcontext CudaDriver::current_context() noexcept {
  static auto* const get = from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  get(&context);
  return context;
}

int CudaDriver::current_gpu() noexcept {
  int gpu = -1;
  cudaGetDevice(&gpu);
  return gpu;
}

void CudaDriver::start(int gpu) {
  if (primary_contexts.at(gpu) != nullptr) return;
  CUcontext callers = current_context();
  check_cuda(cudaSetDevice(gpu), "starting");
  primary_contexts[gpu] = current_context();
  make_current(callers);
}

CUcontext CudaDriver::primary_context(int gpu) noexcept { return primary_contexts[gpu]; }

void CudaDriver::make_current(CUcontext context) noexcept {
  static auto* const set = from_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  set(context);
}

}  // namespace felsic::detail
