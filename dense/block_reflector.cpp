// Block reflectors in the compact WY form, H₁ H₂ ⋯ = I - V T Vᴴ with a triangular T (Schreiber and Van Loan,
// 1989).
#include "dense/block_reflector.hpp"

#include "dense/triangle.hpp"

namespace felsic::detail {

template <class T>
void BlockReflector<T>::reserve(Index rows, Index count, Index columns) {
  v_memory_.aligned(rows, count);
  t_memory_.aligned(count, count);
  work_.aligned(count, 2 * larger(count, columns));
}

template <class T>
void BlockReflector<T>::set_vectors(Operand<T> stored, Direct direct) {
  const Index count = stored.block.columns;
  direct_ = direct;
  below_ = {};
  v_ = v_memory_.aligned(stored.block.rows, count);
  t_ = t_memory_.aligned(count, count);
  const Index ones = direct == Direct::forward ? 0 : count - v_.rows;
  const Band band = direct == Direct::forward ? below_diagonal : Band{.lowest = ones + 1};
  kernels<Auxiliary<T>>(*stream_).expand(*stream_, stored, band, ones, v_);
}

template <class T>
void BlockReflector<T>::set_triangle(In<T> stored) {
  kernels<Auxiliary<T>>(*stream_).expand(*stream_, stored, band_of_triangle(), 0, t_);
}

template <class T>
void BlockReflector<T>::refer_to(In<T> stored, In<T> triangle) {
  set_vectors(stored.rows_in({0, stored.columns}));
  set_triangle(triangle);
  below_ = stored.rows_in({stored.columns, stored.rows});
}

// With D = diag(τ) and S the strict triangle of VᴴV, T = (I + D S)⁻¹ D (Puglisi, 1992). That takes one
// product and one triangular solve, where LAPACK's larft goes column by column.
template <class T>
void BlockReflector<T>::form_triangle(Product<T>& product, const T* tau) {
  Stream& stream = *stream_;
  const Block<T> gram = work_.aligned(t_.rows, t_.rows);
  kernels<Elementwise<T>>(stream).fill(stream, gram, T(0));
  product.subtract(gram, adjoint(v_), v_);
  kernels<Auxiliary<T>>(stream).weigh_gram(stream, tau, gram, t_);
  solve_triangle(product, {.block = gram, .is_lower = direct_ == Direct::backward, .unit_diagonal = true},
                 t_);
}

template <class T>
void BlockReflector<T>::apply(Product<T>& product, Side side, bool adjoined, Block<T> c) {
  if (c.empty() || v_.empty()) return;
  const Operand<T> t = operand(adjoined ? Op::adjoint : Op::none, t_);
  // H C = C - V (T (Vᴴ C)). `Product` only subtracts, so the first two products start from zeros, and their
  // signs cancel.
  const Index width = side == Side::left ? c.columns : t_.rows;
  const Block<T> both = work_.aligned(side == Side::left ? t_.rows : c.rows, 2 * width);
  const Block<T> minus_projection = both.columns_in({0, width});
  const Block<T> weights = both.columns_in({width, 2 * width});
  kernels<Elementwise<T>>(*stream_).fill(*stream_, both, T(0));
  if (side == Side::left) {
    const Block<T> top = c.rows_in({0, v_.rows});
    const Block<T> rest = c.rows_in({v_.rows, c.rows});
    product.subtract(minus_projection, adjoint(v_), top);
    if (!rest.empty()) product.subtract(minus_projection, adjoint(below_), rest);
    product.subtract(weights, t, minus_projection);
    product.subtract(top, v_, weights);
    if (!rest.empty()) product.subtract(rest, below_, weights);
  } else {
    product.subtract(minus_projection, c, v_);
    product.subtract(weights, minus_projection, t);
    product.subtract(c, weights, adjoint(v_));
  }
}

#define FELSIC_INSTANTIATE(T) template class BlockReflector<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
