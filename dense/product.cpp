#include "dense/product.hpp"

namespace felsic::detail {
namespace {

/// Tensor cores want 16 bytes along the depth.
template <class T>
Index depth_of_pieces(Index depth) {
  return 3 * round_up(parts<T> * depth, 8);
}

}  // namespace

template <class T>
bool SplitProduct<T>::pays(Layout c, Index depth) const {
  const Index least = this->stream().backend().tuning.split_depth;
  return smaller(depth, smaller(c.rows, c.columns)) >= least && larger(c.rows, c.columns) / 8 >= least;
}

template <class T>
void SplitProduct<T>::reserve(Layout c, Index depth) {
  if (!pays(c, depth)) return;
  // Either operand may be on the left, stored either way.
  const Index side = larger(c.rows, c.columns);
  for (const bool by_rows : {false, true}) {
    left_.aligned(parts<T> * side, depth_of_pieces<T>(depth), by_rows);
    right_.aligned(depth_of_pieces<T>(depth), side, by_rows);
  }
  ranges_.array(2 * depth);
}

template <class T>
void SplitProduct<T>::subtract(Block<T> c, Operand<T> a, Operand<T> b) {
  const Index depth = a.block.columns;
  if (!pays(c.layout(), depth)) return Product<T>::subtract(c, a, b);
  // Stored by columns, a complex C is a real matrix with twice the rows.
  if (c.by_rows()) return subtract(c.transposed(), b.transposed(), a.transposed());
  const auto real_c =
      column_major(reinterpret_cast<float*>(c.data), parts<T> * c.rows, c.columns, parts<T> * c.ld());

  Stream& stream = this->stream();
  ExponentRange* ranges = ranges_.array(2 * depth);
  const SplitScaling scaling{
      .a_columns = ranges, .b_rows = ranges + depth, .top = top_.array(1), .scalars = scalars_.array(2)};
  const auto left = left_.aligned(real_c.rows, depth_of_pieces<T>(depth), a.block.by_rows());
  const auto right = right_.aligned(depth_of_pieces<T>(depth), c.columns, b.block.by_rows());

  kernels<Elementwise<T>>(stream).exponent_ranges(stream, a.block, nullptr, ranges);
  kernels<Elementwise<T>>(stream).exponent_ranges(stream, b.block.transposed(), nullptr, ranges + depth);
  const auto& splitting = kernels<Splitting<T>>(stream);
  splitting.plan(stream, depth, scaling);
  splitting.split_left(stream, a, scaling, left);
  splitting.split_right(stream, b, scaling, right);
  kernels<HalfBlas>(stream).add_product(stream, scaling.scalars, left, right, real_c);
}

template class SplitProduct<float>;
template class SplitProduct<Complex<float>>;

}  // namespace felsic::detail
