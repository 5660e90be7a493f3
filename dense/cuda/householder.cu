// Unblocked Householder QR of a tall, narrow panel, as LAPACK's geqr2 (Golub and Van Loan, 2013, section
// 5.2).
//
// Each thread block holds a slab of rows, in shared memory if it fits, and each warp one column of the slab.
// A reflector needs ‖x‖ for its own column x, and xᴴ a for every later column a. These dot products are all
// formed before x is normalized, so one all-reduce between the blocks serves each reflector.
#include "core/cuda/shared_memory.cuh"
#include "dense/cuda/install.hpp"
#include "dense/reflector.hpp"

namespace felsic::detail::gpu {
namespace {

constexpr int most_warps = 32;

/// Elements are multiplied by a boost before their products are summed. Columns arrive scaled to about 1, so
/// with the first boost their squares use the whole exponent range. A column that elimination has left too
/// small even for that is summed again with the second, which reaches the least subnormal number.
template <class T>
constexpr Real<T> first_boost = for_precision<Real<T>>(0x1p44F, 0x1p490, 0, 0);
template <class T>
constexpr Real<T> second_boost = for_precision<Real<T>>(0x1p100F, 0x1p980, 0, 0);
/// A smaller sum may have lost squares to underflow.
template <class T>
constexpr Real<T> least_sum = for_precision<Real<T>>(0x1p-104F, 0x1p-1000, 0, 0);

/// What a warp needs to apply the reflector of the column x to its own column a.
template <class T>
struct ColumnDot {
  /// xᴴ a, below the diagonal's row.
  T product;
  /// The element of a in the diagonal's row, which only the first block holds.
  T top;
};

/// Sums the dot products over all blocks, and broadcasts `top`. Every block adds in the same order, and so
/// gets the same bits. Rounds alternate between two sets of mailbox slots.
template <class T>
__device__ ColumnDot<T> all_reduce(const Mailbox& mail, int round, ColumnDot<T> own) {
  const int blocks = static_cast<int>(gridDim.x);
  if (blocks == 1) return own;
  const Index first = Index{round % 2 * most_warps + warp_index()} * (blocks + 1);
  if (lane_index() == 0) post_value(mail, first + 1 + blockIdx.x, round, own.product);
  if (lane_index() == 1 && blockIdx.x == 0) post_value(mail, first, round, own.top);
  ColumnDot<T> all{T(0), T(0)};
  for (int k = lane_index(); k <= blocks; k += warp_size) {
    const T value = collect_value<T>(mail, first + k, round);
    if (k == 0)
      all.top = value;
    else
      all.product += value;
  }
  return {sum_among<warp_size>(all.product), from_lane(all.top, 0)};
}

template <class T>
__device__ void copy_column(const T* from, T* to, int rows) {
#pragma unroll 8
  for (int i = lane_index(); i < rows; i += warp_size) to[i] = from[i];
}

template <class T, bool InShared>
__global__ void __launch_bounds__(most_warps* warp_size, 1)
    factor_slabs(Block<T> a, T* tau, int slab_rows, Mailbox mail) {
  __shared__ SharedArray<ColumnDot<T>, 1> of_x;
  const int k = warp_index();
  const Index first_row = Index{blockIdx.x} * slab_rows;
  const int rows = static_cast<int>(smaller<Index>(slab_rows, a.rows - first_row));
  const auto column_of = [&](int j) {
    return InShared ? dynamic_shared<T>() + j * slab_rows : &a(first_row, j);
  };
  T* own = column_of(k);
  if (InShared) copy_column(&a(first_row, k), own, rows);
  __syncthreads();

  T scale = 0;
  Real<T> own_boost = 1;
  int round = 0;
  for (int j = 0; j < a.columns; ++j) {
    const T* x = column_of(j);
    const int first = (blockIdx.x == 0 ? j + 1 : 0) + lane_index();
    ColumnDot<T> dot{T(0), T(0)};
    Real<T> boost = first_boost<T>;
    for (;; boost = second_boost<T>) {
      if (k >= j) {
        T sum = 0;
#pragma unroll 4
        for (int i = first; i < rows; i += warp_size) sum += conjugate(x[i] * boost) * (own[i] * boost);
        dot =
            all_reduce<T>(mail, round, {sum_among<warp_size>(sum), blockIdx.x == 0 ? own[j] * boost : T(0)});
        if (k == j && lane_index() == 0) of_x[0] = dot;
      }
      ++round;
      __syncthreads();
      if (boost == second_boost<T> ||
          !(real_part(of_x[0].product) + squared_modulus(of_x[0].top) < least_sum<T>))
        break;
      __syncthreads();
    }
    if (k >= j) {
      const Reflector<T> h(of_x[0].top, real_part(of_x[0].product));
      const T w = conjugate(h.tau) * (dot.top + conjugate(h.scale) * dot.product);
      if (blockIdx.x == 0 && lane_index() == 0) {
        own[j] = (k == j ? T(h.beta) : dot.top - w) * (1 / boost);
        if (k == j) tau[j] = h.tau;
      }
      // Column j is scaled from x to v only after the last step, since other warps are still reading x.
      scale = h.scale;
      own_boost = boost;
      const T factor = h.scale * w;
#pragma unroll 4
      for (int i = first; i < rows && k > j; i += warp_size) own[i] = minus_product(own[i], x[i], factor);
    }
    __syncthreads();
  }

#pragma unroll 4
  for (int i = lane_index(); i < rows; i += warp_size) {
    a(first_row + i, k) = first_row + i > k ? own[i] * own_boost * scale : own[i];
  }
}

/// How a panel is cut.
struct Slabs {
  Index rows;
  bool fit_shared;
};

/// More blocks shorten each pass over a slab, but lengthen the all-reduce.
template <class T>
Slabs slabs_of(Stream& stream, Layout a) {
  constexpr Index least_rows = 256;
  // A lane then collects one block's sum, and the last lane the top.
  constexpr Index usual_blocks = warp_size - 1;
  constexpr Index static_bytes = 1024;
  const auto among = [&](Index blocks) {
    const Index most = smaller<Index>(blocks, cuda(stream).multiprocessors());
    const Index rows = larger(least_rows, round_up(divide_up(a.rows, most), warp_size));
    return Slabs{rows, rows * a.columns * Index{sizeof(T)} <= most_shared_bytes(stream) - static_bytes};
  };
  for (const Index blocks : {usual_blocks, usual_blocks + warp_size}) {
    if (among(blocks).fit_shared) return among(blocks);
  }
  return among(unlimited);
}

template <class T>
struct CudaHouseholder final : HouseholderPanel<T> {
  [[nodiscard]] Index multiprocessors(Stream& stream, Layout a) const override {
    return divide_up(a.rows, slabs_of<T>(stream, a).rows);
  }

  void factor(Stream& stream, Block<T> a, T* tau) const override {
    if (a.columns > most_warps) check_cuda(cudaErrorInvalidValue, "factoring too wide a panel");
    const auto [rows, in_shared] = slabs_of<T>(stream, a.layout());
    const auto kernel = in_shared ? factor_slabs<T, true> : factor_slabs<T, false>;
    allow_most_shared_memory(stream, kernel);
    const Index blocks = divide_up(a.rows, rows);
    const Mailbox mail =
        cuda(stream).mailbox(Index{2} * most_warps * (blocks + 1) * words_in<T>, 2 * most_warps);
    launch(stream,
           {blocks, static_cast<unsigned>(a.columns * warp_size), Together::as_grid,
            in_shared ? rows * a.columns * sizeof(T) : 0},
           kernel, a, tau, static_cast<int>(rows), mail);
  }
};

}  // namespace

void install_householder(DenseKernels& table) { install_in_each_precision<CudaHouseholder>(table); }

}  // namespace felsic::detail::gpu
