#pragma once

#include <cuda.h>

#include "core/gpu_scope.hpp"

namespace felsic::detail {

struct CudaDriver {
  using Context = CUcontext;

  static Context current_context() noexcept;
  /// Of the current context, which must exist.
  static int current_gpu() noexcept;
  /// Makes the context that CUDA's runtime uses on a GPU, unless that was done before.
  static void start(int gpu);
  static Context primary_context(int gpu) noexcept;
  static void make_current(Context context) noexcept;
};

using CurrentGpu = GpuScope<CudaDriver>;

}  // namespace felsic::detail
