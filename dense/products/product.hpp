#pragma once

#include <memory>

#include "core/buffer.hpp"
#include "core/export.hpp"
#include "core/precision.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail {

/// Forms the trailing update C -= A B for the factorizations. This base class calls the BLAS in the precision
/// of T, and subclasses use faster arithmetic. A product's "depth" is its inner dimension.
template <class T>
class FELSIC_EXPORT Product {
 public:
  explicit Product(Stream& stream) : stream_(&stream) {}
  Product(const Product&) = delete;
  Product& operator=(const Product&) = delete;
  virtual ~Product() = default;

  [[nodiscard]] Stream& stream() const { return *stream_; }
  /// The same kind of product on the side stream, with workspace of its own, for LU's look-ahead. Null if the
  /// device has no side stream.
  Product* on_side_stream(Index spared) {
    Stream* side = stream_->side(spared);
    if (side != nullptr && side_product_ == nullptr) side_product_ = another(*side);
    return side != nullptr ? side_product_.get() : nullptr;
  }
  /// The least precise arithmetic that a product has used since `begin_anew`.
  [[nodiscard]] Arithmetic arithmetic() const {
    return used_ == plain_arithmetic<T> && side_product_ != nullptr ? side_product_->used_ : used_;
  }
  void begin_anew() {
    used_ = plain_arithmetic<T>;
    is_coarse_ = false;
    if (side_product_ != nullptr) side_product_->begin_anew();
  }
  /// Lets `subtract_lower` round A to FP16, if this product uses tensor cores at all.
  void allow_coarse(bool allowed) { is_coarse_ = allowed; }

  /// Allocates now what products up to this size will need, so that the work need not stop for it.
  virtual void reserve(Layout /*c*/, Index /*depth*/) {}

  virtual void subtract(Block<T> c, Operand<T> a, Operand<T> b) {
    if (a.block.columns > 0) kernels<Blas<T>>(*stream_).gemm(*stream_, T(-1), a, b, T(1), c);
  }

  /// C -= A Aᴴ on and below the diagonal, with both stored the same way. A tall C is the first columns of
  /// that. A subclass may overwrite what lies above the diagonal.
  virtual void subtract_lower(Block<T> c, In<T> a);
  /// C -= A B on and below the diagonal, in strips of so many columns. Each also overwrites its square above
  /// the diagonal. C is stored by columns, and may be tall.
  virtual void subtract_in_strips(Block<T> c, In<T> a, Operand<T> b, Index width);

 protected:
  virtual std::unique_ptr<Product> another(Stream& stream) const { return std::make_unique<Product>(stream); }

  Arithmetic used_ = plain_arithmetic<T>;
  bool is_coarse_ = false;

 private:
  Stream* stream_;
  std::unique_ptr<Product> side_product_;
};

/// The largest inner dimension that `SplitProduct::subtract` gives to one call. Tensor cores round each
/// partial sum towards zero, so their errors do not cancel, and grow in proportion to the depth.
inline constexpr Index most_split_depth = 2048;

/// Forms large single-precision products on FP16 tensor cores, about as accurately as single precision does.
///
/// Each operand is scaled into the range of FP16 and written as high + low. Then low·high + high·low +
/// high·high is one product of three times the depth, summed in single precision with the small terms first.
template <class T>
class FELSIC_EXPORT SplitProduct final : public Product<T> {
 public:
  explicit SplitProduct(Stream& stream, Shapes shapes = Shapes::few)
      : Product<T>(stream),
        shapes_(shapes),
        pieces_(stream),
        exponents_(stream),
        scales_(stream),
        scalars_(stream) {}

  void reserve(Layout c, Index depth) override;
  void subtract(Block<T> c, Operand<T> a, Operand<T> b) override;

  void subtract_lower(Block<T> c, In<T> a) override;
  void subtract_in_strips(Block<T> c, In<T> a, Operand<T> b, Index width) override;

 protected:
  std::unique_ptr<Product<T>> another(Stream& stream) const override {
    return std::make_unique<SplitProduct>(stream, shapes_);
  }

 private:
  struct Pieces {
    Block<Half> left;
    Block<Half> right;
  };

  /// `is_mirrored` is as in `SplitScaling`.
  Pieces split(Operand<T> a, Operand<T> b, bool is_mirrored = false);
  SplitScaling scaling_for(Index depth, int pieces = 3, bool is_mirrored = false);
  /// Updates C(rows, columns) from operands that are already split. C must be stored by columns.
  void subtract_pieces(Block<T> c, Range rows, Range columns, const Pieces& pieces);

  Shapes shapes_;
  /// The FP16 pieces of both operands. They share one buffer, since either may be the larger.
  Buffer<Half> pieces_;
  Buffer<int> exponents_;
  Buffer<float> scales_;
  Buffer<float> scalars_;
};

/// Forms large complex products from three real ones in place of four (the 3M method). The error is small
/// relative to |A| |B|, but not in the real and imaginary parts separately.
class GaussProduct final : public Product<Complex<double>> {
 public:
  using T = Complex<double>;
  using Product::Product;

  void subtract(Block<T> c, Operand<T> a, Operand<T> b) override;

 protected:
  std::unique_ptr<Product> another(Stream& stream) const override {
    return std::make_unique<GaussProduct>(stream);
  }
};

/// The product that the mixed solvers factor with. It trades a little accuracy for speed, which iterative
/// refinement wins back. `arithmetic` must be one that T can be multiplied in.
template <class T>
std::unique_ptr<Product<T>> make_product(Stream& stream, Arithmetic arithmetic, Shapes shapes = Shapes::few) {
  if constexpr (std::is_same_v<T, Single<T>>) {
    if (arithmetic == Arithmetic::fp16x3) return std::make_unique<SplitProduct<T>>(stream, shapes);
  } else if constexpr (is_complex<T>) {
    return std::make_unique<GaussProduct>(stream);
  }
  return std::make_unique<Product<T>>(stream);
}

}  // namespace felsic::detail
