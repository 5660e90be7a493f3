#pragma once

#include <cuda_runtime.h>

#include <mutex>

#include "core/backend.hpp"

namespace felsic::detail {

/// Copies large arrays from pageable memory to a GPU. The driver does that on one thread, at a fraction of
/// the bus's speed. Here several threads each fill one pinned buffer while their other one travels.
class Uploader {
 public:
  /// Returns false, and does nothing, if the copy is of another kind or no memory can be pinned. Otherwise it
  /// returns when the copy is done.
  bool upload(const Transfer& transfer, const cudaDeviceProp& properties, int gpu, cudaStream_t stream);

 private:
  /// Two uploads would only share the bus, so they take turns.
  std::mutex mutex_;
  /// Kept for good, since pinning takes longer than a copy.
  void* pinned_ = nullptr;
};

}  // namespace felsic::detail
