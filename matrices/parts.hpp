// Files and generators see a scalar as one real number, or as two.
#pragma once

#include <cmath>
#include <complex>
#include <concepts>

#include "core/number.hpp"

namespace felsic::detail {

template <class T>
inline constexpr int part_count = std::floating_point<T> ? 1 : 2;

template <class T>
bool has_finite_parts(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

}  // namespace felsic::detail
