// A cache line of scalars in vector registers. The types are explicit, since the compiler does not keep plain
// arrays of sums in registers.
#pragma once

#include <array>
#include <cstring>
#include <utility>

#include "core/number.hpp"

namespace felsic::detail::host {

inline constexpr int strip_bytes = 64;

/// Adjacent elements, with the parts of complex numbers side by side as they are in memory.
template <class T>
class Strip {
 public:
  static constexpr int size = strip_bytes / sizeof(T);

  FELSIC_INLINE static Strip load(const void* from) {
    Strip strip;
    std::memcpy(&strip.low_, from, sizeof(Half));
    std::memcpy(&strip.high_, static_cast<const char*>(from) + sizeof(Half), sizeof(Half));
    return strip;
  }
  FELSIC_INLINE void store(T* to) const {
    std::memcpy(static_cast<void*>(to), &low_, sizeof(Half));
    std::memcpy(static_cast<void*>(to + size / 2), &high_, sizeof(Half));
  }

  FELSIC_INLINE Strip operator+(const Strip& b) const { return {low_ + b.low_, high_ + b.high_}; }
  FELSIC_INLINE Strip operator-(const Strip& b) const { return {low_ - b.low_, high_ - b.high_}; }
  FELSIC_INLINE Strip scaled(Real<T> factor) const { return {low_ * factor, high_ * factor}; }
  /// The products of the real numbers in the same places.
  FELSIC_INLINE Strip by_parts(const Strip& b) const { return {low_ * b.low_, high_ * b.high_}; }
  FELSIC_INLINE Strip operator*(T factor) const {
    if constexpr (is_complex<T>)
      return scaled(factor.re) + times_i().scaled(factor.im);
    else
      return scaled(factor);
  }
  FELSIC_INLINE Strip times_i() const { return {times_i(low_, Places{}), times_i(high_, Places{})}; }

  /// With zeros in the place of all but the first `count` elements, even if those are NaN.
  FELSIC_INLINE Strip first(Index count) const {
    const Strip mask = mask_of(smaller<Index>(count, size));
    return {Half(Bits(low_) & Bits(mask.low_)), Half(Bits(high_) & Bits(mask.high_))};
  }
  FELSIC_INLINE Strip without_first(Index count) const {
    const Strip mask = mask_of(count);
    return {Half(Bits(low_) & ~Bits(mask.low_)), Half(Bits(high_) & ~Bits(mask.high_))};
  }

  FELSIC_INLINE T sum() const {
    const Half both = low_ + high_;
    Quarter v;
    Quarter upper;
    std::memcpy(&v, &both, sizeof(Quarter));
    std::memcpy(&upper, reinterpret_cast<const char*>(&both) + sizeof(Quarter), sizeof(Quarter));
    v += upper;
    if constexpr (sizeof(Real<T>) == sizeof(double))
      return from_parts(v[0], v[1]);
    else
      return from_parts(v[0] + v[2], v[1] + v[3]);
  }

  Strip() = default;

 private:
  // GCC applies the attribute to a dependent type only in a typedef.
  // NOLINTBEGIN(modernize-use-using)
  typedef Real<T> Half __attribute__((vector_size(strip_bytes / 2)));
  typedef Real<T> Quarter __attribute__((vector_size(strip_bytes / 4)));
  typedef std::int64_t Bits __attribute__((vector_size(strip_bytes / 2)));
  // NOLINTEND(modernize-use-using)
  using Places = std::make_index_sequence<strip_bytes / 2 / sizeof(Real<T>)>;

  /// A strip of ones and then one of zeros, in bits.
  static constexpr auto masks = [] {
    std::array<std::uint8_t, std::size_t{2} * strip_bytes> bytes{};
    for (int k = 0; k < strip_bytes; ++k) bytes[k] = 0xff;
    return bytes;
  }();

  FELSIC_INLINE Strip(const Half& low, const Half& high) : low_(low), high_(high) {}

  FELSIC_INLINE static Strip mask_of(Index count) { return load(masks.data() + (size - count) * sizeof(T)); }

  template <std::size_t... K>
  FELSIC_INLINE static Half times_i(const Half& v, std::index_sequence<K...> /*places*/) {
    return Half{v[K ^ 1]...} * Half{Real<T>(K % 2 == 0 ? -1 : 1)...};
  }
  FELSIC_INLINE static T from_parts(Real<T> even, Real<T> odd) {
    if constexpr (is_complex<T>)
      return {even, odd};
    else
      return even + odd;
  }

  Half low_;
  Half high_;
};

/// Σ strip · scalar. The scalars' real and imaginary parts have sums of their own, so that a term needs no
/// shuffle.
template <class T>
class StripSum {
 public:
  FELSIC_INLINE void add(const Strip<T>& strip, const T& scalar) {
    by_real_ = by_real_ + strip.scaled(real_part(scalar));
    if constexpr (is_complex<T>) by_imaginary_ = by_imaginary_ + strip.scaled(scalar.im);
  }
  /// With `conjugated`, as if every scalar had been.
  FELSIC_INLINE Strip<T> total(bool conjugated = false) const {
    if constexpr (is_complex<T>)
      return by_real_ + by_imaginary_.times_i().scaled(conjugated ? -1 : 1);
    else
      return by_real_;
  }

 private:
  Strip<T> by_real_{};
  Strip<T> by_imaginary_{};
};

/// The dot product Σ a x of strips.
template <class T>
class StripDot {
 public:
  FELSIC_INLINE void add(const Strip<T>& a, const Strip<T>& x) {
    straight_ = straight_ + a.by_parts(x);
    if constexpr (is_complex<T>) crossed_ = crossed_ + a.by_parts(x.times_i());
  }
  /// With `conjugated`, as if every a had been.
  FELSIC_INLINE T total(bool conjugated) const {
    const T straight = straight_.sum();
    if constexpr (is_complex<T>) {
      const T crossed = crossed_.sum();
      const Real<T> sign = conjugated ? -1 : 1;
      return {straight.re - sign * straight.im, sign * crossed.im - crossed.re};
    } else {
      return straight;
    }
  }

 private:
  Strip<T> straight_{};
  Strip<T> crossed_{};
};

/// Calls `action(k)` for each k below Count, with no loop, so that arrays indexed by k stay in registers.
template <int Count, class Action>
void unrolled(const Action& action) {
#pragma GCC unroll 8
  for (int k = 0; k < Count; ++k) action(k);
}

}  // namespace felsic::detail::host
