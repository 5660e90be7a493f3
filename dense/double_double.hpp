// Sums of products that are as accurate as if they were formed in twice the precision (Ogita, Rump and
// Oishi's Dot2). The sum is head + tail.
#pragma once

#include <array>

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

/// -A x and |A| |x| of one row, for a few columns x.
template <class T, int Columns>
struct RowSums {
  std::array<std::array<double, parts<T>>, Columns> head{};
  std::array<std::array<double, parts<T>>, Columns> tail{};
  std::array<double, Columns> moduli{};

  FELSIC_INLINE void subtract(int j, T a, T x) {
    add_product_exactly(head[j][0], tail[j][0], real_part(a), -real_part(x));
    if constexpr (is_complex<T>) {
      add_product_exactly(head[j][0], tail[j][0], a.im, x.im);
      add_product_exactly(head[j][1], tail[j][1], a.re, -x.im);
      add_product_exactly(head[j][1], tail[j][1], a.im, -x.re);
    }
  }

  FELSIC_INLINE void merge(const RowSums& other) {
    for (int j = 0; j < Columns; ++j) {
      for (int p = 0; p < parts<T>; ++p)
        add_exactly(head[j][p], tail[j][p], other.head[j][p], other.tail[j][p]);
      moduli[j] += other.moduli[j];
    }
  }

  [[nodiscard]] FELSIC_INLINE T plus(int j, T b) const {
    auto sum = std::bit_cast<std::array<double, parts<T>>>(b);
    for (int p = 0; p < parts<T>; ++p) {
      double rest = 0;
      add_exactly(sum[p], rest, head[j][p], tail[j][p]);
      sum[p] += rest;
    }
    return std::bit_cast<T>(sum);
  }

  /// Writes row i of the r and d of some `ResidualBlocks`, from the column `first`.
  template <class Blocks>
  FELSIC_INLINE void finish(const Blocks& blocks, Index i, Index first = 0) const {
    for (int j = 0; j < Columns; ++j) {
      const T b = blocks.b(i, first + j);
      blocks.r(i, first + j) = plus(j, b);
      blocks.d(i, first + j) = moduli[j] + modulus(b);
    }
  }
};

/// |z| for an element of an equilibrated matrix, whose square cannot overflow. If the square underflows the
/// result is low by up to √2, which errs towards a larger reported error.
template <class T>
FELSIC_INLINE double modest_modulus(T z) {
  if constexpr (is_complex<T>) {
    // A subnormal square may have been rounded far up.
    const double square = squared_modulus(z);
    return larger(std::sqrt(square < 0x1p-1022 ? 0 : square), larger(std::fabs(z.re), std::fabs(z.im)));
  } else {
    return std::fabs(z);
  }
}

}  // namespace felsic::detail
