#pragma once

#include "felsic/matrix.hpp"
#include "felsic/types.hpp"

namespace felsic::test {

/// Each is the worst column's, and NaN if X is not finite.
struct Errors {
  /// max |b - op(A) x|ᵢ / (|op(A)||x| + |b|)ᵢ, with 0 / 0 counted as 0.
  double backward = 0;
  /// ‖b - op(A) x‖₂ / ‖b‖₂.
  double relative_residual = 0;
};

/// Judges X in long double, sharing no arithmetic with the library. The views are on the CPU.
template <Scalar T>
Errors measure_errors(View<const T> a, View<const T> x, View<const T> b, Op op = Op::none);

}  // namespace felsic::test
