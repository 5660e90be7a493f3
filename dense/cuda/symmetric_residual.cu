// The double-double residual of residual.cu for a symmetric A, of which each element below the diagonal
// serves both its row and its column. That halves the bytes that are read.
//
// A thread block takes a square of 256 × 256. Each warp keeps the sums of 32 rows in its registers. The sums
// of the columns lie in shared memory and go round from warp to warp, 32 at a time, so they are added in a
// fixed order. A second kernel merges the squares' sums.
#include "dense/cuda/symmetric_residual.hpp"

#include "core/cuda/shared_memory.cuh"
#include "dense/double_double.hpp"

namespace felsic::detail::gpu {
namespace symmetric {

constexpr int side = 256;
constexpr int warps = side / warp_size;

/// The terms that are summed from one offset.
constexpr int run = 8;

/// A square's part of x, and the exponents that scale those rows and columns of A. Zeros lie past the end.
template <int Columns>
struct Unknowns {
  std::array<SharedArray<double, side>, Columns> x;
  SharedArray<int, side> exponents;

  __device__ void load(const ScaledMatrix<double>& a, In<double> all, Index first) {
    const int t = static_cast<int>(threadIdx.x);
    const bool exists = first + t < all.rows;
    exponents[t] = exists ? a.row_exponents[first + t] : 0;
    for (int j = 0; j < Columns; ++j) x[j][t] = exists ? all(first + t, j) : 0;
  }

  /// Subtracts the products with the unknowns from `first` on. Each element serves twice, so this sums as the
  /// CPU's `OffsetSums` does, in half the operations of Dot2.
  __device__ void subtract_from(RowSums<double, Columns>& sums, const std::array<double, run>& elements,
                                int first) {
#pragma unroll
    for (int j = 0; j < Columns; ++j) {
      double terms = 0;
#pragma unroll
      for (int k = 0; k < run; ++k) terms += std::fabs(elements[k]) * std::fabs(x[j][first + k]);
      const double offset = 4 * terms;
      double sum = offset;
      double lost = 0;
#pragma unroll
      for (int k = 0; k < run; ++k) {
        const double next = std::fma(elements[k], -x[j][first + k], sum);
        lost += std::fma(elements[k], -x[j][first + k], sum - next);
        sum = next;
      }
      add_exactly(sums.head[j][0], sums.tail[j][0], sum - offset, lost);
      sums.moduli[j] += terms;
    }
  }
};

template <int Columns>
struct Room {
  /// A warp transposes its tile of A here. The pitch is odd, to avoid bank conflicts.
  static constexpr int pitch = warp_size + 1;
  std::array<SharedArray<double, warp_size * pitch>, warps> tiles;
  Unknowns<Columns> of_rows;
  Unknowns<Columns> of_columns;
  SharedArray<RowSums<double, Columns>, side> column_sums;
};

/// Column k of `sums` gets each row's sum over the k-th square of that row.
template <int Columns>
__global__ void __launch_bounds__(side, 2)
    sum_squares(ScaledMatrix<double> a, In<double> x, Block<RowSums<double, Columns>> sums) {
  Room<Columns>& room = *dynamic_shared<Room<Columns>>();
  constexpr int pitch = Room<Columns>::pitch;
  const auto squares = static_cast<int>(sums.columns);
  int down = static_cast<int>(blockIdx.x);
  int across = 0;
  while (down >= squares) down += ++across - squares;
  await_previous_kernel();
  const int t = static_cast<int>(threadIdx.x);
  const Index i = Index{down} * side + t;
  const Index first_column = Index{across} * side;
  room.of_rows.load(a, x, Index{down} * side);
  room.of_columns.load(a, x, first_column);
  const int exponent = room.of_rows.exponents[t];
  room.column_sums[t] = {};

  RowSums<double, Columns> row_sums;
  auto& tile = room.tiles[warp_index()];
  std::array<double, warp_size> elements;
  const auto first_of = [](int turn) { return (warp_index() + turn) % warps * warp_size; };
  const auto load = [&](int turn) {
    const Index first = first_column + first_of(turn);
#pragma unroll
    for (int k = 0; k < warp_size; ++k)
      elements[k] = i < x.rows && first + k < x.rows ? a.block(i, first + k) : 0;
  };
  load(0);
#pragma unroll 1
  for (int turn = 0; turn < warps; ++turn) {
    __syncthreads();
    const int first = first_of(turn);
#pragma unroll
    for (int begin = 0; begin < warp_size; begin += run) {
      std::array<double, run> scaled;
#pragma unroll
      for (int k = 0; k < run; ++k) {
        scaled[k] =
            elements[begin + k] * power_of_two(exponent + room.of_columns.exponents[first + begin + k]);
        tile[(begin + k) * pitch + lane_index()] = scaled[k];
      }
      room.of_columns.subtract_from(row_sums, scaled, first + begin);
    }
    if (turn + 1 < warps) load(turn + 1);
    // A square on the diagonal is read whole.
    if (down == across) continue;
    __syncwarp();
    RowSums<double, Columns> column_sums = room.column_sums[first + lane_index()];
#pragma unroll 1
    for (int begin = 0; begin < warp_size; begin += run) {
      std::array<double, run> scaled;
#pragma unroll
      for (int k = 0; k < run; ++k) scaled[k] = tile[lane_index() * pitch + begin + k];
      room.of_rows.subtract_from(column_sums, scaled, warp_index() * warp_size + begin);
    }
    room.column_sums[first + lane_index()] = column_sums;
  }
  __syncthreads();
  if (i < x.rows) sums(i, across) = row_sums;
  if (down != across) sums(first_column + t, down) = room.column_sums[t];
}

constexpr int merging_threads = 64;

template <int Columns>
__global__ void __launch_bounds__(merging_threads)
    merge_squares(Block<RowSums<double, Columns>> sums, ResidualBlocks<double> blocks) {
  await_previous_kernel();
  const Index i = Index{blockIdx.x} * merging_threads + threadIdx.x;
  if (i >= sums.rows) return;
  RowSums<double, Columns> total;
#pragma unroll 8
  for (Index k = 0; k < sums.columns; ++k) total.merge(sums(i, k));
  total.finish(blocks, i);
}

template <int Columns>
void compute(Stream& stream, ScaledMatrix<double> a, const ResidualBlocks<double>& blocks) {
  using Sums = RowSums<double, Columns>;
  const Index n = a.block.rows;
  const Index squares = divide_up(n, side);
  const auto sums =
      column_major(static_cast<Sums*>(cuda(stream).scratch(n * squares * sizeof(Sums))), n, squares, n);
  allow_most_shared_memory(stream, sum_squares<Columns>);
  launch(stream, early({squares * (squares + 1) / 2, side, Together::none, sizeof(Room<Columns>)}),
         sum_squares<Columns>, a.block.by_rows() ? a.transposed() : a, blocks.x, sums);
  launch(stream, early({divide_up(n, merging_threads), merging_threads}), merge_squares<Columns>, sums,
         blocks);
}

}  // namespace symmetric

void compute_symmetric_residual(Stream& stream, ScaledMatrix<double> a,
                                const ResidualBlocks<double>& blocks) {
  (blocks.r.columns == 1 ? symmetric::compute<1> : symmetric::compute<2>)(stream, a, blocks);
}

}  // namespace felsic::detail::gpu
