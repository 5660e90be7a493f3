// How the CPU's threads share out a batch, and how one of them factors a matrix.
#pragma once

#include "dense/host/small.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail::host {

/// From so many multiplications for one matrix, OpenBLAS starts threads of its own, so the matrices are taken
/// one at a time.
inline constexpr Index threaded_work = Index{100} * 100 * 100;
/// Plain loops factor matrices up to this order. It is higher than for the other routines, since OpenBLAS's
/// factorizations take a lock.
inline constexpr Index small_order = 32;

/// Calls `work(begin, end)` on pieces of a batch, each of whose matrices takes `cost` multiplications.
inline void share_out_matrices(Index count, Index cost, const std::function<void(Index, Index)>& work) {
  constexpr Index overhead = 100;
  parallel_for(count, cost < threaded_work ? cost + overhead : 0, work);
}

/// `cpu` must run its kernels at once.
template <class T>
void factor_one_lu(Stream& cpu, Block<T> a, Pivots pivots, Real<T> floor = 0) {
  if (a.columns <= small_order || pivots.numbers == nullptr)
    factor_small_lu(a, pivots, floor);
  else
    kernels<Pivoting<T>>(cpu).factor_panel(cpu, a, {0, a.columns}, pivots);
}

}  // namespace felsic::detail::host
