// Left-looking tile algorithms (Buttari, Langou, Kurzak and Dongarra, 2009) for X Lᴴ = A, in one launch:
//
//   X(i, j) = (A(i, j) - Σ X(i, k) L(j, k)ᴴ) L(j, j)⁻ᴴ   over k < j.
//
// With a given L that is a triangular solve. It is Cholesky's factorization if L is the top of X itself, and
// each diagonal tile is factored in place of solved.
//
// A thread block owns one tile, and subtracts each product as soon as other blocks have finished its
// operands. So later columns are updated while a diagonal tile is factored, which is a look-ahead as deep as
// the GPU has room for. An atomic ticket deals the tiles out by columns in the order that blocks start, so a
// block waits only for blocks that have started, and cannot deadlock.
#include "dense/cuda/tile_solve.hpp"

#include "core/cuda/shared_memory.cuh"
#include "dense/cuda/install.hpp"
#include "dense/cuda/tile_product.cuh"

namespace felsic::detail::gpu {
namespace tiles {

/// On each multiprocessor. With two, Cholesky in double precision would spill registers in its diagonal
/// tiles.
template <class T, bool Factors>
inline constexpr int resident_blocks = for_precision<T>(Factors ? 2 : 3, Factors ? 1 : 2, 2, 1);

template <class T>
struct Problem {
  Block<T> x;
  Operand<T> l;
  bool unit_diagonal;
  /// Only for Cholesky.
  Pivots pivots;
};

/// A block's shared memory. `operands` holds two slices during the products, and then L(j, j).
template <class T>
struct Room {
  SharedArray<T, side * pitch<T>> operands;
  SharedArray<T, strip * pitch<T>> unsolved;
  SharedArray<T, strip * pitch<T>> solved;
  int message;
};

/// Slot i of the mailbox counts the finished tiles in row i, which finish from left to right.
struct RowCounts {
  Mailbox mail;

