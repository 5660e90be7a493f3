// A panel of a symmetric indefinite front. One thread block factors its diagonal block, and then a block for
// each tile of rows solves for L below that.
#pragma once

#include "sparse/multifrontal/cuda/cuda_teams.cuh"
#include "sparse/multifrontal/cuda/tiles.cuh"
#include "sparse/multifrontal/rook.hpp"

namespace felsic::detail::gpu::tiles {

/// The diagonal blocks of a panel, each in shared memory.
template <class T>
void factor_ldlt_f11(Stream& stream, Fronts<T> fronts, FrontList list, Range panel, FrontRecords records) {
  using Team = CudaTeams::Team;
  CudaTeams::for_each_team_with_room<T>(
      stream, list.front_count, panel.size() * (panel.size() | 1),
      [=] FELSIC_SHARED(Team team, Index task, T * room) {
        const Front front = fronts.fronts[list.fronts[task]];
        const Range pivots = front.pivots_in(panel);
        if (pivots.size() <= 0) return;
        const Block<T> stored = fronts.f11(front)(pivots, pivots);
        const Block<T> held{room, stored.rows, stored.columns, 1, stored.rows | 1};
        const auto copy_lower = [&](const Block<T>& from, const Block<T>& to) {
          // All loads come before any store, so that their latencies overlap.
          constexpr int together = 8;
          for (int i = team.lane(); i < from.rows; i += Team::lanes) {
            for (int first = team.warp(); first <= i; first += together * Team::warps()) {
              std::array<T, together> values{};
              for (int q = 0; q < together; ++q) {
                if (const int j = first + q * Team::warps(); j <= i) values[q] = from(i, j);
              }
              for (int q = 0; q < together; ++q) {
                if (const int j = first + q * Team::warps(); j <= i) to(i, j) = values[q];
              }
            }
          }
        };
        copy_lower(stored, held);
        const RookPivoting<T, Team> rook(team, fronts, front, pivots.begin, held);
        rook.eliminate(records);
        rook.divide();
        team.sync();
        copy_lower(held, stored);
      });
}

/// Applies a panel's swaps to the columns of X. `row_swaps` are the panel's own, in which its first column
/// has the number `first_number`. Each element that moves passes through a register once, since one swap
/// after another would wait for memory each time.
template <class T>
__device__ void permute_columns(const Block<T>& x, const int* row_swaps, int first_number) {
  constexpr int own_columns = pivoting_panel / warps;
  __shared__ SharedArray<int, pivoting_panel> swaps;
  __shared__ SharedArray<int, pivoting_panel> sources;
  const int t = static_cast<int>(threadIdx.x);
  if (t < x.columns) swaps[t] = row_swaps[t] - first_number;
  if (__syncthreads_and(t >= x.columns || swaps[t] == t) != 0) return;
  if (t < pivoting_panel) {
    int source = t < x.columns ? swaps[t] : t;
    for (int k = t < x.columns ? t - 1 : -1; k >= 0; --k) source = source == swaps[k] ? k : source;
    sources[t] = source;
  }
  __syncthreads();
  for (Index first = 0; first < x.rows; first += warp_size) {
    const Index i = first + lane_index();
    const auto for_each_moved = [&](const auto& visit) {
#pragma unroll
      for (int q = 0; q < own_columns; ++q) {
        if (const int j = warp_index() + q * warps; i < x.rows && sources[j] != j) visit(q, j);
      }
    };
    std::array<T, own_columns> held{};
    for_each_moved([&](int q, int j) { held[q] = x(i, sources[j]); });
    __syncthreads();
    for_each_moved([&](int q, int j) { x(i, j) = held[q]; });
  }
  __syncthreads();
}

/// L = F Pᵀ L11⁻ᴴ D⁻¹ in a panel's columns. A tile has three thread blocks: for its rows of F21, for its rows
/// of F11 below the panel, and for its columns of F11 left of the panel, whose rows are only swapped.
template <class T>
__global__ void __launch_bounds__(threads)
    solve_below_ldlt_panel(Fronts<T> fronts, FrontList list, Range panel, const int* row_swaps) {
  const bool on_f21 = blockIdx.x % 3 == 0;
  const bool on_left = blockIdx.x % 3 == 2;
  const Tile tile = list.tiles[blockIdx.x / 3];
  const Front front = fronts.fronts[tile.front];
  const Range pivots = front.pivots_in(panel);
  const Range rows = list.rows_of(tile, on_f21    ? Range{0, front.contribution_rows}
                                        : on_left ? Range{0, pivots.begin}
                                                  : Range{pivots.end, front.pivots});
  if (rows.size() <= 0 || pivots.size() <= 0) return;
  const Block<T> f11 = fronts.f11(front);
  const Block<T> x = (on_f21 ? fronts.f21(front) : on_left ? f11.transposed() : f11)(rows, pivots);
  const int first_index = front.first + static_cast<int>(pivots.begin);
  permute_columns(x, row_swaps + first_index, first_index + 1);
  if (on_left) return;
  Triangle<T> u = fronts.u11(front);
  u.block = u.block(pivots, pivots);
  for (Index first = 0; first < x.columns; first += step)
    divide_columns(x, u, {first, smaller(first + step, x.columns)});
  divide_by_pivots(CudaTeams::Team{}, x, fronts.d_inverse + first_index, false);
}

}  // namespace felsic::detail::gpu::tiles
