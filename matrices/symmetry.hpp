#pragma once

#include <complex>
#include <cstdint>
#include <string_view>

#include "felsic/types.hpp"
#include "matrices/parts.hpp"

namespace felsic::detail {

enum class Symmetry : std::uint8_t { general, symmetric, skew_symmetric, hermitian };

/// As a Matrix Market banner spells it.
constexpr std::string_view keyword(Symmetry symmetry) {
  switch (symmetry) {
    case Symmetry::symmetric: return "symmetric";
    case Symmetry::skew_symmetric: return "skew-symmetric";
    case Symmetry::hermitian: return "hermitian";
    case Symmetry::general: break;
  }
  return "general";
}

/// a(j, i), given a(i, j). Subtracting from zero, unlike negating, leaves a zero positive.
template <class T>
T mirrored(Symmetry symmetry, T value) {
  if (symmetry == Symmetry::skew_symmetric) return T{} - value;
  if constexpr (is_complex<T>) {
    if (symmetry == Symmetry::hermitian) return {value.real(), 0 - value.imag()};
  }
  return value;
}

/// The first row of `column` that an array file holds.
constexpr Index first_stored_row(Symmetry symmetry, Index column) {
  if (symmetry == Symmetry::general) return 0;
  return symmetry == Symmetry::skew_symmetric ? column + 1 : column;
}

}  // namespace felsic::detail