  /// Waits until both rows have more than `known`, and returns how many both have.
  __device__ int wait(Index first, Index second, int known, int& message) const {
    if (warp_index() == 0) {
      int count = 0;
      while (count <= known)
        count = __reduce_min_sync(whole_warp, acquire(lane_index() == 0 ? first : second));
      if (lane_index() == 0) message = count;
    }
    __syncthreads();
    return message;
  }
  /// 0 until the row's first tile is announced.
  [[nodiscard]] __device__ int acquire(Index row) const {
    std::uint64_t tagged = 0;
    asm volatile("ld.acquire.gpu.global.u64 %0, [%1];" : "=l"(tagged) : "l"(mail.words + row) : "memory");
    return tagged >> 32 == mail.first_tag ? static_cast<int>(tagged) : 0;
  }
  __device__ void announce(Index row, int count) const {
    __syncthreads();
    if (threadIdx.x != 0) return;
    asm volatile("fence.acq_rel.gpu;" : : : "memory");
    post(mail, row, 0, count);
  }
};

/// Loads a lower triangle, with reciprocals on its diagonal so that substitution need not divide.
template <class T>
__device__ void load_triangle(Operand<T> l, bool unit_diagonal, T* to) {
  const int order = static_cast<int>(l.block.columns);
  const int t = static_cast<int>(threadIdx.x);
  const T pivot = t < order && !unit_diagonal ? load_fresh(l.block(t, t)) : T(1);
  std::array<T, side * side / threads> below;
  for_each_in_slice<side>(l.block.by_rows(), [&](int number, int i, int k) {
    below[number] = k < i && i < order ? load_fresh(l.block(i, k)) : T(0);
  });
  if (t < side) to[t * pitch<T> + t] = conjugate_if(l.conjugated, reciprocal(pivot));
  for_each_in_slice<side>(l.block.by_rows(), [&](int number, int i, int k) {
    if (k != i) to[k * pitch<T> + i] = conjugate_if(l.conjugated, below[number]);
  });
}

/// Substitution in the strip that begins at column `first`. A thread holds a whole row.
template <class T>
__device__ void solve_strip(Room<T>& room, int first) {
  const int i = static_cast<int>(threadIdx.x);
  if (i >= side) return;
  const T* l = &room.operands[first * pitch<T> + first];
  std::array<T, strip> row;
#pragma unroll
  for (int j = 0; j < strip; ++j) row[j] = room.unsolved[j * pitch<T> + i];
#pragma unroll
  for (int j = 0; j < strip; ++j) {
    row[j] = row[j] * conjugate(l[j * pitch<T> + j]);
#pragma unroll
    for (int k = j + 1; k < strip; ++k)
      row[k] = minus_product(row[k], row[j], conjugate(l[j * pitch<T> + k]));
  }
#pragma unroll
  for (int j = 0; j < strip; ++j) room.solved[j * pitch<T> + i] = row[j];
}

/// 1 / √x. CUDA's own for doubles has a branch, across which the compiler overlaps no other work. This one
/// takes a cubic step from the hardware's 20 bits, which do not reach to subnormal numbers.
__device__ inline float inverse_root(float x) { return rsqrtf(x); }
__device__ inline double inverse_root(double x) {
  const bool is_tiny = x < 0x1p-1000;
  x = is_tiny ? x * 0x1p200 : x;
  double y = 0;
  asm("rsqrt.approx.ftz.f64 %0, %1;" : "=d"(y) : "d"(x));
  const double error = std::fma(-x * y, y, 1.0);
  y = is_tiny ? y * 0x1p100 : y;
  return std::fma(std::fma(0.375, error, 0.5), error * y, y);
}

/// Cholesky of a diagonal tile's strip, whose first `width` columns exist. A lane holds a whole row. Every
/// warp has the strip's top square in its lower lanes, and factors it redundantly, so the warps need no
/// barrier. A pivot that is not positive is left on the diagonal.
template <class T>
__device__ void factor_strip(Room<T>& room, int first, int width, Pivots pivots) {
  const bool on_top = lane_index() < strip;
  const int wanted = first + lane_index() + (on_top ? 0 : warp_index() * strip);
  if (warp_index() > 0 && first + (warp_index() + 1) * strip >= side) return;
  const int i = smaller(wanted, side - 1);
  std::array<T, strip> row;
#pragma unroll
  for (int j = 0; j < strip; ++j) row[j] = room.unsolved[j * pitch<T> + i];
  Real<T> own_pivot = 1;
  Real<T> pivot = from_lane(real_part(row[0]), 0);
#pragma unroll
  for (int j = 0; j < strip; ++j) {
    if (lane_index() == j) own_pivot = pivot;
    row[j] = row[j] * inverse_root(pivot);
    // The next pivot's lane needs nothing from the others, so its shuffle goes first.
    if (j + 1 < strip)
      pivot = from_lane(real_part(minus_product(row[j + 1], row[j], conjugate(row[j]))), j + 1);
#pragma unroll
    for (int k = j + 1; k < strip; ++k)
      row[k] = minus_product(row[k], row[j], conjugate(from_lane(row[j], k)));
  }
  if (wanted == i && (!on_top || warp_index() == 0)) {
#pragma unroll
    for (int j = 0; j < strip; ++j) room.solved[j * pitch<T> + i] = row[j];
  }
  if (warp_index() > 0) return;
  if (on_top) room.solved[lane_index() * pitch<T> + i] = T(own_pivot > 0 ? std::sqrt(own_pivot) : own_pivot);
  const unsigned failed = __ballot_sync(whole_warp, lane_index() < width && !(own_pivot > 0));
  if (failed != 0 && lane_index() == 0)
    atomicCAS(pivots.first_zero, 0,
              static_cast<int>(pivots.first_number) + __ffs(static_cast<int>(failed)) - 1);
}

/// Finishes a tile from left to right, a strip at a time, and writes it to `x`.
template <class T>
__device__ void finish_tile(Tile<T>& c, Block<T> x, bool is_diagonal, Pivots pivots, Room<T>& room) {
  const int height = static_cast<int>(x.rows);
  const int width = static_cast<int>(x.columns);
#pragma unroll 1
  for (int first = 0; first < width; first += strip) {
    if (warp_column() == first)
      c.for_each([&](T& element, int i, int j) { room.unsolved[(j - first) * pitch<T> + i] = element; });
    __syncthreads();
    if (is_diagonal)
      factor_strip(room, first, width - first, pivots.from(first));
    else
      solve_strip(room, first);
    __syncthreads();
    const T* solved = &room.solved[0];
    if (warp_column() > first)
      c.template subtract<strip>(solved, is_diagonal ? solved : &room.operands[first * pitch<T>]);
    for_each_in_slice<strip>(x.by_rows(), [&](int /*number*/, int i, int k) {
      if (i < height && first + k < width && (!is_diagonal || first + k <= i))
        x(i, first + k) = solved[k * pitch<T> + i];
    });
  }
}

template <class T, bool Factors>
__global__ void __launch_bounds__(threads, resident_blocks<T, Factors>)
    solve_tiles(Problem<T> problem, RowCounts counts, unsigned* tickets) {
  Room<T>& room = *dynamic_shared<Room<T>>();
  __shared__ unsigned ticket;
  await_previous_kernel();
  if (threadIdx.x == 0) ticket = atomicInc(tickets, gridDim.x - 1);
  __syncthreads();
  const Block<T> x = problem.x;
  const auto tile_rows = static_cast<int>(divide_up(x.rows, side));
  int i = static_cast<int>(ticket);
  int j = Factors ? 0 : i / tile_rows;
  i -= j * tile_rows;
  // Cholesky's column j begins at its diagonal tile.
  while (i >= tile_rows) i += ++j - tile_rows;
  // After an earlier launch has met a pivot that is not positive, the rest is of no use.
  if (Factors) {
    const int failed = load_fresh(*problem.pivots.first_zero);
    if (failed != 0 && failed < problem.pivots.first_number) return;
  }

  const Range rows = tile_at(i, x.rows);
  const Range columns = tile_at(j, x.columns);
  const Block<T> own = x(rows, columns);
  const bool is_diagonal = Factors && i == j;
  Tile<T> c;
  c.for_each([&](T& element, int r, int k) {
    element = r < own.rows && k < own.columns && (!is_diagonal || k <= r) ? own(r, k) : T(0);
  });
  const Operand<T> l(problem.l.block.rows_in(columns), problem.l.conjugated);
  int ready = 0;
  for (int done = 0; done < j; done = ready) {
    ready = counts.wait(i, Factors ? j : i, done, room.message);
    subtract_slices<T>(c, In<T>(x.rows_in(rows)), l, {Index{done} * side, Index{ready} * side},
                       &room.operands[0]);
  }
  if (!is_diagonal) {
    if (Factors) counts.wait(j, j, j, room.message);
    load_triangle<T>({l.block.columns_in(columns), l.conjugated}, problem.unit_diagonal, &room.operands[0]);
  }
  finish_tile(c, own, is_diagonal, problem.pivots.from(columns.begin), room);
  counts.announce(i, j + 1);
}

template <bool Factors, class T>
void launch_tiles(Stream& stream, const Problem<T>& problem) {
  const Index rows = divide_up(problem.x.rows, side);
  const Index columns = divide_up(problem.x.columns, side);
  const Index above_diagonal = Factors ? columns * (columns - 1) / 2 : 0;
  allow_most_shared_memory(stream, solve_tiles<T, Factors>);
  launch(stream, early({rows * columns - above_diagonal, threads, Together::none, sizeof(Room<T>)}),
         solve_tiles<T, Factors>, problem, RowCounts{cuda(stream).mailbox(rows, 1)},
         cuda(stream).counters(1));
}

template <class T>
struct CudaCholesky final : CholeskyPanel<T> {
  void factor(Stream& stream, Block<T> a, Pivots pivots) const override {
    launch_tiles<true, T>(stream, {a, a, false, pivots});
  }
};

}  // namespace tiles

// L X = B is Xᵀ L̄ᴴ = Bᵀ.
template <class T>
void substitute_by_tiles(Stream& stream, Operand<T> lower, bool unit_diagonal, Block<T> b) {
  tiles::launch_tiles<false, T>(stream,
                                {b.transposed(), {lower.block, !lower.conjugated}, unit_diagonal, {}});
}

#define FELSIC_INSTANTIATE(T) template void substitute_by_tiles(Stream&, Operand<T>, bool, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

void install_cholesky(DenseKernels& table) { install_in_each_precision<tiles::CudaCholesky>(table); }

}  // namespace felsic::detail::gpu
