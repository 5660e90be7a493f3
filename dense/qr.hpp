#pragma once

#include "dense/block_reflector.hpp"

namespace felsic::detail {

/// The Q of A = Q R, as Householder reflectors in LAPACK's storage. The triangular factor T of each block of
/// reflectors is kept, so that Q can be applied many times without forming T again.
template <class T>
class Householder {
 public:
  explicit Householder(Stream& stream) : Householder(stream, stream.backend().tuning.qr_block) {}
  Householder(Stream& stream, Index block)
      : stream_(&stream), block_(block), reflector_(stream), triangle_memory_(stream) {}

  /// A = Q R, as LAPACK's geqrf. A must be stored by columns, and each column scaled so that its largest
  /// element is about 1, since the GPU's panel kernel sums squares without rescaling.
  void factor(Product<T>& product, Block<T> a, T* tau);
  /// Likewise for columns of any magnitude.
  void factor_at_any_scale(Product<T>& product, Block<T> a, T* tau);
  /// Takes Q from the reflectors that an earlier factorization left in `a`, which must outlive their use.
  void adopt(Product<T>& product, In<T> a, const T* tau);

  /// C = Q C or C Q, with Qᴴ if `adjoined`.
  void apply(Product<T>& product, Side side, bool adjoined, Block<T> c);
  /// Forms Q explicitly, as LAPACK's ungqr. Its leading columns overwrite all of `a`, reflectors included.
  void form(Product<T>& product, Block<T> a);

 private:
  void begin(In<T> reflectors, Index columns);
  void factor_recursively(Product<T>& product, Block<T> a, T* tau);
  /// Both put a block of reflectors into a `BlockReflector`. `form_block` computes the block's T and saves it
  /// in `triangles_`, and `load_block` reads the saved one.
  void form_block(Product<T>& product, Range block, const T* tau);
  void load_block(BlockReflector<T>& reflector, Range block) const;

  Stream* stream_;
  Index block_;
  BlockReflector<T> reflector_;
  Buffer<T> triangle_memory_;
  Block<const T> reflectors_;
  /// Each block's T, side by side.
  Block<T> triangles_;
};

}  // namespace felsic::detail
