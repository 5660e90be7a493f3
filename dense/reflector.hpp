#pragma once

#include <cmath>

#include "core/number.hpp"

namespace felsic::detail {

/// H = I - τ v vᴴ with v = (1, scale x) and Hᴴ (α, x) = (β, 0), as in LAPACK's larfg. `squares` is ‖x‖².
template <class T>
struct Reflector {
  T tau = 0;
  T scale = 0;
  Real<T> beta;

  FELSIC_INLINE Reflector(T alpha, Real<T> squares) : beta(real_part(alpha)) {
    if (squares == 0 && imaginary_part(alpha) == 0) return;
    beta = -std::copysign(std::sqrt(squares + squared_modulus(alpha)), real_part(alpha));
    tau = (T(beta) - alpha) / beta;
    scale = reciprocal(alpha - T(beta));
  }
};

}  // namespace felsic::detail
