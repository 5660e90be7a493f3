// The threads that work on one matrix, a row to each, and the triangular solve that they share.
#pragma once

#include "core/cuda/launch.cuh"
#include "dense/batched/stack.hpp"

namespace felsic::detail::gpu {

/// The threads that share one matrix: `Lanes` lanes of a warp, or a whole thread block if `Lanes` is 32. All
/// lanes of a warp must reach every shuffle and barrier, so a team past the end of the batch runs along on
/// the last matrix, and stores nothing.
template <int Lanes>
struct Team {
  static constexpr bool is_block = Lanes == warp_size;
  static constexpr int shared_block = 128;
  static constexpr int in_block = is_block ? 1 : shared_block / Lanes;

  /// The columns of a row that a thread holds at once.
  template <class T>
  static constexpr int width = smaller<int>(Lanes, 256 / sizeof(T));

  static Grid grid(Index count, Index rows) {
    return {divide_up(count, in_block),
            static_cast<unsigned>(is_block ? round_up(rows, warp_size) : shared_block)};
  }

  __device__ static int size() { return is_block ? static_cast<int>(blockDim.x) : Lanes; }
  __device__ static int rank() { return static_cast<int>(is_block ? threadIdx.x : threadIdx.x % Lanes); }
  __device__ static int place_in_block() { return is_block ? 0 : static_cast<int>(threadIdx.x) / Lanes; }
  __device__ static Index number() { return Index{blockIdx.x} * in_block + place_in_block(); }
  __device__ static void sync() {
    if constexpr (is_block)
      __syncthreads();
    else
      __syncwarp();
  }
};

/// Teams that share a warp stay in step, so each matrix of a mixed stack needs a warp to itself.
template <class T>
Index rows_for_team(const Stack<T>& a) {
  return a.is_mixed() ? larger<Index>(a.rows(), warp_size) : a.rows();
}

/// Calls `work(Team<Lanes>{})` with the smallest team that has a thread for each row.
template <class Work>
void with_team_for(Index rows, const Work& work) {
  if (rows <= 4) return work(Team<4>{});
  if (rows <= 8) return work(Team<8>{});
  if (rows <= 16) return work(Team<16>{});
  work(Team<warp_size>{});
}

/// x = T⁻¹ x for one column. The `Lanes` lanes take that many rows at a time, one each, and broadcast each
/// solved element by warp shuffle. An upper triangle is read backwards, as a lower one. Each lane loads
/// `Ahead` elements of its row at once, which hides their latency and takes registers.
template <int Lanes, int Ahead = 8, class T>
__device__ void substitute(const Triangle<T>& t, const Block<T>& column, bool stores) {
  constexpr int ahead = smaller(Lanes, Ahead);
  const int n = static_cast<int>(column.rows);
  const int lane = lane_index() % Lanes;
  const int way = t.is_lower ? 1 : -1;
  const Index along = way * t.block.column_step;
  const Index x_step = way * column.row_step;
  T* x = &column(t.is_lower ? 0 : n - 1, 0);
  for (int first = 0; first < n; first += Lanes) {
    const int i = smaller(first + lane, n - 1);
    const T* row = t.is_lower ? &t.block(i, 0) : &t.block(n - 1 - i, n - 1);
    const T diagonal = t.unit_diagonal ? T(1) : conjugate_if(t.conjugated, row[i * along]);
    T sum = x[i * x_step];
    if constexpr (Lanes == warp_size) {
      constexpr int together = larger(Ahead, 16);
#pragma unroll together
      for (int k = 0; k < first; ++k)
        sum = minus_product(sum, conjugate_if(t.conjugated, row[k * along]), x[k * x_step]);
    }
    const Divider<T> divided = diagonal_divider(diagonal);
#pragma unroll 1
    for (int from = first; from < smaller(first + Lanes, n - 1); from += ahead) {
      std::array<T, ahead> elements;
#pragma unroll
      for (int k = 0; k < ahead; ++k) elements[k] = from + k < i ? row[(from + k) * along] : T(0);
#pragma unroll
      for (int k = 0; k < ahead; ++k) {
        const T known = from_lane(divided(sum), lane_index() - lane + from - first + k);
        if (from + k < i) sum = minus_product(sum, conjugate_if(t.conjugated, elements[k]), known);
      }
    }
    __syncwarp();
    if (stores && first + lane < n) x[i * x_step] = divided(sum);
    __syncwarp();
  }
}

/// Solves with `triangle(false)` and then `triangle(true)`. The warps of a block share out the columns.
template <int Lanes, int Ahead = 8, class T, class Which>
__device__ void substitute_twice(const Which& triangle, const Block<T>& b, bool stores) {
  using Threads = Team<Lanes>;
  Threads::sync();
  for (Index j = Threads::rank() / Lanes; j < b.columns; j += Threads::size() / Lanes) {
#pragma unroll 1
    for (int pass = 0; pass < 2; ++pass) substitute<Lanes, Ahead>(triangle(pass == 1), b.column(j), stores);
  }
}

}  // namespace felsic::detail::gpu
