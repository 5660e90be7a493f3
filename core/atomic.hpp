// Atomic updates that the iterations of a parallel loop share, on the host or a GPU. Only integers are
// offered, since their result does not depend on the order of the updates.
#pragma once

#include <atomic>

#include "core/number.hpp"

namespace felsic::detail {

FELSIC_INLINE void count_atomically(Index& count) {
#ifdef __CUDA_ARCH__
  atomicAdd(reinterpret_cast<unsigned long long*>(&count), 1);
#else
  std::atomic_ref(count).fetch_add(1, std::memory_order_relaxed);
#endif
}

FELSIC_INLINE void flag_atomically(int& flag) {
#ifdef __CUDA_ARCH__
  atomicExch(&flag, 1);
#else
  std::atomic_ref(flag).store(1, std::memory_order_relaxed);
#endif
}

/// Whether `raise_atomically` has already brought a number to this value. A GPU reads a cached copy, and so
/// may answer false for a while longer.
FELSIC_INLINE bool has_reached(Index& highest, Index value) {
#ifdef __CUDA_ARCH__
  return __ldca(&highest) >= value;
#else
  return std::atomic_ref(highest).load(std::memory_order_relaxed) >= value;
#endif
}

FELSIC_INLINE void raise_atomically(Index& highest, Index value) {
#ifdef __CUDA_ARCH__
  // Reading first skips most of the atomic operations when many threads raise the same value.
  if (!has_reached(highest, value) && static_cast<volatile Index&>(highest) < value)
    atomicMax(reinterpret_cast<long long*>(&highest), value);
#else
  const std::atomic_ref shared(highest);
  for (Index seen = shared; seen < value && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

}  // namespace felsic::detail
