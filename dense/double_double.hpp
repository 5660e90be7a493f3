// Dot products in double-double arithmetic, which are as accurate as if they were formed in twice the
// precision and then rounded (Dot2 of Ogita, Rump and Oishi, 2005). Error-free transformations recover the
// rounding error of each product and sum. A value is the unevaluated sum head + tail.
#pragma once

#include <array>

#include "core/number.hpp"

namespace felsic::detail {

/// a b, rounded. Fusing this product into a later sum would break the error-free transformations. The
/// intrinsic forbids that on the GPU, and a compiler flag on the host.
FELSIC_INLINE double rounded_product(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

/// head + tail += term + term_tail. Knuth's TwoSum gives the exact rounding error of head + term, which is
/// accumulated in the tail.
template <class T>
FELSIC_INLINE void add_exactly(T& head, T& tail, T term, std::type_identity_t<T> term_tail) {
  const T sum = head + term;
  const T taken = sum - head;
  tail += ((head - (sum - taken)) + (term - taken)) + term_tail;
  head = sum;
}

/// head + tail += a b. The fused multiply-add gives the exact rounding error of the product (TwoProduct).
FELSIC_INLINE void add_product_exactly(double& head, double& tail, double a, double b) {
  const double product = rounded_product(a, b);
  add_exactly(head, tail, product, std::fma(a, b, -product));
}

/// For one row of A and a few columns x: -A x in double-double, and |A| |x| in double.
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

  /// The residual b - A x of column j, rounded to double.
  [[nodiscard]] FELSIC_INLINE T plus(int j, T b) const {
    auto sum = std::bit_cast<std::array<double, parts<T>>>(b);
    for (int p = 0; p < parts<T>; ++p) {
      double rest = 0;
      add_exactly(sum[p], rest, head[j][p], tail[j][p]);
      sum[p] += rest;
    }
    return std::bit_cast<T>(sum);
  }

  /// Writes row i of r = b - A x and d = |A| |x| + |b| to a `ResidualBlocks`, from its column `first` on.
  template <class Blocks>
  FELSIC_INLINE void finish(const Blocks& blocks, Index i, Index first = 0) const {
    for (int j = 0; j < Columns; ++j) {
      const T b = blocks.b(i, first + j);
      blocks.r(i, first + j) = plus(j, b);
      blocks.d(i, first + j) = moduli[j] + modulus(b);
    }
  }
};

/// |z| without the cost of hypot, for an element of an equilibrated matrix, whose square cannot overflow. If
/// the square underflows, the result is low by up to √2.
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
