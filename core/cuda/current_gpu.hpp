#pragma once

#include <cuda.h>

#include "core/gpu_scope.hpp"

namespace felsic::detail {

struct CudaDriver {
  using Context = CUcontext;

  static Context current_context() noexcept;
  /// Of the current context, which must exist.
  static int current_gpu() noexcept;
  /// The context that CUDA's runtime uses on a GPU. The first call makes it, and makes it current.
  static Context primary_context(int gpu);
  static void make_current(Context context) noexcept;
};

using CurrentGpu = GpuScope<CudaDriver>;

}  // namespace felsic::detail
