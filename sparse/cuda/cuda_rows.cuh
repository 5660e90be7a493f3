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
  const Index i = Index{blockIdx.x} * threads + threadIdx.x;
  if (i < count) visit(i);
}

/// A thread takes a row, and reduces it alone if it is short. The long rows of a warp are then taken one at a
/// time by all its lanes, so that one dense row does not stall the rest. The row's owner merges the lanes'
/// parts from shared memory in a fixed order, so results repeat.
template <class Total, class Add, class Finish>
__global__ void __launch_bounds__(threads) reduce_each_row(Pattern a, Add add, Finish finish) {
  constexpr int longest_short = 64;
  __shared__ SharedArray<Total, threads> shared;
  const int t = static_cast<int>(threadIdx.x);
  const Index i = Index{blockIdx.x} * threads + t;
  const int begin = i < a.rows ? a.offsets[i] : 0;
  const int end = i < a.rows ? a.offsets[i + 1] : 0;
  Total total{};
  for (int k = begin; k < end && end - begin <= longest_short; ++k) add(total, i, k);
  for (unsigned owners = __ballot_sync(whole_warp, end - begin > longest_short); owners != 0;
       owners &= owners - 1) {
    const int owner = __ffs(static_cast<int>(owners)) - 1;
    const int last = from_lane(end, owner);
    Total part{};
    for (Index k = Index{from_lane(begin, owner)} + lane_index(); k < last; k += warp_size) {
      add(part, i - lane_index() + owner, static_cast<int>(k));
    }
    shared[t] = part;
    __syncwarp();
    for (int lane = 0; lane < warp_size && lane_index() == owner; ++lane)
      total.merge(shared[t - owner + lane]);
    __syncwarp();
  }
  if (i < a.rows) finish(i, total);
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
    launch(stream, {divide_up(count, loops::threads), loops::threads}, loops::visit_each<Visit>, count,
           visit);
  }

  template <class Visit>
  static void for_each_heavy(Stream& stream, Index count, Index /*cost*/, Visit visit) {
    for_each(stream, count, visit);
  }

  template <class Total, class Add, class Finish>
  static void reduce_rows(Stream& stream, Pattern a, Add add, Finish finish) {
    launch(stream, {divide_up(a.rows, loops::threads), loops::threads},
           loops::reduce_each_row<Total, Add, Finish>, a, add, finish);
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
