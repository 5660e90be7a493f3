#pragma once

#include "core/cuda/shared_memory.cuh"
#include "sparse/cuda/cuda_rows.cuh"
#include "sparse/multifrontal/cuda/install.hpp"

namespace felsic::detail {
namespace loops {

/// The GPU's team: one thread block.
struct BlockTeam {
  static constexpr int lanes = warp_size;

  // These are called from functions that are compiled for the host too.
#ifdef __CUDA_ARCH__
  FELSIC_INLINE static int warps() { return static_cast<int>(blockDim.x) / warp_size; }
  FELSIC_INLINE static int warp() { return warp_index(); }
  FELSIC_INLINE static int lane() { return lane_index(); }
  FELSIC_INLINE static void sync() { __syncthreads(); }
  FELSIC_INLINE static unsigned largest_in_warp(unsigned value) { return __reduce_max_sync(~0U, value); }
#else
  static int warps() { return 1; }
  static int warp() { return 0; }
  static int lane() { return 0; }
  static void sync() {}
  static unsigned largest_in_warp(unsigned value) { return value; }
#endif
};

/// A thread block takes one task, so that barriers can order the task's steps. The visitor is a grid
/// constant, which spares each thread a copy of what it captured.
template <class Visit>
__global__ void __launch_bounds__(threads) visit_by_teams(const __grid_constant__ Visit visit) {
  visit(BlockTeam{}, Index{blockIdx.x});
}

template <class T, class Visit>
__global__ void __launch_bounds__(threads) visit_with_room(const __grid_constant__ Visit visit) {
  visit(BlockTeam{}, Index{blockIdx.x}, dynamic_shared<T>());
}

}  // namespace loops

/// The GPU's side of `HostTeams`, which says what each member does.
struct CudaTeams : CudaRows {
  using Team = loops::BlockTeam;

  static int parts_for(Stream& stream, Index tasks, int size) {
    constexpr Index blocks_per_multiprocessor = 32;
    int parts = 1;
    while (tasks * parts < blocks_per_multiprocessor * cuda(stream).multiprocessors() &&
           size % (2 * parts * loops::threads / warp_size) == 0)
      parts *= 2;
    return parts;
  }

  template <class Visit>
  static void for_each_team(Stream& stream, Index tasks, Index cost, Visit visit) {
    const int threads = gpu::are_tiny(tasks, cost) ? gpu::tiny_warps * warp_size : loops::threads;
    launch(stream, {tasks, static_cast<unsigned>(threads)}, loops::visit_by_teams<Visit>, visit);
  }

  // Many small tasks get a warp each, so that most are resident at once. Few are bound by their latency.
  template <class T, class Visit>
  static void for_each_team_with_room(Stream& stream, Index tasks, Index elements, Visit visit) {
    const bool are_many = tasks > Index{16} * cuda(stream).multiprocessors();
    const int warps = elements > 2 * warp_size * warp_size ? loops::threads / warp_size : are_many ? 1 : 4;
    const Grid grid{.blocks = tasks,
                    .threads = static_cast<unsigned>(warps * warp_size),
                    .shared_bytes = elements * sizeof(T)};
    if (grid.shared_bytes > cuda(stream).gpu().properties.sharedMemPerBlock)
      allow_most_shared_memory(stream, loops::visit_with_room<T, Visit>);
    launch(stream, grid, loops::visit_with_room<T, Visit>, visit);
  }
};

}  // namespace felsic::detail
