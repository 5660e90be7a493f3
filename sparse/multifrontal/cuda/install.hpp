#pragma once

#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail::gpu {

/// A launch of many small tasks is bound by latency, so it uses thread blocks of only `tiny_warps` warps, of
/// which more are resident at once.
inline constexpr int tiny_warps = 2;
inline bool are_tiny(Index tasks, Index elements) { return tasks >= 2048 && elements <= 16384 * tasks; }

void install_narrow_factoring(DirectKernels& table);
void install_strip_solving(DirectKernels& table);

}  // namespace felsic::detail::gpu
