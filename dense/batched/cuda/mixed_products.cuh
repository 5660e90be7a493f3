// C = alpha A B + beta C for matrices of mixed sizes, which cuBLAS takes only with their sizes on the host.
// Each matrix gets the same number of thread blocks, which share out its own tiles, and leave at once if it
// has too few.
#pragma once

#include "dense/batched/stack.hpp"
#include "dense/cuda/tile_product.cuh"

namespace felsic::detail::gpu::mixed_products {

template <class T>
struct Problem {
  T alpha;
  Operands<T> a;
  Operands<T> b;
  T beta;
  Stack<T> c;
  Index blocks_each;

  __device__ void store(T& element, T product) const {
    element = beta == T(0) ? alpha * product : alpha * product + beta * element;
  }
};

/// Small matrices are shallow, and a deeper slice would be mostly padding.
inline constexpr int slice_depth = 16;

/// Copies a slice to shared memory, with zeros beyond the block's edges.
template <class T>
__device__ void stage(const Block<const T>& from, bool conjugated, Index first_row, Index first_column,
                      T* to) {
  tiles::for_each_in_slice<slice_depth>(from.by_rows(), [&](int, int i, int k) {
    const bool inside = first_row + i < from.rows && first_column + k < from.columns;
    to[k * tiles::pitch<T> + i] =
        inside ? conjugate_if(conjugated, from(first_row + i, first_column + k)) : T(0);
  });
}

template <class T>
__global__ void __launch_bounds__(tiles::threads) multiply_matrices(Problem<T> problem) {
  __shared__ SharedArray<T, slice_depth * tiles::pitch<T>> left;
  __shared__ SharedArray<T, slice_depth * tiles::pitch<T>> right;
  const OneProduct<T> one = product_of(problem.a, problem.b, problem.c, blockIdx.x / problem.blocks_each);
  const Index down = divide_up(one.c.rows, tiles::side);
  for (Index number = blockIdx.x % problem.blocks_each; number < down * divide_up(one.c.columns, tiles::side);
       number += problem.blocks_each) {
    const Range rows = tiles::tile_at(number % down, one.c.rows);
    const Range columns = tiles::tile_at(number / down, one.c.columns);
    // The tile subtracts its product, with the adjoint of the right slice.
    tiles::Tile<T> negated;
    negated.for_each([](T& element, int, int) { element = T(0); });
    for (Index first = 0; first < one.a.block.columns; first += slice_depth) {
      stage(one.a.block, one.a.conjugated, rows.begin, first, &left[0]);
      stage(one.b.block.transposed(), !one.b.conjugated, columns.begin, first, &right[0]);
      __syncthreads();
      if (tiles::warp_row() < rows.size() && tiles::warp_column() < columns.size())
        negated.template subtract<slice_depth>(&left[0], &right[0]);
      __syncthreads();
    }
    negated.for_each([&](T& element, int i, int j) {
      if (i < rows.size() && j < columns.size())
        problem.store(one.c(rows.begin + i, columns.begin + j), -element);
    });
  }
}

/// For a C of one column. A block takes 32 rows at a time, and eight threads share each row's sum.
template <class T>
__global__ void __launch_bounds__(tiles::threads) multiply_vectors(Problem<T> problem) {
  constexpr int shares = tiles::threads / warp_size;
  __shared__ SharedArray<T, tiles::threads> sums;
  const OneProduct<T> one = product_of(problem.a, problem.b, problem.c, blockIdx.x / problem.blocks_each);
  if (one.c.empty()) return;
  // Neighbouring threads read neighbouring elements in either storage order.
  const int t = static_cast<int>(threadIdx.x);
  const int row = one.a.block.by_rows() ? t / shares : lane_index();
  const int share = one.a.block.by_rows() ? t % shares : warp_index();
  for (Index first = blockIdx.x % problem.blocks_each * warp_size; first < one.c.rows;
       first += problem.blocks_each * warp_size) {
    T sum = 0;
    if (first + row < one.c.rows) {
#pragma unroll 4
      for (Index j = share; j < one.a.block.columns; j += shares) sum += one.a(first + row, j) * one.b(j, 0);
    }
    sums[share * warp_size + row] = sum;
    __syncthreads();
    if (t < warp_size && first + t < one.c.rows) {
      T total = 0;
      for (int s = 0; s < shares; ++s) total += sums[s * warp_size + t];
      problem.store(one.c(first + t, 0), total);
    }
    __syncthreads();
  }
}

template <class T>
void multiply(Stream& stream, T alpha, Operands<T> a, Operands<T> b, T beta, Stack<T> c) {
  // One large matrix among many small ones would otherwise start millions of blocks that have nothing to do.
  constexpr Index usual_most_blocks = 1 << 18;
  const bool is_vector = c.columns() == 1;
  const Index parts = is_vector ? divide_up(c.rows(), warp_size)
                                : divide_up(c.rows(), tiles::side) * divide_up(c.columns(), tiles::side);
  const Index each = smaller(parts, divide_up(usual_most_blocks, c.count));
  launch(stream, {each * c.count, tiles::threads}, is_vector ? multiply_vectors<T> : multiply_matrices<T>,
         Problem<T>{alpha, a, b, beta, c, each});
}

}  // namespace felsic::detail::gpu::mixed_products
