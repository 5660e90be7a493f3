#pragma once

#include <cmath>
#include <complex>

#include "core/number.hpp"

namespace felsic::detail {

template <class T>
bool has_finite_parts(T value) {
  return std::isfinite(std::real(value)) && std::isfinite(std::imag(value));
}

}  // namespace felsic::detail
