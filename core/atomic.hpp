// Tallies that the iterations of a loop share. Integers give the same result in any order.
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

FELSIC_INLINE void raise_atomically(Index& highest, Index value) {
#ifdef __CUDA_ARCH__
  // Looking first spares most of the traffic where many threads raise one value.
  if (static_cast<volatile Index&>(highest) < value) atomicMax(reinterpret_cast<long long*>(&highest), value);
#else
  const std::atomic_ref shared(highest);
  for (Index seen = shared; seen < value && !shared.compare_exchange_weak(seen, value);) {
  }
#endif
}

}  // namespace felsic::detail
