// Shared memory whose size is set at launch, by `Grid::shared_bytes`.
#pragma once

#include "core/cuda/launch.cuh"

namespace felsic::detail {

template <class T>
__device__ T* dynamic_shared() {
  extern __shared__ uint4 dynamic_memory[];  // NOLINT(modernize-avoid-c-arrays): CUDA has no other form
  return reinterpret_cast<T*>(dynamic_memory);
}

/// The most that one thread block can have, its static arrays included.
inline Index most_shared_bytes(Stream& stream) {
  return static_cast<Index>(cuda(stream).gpu().properties.sharedMemPerBlockOptin);
}

/// Lifts CUDA's default limit of 48 KiB for a kernel.
template <class Kernel>
void allow_most_shared_memory(Stream& stream, Kernel* kernel) {
  cuda(stream).gpu().allow_most_shared_memory(reinterpret_cast<const void*>(kernel));
}

}  // namespace felsic::detail
