// Values that the thread blocks of one launch wait for. Each word is its own flag, so no fence is needed.
#pragma once

#include "core/cuda/cuda_loops.cuh"

namespace felsic::detail::gpu::strips {

/// The bits of a real number. Before a sweep they are all ones throughout x, which marks a value as missing.
template <class T>
using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
template <class T>
inline constexpr Bits<T> missing = ~Bits<T>{0};

/// Reads what another warp may be writing. Clears `complete` if the value is still missing.
template <class T>
__device__ T peek(const T* address, bool& complete) {
  std::array<Bits<T>, parts<T>> words;
  for (int k = 0; k < parts<T>; ++k) {
    const auto* word = reinterpret_cast<const Bits<T>*>(address) + k;
    if constexpr (sizeof(Bits<T>) == 4)  // NOLINT(bugprone-branch-clone): ignores asm's text
      asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(words[k]) : "l"(word));
    else
      asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(words[k]) : "l"(word));
    complete &= words[k] != missing<T>;
  }
  return std::bit_cast<T>(words);
}

/// Writes a value for other warps. The mark of a missing one is a NaN, and is written as another NaN.
template <class T>
__device__ void publish(T* address, T value) {
  const auto words = std::bit_cast<std::array<Bits<T>, parts<T>>>(value);
  for (int k = 0; k < parts<T>; ++k) {
    auto* word = reinterpret_cast<Bits<T>*>(address) + k;
    const Bits<T> bits = smaller<Bits<T>>(words[k], missing<T> - 1);
    if constexpr (sizeof(Bits<T>) == 4)  // NOLINT(bugprone-branch-clone): ignores asm's text
      asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(word), "r"(bits));
    else
      asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(bits));
  }
}

template <class T>
void mark_missing(Stream& stream, Block<T> x) {
  CudaLoops::map(
      stream, x.layout(), [] __device__(Index, Index) { return missing<T>; },
      [=] __device__(Index i, Index j, Bits<T> mark) {
        for (int k = 0; k < parts<T>; ++k) reinterpret_cast<Bits<T>*>(&x(i, j))[k] = mark;
      });
}

}  // namespace felsic::detail::gpu::strips
