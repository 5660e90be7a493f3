// Scalar arithmetic for both host and device code. Inside the library, complex numbers are `Complex`, which
// has the layout of std::complex, since device code cannot use that.
#pragma once

#include <bit>
#include <cmath>
#include <complex>
#include <cstdint>
#include <limits>
#include <tuple>
#include <type_traits>

#include "core/export.hpp"
#include "felsic/types.hpp"

#ifdef __CUDACC__
#define FELSIC_SHARED __host__ __device__
#else
#define FELSIC_SHARED
#endif
#define FELSIC_INLINE FELSIC_SHARED __attribute__((always_inline)) inline

/// Calls `X` with each precision, for explicit instantiations.
#define FELSIC_EACH_SINGLE(X) X(float) X(::felsic::detail::Complex<float>)
#define FELSIC_EACH_DOUBLE(X) X(double) X(::felsic::detail::Complex<double>)
#define FELSIC_EACH_PRECISION(X) FELSIC_EACH_SINGLE(X) FELSIC_EACH_DOUBLE(X)
#define FELSIC_EACH_SCALAR(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)

namespace felsic::detail {

/// A template is exported only for arguments that are, hence the mark.
template <class R>
struct FELSIC_EXPORT Complex {
  R re;
  R im;

  Complex() = default;
  FELSIC_INLINE constexpr Complex(R re, R im = 0) : re(re), im(im) {}
  template <class S>
  FELSIC_INLINE constexpr explicit Complex(Complex<S> z)
      : re(static_cast<R>(z.re)), im(static_cast<R>(z.im)) {}

  FELSIC_INLINE friend Complex operator-(Complex a) { return {-a.re, -a.im}; }
  FELSIC_INLINE friend Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  FELSIC_INLINE friend Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }
  FELSIC_INLINE friend Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  FELSIC_INLINE friend Complex operator*(Complex a, R b) { return {a.re * b, a.im * b}; }
  FELSIC_INLINE friend Complex operator/(Complex a, R b) { return {a.re / b, a.im / b}; }
  FELSIC_INLINE friend bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  FELSIC_INLINE Complex& operator+=(Complex b) { return *this = *this + b; }
  FELSIC_INLINE Complex& operator-=(Complex b) { return *this = *this - b; }
};

template <class T>
struct NumberTraits {
  using Real = T;
  using Single = float;
  using Double = double;
  using DeviceScalar = T;
};
template <class R>
struct NumberTraits<Complex<R>> {
  using Real = R;
  using Single = Complex<float>;
  using Double = Complex<double>;
  using DeviceScalar = Complex<R>;
};
template <class R>
struct NumberTraits<std::complex<R>> : NumberTraits<Complex<R>> {};

template <class T>
using Real = typename NumberTraits<T>::Real;
template <class T>
using Single = typename NumberTraits<T>::Single;
template <class T>
using Double = typename NumberTraits<T>::Double;
/// The type that stands for a public scalar inside the library.
template <class T>
using DeviceScalar = typename NumberTraits<T>::DeviceScalar;
template <class T>
inline constexpr bool is_complex = !std::is_same_v<T, Real<T>>;
/// The number of real parts in a T: 2 if it is complex, and otherwise 1.
template <class T>
inline constexpr int parts = is_complex<T> ? 2 : 1;

/// Selects a BLAS or LAPACK routine's s, d, c or z form by the scalar T.
template <class T, class S, class D, class C, class Z>
constexpr auto for_precision(S s, D d, C c, Z z) {
  return std::get<(is_complex<T> ? 2 : 0) + (sizeof(Real<T>) == 8 ? 1 : 0)>(std::tuple(s, d, c, z));
}

inline constexpr double unit_roundoff = 0x1p-53;

template <class T>
FELSIC_INLINE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}
template <class T>
FELSIC_INLINE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}
/// The larger, or NaN if either is.
template <class R>
FELSIC_INLINE R worse(R a, R b) {
  return a < b || std::isnan(b) ? b : a;
}
FELSIC_INLINE constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
FELSIC_INLINE constexpr Index round_up(Index a, Index b) { return divide_up(a, b) * b; }

