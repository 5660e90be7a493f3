// Files and generators see a scalar as one real number, or as two.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>

#define FELSIC_EACH_SCALAR(X) X(float) X(double) X(std::complex<float>) X(std::complex<double>)

namespace felsic::detail {

template <class T>
using Part = decltype(std::real(T{}));

template <class T>
inline constexpr int part_count = std::floating_point<T> ? 1 : 2;

template <class T>
bool has_finite_parts(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

}  // namespace felsic::detail
