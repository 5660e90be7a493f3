#include "mixed/solver/gpu_start.hpp"

#include <dlfcn.h>

#include "core/host/thread_pool.hpp"

namespace felsic::detail {
namespace {

/// Loading cuBLAS, making a context and loading the first kernels.
constexpr double start_seconds = 0.4;
/// Of one thread in a mixed-precision solve, refinement included.
constexpr double flops_per_second = 5e10;

bool is_driver_loaded() {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver != nullptr) dlclose(driver);
  return driver != nullptr;
}

}  // namespace

bool GpuStart::is_repaid_with(double flops, int threads) {
  return (host_seconds_ += flops / (flops_per_second * threads)) >= start_seconds;
}

bool is_gpu_start_repaid(double flops) {
  static GpuStart start;
  return is_driver_loaded() || start.is_repaid_with(flops, thread_count());
}

}  // namespace felsic::detail
