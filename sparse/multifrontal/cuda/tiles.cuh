// Matrix products and triangular solves that one thread block does on matrices in global memory. All its
// threads must call them, and each ends with a barrier, so that the next may read the result.
#pragma once

#include "core/cuda/launch.cuh"
#include "dense/operands.hpp"

namespace felsic::detail::gpu::tiles {

inline constexpr int threads = 256;
inline constexpr int warps = threads / warp_size;
/// The panel width of the blocked factorizations and triangular solves.
inline constexpr int step = warp_size;
/// A product is formed in patches of `patch_rows` rows. Lane l holds the rows l, l + 32 and so on, so that
/// accesses to C coalesce, and each warp holds some adjacent columns.
inline constexpr int rows_per_lane = 4;
inline constexpr int patch_rows = rows_per_lane * warp_size;

/// `Lines` rows and `depth` columns of an operand of a product. They are staged in registers on their way to
/// shared memory, so that the next slab can be loaded while this one is multiplied.
template <class T, int Lines>
struct Slab {
  static constexpr int depth = sizeof(T) == 4 ? 16 : 8;
  static constexpr int each = Lines * depth / threads;
  /// The padding keeps each column aligned to 16 bytes, and spreads a row over the banks of shared memory.
  static constexpr int pitch = Lines + 16 / sizeof(T);
  using Shared = SharedArray<T, pitch * depth>;

  std::array<T, each> held;

