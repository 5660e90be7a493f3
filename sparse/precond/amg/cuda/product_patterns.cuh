// The pattern of a sparse product A B on the GPU, with no workspace in global memory. A team of lanes finds
// the columns of a row with a hash table in shared memory (Nagasaka, Nukada and Matsuoka, 2017).
#pragma once

#include <cub/block/block_scan.cuh>
#include <span>

#include "core/cuda/launch.cuh"
#include "sparse/operands.hpp"

namespace felsic::detail::amg::patterns {

constexpr int threads = 256;
constexpr int slots_per_lane = 16;
constexpr int no_run = std::numeric_limits<int>::max();

/// The pattern of A B, in runs of `width` columns. Its rows are counted if `offsets` is null, and otherwise
/// listed.
struct Product {
  Pattern a;
  Pattern b;
  int width;
  const int* offsets;
  /// The lengths of the rows, or their indices.
  int* out;

  /// Calls `visit(first column)` for the runs of B that row i takes in, until it returns false. `count`
  /// threads take turns at A's entries.
  template <class Visit>
  __device__ bool for_each_run(Index i, int thread, int count, const Visit& visit) const {
    for (Index k = Index{a.offsets[i]} + thread; k < a.offsets[i + 1]; k += count) {
      const int row = a.indices[k];
      for (int entry = b.offsets[row], end = b.offsets[row + 1]; entry < end; entry += width) {
        if (!visit(b.indices[entry])) return false;
      }
    }
    return true;
  }
  __device__ void write_run(Index i, int rank, int column) const {
    for (int p = 0; p < width; ++p) out[offsets[i] + rank * width + p] = column + p;
  }
};

/// Linear probing. Returns false if the table is too crowded.
template <int Slots>
__device__ bool insert(int* table, int column) {
  constexpr int most_probes = 24;
  unsigned slot = __umulhi(static_cast<unsigned>(column) * 0x9e3779b1U, Slots);
  for (int probe = 0; probe < most_probes; ++probe, slot = (slot + 1) % Slots) {
    const int held = atomicCAS(&table[slot], no_run, column);
    if (held == no_run || held == column) return true;
  }
  return false;
}

/// Moves a team's columns to the start of its table, and returns their number. The whole warp must call it.
template <int Lanes>
__device__ int compact(int* table) {
  const int place = lane_index() % Lanes;
  const unsigned team = whole_warp >> (warp_size - Lanes) << (lane_index() - place);
  int count = 0;
  for (int turn = 0; turn < slots_per_lane; ++turn) {
    const int column = table[turn * Lanes + place];
    const unsigned held = __ballot_sync(whole_warp, column != no_run) & team;
    __syncwarp();
    if (column != no_run) table[count + __popc(held & ((1U << lane_index()) - 1))] = column;
    count += __popc(held);
  }
  __syncwarp();
  return count;
}

/// A row that is too long for a team, by the whole thread block. It marks the runs of one window of columns
/// at a time in a bitmap, and skips the columns between windows.
__device__ inline void take_long_row(const Product& product, Index i, unsigned* bitmap) {
  constexpr int window = threads * slots_per_lane * warp_size;
  using Scan = cub::BlockScan<int, threads, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scratch;
  __shared__ int next;
  const int t = static_cast<int>(threadIdx.x);
  const std::span<unsigned, slots_per_lane> own(bitmap + t * slots_per_lane, slots_per_lane);
  int count = 0;
  for (int first = 0; first != no_run; first = next) {
    __syncthreads();
    for (unsigned& word : own) word = 0;
    if (t == 0) next = no_run;
    __syncthreads();
    int beyond = no_run;
    product.for_each_run(i, t, threads, [&](int column) {
      const int bit = column / product.width - first;
      if (bit >= window) beyond = smaller(beyond, first + bit);
      if (bit >= 0 && bit < window) atomicOr(&bitmap[bit / warp_size], 1U << bit % warp_size);
      return true;
    });
    atomicMin(&next, beyond);
    __syncthreads();
    int rank = 0;
    int in_window = 0;
    for (const unsigned word : own) rank += __popc(word);
    Scan(scratch).ExclusiveSum(rank, rank, in_window);
    for (int k = 0; k < slots_per_lane && product.offsets != nullptr; ++k) {
      for (unsigned word = own[k]; word != 0; word &= word - 1) {
        const int bit = (t * slots_per_lane + k) * warp_size + __ffs(static_cast<int>(word)) - 1;
        product.write_run(i, count + rank++, (first + bit) * product.width);
      }
    }
    count += in_window;
  }
  if (t == 0 && product.offsets == nullptr) product.out[i] = count * product.width;
}

template <int Lanes>
__global__ void __launch_bounds__(threads) find_columns(const __grid_constant__ Product product) {
  constexpr int slots = Lanes * slots_per_lane;
  constexpr int teams = threads / Lanes;
  constexpr int most_turns = 64;
  __shared__ SharedArray<int, threads * slots_per_lane> tables;
  __shared__ SharedArray<int, teams> long_rows;
  __shared__ int long_count;
  const int team = static_cast<int>(threadIdx.x) / Lanes;
  const int place = lane_index() % Lanes;
  const Index i = Index{blockIdx.x} * teams + team;
  int* table = &tables[team * slots];
  for (int k = static_cast<int>(threadIdx.x); k < threads * slots_per_lane; k += threads) tables[k] = no_run;
  if (threadIdx.x == 0) long_count = 0;
  __syncthreads();

  const bool has_row = i < product.a.rows;
  const bool fits =
      !has_row ||
      (product.a.offsets[i + 1] - product.a.offsets[i] <= most_turns * Lanes &&
       product.for_each_run(i, place, Lanes, [&](int column) { return insert<slots>(table, column); }));
  __syncwarp();
  const bool is_long = sum_among<Lanes>(fits ? 0 : 1) > 0;
  const int count = compact<Lanes>(table);
  if (is_long) {
    if (place == 0) long_rows[atomicAdd(&long_count, 1)] = static_cast<int>(i);
  } else if (has_row && product.offsets == nullptr) {
    if (place == 0) product.out[i] = count * product.width;
  } else if (has_row) {
    for (int k = place; k < count; k += Lanes) {
      int rank = 0;
      for (int other = 0; other < count; ++other) rank += table[other] < table[k] ? 1 : 0;
      product.write_run(i, rank, table[k]);
    }
  }
  __syncthreads();
  for (int k = 0; k < long_count; ++k)
    take_long_row(product, long_rows[k], reinterpret_cast<unsigned*>(&tables[0]));
}

/// Small teams take rows whose runs would fill at most half of a table even if all differed.
inline void find_columns_of(Stream& stream, const Product& product) {
  constexpr int few_lanes = 4;
  const auto mean_length = [](const Pattern& m) {
    return static_cast<double>(m.entries) / larger(m.rows, 1);
  };
  const bool are_short =
      mean_length(product.a) * mean_length(product.b) / product.width * 2 <= few_lanes * slots_per_lane;
  launch(stream, {divide_up(product.a.rows, threads / (are_short ? few_lanes : warp_size)), threads},
         are_short ? find_columns<few_lanes> : find_columns<warp_size>, product);
}

}  // namespace felsic::detail::amg::patterns
