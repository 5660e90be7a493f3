// Sums of products that are as accurate as if they were formed in twice the precision (Ogita, Rump and
// Oishi's Dot2). The sum is head + tail.
#pragma once

#include "core/number.hpp"

namespace felsic::detail {

/// A product that the compiler may not fuse into a later sum. The host's compiler is told so by a flag.
FELSIC_INLINE double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

template <class T>
FELSIC_INLINE void add_exactly(T& head, T& tail, T term, std::type_identity_t<T> term_tail) {
  const T sum = head + term;
  const T taken = sum - head;
  tail += ((head - (sum - taken)) + (term - taken)) + term_tail;
  head = sum;
}

FELSIC_INLINE void add_product_exactly(double& head, double& tail, double a, double b) {
  const double product = rounded_product(a, b);
  add_exactly(head, tail, product, std::fma(a, b, -product));
}

/// |z| for an element of an equilibrated matrix, whose square cannot overflow. If the square underflows the
/// result is low by up to √2, which errs towards a larger reported error.
template <class T>
FELSIC_INLINE double modest_modulus(T z) {
  if constexpr (is_complex<T>) {
    return larger(std::sqrt(squared_modulus(z)), larger(std::fabs(z.re), std::fabs(z.im)));
  } else {
    return std::fabs(z);
  }
}

}  // namespace felsic::detail
