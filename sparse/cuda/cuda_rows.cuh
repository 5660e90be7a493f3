// The GPU's side of `HostRows`, which says what each loop does.
#pragma once

#include <cuda/atomic>

#include "core/cuda/cuda_loops.cuh"
#include "sparse/operands.hpp"

namespace felsic::detail {
namespace loops {

/// A thread takes one index, so that adjacent threads touch adjacent elements.
template <class Visit>
__global__ void __launch_bounds__(threads) visit_each(Index count, const __grid_constant__ Visit visit) {
  await_previous_kernel();
  const Index i = Index{blockIdx.x} * threads + threadIdx.x;
  if (i < count) visit(i);
}

/// Merges the totals of each aligned group of `lanes` lanes into its first, in a fixed order.
template <class Total>
__device__ void merge_among(Total& total, int lanes) {
  if constexpr (!std::is_empty_v<Total>) {
    for (int apart = lanes / 2; apart > 0; apart /= 2) {
      auto words = std::bit_cast<std::array<std::uint32_t, words_in<Total>>>(total);
      for (std::uint32_t& word : words) word = __shfl_xor_sync(whole_warp, word, apart);
      total.merge(std::bit_cast<Total>(words));
    }
  }
}

/// A team of 2^`shift` lanes takes a row, so that its loads coalesce. The rows that are long for a team are
/// then taken one at a time by its whole warp, so that one dense row does not stall the rest.
template <class Total, class Add, class Finish>
__global__ void __launch_bounds__(threads) reduce_each_row(Pattern a, int shift, Add add, Finish finish) {
  constexpr int most_turns = 64;
  await_previous_kernel();
  const int lanes = 1 << shift;
  const Index i = (Index{blockIdx.x} * threads + threadIdx.x) >> shift;
  const int place = lane_index() & (lanes - 1);
  const int begin = i < a.rows ? a.offsets[i] : 0;
  const int length = i < a.rows ? a.offsets[i + 1] - begin : 0;
  const bool is_long = length > most_turns * lanes;
  Total total{};
#pragma unroll 4
  for (int k = place; k < (is_long ? 0 : length); k += lanes) add(total, i, begin + k);
  merge_among(total, lanes);
  if (i < a.rows && place == 0 && !is_long) finish(i, total);
  for (unsigned owners = __ballot_sync(whole_warp, is_long && place == 0); owners != 0;
       owners &= owners - 1) {
    const int owner = __ffs(static_cast<int>(owners)) - 1;
    const Index row = from_lane(i, owner);
    total = Total{};
    for (Index k = Index{a.offsets[row]} + lane_index(); k < a.offsets[row + 1]; k += warp_size)
      add(total, row, static_cast<int>(k));
    merge_among(total, warp_size);
    if (lane_index() == 0) finish(row, total);
  }
}

/// The `shift` that gives a lane six to twelve entries of a mean row. A small matrix is bound by latency, and
/// gets more lanes. It depends on the shape alone, so that results repeat on any GPU.
inline int team_shift(const Pattern& a) {
  constexpr Index enough_threads = 1 << 16;
  constexpr Index each = 6;
  int shift = 0;
  for (Index all = a.rows;
       (1 << shift) < warp_size && 2 * all * (all < enough_threads ? 1 : each) <= a.entries; all *= 2)
    ++shift;
  return shift;
}

/// Spins until a row is done. The acquiring load makes that row's results visible.
struct WaitForFlag {
  using Flag = ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>;
  unsigned* flags;

  FELSIC_INLINE void operator()(int row) const {
    while (Flag(flags[row]).load(::cuda::memory_order_acquire) == 0) {
    }
  }
};

/// A sweep over dependent rows in a single launch: a thread takes a row, waits for the flags of the rows that
/// it needs, and then sets its own. Thread blocks draw their rows by a ticket as they start, and not by
/// `blockIdx`, so a thread waits only for one that has started, and cannot deadlock. The last ticket wraps
/// the counter back to 0.
template <class Visit>
__global__ void __launch_bounds__(threads) visit_in_order(int rows, const int* order, bool from_last,
                                                          Visit visit, unsigned* flags, unsigned* tickets) {
  __shared__ unsigned ticket;
  if (threadIdx.x == 0) ticket = atomicInc(tickets, gridDim.x - 1);
  __syncthreads();
  const Index k = Index{ticket} * threads + threadIdx.x;
  if (k >= rows) return;
  const int i = order != nullptr ? order[k] : static_cast<int>(from_last ? rows - 1 - k : k);
  visit(i, WaitForFlag{flags});
  WaitForFlag::Flag(flags[i]).store(1, ::cuda::memory_order_release);
}

}  // namespace loops

struct CudaRows : CudaLoops {
  using Wait = loops::WaitForFlag;

  template <class Visit>
  static void for_each(Stream& stream, Index count, Visit visit) {
    launch(stream, early({divide_up(count, loops::threads), loops::threads}), loops::visit_each<Visit>, count,
           visit);
  }

  template <class Visit>
  static void for_each_heavy(Stream& stream, Index count, Index /*cost*/, Visit visit) {
    for_each(stream, count, visit);
  }

  template <class Total, class Add, class Finish>
  static void reduce_rows(Stream& stream, Pattern a, Add add, Finish finish) {
    const int shift = loops::team_shift(a);
    launch(stream, early({divide_up(Index{a.rows} << shift, loops::threads), loops::threads}),
           loops::reduce_each_row<Total, Add, Finish>, a, shift, add, finish);
  }

  template <class Visit>
  static void in_order(Stream& stream, int rows, const int* order, bool from_last, Visit visit) {
    auto* flags = static_cast<unsigned*>(cuda(stream).scratch(rows * sizeof(unsigned)));
    stream.fill_zero(flags, rows * sizeof(unsigned));
    launch(stream, {divide_up(rows, loops::threads), loops::threads}, loops::visit_in_order<Visit>, rows,
           order, from_last, visit, flags, cuda(stream).counters(1));
  }
};

}  // namespace felsic::detail
