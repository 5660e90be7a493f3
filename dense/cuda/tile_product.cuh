// C -= A Bᴴ for one tile of 64 × 64, which a thread block keeps in its registers. The operands pass through
// shared memory as slices of 64 rows and a few columns. Each of the eight warps holds 32 rows and 16 columns
// of C, so a strip of 16 columns belongs to two warps.
#pragma once

#include "core/cuda/launch.cuh"
#include "dense/operands.hpp"

namespace felsic::detail::gpu::tiles {

inline constexpr int side = 64;
inline constexpr int strip = 16;
inline constexpr int threads = 256;
/// Element (i, k) of a slice is at k `pitch` + i. The padding spreads a warp's loads over all the banks.
template <class T>
inline constexpr int pitch = side + (sizeof(T) == 16 ? 2 : 4);

/// The rows or columns of a tile, among `size` in all.
__device__ inline Range tile_at(Index number, Index size) {
  return {number * side, smaller((number + 1) * side, size)};
}

__device__ inline int warp_row() { return warp_index() % 2 * warp_size; }
__device__ inline int warp_column() { return warp_index() / 2 * strip; }

/// The distance between a thread's columns in a slice.
inline constexpr int slice_step = threads / warp_size;

/// Calls `action(number, i, k)` for this thread's elements of a slice, so that accesses to global memory are
/// coalesced in either storage order.
template <int Depth, class Action>
__device__ void for_each_in_slice(bool by_rows, const Action& action) {
  constexpr int step = slice_step;
  const int t = static_cast<int>(threadIdx.x);
  const int i = by_rows ? t / step : lane_index();
  const int k = by_rows ? t % step : warp_index();
#pragma unroll
  for (int q = 0; q < Depth / step; ++q) {
    action(2 * q, i, k + q * step);
    action(2 * q + 1, i + warp_size, k + q * step);
  }
}

/// Reads past the first-level cache, which does not see what other thread blocks write.
template <class T>
__device__ T load_fresh(const T& element) {
  if constexpr (is_complex<T>)
    return {__ldcg(&element.re), __ldcg(&element.im)};
  else
    return __ldcg(&element);
}

/// A slice on its way from global to shared memory. The registers hold it while the one before is multiplied.
template <class T, int Depth>
struct Slice {
  std::array<T, side * Depth / threads> values;

  /// This thread's first element in each half of the rows.
  std::array<const T*, 2> next;

  /// Past the block's last row, that row repeats.
  __device__ Slice(In<T> from, Index first_column) {
    const int last_row = static_cast<int>(from.rows) - 1;
    for_each_in_slice<slice_step>(from.by_rows(), [&](int half, int i, int k) {
      next[half] = &from(smaller(i, last_row), first_column + k);
    });
  }
  /// Reads one slice after another.
  __device__ void load(Index column_step) {
#pragma unroll
    for (int number = 0; number < side * Depth / threads; ++number) {
      values[number] = load_fresh(*next[number % 2]);
      next[number % 2] += slice_step * column_step;
    }
  }
  __device__ void store(bool by_rows, bool conjugated, T* to) const {
    for_each_in_slice<Depth>(by_rows, [&](int number, int i, int k) {
      to[k * pitch<T> + i] = conjugate_if(conjugated, values[number]);
    });
  }
};

/// A tile in single precision, by fused multiply-adds. A thread holds 4 × 4 adjacent elements.
template <class T>
class SingleTile {
 public:
  /// Calls `action(element, i, j)` for this thread's elements.
  template <class Action>
  __device__ void for_each(const Action& action) {
#pragma unroll
    for (int e = 0; e < few * few; ++e) action(c_[e], first_row() + e % few, first_column() + e / few);
  }

  /// Each slice's short sum is formed apart, so that a large element is rounded once for all its terms.
  template <int Depth>
  __device__ void subtract(const T* a, const T* b) {
    struct alignas(16) Run {
      std::array<T, few> each;
    };
    std::array<T, few * few> sums{};
#pragma unroll 8
    for (int k = 0; k < Depth; ++k) {
      const Run left = *reinterpret_cast<const Run*>(a + k * pitch<T> + first_row());
      const Run right = *reinterpret_cast<const Run*>(b + k * pitch<T> + first_column());
#pragma unroll
      for (int e = 0; e < few * few; ++e)
        sums[e] = minus_product(sums[e], left.each[e % few], conjugate(right.each[e / few]));
    }
#pragma unroll
    for (int e = 0; e < few * few; ++e) c_[e] += sums[e];
  }

