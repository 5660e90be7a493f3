// r = b - A x and d = |A| |x| + |b|, whose largest quotient |r| / d is the componentwise backward error
// (Oettli and Prager, 1964). The BLAS needs the equilibrated A and its moduli in memory, so they are written
// out a slab of columns at a time.
#include "dense/residual.hpp"

namespace felsic::detail {
namespace {

/// Wide enough for gemm to run at full speed, and narrow enough that the workspace is small compared with A.
constexpr Index slab_columns = 1024;

}  // namespace

template <class T>
ProductResidual<T>::ProductResidual(Stream& stream)
    : stream_(&stream),
      product_(make_product<T>(stream, Arithmetic::fp64)),
      slab_(stream),
      slab_moduli_(stream),
      slab_halves_(stream),
      x_halves_(stream),
      sums_(stream),
      scalars_(stream),
      ranges_(stream) {}

template <class T>
void ProductResidual<T>::compute(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) {
  // r may be b, so d must be complete without a second look at b.
  const bool keeps_b = blocks.r.data != blocks.b.data;
  const bool tries_halves =
      keeps_b && smaller(a.block.rows, a.block.columns) / 4 >= stream_->backend().tuning.split_depth;
  if (!tries_halves || !compute_with_halves(a, blocks)) compute_in_double(a, blocks, !tries_halves);
}

template <class T>
bool ProductResidual<T>::compute_with_halves(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) {
  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  ExponentRange* ranges = ranges_.array(blocks.x.columns);
  const Block<Half> x = x_halves_.aligned(blocks.x.rows, blocks.x.columns);
  const Block<float> sums = sums_.aligned(blocks.d.rows, blocks.d.columns);
  const Block<float> ones = scalars_.block(2, 1);
  kernels<Elementwise<float>>(stream).fill(stream, ones, 1);
  kernels<Elementwise<float>>(stream).fill(stream, sums, 0);
  kernels<Elementwise<double>>(stream).exponent_ranges(stream, blocks.x_moduli, nullptr, ranges);
  refining.scale_to_halves(stream, blocks.x_moduli, ranges, x);
  refining.moduli(stream, blocks.b, blocks.d);
  kernels<Elementwise<T>>(stream).copy(stream, blocks.b, blocks.r, false);
  for (const Range part : Blocks(a.block.columns, slab_columns)) {
    const Block<T> slab = slab_.aligned(a.block.rows, part.size());
    const Block<Half> moduli = slab_halves_.aligned(a.block.rows, part.size());
    refining.copy_with_halves(stream, a.columns_in(part), slab, moduli);
    product_->subtract(blocks.r, slab, blocks.x.rows_in(part));
    kernels<HalfBlas>(stream).add_product(stream, ones.data, moduli, x.rows_in(part), sums, Shapes::many);
  }
  auto* is_spoilt = stream.result_slot<Index>();
  refining.add_half_product(stream, sums, a.block.columns, ranges, blocks.d, is_spoilt);
  return download(stream, is_spoilt) == 0;
}

template <class T>
void ProductResidual<T>::compute_in_double(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks, bool with_r) {
  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  refining.moduli(stream, blocks.b, blocks.d);
  if (with_r) kernels<Elementwise<T>>(stream).copy(stream, blocks.b, blocks.r, false);
  for (const Range part : Blocks(a.block.columns, slab_columns)) {
    const Block<T> slab = slab_.aligned(a.block.rows, part.size());
    const Block<double> moduli = slab_moduli_.aligned(a.block.rows, part.size());
    refining.copy_with_moduli(stream, a.columns_in(part), slab, moduli);
    if (with_r) product_->subtract(blocks.r, slab, blocks.x.rows_in(part));
    kernels<Blas<double>>(stream).gemm(stream, 1, moduli, blocks.x_moduli.rows_in(part), 1, blocks.d);
  }
}

template class ProductResidual<double>;
template class ProductResidual<Complex<double>>;

}  // namespace felsic::detail
