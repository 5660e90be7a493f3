// The GPU's sparse matrix products, C = A B. Each entry of C is summed in the order of A's row, without
// atomic sums, so results repeat bit for bit.
#pragma once

#include "sparse/cuda/cuda_rows.cuh"
#include "sparse/precond/amg/aggregation.hpp"
#include "sparse/precond/amg/cuda/product_patterns.cuh"

namespace felsic::detail::amg {
namespace sums {

constexpr int threads = 256;

/// The values of C, whose pattern is known. The entries of B and C come in runs of `width`.
template <class T>
struct Product {
  SparseRows<T> a;
  SparseRows<T> b;
  int width;
  Pattern c;
  T* values;

  /// A thread for each run of C has to search once for each entry of A's row. That is quadratic for the hubs
  /// of a graph, so long rows go by their terms instead.
  __device__ bool is_long(int i) const {
    constexpr int most_runs = 160;
    constexpr int most_terms = 2048;
    return c.offsets[i + 1] - c.offsets[i] > most_runs * width ||
           a.offsets[i + 1] - a.offsets[i] > most_terms;
  }
};

/// Where the run that begins at this column lies in a row of M, or -1.
__device__ inline int find_run(const Pattern& m, int row, int width, int column) {
  const int begin = m.offsets[row];
  const int runs = (m.offsets[row + 1] - begin) / width;
  const int place = first_not(0, runs, [&](int r) { return m.indices[begin + r * width] < column; });
  return place < runs && m.indices[begin + place * width] == column ? begin + place * width : -1;
}

/// A thread takes one run of C, and leaves zeros in a long row. Its loops have `Most` turns, so that the sums
/// stay in registers.
template <int Most, class T>
__global__ void __launch_bounds__(threads) sum_runs(const __grid_constant__ Product<T> product) {
  const auto& [a, b, any_width, c, values] = product;
  const int width = Most == 1 ? 1 : any_width;
  const Index first = (Index{blockIdx.x} * threads + threadIdx.x) * width;
  if (first >= c.entries) return;
  const int i = first_not(0, c.rows, [&](int row) { return product.c.offsets[row + 1] <= first; });
  std::array<T, Most> totals{};
  for (int k = a.offsets[i], end = product.is_long(i) ? k : a.offsets[i + 1]; k < end; ++k) {
    const int found = find_run(b, a.indices[k], width, c.indices[first]);
#pragma unroll
    for (int p = 0; p < Most; ++p) {
      if (p < width && found >= 0) totals[p] += a.values[k] * b.values[found + p];
    }
  }
#pragma unroll
  for (int p = 0; p < Most; ++p) {
    if (p < width) values[first + p] = totals[p];
  }
}

/// Each thread brings one term of row i: entry k of A times the run of B at `entry`, or none if k is -1. The
/// first thread with a column adds all the block's terms in it.
template <class T>
__device__ void add_terms(const Product<T>& product, int i, int k, int entry) {
  __shared__ SharedArray<int, threads> columns;
  __shared__ SharedArray<T, threads> terms;
  const int t = static_cast<int>(threadIdx.x);
  const int column = k < 0 ? -1 : product.b.indices[entry];
  columns[t] = column;
  __syncthreads();
  bool leads = k >= 0;
  int last = t;
  for (int other = 0; other < threads; ++other) {
    leads = leads && !(other < t && columns[other] == column);
    last = columns[other] == column ? other : last;
  }
  const int place = leads ? find_run(product.c, i, product.width, column) : 0;
  for (int p = 0; p < product.width; ++p) {
    if (k >= 0) terms[t] = product.a.values[k] * product.b.values[entry + p];
    __syncthreads();
    if (leads) {
      T sum = product.values[place + p];
      for (int other = t; other <= last; ++other) sum += columns[other] == column ? terms[other] : T(0);
      product.values[place + p] = sum;
    }
    __syncthreads();
  }
}

/// The thread block takes the terms of a long row in their order, one for each thread at a time.
template <class T>
__device__ void sum_long_row(const Product<T>& product, int i) {
  using Scan = cub::BlockScan<int, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage scratch;
  // For each of a block of A's entries, the runs of B that those up to it take in.
  __shared__ SharedArray<int, threads> ends;
  const SparseRows<T>& a = product.a;
  const int* offsets = product.b.offsets;
  const int t = static_cast<int>(threadIdx.x);
  for (Index first = a.offsets[i]; first < a.offsets[i + 1]; first += threads) {
    const int row = first + t < a.offsets[i + 1] ? a.indices[first + t] : -1;
    int end = row < 0 ? 0 : (offsets[row + 1] - offsets[row]) / product.width;
    int count = 0;
    Scan(scratch).InclusiveSum(end, end, count);
    ends[t] = end;
    __syncthreads();
    for (Index term = t; term - t < count; term += threads) {
      const int owner = first_not(0, threads, [&](int other) { return ends[other] <= term; });
      const int k = term < count ? static_cast<int>(first) + owner : -1;
      add_terms(product, i, k,
                k < 0 ? 0 : offsets[a.indices[k] + 1] - static_cast<int>(ends[owner] - term) * product.width);
    }
    __syncthreads();
  }
}

/// Neighbouring rows go to different thread blocks, since long ones tend to come together.
template <class T>
__global__ void __launch_bounds__(threads) sum_long_rows(const __grid_constant__ Product<T> product) {
  __shared__ SharedArray<int, threads> rows;
  __shared__ int count;
  if (threadIdx.x == 0) count = 0;
  __syncthreads();
  const Index i = blockIdx.x + Index{threadIdx.x} * gridDim.x;
  if (i < product.c.rows && product.is_long(static_cast<int>(i)))
    rows[atomicAdd(&count, 1)] = static_cast<int>(i);
  __syncthreads();
  for (int k = 0; k < count; ++k) sum_long_row(product, rows[k]);
}

}  // namespace sums

template <class T>
struct CudaMatrixProducts final : MatrixProducts<T> {
  void count(Stream& stream, Pattern a, Pattern b, int width, int* lengths, Tally* total) const override {
    stream.fill_zero(lengths + a.rows, sizeof(int));
    patterns::find_columns_of(stream, {a, b, width, nullptr, lengths});
    CudaRows::sweep(
        stream, a.rows, [=] FELSIC_SHARED(Index i) { return static_cast<double>(lengths[i]); }, AddToTally{},
        total);
  }

  void multiply(Stream& stream, SparseRows<T> a, SparseRows<T> b, int width, bool /*is_interim*/, Pattern c,
                int* indices, T* values) const override {
    using sums::threads;
    patterns::find_columns_of(stream, {a, b, width, c.offsets, indices});
    const sums::Product<T> product{a, b, width, c, values};
    launch(stream, {divide_up(c.entries / width, threads), threads},
           width == 1 ? sums::sum_runs<1, T> : sums::sum_runs<most_width, T>, product);
    constexpr Index least_blocks = 4096;
    launch(stream, {larger(divide_up(c.rows, threads), smaller<Index>(c.rows, least_blocks)), threads},
           sums::sum_long_rows<T>, product);
  }
};

}  // namespace felsic::detail::amg
