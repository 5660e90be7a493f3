#pragma once

#include <functional>
#include <string_view>

#include "validation/scales.hpp"

namespace felsic::detail::validation {

/// Another library's factors of K, in double precision. With S the scaled A, K is S if that is square.
/// Otherwise K is [I M; Mᴴ 0], where M is the tall one of S and Sᴴ.
template <DoubleScalar T>
struct ReferenceFactors {
  /// "lapack", "umfpack", "klu" or "spqr".
  std::string_view library;
  /// z = K⁻¹ z or K⁻ᴴ z. Empty if a pivot is exactly 0.
  std::function<void(bool adjoint, T* z)> solve{};
};

template <DoubleScalar T>
ReferenceFactors<T> factor_for_reference(const Entries<T>& a, const Scales& scales);

}  // namespace felsic::detail::validation
