#include "dense/residual.hpp"

namespace felsic::detail {

template <class T>
void ProductResidual<T>::compute(ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) {
  // Deep enough for a product at full speed, and small beside A.
  constexpr Index slab_columns = 1024;
  Stream& stream = *stream_;
  const auto& refining = kernels<Refining<T>>(stream);
  refining.moduli(stream, blocks.b, blocks.d);
  kernels<Elementwise<T>>(stream).copy(stream, blocks.b, blocks.r, false);
  for (const Range part : Blocks(a.block.columns, slab_columns)) {
    const Block<T> slab = slab_.aligned(a.block.rows, part.size());
    const Block<double> moduli = slab_moduli_.aligned(a.block.rows, part.size());
    refining.copy_with_moduli(stream, a.columns_in(part), slab, moduli);
    kernels<Blas<T>>(stream).gemm(stream, T(-1), slab, blocks.x.rows_in(part), T(1), blocks.r);
    kernels<Blas<double>>(stream).gemm(stream, 1, moduli, blocks.x_moduli.rows_in(part), 1, blocks.d);
  }
}

template class ProductResidual<double>;
template class ProductResidual<Complex<double>>;

}  // namespace felsic::detail
