// r = b - A x in double-double (Dot2 of Ogita, Rump and Oishi, 2005), and d = |A| |x| + |b|, in one pass over
// A. Each element of A is equilibrated as it is read, and serves up to four right-hand sides. There is a
// kernel for each storage order, so that loads are coalesced.
#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"
#include "dense/cuda/symmetric_residual.hpp"
#include "dense/double_double.hpp"

namespace felsic::detail::gpu {
namespace residual {

/// What column k of A is multiplied by: row k of X, and that column's scale as an exponent.
template <class T, int Columns>
struct Multipliers {
  std::array<T, Columns> x{};
  std::array<double, is_complex<T> ? Columns : 0> moduli{};
  int exponent = 0;

  static FELSIC_INLINE Multipliers at(const ScaledMatrix<T>& a, const ResidualBlocks<T>& blocks, Index k) {
    Multipliers row{.exponent = a.column_exponents[k]};
    for (int j = 0; j < Columns; ++j) {
      row.x[j] = blocks.x.data[k + j * blocks.x.column_step];
      if constexpr (is_complex<T>) row.moduli[j] = blocks.x_moduli(k, j);
    }
    return row;
  }

  FELSIC_INLINE void subtract_from(RowSums<T, Columns>& sums, T stored, int row_exponent) const {
    const T element = stored * power_of_two(row_exponent + exponent);
    const double size = modest_modulus(element);
    for (int j = 0; j < Columns; ++j) {
      sums.subtract(j, element, x[j]);
      if constexpr (is_complex<T>)
        sums.moduli[j] += size * moduli[j];
      else
        sums.moduli[j] += size * std::fabs(x[j]);
    }
  }
};

constexpr int band_warps = 16;
constexpr int band_threads = band_warps * warp_size;

/// For an A that is stored by columns. A thread block takes 32 rows, one to each lane, and its warps take
/// runs of columns in turn, and merge their sums at the end. The multipliers are staged in shared memory:
/// loads from global memory return in order, so each multiplier would wait for the whole run of A.
template <class T, int Columns>
__global__ void __launch_bounds__(band_threads, parts<T>* Columns <= 2 ? 2 : 1)
    sum_bands(ScaledMatrix<T> a, ResidualBlocks<T> blocks) {
  using Sums = RowSums<T, Columns>;
  using Row = Multipliers<T, Columns>;
  constexpr int run = 12 / parts<T>;
  __shared__ SharedArray<Row, band_warps * run> multipliers;
  __shared__ SharedArray<Sums, band_threads / 4> passed;
  await_previous_kernel();
  const Index i = Index{blockIdx.x} * warp_size + lane_index();
  const Index row = smaller(i, a.block.rows - 1);
  const int row_exponent = a.row_exponents[row];
  Row* own = &multipliers[warp_index() * run];

  Sums sums;
  Index first = warp_index() * run;
  for (; first + run <= a.block.columns; first += band_warps * run) {
    std::array<T, run> elements;
    const T* element = &a.block(row, first);
#pragma unroll
    for (int k = 0; k < run; ++k, element += a.block.column_step) elements[k] = *element;
    if (lane_index() < run) own[lane_index()] = Row::at(a, blocks, first + lane_index());
    __syncwarp();
#pragma unroll
    for (int k = 0; k < run; ++k) own[k].subtract_from(sums, elements[k], row_exponent);
    __syncwarp();
  }
  for (; first < a.block.columns; ++first)
    Row::at(a, blocks, first).subtract_from(sums, a.block(row, first), row_exponent);

  // Reduction over the warps. The last of those that remain pass their sums to the first, at most four at a
  // time, which is all that `passed` holds.
  for (int left = band_warps; left > 1;) {
    const int passing = smaller(4, left / 2);
    left -= passing;
    const int place = warp_index() - left;
    if (0 <= place && place < passing) passed[place * warp_size + lane_index()] = sums;
    __syncthreads();
    if (warp_index() < passing) sums.merge(passed[static_cast<int>(threadIdx.x)]);
    __syncthreads();
  }
  if (warp_index() == 0 && i == row) sums.finish(blocks, i);
}

constexpr int row_warps = 4;
/// As many rows as leave enough registers for the loads in flight.
template <class T, int Columns>
constexpr int rows_per_warp = parts<T> * Columns <= 2 ? 4 : 8 / (parts<T> * Columns);

/// For an A that is stored by rows. A warp takes a few rows, and each lane every 32nd column, so a lane's
/// multipliers serve all those rows. Warp shuffles merge the lanes' sums at the end.
template <class T, int Columns>
__global__ void __launch_bounds__(row_warps* warp_size, 4)
    sum_rows(ScaledMatrix<T> a, ResidualBlocks<T> blocks) {
  using Sums = RowSums<T, Columns>;
  using Row = Multipliers<T, Columns>;
  constexpr int rows = rows_per_warp<T, Columns>;
  constexpr int run = parts<T> * Columns <= 2 ? 3 : 2;
  await_previous_kernel();
  const Index first_row = (Index{blockIdx.x} * row_warps + warp_index()) * rows;
  std::array<const T*, rows> lines;
  std::array<int, rows> exponents;
  std::array<Sums, rows> sums;
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    const Index i = smaller(first_row + r, a.block.rows - 1);
    lines[r] = a.block.data + i * a.block.row_step;
    exponents[r] = a.row_exponents[i];
  }