 private:
  static constexpr int few = 4;
  // Shared memory serves a 16-byte load twice as fast if neighbouring lanes, or next neighbours, share it.
  __device__ static int first_row() { return warp_row() + lane_index() / 2 % 8 * few; }
  __device__ static int first_column() {
    return warp_column() + (lane_index() / 16 * 2 + lane_index() % 2) * few;
  }

  std::array<T, few * few> c_;
};

/// C += A B on FP64 tensor cores, for a C of 16 × 8 and a depth of 4. Lane 4 g + t holds A(g, t) and
/// A(g + 8, t), B(t, g), and the columns 2 t and 2 t + 1 of C's rows g and g + 8.
__device__ inline void add_on_tensor_cores(std::array<double, 4>& c, double upper, double lower, double b) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(upper), "d"(lower), "d"(b));
#else
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[2 * half]), "+d"(c[2 * half + 1])
        : "d"(half == 0 ? upper : lower), "d"(b));
  }
#endif
}

/// A tile in double precision, on tensor cores. A warp holds 2 × 2 fragments of 16 × 8, with real and
/// imaginary parts apart.
template <class T>
class DoubleTile {
 public:
  template <class Action>
  __device__ void for_each(const Action& action) {
#pragma unroll
    for (int f = 0; f < fragments; ++f) {
#pragma unroll
      for (int e = 0; e < 4; ++e) {
        T element = c_[0][f][e];
        if constexpr (is_complex<T>) element.im = c_[1][f][e];
        action(element, warp_row() + f % 2 * 16 + e / 2 * 8 + lane_index() / 4,
               warp_column() + f / 2 * 8 + lane_index() % 4 * 2 + e % 2);
        c_[0][f][e] = real_part(element);
        if constexpr (is_complex<T>) c_[1][f][e] = element.im;
      }
    }
  }

  template <int Depth>
  __device__ void subtract(const T* a, const T* b) {
    const int own = lane_index() % 4 * pitch<T> + lane_index() / 4;
#pragma unroll
    for (int k = 0; k < Depth; k += 4) {
      const T* rows = a + k * pitch<T> + own + warp_row();
      const T* columns = b + k * pitch<T> + own + warp_column();
      const std::array<T, 4> left{rows[0], rows[8], rows[16], rows[24]};
      const std::array<T, 2> right{-conjugate(columns[0]), -conjugate(columns[8])};
#pragma unroll
      for (int f = 0; f < fragments; ++f) {
        const T upper = left[f % 2 * 2];
        const T lower = left[f % 2 * 2 + 1];
        const T factor = right[f / 2];
        add_on_tensor_cores(c_[0][f], real_part(upper), real_part(lower), real_part(factor));
        if constexpr (is_complex<T>) {
          add_on_tensor_cores(c_[1][f], upper.re, lower.re, factor.im);
          add_on_tensor_cores(c_[0][f], upper.im, lower.im, -factor.im);
          add_on_tensor_cores(c_[1][f], upper.im, lower.im, factor.re);
        }
      }
    }
  }

 private:
  static constexpr int fragments = 4;

  std::array<std::array<std::array<double, 4>, fragments>, parts<T>> c_{};
};

template <class T>
using Tile = std::conditional_t<std::is_same_v<T, Single<T>>, SingleTile<T>, DoubleTile<T>>;

/// The columns of a slice. The registers must hold two slices beside the tile.
template <class T>
inline constexpr int depth = is_complex<T> ? 16 : 32;

/// C -= A Bᴴ over some columns of both, which are whole slices. `shared` has room for two slices.
template <class T>
__device__ void subtract_slices(Tile<T>& c, Operand<T> a, Operand<T> b, Range columns, T* shared) {
  T* left = shared;
  T* right = left + depth<T> * pitch<T>;
  Slice<T, depth<T>> of_a(a.block, columns.begin);
  Slice<T, depth<T>> of_b(b.block, columns.begin);
  of_a.load(a.block.column_step);
  of_b.load(b.block.column_step);
#pragma unroll 1
  for (Index next = columns.begin + depth<T>; next <= columns.end; next += depth<T>) {
    of_a.store(a.block.by_rows(), a.conjugated, left);
    of_b.store(b.block.by_rows(), b.conjugated, right);
    __syncthreads();
    if (next < columns.end) {
      of_a.load(a.block.column_step);
      of_b.load(b.block.column_step);
    }
    if (warp_column() < b.block.rows) c.template subtract<depth<T>>(left, right);
    __syncthreads();
  }
}

}  // namespace felsic::detail::gpu::tiles
