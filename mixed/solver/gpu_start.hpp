// Whether a one-shot solve of a dense matrix on the host should start CUDA, which takes longer than the CPU
// needs for most. Nobody knows how many such solves are to come. So, as in mixed/refinement/learning.hpp, the
// process starts CUDA once they have cost as much as that does, by a model and never by the clock.
#pragma once

#include <atomic>

#include "core/export.hpp"

namespace felsic::detail {

class FELSIC_EXPORT GpuStart {
 public:
  /// Takes a solve that the CPU would do with so many flops and threads. Returns whether to use a GPU for it.
  bool is_repaid_with(double flops, int threads);

 private:
  std::atomic<double> host_seconds_ = 0;
};

/// The same for this process, in which anyone may have started CUDA already.
bool is_gpu_start_repaid(double flops);

}  // namespace felsic::detail
