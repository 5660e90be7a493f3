// A thread block takes a strip of columns, and the swaps 32 at a time. Those touch at most 64 rows, and a
// thread for each finds where its row's new contents are. Then all 64 move at once.
#include "dense/cuda/swaps.hpp"

#include "core/cuda/launch.cuh"

namespace felsic::detail::gpu {
namespace {

constexpr int chunk = warp_size;
constexpr int touched = 2 * chunk;
constexpr int strip = 32;
constexpr int swap_threads = 256;
constexpr int each = touched * strip / swap_threads;

struct Move {
  int from;
  int to;
};

/// The move into the first or the second row of this lane's swap, among `count` swaps from `first` on.
__device__ Move trace(const Swaps& swaps, int first, int count, bool second, bool backwards) {
  const int own = smaller(lane_index(), count - 1);
  const int partner = swaps.numbers[first + own] - static_cast<int>(swaps.first_number);
  const int first_row = static_cast<int>(swaps.first_row) + first;
  const int to = second ? partner : first_row + own;
  int from = to;
#pragma unroll 8
  for (int step = 0; step < count; ++step) {
    const int k = backwards ? step : count - 1 - step;
    const int other = from_lane(partner, k);
    if (from == first_row + k)
      from = other;
    else if (from == other)
      from = first_row + k;
  }
  return {.from = from, .to = to};
}

template <class T>
__global__ void __launch_bounds__(swap_threads, 3) swap_strips(Block<T> a, Swaps swaps, bool backwards) {
  __shared__ SharedArray<Move, touched> moves;
  const int chunks = static_cast<int>(divide_up(swaps.count, chunk));
  const auto for_each_element = [&](auto&& action) {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const int element = static_cast<int>(threadIdx.x) + k * swap_threads;
      const Index j = Index{blockIdx.x} * strip + (a.by_rows() ? element % strip : element / touched);
      action(k, a.by_rows() ? element / strip : element % touched, j);
    }
  };
  for (int step = 0; step < chunks; ++step) {
    const int first = (backwards ? chunks - 1 - step : step) * chunk;
    if (threadIdx.x < touched) {
      const int count = static_cast<int>(smaller<Index>(chunk, swaps.count - first));
      moves[static_cast<int>(threadIdx.x)] = trace(swaps, first, count, warp_index() == 1, backwards);
    }
    __syncthreads();
    std::array<T, each> values{};
    std::array<int, each> targets{};
    for_each_element([&](int k, int slot, Index j) {
      const Move move = moves[slot];
      targets[k] = j < a.columns && move.from != move.to ? move.to : -1;
      if (targets[k] >= 0) values[k] = a(move.from, j);
    });
    __syncthreads();
    for_each_element([&](int k, int, Index j) {
      if (targets[k] >= 0) a(targets[k], j) = values[k];
    });
  }
}

}  // namespace

template <class T>
void apply_swaps(Stream& stream, Block<T> a, Swaps swaps, bool backwards) {
  if (a.empty() || swaps.count == 0) return;
  launch(stream, {divide_up(a.columns, strip), swap_threads}, swap_strips<T>, a, swaps, backwards);
}

#define FELSIC_INSTANTIATE(T) template void apply_swaps(Stream&, Block<T>, Swaps, bool);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail::gpu
