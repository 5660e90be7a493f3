// Blocked Householder QR, A = Q R with Q = H₁ H₂ ⋯ and H = I - τ v vᴴ. Each panel's reflectors are gathered
// in the compact WY form I - V T Vᴴ (Schreiber and Van Loan, 1989), so that the trailing update
// C -= V Tᴴ Vᴴ C is made of matrix products. Panels are factored recursively (Elmroth and Gustavson, 2000).
#include "dense/qr.hpp"

#include "core/progress.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {

template <class T>
void Householder<T>::begin(In<T> reflectors, Index columns) {
  const Index block = smaller(stream_->backend().tuning.qr_block, reflectors.columns);
  reflectors_ = reflectors;
  triangles_ = triangle_memory_.aligned(block, reflectors.columns);
  reflector_.reserve(reflectors.rows, block, columns);
}

template <class T>
void Householder<T>::factor_recursively(Product<T>& product, Block<T> a, T* tau) {
  const Index width = stream_->backend().tuning.qr_panel;
  if (a.columns <= width) return kernels<HouseholderPanel<T>>(*stream_).factor(*stream_, a, tau);
  const Range left{0, first_part(a.columns, width)};
  const Range right{left.end, a.columns};
  factor_recursively(product, a.columns_in(left), tau);
  reflector_.set_vectors(a.columns_in(left));
  reflector_.form_triangle(product, tau);
  reflector_.apply(product, Side::left, true, a.columns_in(right));
  factor_recursively(product, a({left.end, a.rows}, right), tau + left.end);
}

template <class T>
void Householder<T>::form_block(Product<T>& product, Range block, const T* tau) {
  reflector_.set_vectors(reflectors_({block.begin, reflectors_.rows}, block));
  reflector_.form_triangle(product, tau + block.begin);
  kernels<Elementwise<T>>(*stream_).copy(*stream_, reflector_.triangle(),
                                         triangles_({0, block.size()}, block), false);
}

template <class T>
void Householder<T>::load_block(Range block) {
  reflector_.set_vectors(reflectors_({block.begin, reflectors_.rows}, block));
  reflector_.set_triangle(triangles_({0, block.size()}, block));
}

template <class T>
void Householder<T>::factor(Product<T>& product, Block<T> a, T* tau) {
  begin(a.columns_in({0, smaller(a.rows, a.columns)}), a.columns);
  for (const Range current : Blocks(reflectors_.columns, triangles_.rows)) {
    Monitor::checkpoint();
    const Range rows{current.begin, a.rows};
    factor_recursively(product, a(rows, current), tau + current.begin);
    form_block(product, current, tau);
    reflector_.apply(product, Side::left, true, a(rows, {current.end, a.columns}));
  }
}

template <class T>
void Householder<T>::adopt(Product<T>& product, In<T> a, const T* tau) {
  begin(a, 0);
  for (const Range block : Blocks(a.columns, triangles_.rows)) form_block(product, block, tau);
}

template <class T>
void Householder<T>::apply(Product<T>& product, Side side, bool adjoined, Block<T> c) {
  const Blocks blocks(reflectors_.columns, triangles_.rows);
  const bool first_to_last = adjoined == (side == Side::left);
  for (Index k = 0; k < blocks.count(); ++k) {
    const Range block = blocks[first_to_last ? k : blocks.count() - 1 - k];
    const Range touched{block.begin, reflectors_.rows};
    load_block(block);
    reflector_.apply(product, side, adjoined,
                     side == Side::left ? c.rows_in(touched) : c.columns_in(touched));
  }
}

// Backward accumulation: with the blocks applied last to first, each touches only the trailing part of Q.
template <class T>
void Householder<T>::form(Product<T>& product, Block<T> a) {
  const auto make_identity = [&](Range columns) {
    kernels<Elementwise<T>>(*stream_).fill(*stream_, a({0, columns.begin}, columns), T(0));
    kernels<Auxiliary<T>>(*stream_).fill_band(*stream_, a({columns.begin, a.rows}, columns), {}, T(0), T(1));
  };
  reflector_.reserve(a.rows, triangles_.rows, a.columns);
  make_identity({reflectors_.columns, a.columns});
  const Blocks blocks(reflectors_.columns, triangles_.rows);
  for (Index k = blocks.count(); k-- > 0;) {
    load_block(blocks[k]);
    make_identity(blocks[k]);
    reflector_.apply(product, Side::left, false, a({blocks[k].begin, a.rows}, {blocks[k].begin, a.columns}));
  }
}

#define FELSIC_INSTANTIATE(T) template class Householder<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
