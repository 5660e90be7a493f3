// LU with partial pivoting of a tall panel, by one thread block. All its threads must call these.
#pragma once

#include "sparse/multifrontal/cuda/tiles.cuh"

namespace felsic::detail::gpu::tiles {

/// A candidate for the pivot. Ties go to the first row, so the choice does not depend on the order of
/// merging.
template <class R>
struct Candidate {
  R size;
  int row;

  __device__ void merge(const Candidate& other) {
    if (other.size > size || (other.size == size && other.row < row)) *this = other;
  }
};

/// The best of the block's candidates, returned to every thread: by shuffles within each warp, and then
/// through shared memory.
template <class R>
__device__ Candidate<R> elect(Candidate<R> own) {
  __shared__ SharedArray<Candidate<R>, warps> of_warps;
#pragma unroll
  for (int apart = warp_size / 2; apart > 0; apart /= 2)
    own.merge({from_lane(own.size, lane_index() ^ apart), from_lane(own.row, lane_index() ^ apart)});
  if (lane_index() == 0) of_warps[warp_index()] = own;
  __syncthreads();
#pragma unroll
  for (int warp = 0; warp < warps; ++warp) own.merge(of_warps[warp]);
  return own;
}

/// A(i, j) - Σ A(i, k) A(k, j), over the k below `end`.
template <class T>
__device__ T reduced(const Block<T>& a, int i, int j, int end) {
  const T* row = &a(i, 0);
  const T* column = &a(0, j);
  const auto ld = static_cast<int>(a.column_step);
  T value = column[i];
#pragma unroll 8
  for (int k = 0; k < end; ++k) value = minus_product(value, row[k * ld], column[k]);
  return value;
}

template <class T>
__device__ void swap_two_rows(const Block<T>& a, int upper, int lower) {
  for (int k = static_cast<int>(threadIdx.x); k < a.columns; k += threads) {
    const T held = a(upper, k);
    a(upper, k) = a(lower, k);
    a(lower, k) = held;
  }
}

/// LU of a tall panel with partial pivoting, in Crout's order, which writes each element only once or twice.
/// Threads take turns at the rows. A swap also covers the blocks to the `left` and the `right` of the panel.
template <class T>
__device__ void factor_panel(const Block<T>& a, const Block<T>& left, const Block<T>& right, int* row_swaps,
                             int first_number) {
  const int t = static_cast<int>(threadIdx.x);
  for (int j = 0; j < a.columns; ++j) {
    Candidate<Real<T>> best{-1, j};
    for (int i = j + t; i < a.rows; i += threads) {
      const T value = reduced(a, i, j, j);
      a(i, j) = value;
      best.merge({taxicab(value), i});
    }
    const int chosen = elect(best).row;
    if (t == 0) row_swaps[j] = first_number + chosen;
    if (chosen != j) {
      swap_two_rows(a, j, chosen);
      swap_two_rows(left, j, chosen);
      swap_two_rows(right, j, chosen);
      __syncthreads();
    }
    // Row j of U goes to the block's last threads, since they have the fewest rows to scale.
    if (const int k = j + threads - t; k < a.columns) a(j, k) = reduced(a, j, k, j);
    if (j + 1 + t < a.rows) {
      const Divider<T> divided(a(j, j));
      for (int i = j + 1 + t; i < a.rows; i += threads) a(i, j) = divided(a(i, j));
    }
    __syncthreads();
  }
}

template <class T>
__device__ void copy_panel(const Block<T>& from, const Block<T>& to) {
  for (Index j = warp_index(); j < from.columns; j += warps) {
#pragma unroll 4
    for (Index i = lane_index(); i < from.rows; i += warp_size) to(i, j) = from(i, j);
  }
  __syncthreads();
}

}  // namespace felsic::detail::gpu::tiles
