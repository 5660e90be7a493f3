// A row's products are a reduction of a column of Aᵀ, for a few right-hand sides at once.
#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"
#include "dense/double_double.hpp"

namespace felsic::detail::gpu {
namespace residual {

template <int Columns, class T>
void compute_together(Stream& stream, ScaledMatrix<T> a, ResidualBlocks<T> blocks) {
  using Sums = RowSums<T, Columns>;
  const auto add = [=] FELSIC_SHARED(Sums & sums, Index k, Index i) {
    const T element = a(i, k);
    const double size = modest_modulus(element);
    for (int j = 0; j < Columns; ++j) {
      const T x = blocks.x.data[k + j * blocks.x.column_step];
      sums.subtract(j, element, x);
      sums.moduli[j] += size * (is_complex<T> ? blocks.x_moduli(k, j) : std::fabs(real_part(x)));
    }
  };
  const auto finish = [=] FELSIC_SHARED(Index i, const Sums& sums) {
    for (int j = 0; j < Columns; ++j) {
      const T b = blocks.b(i, j);
      blocks.r(i, j) = sums.plus(j, b);
      blocks.d(i, j) = sums.moduli[j] + modulus(b);
    }
  };
  CudaLoops::reduce_columns<Sums>(stream, a.block.transposed().layout(), add, finish);
}

template <class T>
struct CudaResidual final : ExactResidual<T> {
  void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const override {
    const Index columns = blocks.r.columns;
    Index j = 0;
    for (; j + 4 <= columns; j += 4) compute_together<4>(stream, a, blocks.columns_in({j, j + 4}));
    for (; j + 2 <= columns; j += 2) compute_together<2>(stream, a, blocks.columns_in({j, j + 2}));
    if (j < columns) compute_together<1>(stream, a, blocks.columns_in({j, columns}));
  }
};

}  // namespace residual

void install_residual(DenseKernels& table) { install_in_double<residual::CudaResidual>(table); }

}  // namespace felsic::detail::gpu
