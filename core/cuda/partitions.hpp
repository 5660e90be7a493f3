#pragma once

#include <cuda.h>
#include <cuda_runtime.h>

#include <map>
#include <mutex>

#include "felsic/types.hpp"

namespace felsic::detail {

/// Makes streams that leave some of a GPU's multiprocessors alone, through the driver's green contexts.
/// Priorities would not do: a cluster that needs whole multiprocessors waits until a running product ends.
class Partitions {
 public:
  struct Confined {
    /// Null if the driver will not divide the GPU.
    cudaStream_t stream = nullptr;
    int multiprocessors = 0;
  };

  /// On the current GPU. The `spared` multiprocessors are near enough to each other to hold one cluster.
  Confined make_stream(int gpu, Index spared);

 private:
  struct Partition {
    CUgreenCtx context = nullptr;
    int multiprocessors = 0;
  };
  static Partition divide(int gpu, Index spared);

  std::mutex mutex_;
  std::map<Index, Partition> by_spared_;
};

}  // namespace felsic::detail
