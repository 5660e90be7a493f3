#pragma once

#include "dense/products/product.hpp"

namespace felsic::detail {

/// A product of Householder reflectors in the compact WY form, H = I - V T Vᴴ. V and T are copied with their
/// implicit ones and zeros written out, so that H is applied by general matrix products alone.
template <class T>
class BlockReflector {
 public:
  explicit BlockReflector(Stream& stream)
      : stream_(&stream), v_memory_(stream), t_memory_(stream), work_(stream) {}

  /// Allocates now for up to `count` reflectors of length `rows`, applied to `columns` columns.
  void reserve(Index rows, Index count, Index columns);
  /// Sets V from reflectors that are stored in columns, as LAPACK stores them.
  void set_vectors(Operand<T> stored, Direct direct = Direct::forward);
  /// Sets T, after V: from a stored triangle, or computed from V and the reflectors' τ.
  void set_triangle(In<T> stored);
  /// Does both for forward reflectors, but copies only their top square. They then apply only from the left.
  void refer_to(In<T> stored, In<T> triangle);
  void form_triangle(Product<T>& product, const T* tau);
  [[nodiscard]] In<T> triangle() const { return t_; }
  [[nodiscard]] Band band_of_triangle() const { return direct_ == Direct::forward ? upper_band : lower_band; }

  /// C = H C or C H, with Hᴴ if `adjoined`.
  void apply(Product<T>& product, Side side, bool adjoined, Block<T> c);

 private:
  Stream* stream_;
  Buffer<T> v_memory_;
  Buffer<T> t_memory_;
  Buffer<T> work_;
  Block<T> v_;
  /// The rows of V that `refer_to` has left in place.
  Block<const T> below_;
  Block<T> t_;
  Direct direct_ = Direct::forward;
};

}  // namespace felsic::detail