template <class T>
FELSIC_INLINE Real<T> real_part(T z) {
  if constexpr (is_complex<T>)
    return z.re;
  else
    return z;
}
template <class T>
FELSIC_INLINE Real<T> imaginary_part([[maybe_unused]] T z) {
  if constexpr (is_complex<T>)
    return z.im;
  else
    return 0;
}
template <class T>
FELSIC_INLINE T conjugate(T z) {
  if constexpr (is_complex<T>)
    return {z.re, -z.im};
  else
    return z;
}
template <class T>
FELSIC_INLINE T conjugate_if(bool wanted, T z) {
  return wanted ? conjugate(z) : z;
}
template <class T>
FELSIC_INLINE Real<T> modulus(T z) {
  if constexpr (is_complex<T>) {
#ifndef __CUDA_ARCH__
    // The host's hypot takes ten times as long as a root, and is needed only near the ends of the range.
    const double square = double{z.re} * z.re + double{z.im} * z.im;
    if (0x1p-900 < square && square < 0x1p900) return static_cast<Real<T>>(std::sqrt(square));
#endif
    return std::hypot(z.re, z.im);
  } else {
    return std::fabs(z);
  }
}
template <class T>
FELSIC_INLINE Real<T> squared_modulus(T z) {
  if constexpr (is_complex<T>)
    return z.re * z.re + z.im * z.im;
  else
    return z * z;
}
/// |re| + |im|, by which LAPACK chooses pivots.
template <class T>
FELSIC_INLINE Real<T> taxicab(T z) {
  if constexpr (is_complex<T>)
    return std::fabs(z.re) + std::fabs(z.im);
  else
    return std::fabs(z);
}
/// c - a b, ordered so that the GPU's compiler can fuse every product into a multiply-add.
template <class T>
FELSIC_INLINE T minus_product(T c, T a, T b) {
  if constexpr (is_complex<T>)
    return {c.re - a.re * b.re + a.im * b.im, c.im - a.re * b.im - a.im * b.re};
  else
    return c - a * b;
}
template <class T>
FELSIC_INLINE T reciprocal(T z) {
  if constexpr (is_complex<T>) {
    // Scaled so that the squares neither overflow nor underflow.
    const Real<T> scale = 1 / larger(std::fabs(z.re), std::fabs(z.im));
    const T near_one = z * scale;
    return conjugate(near_one) * (scale / squared_modulus(near_one));
  } else {
    return 1 / z;
  }
}

/// Divides by a pivot through its reciprocal. A tiny pivot, whose reciprocal could overflow, is first scaled
/// by 2^60, as is the dividend. A zero pivot gives 0, since under partial pivoting its whole column is zero.
template <class T>
class Divider {
 public:
  FELSIC_INLINE explicit Divider(T pivot)
      : boost_(taxicab(pivot) < 2 * std::numeric_limits<Real<T>>::min() ? Real<T>(0x1p60) : 1),
        inverse_(pivot == T(0) ? T(0) : reciprocal(pivot * boost_)) {}

  FELSIC_INLINE T operator()(T x) const { return x * boost_ * inverse_; }

 private:
  Real<T> boost_;
  T inverse_;
};

/// What `exponent_of` gives for infinity and NaN.
template <class R>
inline constexpr int exponent_of_non_finite = std::numeric_limits<R>::max_exponent;

/// The binary exponent e with 2^e ≤ |x| < 2^(e + 1); for a complex number, that of its larger part. Zero and
/// subnormal numbers get one less than the exponent of the smallest normal number.
template <class T>
FELSIC_INLINE int exponent_of(T x) {
  if constexpr (is_complex<T>)
    return larger(exponent_of(x.re), exponent_of(x.im));
  else if constexpr (sizeof(T) == 4)
    return static_cast<int>(std::bit_cast<std::uint32_t>(x) << 1 >> 24) - 127;
  else
    return static_cast<int>(std::bit_cast<std::uint64_t>(x) << 1 >> 53) - 1023;
}

/// 2^e, for -1022 ≤ e ≤ 1023.
FELSIC_INLINE double power_of_two(int e) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(e + 1023) << 52);
}

/// x 2^e for any e; exact unless the result overflows or is subnormal.
template <class T>
FELSIC_INLINE T times_power_of_two(T x, int e) {
  const int within_reach = larger(-3000, smaller(e, 3000));
  const int third = within_reach / 3;
  return x * power_of_two(third) * power_of_two(third) * power_of_two(within_reach - 2 * third);
}

}  // namespace felsic::detail
