#pragma once

#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>

#include "felsic/types.hpp"
#include "matrices/parts.hpp"

namespace felsic::detail {

/// SplitMix64 (Steele, Lea and Flood, 2014), whose k-th number can be computed without the others.
class RandomSequence {
 public:
  explicit RandomSequence(std::uint64_t seed) : origin_(scramble(seed)) {}

  /// An independent sequence for each k.
  [[nodiscard]] RandomSequence branch(Index k) const { return RandomSequence(bits(k)); }

  [[nodiscard]] std::uint64_t bits(Index k) const {
    return scramble(origin_ + (static_cast<std::uint64_t>(k) + 1) * 0x9e3779b97f4a7c15);
  }

  /// Each part is an odd multiple of epsilon on (-1, 1), and so is never 0.
  template <Scalar T>
  [[nodiscard]] T uniform(Index k) const {
    if constexpr (std::floating_point<T>) {
      const auto odd = static_cast<std::int64_t>(bits(k) >> (64 - std::numeric_limits<T>::digits)) | 1;
      return static_cast<T>(odd) * std::numeric_limits<T>::epsilon() - 1;
    } else {
      return {uniform<RealOf<T>>(2 * k), uniform<RealOf<T>>(2 * k + 1)};
    }
  }

 private:
  static std::uint64_t scramble(std::uint64_t z) {
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t origin_;
};

}  // namespace felsic::detail
