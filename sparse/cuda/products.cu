// Sparse matrix-vector products on the GPU: Y = alpha A X + beta Y in compressed rows, and y = A x by
// diagonals.
//
// Compressed rows use the merge path (Merrill and Garland, "Merge-based parallel sparse matrix-vector
// multiplication", 2016): each thread block takes a tile with a fixed number of entries and row ends
// together, which balances any mix of row lengths. The part of a row that lies in earlier tiles is added by a
// second kernel in a fixed order, so no atomic sums are needed and results repeat.
#include "sparse/cuda/cuda_rows.cuh"
#include "sparse/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace products {

constexpr int threads = 256;
constexpr int each = tile_items / threads;
/// A longer row is summed by a whole warp.
constexpr int longest_short = 32;

/// The sum of each lane's own run of `terms`. All lanes must call it.
template <class T>
__device__ T sum_runs(const T* terms, int begin, int end) {
  T sum = 0;
  const bool is_long = end - begin > longest_short;
  if (!is_long) {
    for (int k = begin; k < end; ++k) sum += terms[k];
  }
  for (unsigned owners = __ballot_sync(whole_warp, is_long); owners != 0; owners &= owners - 1) {
    const int owner = __ffs(static_cast<int>(owners)) - 1;
    const int last = from_lane(end, owner);
    T part = 0;
#pragma unroll 4
    for (int k = from_lane(begin, owner) + lane_index(); k < last; k += warp_size) part += terms[k];
    part = sum_among<warp_size>(part);
    if (lane_index() == owner) sum = part;
  }
  return sum;
}

/// A load with the evict-first cache policy, for data that is read once and should not push x out of the
/// cache.
template <class T>
__device__ T streamed(const T* from) {
  if constexpr (is_complex<T>)
    return {__ldcs(&from->re), __ldcs(&from->im)};
  else
    return __ldcs(from);
}

template <class T>
__device__ void store_streamed(T* to, T value) {
  if constexpr (is_complex<T>)
    *to = value;
  else if constexpr (sizeof(T) == sizeof(float))  // NOLINTNEXTLINE(bugprone-branch-clone): ignores asm's text
    asm("st.cs.f32 [%0], %1;" : : "l"(to), "f"(value) : "memory");
  else
    asm("st.cs.f64 [%0], %1;" : : "l"(to), "d"(value) : "memory");
}

/// A thread block takes one tile and one column of X. Its threads load the tile's entries into registers with
/// coalesced reads, multiply them by x, and leave the products in shared memory. Then a thread sums each row
/// that ends in the tile. `carries` gets, for each tile and column, the partial sum of the row that is
/// unfinished at the tile's end.
template <class T>
__global__ void __launch_bounds__(threads)
    multiply_tiles(T alpha, SparseRows<T> a, In<T> x, T beta, Block<T> y, T* carries) {
  __shared__ SharedArray<T, tile_items> terms;
  __shared__ SharedArray<short, tile_items + 2> starts;
  const int t = static_cast<int>(threadIdx.x);
  const int tile = static_cast<int>(blockIdx.x / y.columns);
  const Index j = blockIdx.x % y.columns;
  const int first_row = a.tile_rows[tile];
  const int rows = a.tile_rows[tile + 1] - first_row;
  const int first = a.first_entry_of_tile(tile);
  const int count = a.first_entry_of_tile(tile + 1) - first;

  std::array<int, each> columns;
  std::array<T, each> values;
#pragma unroll
  for (int k = 0; k < each; ++k) {
    const bool present = t + k * threads < count;
    columns[k] = present ? streamed(a.indices + first + t + k * threads) : -1;
    values[k] = present ? streamed(a.values + first + t + k * threads) : T(0);
  }
  for (int i = t; i <= rows + 1; i += threads) {
    starts[i] = static_cast<short>(i > rows ? count : larger(streamed(a.offsets + first_row + i) - first, 0));
  }
  const T* column = x.data + j * x.column_step;
#pragma unroll
  for (int k = 0; k < each; ++k) {
    if (columns[k] >= 0) values[k] = values[k] * column[columns[k]];
  }
#pragma unroll
  for (int k = 0; k < each; ++k) terms[t + k * threads] = values[k];
  __syncthreads();

  for (int base = warp_index() * warp_size; base <= rows; base += threads) {
    const int i = base + lane_index();
    const T sum = sum_runs(&terms[0], i <= rows ? starts[i] : 0, i <= rows ? starts[i + 1] : 0);
    if (i < rows) store_streamed(&y(first_row + i, j), blend(alpha, sum, beta, y(first_row + i, j)));
    if (i == rows) carries[j * a.tiles() + tile] = sum;
  }
}

