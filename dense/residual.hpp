#pragma once

#include "core/buffer.hpp"
#include "core/export.hpp"
#include "dense/products/product.hpp"

namespace felsic::detail {

/// Residuals of many right-hand sides by gemm, in plain double precision. That is faster than the
/// double-double `ExactResidual`, but leaves rounding errors of the order of u (|A| |x| + |b|).
template <class T>
class FELSIC_EXPORT ProductResidual {
 public:
  explicit ProductResidual(Stream& stream);

  /// `blocks.x_moduli` must not be x itself.
  void compute(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks);

 private:
  /// Returns whether d is right too.
  bool compute_with_halves(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks);
  void compute_in_double(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks, bool with_r);

  Stream* stream_;
  std::unique_ptr<Product<T>> product_;
  Buffer<T> slab_;
  Buffer<double> slab_moduli_;
  Buffer<Half> slab_halves_;
  Buffer<Half> x_halves_;
  Buffer<float> sums_;
  Buffer<float> scalars_;
  Buffer<ExponentRange> ranges_;
};

}  // namespace felsic::detail
