// Batched Householder QR, by reflections.hpp. A thread block factors each matrix, in shared memory if it
// fits, and its warps share out the columns. To multiply by Q, a warp takes one column through all the
// reflectors.
#include "core/cuda/shared_memory.cuh"
#include "dense/batched/cuda/install.hpp"
#include "dense/batched/reflections.hpp"

namespace felsic::detail::gpu {
namespace batch_qr {

constexpr int most_threads = 512;

struct Warp {
  static constexpr int count = warp_size;
  __device__ static int own() { return lane_index(); }
  template <class T>
  __device__ static T sum(T value) {
    return sum_among<warp_size>(value);
  }
  __device__ static int most(int value) { return __reduce_max_sync(whole_warp, value); }
  __device__ static void sync() { __syncwarp(); }
};

__device__ inline int warps() { return static_cast<int>(blockDim.x) / warp_size; }

template <class T>
__device__ void copy_by_warps(const Block<T>& from, const Block<T>& to) {
  for (Index j = warp_index(); j < from.columns; j += warps()) {
    for (Index i = lane_index(); i < from.rows; i += warp_size) to(i, j) = from(i, j);
  }
  __syncthreads();
}

/// The shared memory has `room` for so many elements.
template <class T>
__global__ void __launch_bounds__(most_threads) factor_matrices(Stack<T> matrices, Stack<T> tau, Index room) {
  const Block<T> stored = matrices.fitted(blockIdx.x);
  if (stored.empty()) return;
  const bool fits = stored.rows * stored.columns <= room;
  const Block<T> a{fits ? dynamic_shared<T>() : stored.data, stored.rows, stored.columns, 1,
                   fits ? stored.rows : stored.column_step};
  if (fits) copy_by_warps(stored, a);
  for (Index j = -1; j < smaller(a.rows, a.columns); ++j) {
    for (Index column = j + 1 + warp_index(); column < a.columns; column += warps())
      eliminate_column<Warp>(a, tau.start(blockIdx.x), j, column);
    __syncthreads();
  }
  if (fits) copy_by_warps(a, stored);
}

template <class T>
__global__ void __launch_bounds__(most_threads) multiply_columns(StackQ<T> q, Stack<T> lines) {
  const Index number = Index{blockIdx.x} * warps() + warp_index();
  const Index k = number / lines.columns();
  if (k >= lines.count) return;
  const Block<T> c = lines.fitted(k);
  if (const Index j = number % lines.columns(); j < c.columns) apply_reflectors<Warp>(q, k, c.column(j));
}

template <class T>
struct CudaBatchQr final : BatchQr<T> {
  void factor(Stream& stream, Stack<T> a, Stack<T> tau) const override {
    // With fewer columns than this for each, the warps would mostly wait for the one that makes the
    // reflector.
    constexpr Index columns_per_warp = 8;
    const Index threads = smaller<Index>(divide_up(a.columns(), columns_per_warp) * warp_size, most_threads);
    const Index elements = a.rows() * a.columns();
    const Index room = elements <= most_shared_bytes(stream) / Index{sizeof(T)} ? elements : 0;
    allow_most_shared_memory(stream, factor_matrices<T>);
    launch(stream, {a.count, static_cast<unsigned>(threads), Together::none, room * sizeof(T)},
           factor_matrices<T>, a, tau, room);
  }

  void apply(Stream& stream, StackQ<T> q, Stack<T> c) const override {
    constexpr int threads = 128;
    const Stack<T> lines = q.side == Side::left ? c : c.transposed();
    launch(stream, {divide_up(lines.count * lines.columns() * warp_size, threads), threads},
           multiply_columns<T>, q, lines);
  }
};

}  // namespace batch_qr

void install_batch_qr(BatchKernels& table) { install_in_each_precision<batch_qr::CudaBatchQr>(table); }

}  // namespace felsic::detail::gpu
