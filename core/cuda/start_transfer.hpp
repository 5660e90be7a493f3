#pragma once

#include <algorithm>

#include "core/cuda/cuda_stream.hpp"

namespace felsic::detail {

/// Queues the copy, and does not wait for it.
inline void start_transfer(CudaStream& stream, const Transfer& transfer) {
  const CurrentGpu current(stream.gpu().index);
  const auto& [from, from_pitch, to, to_pitch, run_bytes, count] = transfer;
  if (count == 1 || (from_pitch == run_bytes && to_pitch == run_bytes)) {
    check_cuda(cudaMemcpyAsync(to, from, run_bytes * count, cudaMemcpyDefault, stream.get()), "copying");
  } else if (std::max(from_pitch, to_pitch) <= stream.gpu().properties.memPitch) {
    check_cuda(
        cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, run_bytes, count, cudaMemcpyDefault, stream.get()),
        "copying");
  } else {
    for (std::size_t k = 0; k < count; ++k) {
      check_cuda(cudaMemcpyAsync(static_cast<std::byte*>(to) + k * to_pitch,
                                 static_cast<const std::byte*>(from) + k * from_pitch, run_bytes,
                                 cudaMemcpyDefault, stream.get()),
                 "copying");
    }
  }
}

}  // namespace felsic::detail
