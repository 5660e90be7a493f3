#include "sparse/cuda/cuda_rows.cuh"
#include "sparse/multifrontal/assembly.hpp"
#include "sparse/multifrontal/cuda/install.hpp"
#include "sparse/multifrontal/entries.hpp"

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
#else
  static int warps() { return 1; }
  static int warp() { return 0; }
  static int lane() { return 0; }
  static void sync() {}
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
  extern __shared__ uint4 room[];  // NOLINT(modernize-avoid-c-arrays): CUDA's form for a size set at launch
  visit(BlockTeam{}, Index{blockIdx.x}, reinterpret_cast<T*>(room));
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
    const bool by_warps = elements < 2 * warp_size * warp_size && tasks > 16 * cuda(stream).multiprocessors();
    const Grid grid{.blocks = tasks,
                    .threads = by_warps                               ? unsigned{warp_size}
                               : elements < 2 * warp_size * warp_size ? 128U
                                                                      : unsigned{loops::threads},
                    .shared_bytes = elements * sizeof(T)};
    const auto kernel = loops::visit_with_room<T, Visit>;
    if (const CudaBackend& gpu = cuda(stream).gpu(); grid.shared_bytes > gpu.properties.sharedMemPerBlock) {
      const CurrentGpu current(gpu.index);
      cuda(stream).gpu().require_room_for(kernel);
      check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                      static_cast<int>(gpu.properties.sharedMemPerBlockOptin)),
                 "reserving shared memory");
    }
    launch(stream, grid, kernel, visit);
  }
};

}  // namespace felsic::detail

extern "C" __attribute__((visibility("default"))) const void* felsic_direct_kernels() {
  using namespace felsic::detail;
  static const DirectKernels on_gpu = [] {
    DirectKernels table;
    install_in_double<EntriesOver, CudaRows>(table);
    install_in_each_precision<FrontAssemblyOver, CudaTeams>(table);
    gpu::install_narrow_factoring(table);
    gpu::install_strip_solving(table);
    return table;
  }();
  return &on_gpu;
}
