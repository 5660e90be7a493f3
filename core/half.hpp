#pragma once

#include <cmath>
#include <cstdint>

#include "core/number.hpp"

namespace felsic::detail {

/// IEEE binary16. The host's conversions are slow, and serve only to emulate the GPU.
struct Half {
  std::uint16_t bits;

  FELSIC_INLINE static Half nearest(float x) {
#ifdef __CUDA_ARCH__
    Half result;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));
    return result;
#else
    const int exponent = larger(exponent_of(x), -14);
    // A significand that rounds up to 2^11 carries into the exponent, as it should.
    const int size =
        exponent > 15
            ? 0x7c00
            : ((exponent + 14) << 10) + static_cast<int>(std::lrint(std::ldexp(std::fabs(x), 10 - exponent)));
    return {static_cast<std::uint16_t>((std::signbit(x) ? 0x8000 : 0) | size)};
#endif
  }

  [[nodiscard]] FELSIC_INLINE float value() const {
#ifdef __CUDA_ARCH__
    float result;
    asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(bits));
    return result;
#else
    const int field = (bits >> 10) & 31;
    const auto significand = static_cast<float>((bits & 1023) + (field > 0 ? 1024 : 0));
    const float size = field == 31 ? HUGE_VALF : std::ldexp(significand, larger(field, 1) - 25);
    return (bits & 0x8000) != 0 ? -size : size;
#endif
  }
};

}  // namespace felsic::detail