  Index first = 0;
  for (; first + run * warp_size <= a.block.columns; first += run * warp_size) {
    std::array<Row, run> multipliers;
    std::array<std::array<T, rows>, run> elements;
#pragma unroll
    for (int k = 0; k < run; ++k) {
      const Index column = first + lane_index() + k * warp_size;
      multipliers[k] = Row::at(a, blocks, column);
#pragma unroll
      for (int r = 0; r < rows; ++r) elements[k][r] = lines[r][column];
    }
    // Keeps the compiler from putting each load just before its use.
    __syncwarp();
#pragma unroll
    for (int k = 0; k < run; ++k) {
#pragma unroll
      for (int r = 0; r < rows; ++r) multipliers[k].subtract_from(sums[r], elements[k][r], exponents[r]);
    }
  }
#pragma unroll
  for (int r = 0; r < rows; ++r) {
    for (Index k = first + lane_index(); k < a.block.columns; k += warp_size)
      Row::at(a, blocks, k).subtract_from(sums[r], lines[r][k], exponents[r]);
#pragma unroll 1
    for (int apart = warp_size / 2; apart > 0; apart /= 2) {
      auto words = std::bit_cast<std::array<double, sizeof(Sums) / sizeof(double)>>(sums[r]);
      for (double& word : words) word = from_lane(word, lane_index() ^ apart);
      sums[r].merge(std::bit_cast<Sums>(words));
    }
    if (lane_index() == 0 && first_row + r < a.block.rows) sums[r].finish(blocks, first_row + r);
  }
}

template <int Columns, class T>
void compute_together(Stream& stream, ScaledMatrix<T> a, ResidualBlocks<T> blocks) {
  if (a.block.columns <= a.block.rows) {
    if (!a.block.by_rows())
      return launch(stream, early({divide_up(a.block.rows, warp_size), band_threads}), sum_bands<T, Columns>,
                    a, blocks);
    const Index groups = divide_up(a.block.rows, row_warps * rows_per_warp<T, Columns>);
    return launch(stream, early({groups, row_warps * warp_size}), sum_rows<T, Columns>, a, blocks);
  }
  // A wide A has too few rows to fill the GPU, so each row is cut into segments that different blocks sum.
  using Sums = RowSums<T, Columns>;
  const auto add = [=] FELSIC_SHARED(Sums & sums, Index k, Index i) {
    Multipliers<T, Columns>::at(a, blocks, k).subtract_from(sums, a.block(i, k), a.row_exponents[i]);
  };
  const auto finish = [=] FELSIC_SHARED(Index i, const Sums& sums) { sums.finish(blocks, i); };
  CudaLoops::reduce_columns<Sums>(stream, a.block.transposed().layout(), add, finish);
}

template <class T>
struct CudaResidual final : ExactResidual<T> {
  void compute(Stream& stream, ScaledMatrix<T> a, const ResidualBlocks<T>& blocks) const override {
    const Index columns = blocks.r.columns;
    // More columns, or complex ones, are bound by arithmetic, and gain nothing from reading less.
    if constexpr (!is_complex<T>) {
      if (a.is_mirrored && (columns == 1 || columns == 2) &&
          a.block.rows >= stream.backend().tuning.symmetric_residual_order)
        return compute_symmetric_residual(stream, a, blocks);
    }
    Index j = 0;
    for (; j + 4 <= columns; j += 4) compute_together<4>(stream, a, blocks.columns_in({j, j + 4}));
    for (; j + 2 <= columns; j += 2) compute_together<2>(stream, a, blocks.columns_in({j, j + 2}));
    if (j < columns) compute_together<1>(stream, a, blocks.columns_in({j, columns}));
  }
};

}  // namespace residual

void install_residual(DenseKernels& table) { install_in_double<residual::CudaResidual>(table); }

}  // namespace felsic::detail::gpu