  /// Calls `visit(held element, row, column)`, with adjacent threads on adjacent memory.
  template <class Visit>
  __device__ void for_each(bool by_rows, const Visit& visit) {
#pragma unroll
    for (int k = 0; k < each; ++k) {
      const int element = static_cast<int>(threadIdx.x) + k * threads;
      visit(held[k], by_rows ? element / depth : element % Lines,
            by_rows ? element % depth : element / Lines);
    }
  }
  template <class Source>
  __device__ void load(const Source& a, int first_column) {
    for_each(a.block.by_rows(), [&](T& value, int i, int k) {
      value = i < a.block.rows && first_column + k < a.block.columns ? a(i, first_column + k) : T(0);
    });
  }
};

/// Adjacent elements of shared memory, aligned so that vector loads can read them.
template <class T, int Count>
struct alignas(16) Run {
  std::array<T, Count> values;
};

/// C -= A Bᵀ, for a C of at most `patch_rows` rows and `Columns` columns. Each thread keeps its part of the
/// product in registers, while slabs of A and B pass through shared memory. B is an `Operand` or a `TimesD`.
template <int Columns, class T, class B>
__device__ void subtract_patch(Block<T> c, const Operand<T>& a, const B& b) {
  constexpr int own_columns = Columns / warps;
  using Left = Slab<T, patch_rows>;
  using Right = Slab<T, Columns>;
  __shared__ typename Left::Shared lefts;
  __shared__ typename Right::Shared rights;
  Left left;
  Right right;
  std::array<std::array<T, rows_per_lane>, own_columns> sums{};
  const int first_column = warp_index() * own_columns;
  left.load(a, 0);
  right.load(b, 0);
  for (int done = 0; done < a.block.columns; done += Left::depth) {
    // Each lane's rows are stored next to each other, so that vector loads fetch them.
    left.for_each(a.block.by_rows(), [&](T value, int i, int k) {
      lefts[k * Left::pitch + i % warp_size * rows_per_lane + i / warp_size] = value;
    });
    right.for_each(b.block.by_rows(), [&](T value, int j, int k) { rights[k * Right::pitch + j] = value; });
    __syncthreads();
    if (done + Left::depth < a.block.columns) {
      left.load(a, done + Left::depth);
      right.load(b, done + Left::depth);
    }
    if (first_column < c.columns) {
#pragma unroll
      for (int k = 0; k < Left::depth; ++k) {
        const auto x =
            reinterpret_cast<Run<T, rows_per_lane>&>(lefts[k * Left::pitch + lane_index() * rows_per_lane])
                .values;
        const auto y = reinterpret_cast<Run<T, own_columns>&>(rights[k * Right::pitch + first_column]).values;
#pragma unroll
        for (int j = 0; j < own_columns; ++j) {
#pragma unroll
          for (int r = 0; r < rows_per_lane; ++r) sums[j][r] = minus_product(sums[j][r], x[r], y[j]);
        }
      }
    }
    __syncthreads();
  }
  // All loads of C come before any store, since the compiler must assume that they alias and would serialize
  // them.
  const auto for_each_own = [&](const auto& visit) {
#pragma unroll
    for (int j = 0; j < own_columns; ++j) {
#pragma unroll
      for (int r = 0; r < rows_per_lane; ++r) {
        const int i = r * warp_size + lane_index();
        if (i < c.rows && first_column + j < c.columns) visit(sums[j][r], c(i, first_column + j));
      }
    }
  };
  for_each_own([](T& sum, T stored) { sum += stored; });
  for_each_own([](T sum, T& stored) { stored = sum; });
  __syncthreads();
}

/// C -= A B, for a C of at most `step` columns.
template <class T>
__device__ __noinline__ void subtract_step(Block<T> c, In<T> a, Operand<T> b) {
  for (Index first = 0; first < c.rows && a.columns > 0; first += patch_rows) {
    const Range rows{first, smaller(first + patch_rows, c.rows)};
    subtract_patch<step>(c.rows_in(rows), Operand<T>(a.rows_in(rows)),
                         Operand<T>(b.block.transposed(), b.conjugated));
  }
}

/// The `step` × `step` workspace in shared memory. All its users share one, since in complex double precision
/// two would exceed the limit on static shared memory.
template <class T>
__device__ SharedArray<T, step * step>& shared_square() {
  __shared__ SharedArray<T, step * step> square;
  return square;
}

/// The triangular solve X = X U⁻¹, for an X of at most `step` columns. The rows of X are independent, so a
/// thread holds one in registers, and all read U from shared memory.
template <class T>
__device__ __noinline__ void divide_step(Block<T> x, Operand<T> u, bool unit_diagonal) {
  // Line k holds row k of U from its diagonal on, with the diagonal element inverted, and then zeros.
  auto& lines = shared_square<T>();
  const int width = static_cast<int>(x.columns);
  for (int k = warp_index(); k < width; k += warps) {
    const int j = k + lane_index();
    lines[k * step + lane_index()] = j >= width      ? T(0)
                                     : j > k         ? u(k, j)
                                     : unit_diagonal ? T(1)
                                                     : reciprocal(u(k, k));
  }
  __syncthreads();
  for (Index i = threadIdx.x; i < x.rows; i += threads) {
    std::array<T, step> row;
#pragma unroll
    for (int j = 0; j < step; ++j) row[j] = j < width ? x(i, j) : T(0);
    // Each turn shifts the row by one place, so that the array is indexed by constants and stays in
    // registers.
#pragma unroll 1
    for (int k = 0; k < width; ++k) {
      const T solved = row[0] * lines[k * step];
      x(i, k) = solved;
#pragma unroll
      for (int j = 1; j < step; ++j) row[j - 1] = minus_product(row[j], solved, lines[k * step + j]);
    }
  }
  __syncthreads();
}

/// One step of the left-looking solve X = X U⁻¹: finishes the columns `current`, given the earlier ones.
template <class T>
__device__ void divide_columns(Block<T> x, const Triangle<T>& u, Range current) {
  const Range done{0, current.begin};
  subtract_step<T>(x.columns_in(current), x.columns_in(done),
                   Operand<T>(u.block(done, current), u.conjugated));
  divide_step(x.columns_in(current), Operand<T>(u.block(current, current), u.conjugated), u.unit_diagonal);
}

}  // namespace felsic::detail::gpu::tiles