/// A thread takes one tile and one column. Of the consecutive tiles that end inside one row, the first adds
/// all their carries to that row, so it has a single writer.
template <class T>
__global__ void __launch_bounds__(threads) add_carries(T alpha, Pattern a, const T* carries, Block<T> y) {
  const Index number = Index{blockIdx.x} * threads + threadIdx.x;
  const int tile = static_cast<int>(number % a.tiles());
  const Index j = number / a.tiles();
  const int row = a.tile_rows[tile + 1];
  if (j >= y.columns || row == a.rows || (tile > 0 && a.tile_rows[tile] == row)) return;
  const int last = static_cast<int>((Index{a.offsets[row + 1]} + row) / tile_items);
  T sum = 0;
#pragma unroll 4
  for (int k = tile; k < last; ++k) sum += carries[j * a.tiles() + k];
  y(row, j) += alpha * sum;
}

/// Row i of A x by diagonals, paired with `against[i]`. A thread takes a row, so a warp reads each diagonal
/// and x contiguously.
template <class T>
struct DiagonalRow {
  Diagonals<T> a;
  const T* x;
  const T* against;

  /// Diagonals come eight at a time, so that their loads overlap. Elements outside the matrix are zeros.
  __device__ std::pair<T, T> operator()(Index i) const {
    constexpr int together = 8;
    const int count = static_cast<int>(a.values.columns);
    const T partner = against[i];
    T sum = 0;
#pragma unroll
    for (int first = 0; first < Diagonals<T>::most; first += together) {
      if (first >= count) break;
      std::array<T, together> elements;
      std::array<T, together> unknowns;
#pragma unroll
      for (int k = 0; k < together; ++k) {
        const unsigned j = static_cast<unsigned>(i) + a.shifts[first + k];
        const bool present = first + k < count && j < static_cast<unsigned>(a.values.rows);
        elements[k] = present ? streamed(a.values.data + i + (first + k) * a.values.column_step) : T(0);
        unknowns[k] = present ? x[j] : T(0);
      }
#pragma unroll
      for (int k = 0; k < together; ++k) sum += elements[k] * unknowns[k];
    }
    return {partner, sum};
  }
};

template <class T>
struct CudaSparseProduct final : SparseProduct<T> {
  // Consecutive thread blocks take the same tile for different columns, so its entries come from memory once
  // and then from the cache.
  void multiply(Stream& stream, T alpha, SparseRows<T> a, In<T> x, T beta, Block<T> y) const override {
    const Index blocks = a.tiles() * y.columns;
    auto* carries = static_cast<T*>(cuda(stream).scratch(blocks * sizeof(T)));
    launch(stream, {blocks, threads}, multiply_tiles<T>, alpha, a, x, beta, y, carries);
    if (a.tiles() > 1)
      launch(stream, {divide_up(blocks, threads), threads}, add_carries<T>, alpha, Pattern(a), carries, y);
  }

  void multiply_diagonals(Stream& stream, const Diagonals<T>& a, const T* x, T* y, const T* against,
                          Sums<T>* sums) const override {
    if (against == nullptr) {
      const DiagonalRow<T> row{a, x, x};
      return CudaRows::for_each(stream, a.values.rows, [=] FELSIC_SHARED(Index i) { y[i] = row(i).second; });
    }
    const auto add = [=] FELSIC_SHARED(Sums<T> & total, Index i, std::pair<T, T> pair) {
      y[i] = pair.second;
      total.add(pair.first, pair.second);
    };
    CudaRows::sweep(stream, a.values.rows, DiagonalRow<T>{a, x, against}, add, sums);
  }
};

}  // namespace products

void install_products(SparseKernels& table) { install_in_each_precision<products::CudaSparseProduct>(table); }

}  // namespace felsic::detail::gpu
