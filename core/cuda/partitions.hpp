#pragma once

#include <cuda_runtime.h>

#include <map>

#include "felsic/types.hpp"

namespace felsic::detail {

/// Makes streams that are confined to part of a GPU's multiprocessors, by CUDA's green contexts. LU's
/// look-ahead uses one for the trailing update, to keep room for the panel. Stream priorities are not enough:
/// the panel's cluster needs whole multiprocessors, and would wait until the running product ends.
///
/// The driver does not lock a green context, so one thread at a time may use this object and its streams.
class Partitions {
 public:
  struct Confined {
    /// Null if the driver will not divide the GPU.
    cudaStream_t stream = nullptr;
    int multiprocessors = 0;
  };

  /// A stream that avoids `spared` multiprocessors, chosen so that they can hold one cluster. `gpu` must be
  /// the current GPU.
  Confined make_stream(int gpu, Index spared);

 private:
  struct Partition {
    /// A `CUgreenCtx`, which older toolkits do not declare.
    void* context = nullptr;
    int multiprocessors = 0;
  };
  static Partition divide(int gpu, Index spared);

  std::map<Index, Partition> by_spared_;
};

}  // namespace felsic::detail
