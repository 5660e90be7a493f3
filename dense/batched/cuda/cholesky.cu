// Batched Cholesky, A = L Lᴴ, left-looking between panels and right-looking within one (Golub and Van Loan,
// 2013, section 4.2).
//
// One `Team` of threads factors each matrix. It goes down each panel from the diagonal, as many rows at a
// time as it has threads, and each thread keeps its row of the panel in registers. The panel's diagonal tile
// stays in shared memory, where the rows below find it.
#include "dense/batched/cuda/install.hpp"
#include "dense/batched/cuda/team.cuh"

namespace felsic::detail::gpu {
namespace batch_cholesky {

constexpr int most_threads = 256;

/// The left-looking update of one row of the panel that begins at column `first`: A(row, j) -= Σ L(row, k)
/// conj(L(j, k)) over k < first. All threads need the same L(j, k), so those are staged in the shared `tile`.
template <class T, std::size_t Width>
__device__ void apply_earlier_panels(const Block<T>& a, int first, int row, std::array<T, Width>& values,
                                     T* tile) {
  constexpr int width = Width;
  for (int from = 0; from < first; from += width) {
    __syncthreads();
    for (unsigned e = threadIdx.x; e < width * width; e += blockDim.x) {
      const Index i = first + e % width;
      tile[e] = i < a.rows ? conjugate(a(i, from + e / width)) : T(0);
    }
    __syncthreads();
    if (row >= a.rows) continue;
#pragma unroll 2
    for (int k = 0; k < width; ++k) {
      const T multiplier = a(row, from + k);
#pragma unroll
      for (int j = 0; j < width; ++j) values[j] = minus_product(values[j], multiplier, tile[k * width + j]);
    }
  }
}

template <class T, int Lanes>
__global__ void __launch_bounds__(most_threads)
    factor_in_registers(Stack<T> matrices, int* info, Stack<T> right_sides) {
  using Threads = Team<Lanes>;
  constexpr int width = Threads::template width<T>;
  // The padding makes the teams' tiles begin in different banks of shared memory.
  constexpr int tile_size = width * width + 16 / sizeof(T);
  __shared__ SharedArray<T, (Threads::is_block ? 2 : Threads::in_block) * tile_size> tiles;
  // Row j of `diagonal` is the conjugate of column j of the panel's diagonal tile, as that column was just
  // before step j scaled it.
  T* diagonal = &tiles[Threads::place_in_block() * tile_size];
  const Index number = smaller(Threads::number(), matrices.count - 1);
  const bool has_matrix = number == Threads::number();
  const Block<T> a = matrices.fitted(number);
  if (a.empty()) return;
  const int n = static_cast<int>(a.rows);
  const int rank = Threads::rank();
  int failed = 0;

  for (int first = 0; first < n; first += width) {
    for (int top = first; top < n; top += Threads::size()) {
      const int row = top + rank;
      const int stored = has_matrix && row < n ? row - first + 1 : 0;
      T* own = &a(row, first);
      std::array<T, width> values;
#pragma unroll
      for (int j = 0; j < width; ++j) values[j] = j < stored ? own[j * a.column_step] : T(0);
      if constexpr (Threads::is_block) apply_earlier_panels(a, first, row, values, &tiles[tile_size]);
#pragma unroll
      for (int j = 0; j < width; ++j) {
        if (first + j >= n) break;
        if (top == first) {
          if (rank < width) diagonal[j * width + rank] = conjugate(values[j]);
          Threads::sync();
        }
        const Real<T> pivot = real_part(diagonal[j * width + j]);
        if (!(pivot > 0) && failed == 0) failed = first + j + 1;
        const Real<T> inverse_root = rsqrt(pivot);
        const T element = (row == first + j ? T(pivot) : values[j]) * inverse_root;
        if (j < stored) own[j * a.column_step] = element;
        const T multiplier = element * inverse_root;
#pragma unroll
        for (int k = j + 1; k < width; ++k)
          values[k] = minus_product(values[k], multiplier, diagonal[j * width + k]);
      }
    }
  }
  if (has_matrix && rank == 0) info[number] = failed;

  if (right_sides.columns() == 0) return;
  const Block<T> b = right_sides.fitted(number);
  // After a failed factorization, one NaN in each column is enough: substitution spreads it to all of X.
  for (Index j = rank; has_matrix && failed != 0 && j < b.columns; j += Threads::size())
    b(0, j) = not_a_number<T>();
  substitute_twice<Lanes>([&](bool second) { return cholesky_triangle(a, second); }, b, has_matrix);
}

template <class T>
struct CudaBatchCholesky final : BatchCholesky<T> {
  void factor(Stream& stream, Stack<T> a, int* info, Stack<T> b) const override {
    // Half as many threads as rows, since later panels are shorter.
    const Index threads = smaller<Index>(divide_up(a.rows(), 2), most_threads);
    with_team_for(b.is_mixed() ? rows_for_team(b) : rows_for_team(a), [&]<int Lanes>(Team<Lanes> team) {
      launch(stream, team.grid(a.count, threads), factor_in_registers<T, Lanes>, a, info, b);
    });
  }
};

}  // namespace batch_cholesky

void install_batch_cholesky(BatchKernels& table) {
  install_in_each_precision<batch_cholesky::CudaBatchCholesky>(table);
}

}  // namespace felsic::detail::gpu
