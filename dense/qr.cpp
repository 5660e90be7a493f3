// Blocked Householder QR, A = Q R with Q = H₁ H₂ ⋯ and H = I - τ v vᴴ. Each panel's reflectors are gathered
// in the compact WY form I - V T Vᴴ (Schreiber and Van Loan, 1989), so that the trailing update
// C -= V Tᴴ Vᴴ C is made of matrix products. Panels are factored recursively (Elmroth and Gustavson, 2000).
#include "dense/qr.hpp"

#include <optional>

#include "core/progress.hpp"
#include "dense/lookahead.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {

template <class T>
void Householder<T>::begin(In<T> reflectors, Index columns) {
  const Index block = smaller(block_, reflectors.columns);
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
void Householder<T>::load_block(BlockReflector<T>& reflector, Range block) const {
  reflector.set_vectors(reflectors_({block.begin, reflectors_.rows}, block));
  reflector.set_triangle(triangles_({0, block.size()}, block));
}

template <class T>
void Householder<T>::factor(Product<T>& product, Block<T> a, T* tau) {
  begin(a.columns_in({0, smaller(a.rows, a.columns)}), a.columns);
  const auto factor_block = [&](Range block) {
    if (block.size() == 0) return;
    factor_recursively(product, a({block.begin, a.rows}, block), tau + block.begin);
    form_block(product, block, tau);
  };
  Lookahead side(product);
  std::optional<BlockReflector<T>> on_side;
  factor_block({0, triangles_.rows});
  for (const Range current : Blocks(reflectors_.columns, triangles_.rows)) {
    Monitor::checkpoint();
    const Block<T> rows = a.rows_in({current.begin, a.rows});
    const Range next{current.end, smaller(current.end + triangles_.rows, reflectors_.columns)};
    const Range far{next.end, a.columns};
    const auto needed = [&] {
      return kernels<HouseholderPanel<T>>(*stream_).multiprocessors(
          *stream_, {a.rows - next.begin, stream_->backend().tuning.qr_panel});
    };
    Product<T>* lookahead = side.product_for(next, far, needed);
    reflector_.apply(product, Side::left, true,
                     rows.columns_in({next.begin, lookahead != nullptr ? next.end : far.end}));
    if (lookahead == nullptr) {
      factor_block(next);
      continue;
    }
    const auto update_far = [&] {
      if (!on_side) on_side.emplace(lookahead->stream());
      lookahead->reserve({rows.rows, far.size()}, current.size());
      load_block(*on_side, current);
      on_side->apply(*lookahead, Side::left, true, rows.columns_in(far));
    };
    side_by_side(*stream_, [&] { factor_block(next); }, lookahead->stream(), update_far);
  }
}

// Scaling a column by a power of two leaves Q as it is and scales the same column of R, which is scaled back
// afterwards.
template <class T>
void Householder<T>::factor_at_any_scale(Product<T>& product, Block<T> a, T* tau) {
  Stream& stream = *stream_;
  Buffer<ExponentRange> ranges(stream);
  kernels<Elementwise<T>>(stream).exponent_ranges(stream, a, nullptr, ranges.array(a.columns));
  kernels<Auxiliary<T>>(stream).scale_columns(stream, a, {}, ranges.data(), -1);
  factor(product, a, tau);
  kernels<Auxiliary<T>>(stream).scale_columns(stream, a, upper_band, ranges.data(), 1);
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
    // Copying the reflectors would take longer than applying them to a few columns.
    if (side == Side::left && c.columns < block.size() / 8)
      reflector_.refer_to(reflectors_(touched, block), triangles_({0, block.size()}, block));
    else
      load_block(reflector_, block);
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
    load_block(reflector_, blocks[k]);
    make_identity(blocks[k]);
    reflector_.apply(product, Side::left, false, a({blocks[k].begin, a.rows}, {blocks[k].begin, a.columns}));
  }
}

#define FELSIC_INSTANTIATE(T) template class Householder<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
