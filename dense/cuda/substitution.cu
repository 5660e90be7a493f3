// Forward substitution by tiles. An upper triangle is a lower one read from its end.
#include "core/cuda/launch.cuh"
#include "dense/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace {

constexpr int threads = 256;
constexpr int warps = threads / warp_size;
/// Right-hand sides that share each element read from the triangle.
constexpr int together = 4;

template <class T>
constexpr int rows_per_lane = sizeof(T) <= 8 ? 2 : 1;
template <class T>
constexpr int side = rows_per_lane<T> * warp_size;

/// Lane l holds rows l and l + 32.
template <class T>
using WarpColumn = std::array<T, rows_per_lane<T>>;

/// A tile on the diagonal, by columns, with the reciprocals of its diagonal.
template <class T>
struct DiagonalTile {
  static constexpr int pitch = side<T> + 1;
  SharedArray<T, pitch * side<T>> elements;

  __device__ void load(Operand<T> a, bool unit_diagonal) {
    const bool by_rows = a.block.by_rows();
    std::array<T, side<T> * side<T> / threads> values;
    const auto for_each_element = [&](auto&& action) {
#pragma unroll
      for (int k = 0; k < side<T> * side<T> / threads; ++k) {
        const int along = static_cast<int>(threadIdx.x) % side<T>;
        const int across = (static_cast<int>(threadIdx.x) + k * threads) / side<T>;
        action(values[k], by_rows ? across : along, by_rows ? along : across);
      }
    };
    for_each_element([&](T& value, int i, int j) { value = i < a.block.rows && j < i ? a(i, j) : T(0); });
    const int t = static_cast<int>(threadIdx.x);
    if (t < side<T>)
      elements[t * pitch + t] = unit_diagonal || t >= a.block.rows ? T(1) : reciprocal(a(t, t));
    for_each_element([&](T value, int i, int j) {
      if (i != j) elements[j * pitch + i] = value;
    });
  }

  template <std::size_t Columns>
  __device__ void solve(int rows, std::array<WarpColumn<T>, Columns>& x) {
#pragma unroll
    for (int half = 0; half < rows_per_lane<T>; ++half) {
      const int steps = smaller(warp_size, rows - half * warp_size);
#pragma unroll 4
      for (int owner = 0; owner < steps; ++owner) {
        const T* column = &elements[(half * warp_size + owner) * pitch];
        const T inverse = column[half * warp_size + owner];
#pragma unroll
        for (WarpColumn<T>& one : x) {
          const T solved = from_lane(one[half], owner) * inverse;
          const T next = minus_product(one[half], column[half * warp_size + lane_index()], solved);
          one[half] = lane_index() > owner ? next : lane_index() == owner ? solved : one[half];
          if (half + 1 < rows_per_lane<T>) {
            one.back() = minus_product(one.back(), column[warp_size + lane_index()], solved);
          }
        }
      }
    }
  }
};

/// For a triangle of one tile. Each warp takes a few columns of B.
template <class T>
__global__ void __launch_bounds__(threads) solve_tile(Operand<T> a, bool unit_diagonal, Block<T> b) {
  __shared__ DiagonalTile<T> tile;
  std::array<WarpColumn<T>, together> x{};
  const Index first = (Index{blockIdx.x} * warps + warp_index()) * together;
  const auto for_each_element = [&](auto&& action) {
#pragma unroll
    for (int j = 0; j < together; ++j) {
#pragma unroll
      for (int half = 0; half < rows_per_lane<T>; ++half) {
        const int i = half * warp_size + lane_index();
        if (i < b.rows && first + j < b.columns) action(x[j][half], b(i, first + j));
      }
    }
  };
  for_each_element([](T& held, T stored) { held = stored; });
  tile.load(a, unit_diagonal);
  __syncthreads();
  if (first < b.columns) tile.solve(static_cast<int>(b.rows), x);
  for_each_element([](T held, T& stored) { stored = held; });
}

/// Threads that share a row of a tile.
constexpr int team = threads / warp_size;

/// Tiles of x for a group of right-hand sides, in shared memory.
template <class T>
using SharedTile = SharedArray<T, side<T> * together>;

/// sums -= A x for the whole tiles of a band of rows, each as soon as its part of x has been posted.
template <class T>
__device__ void subtract_band(In<T> band, bool conjugated, const Mailbox& mail, Index first_value,
                              int columns, std::array<WarpColumn<T>, together>& sums) {
  __shared__ std::array<SharedTile<T>, 2> inbox;
  constexpr int each = side<T> / team;
  const int t = static_cast<int>(threadIdx.x);
  const int tiles = static_cast<int>(band.columns / side<T>);
  for (int tile = 0; tile < tiles; ++tile) {
    std::array<std::array<T, each>, rows_per_lane<T>> elements;
#pragma unroll
    for (int r = 0; r < rows_per_lane<T>; ++r) {
      const T* row =
          &band(smaller<Index>(t / team * rows_per_lane<T> + r, band.rows - 1), tile * side<T> + t % team);
#pragma unroll
      for (int k = 0; k < each; ++k)
        elements[r][k] = conjugate_if(conjugated, row[k * team * band.column_step]);
    }
    SharedTile<T>& x = inbox[tile % 2];
    if (t < side<T> * columns) {
      // Bands whose turn is far off ask less often, which leaves the way clear for the next.
      const unsigned pause = tiles - tile > 2 ? 400 : 0;
      const Index value = first_value + Index{tile} * side<T> * together + t;
      x[t % side<T> * together + t / side<T>] = collect_value<T>(mail, value, 0, pause);
    } else if (t < side<T> * together) {
      x[t % side<T> * together + t / side<T>] = T(0);
    }
    __syncthreads();
#pragma unroll
    for (int k = 0; k < each; ++k) {
#pragma unroll
      for (int j = 0; j < together; ++j) {
        const T value = x[(k * team + t % team) * together + j];
#pragma unroll
        for (int r = 0; r < rows_per_lane<T>; ++r)
          sums[j][r] = minus_product(sums[j][r], elements[r][k], value);
      }
    }
  }
}

/// For a larger triangle, in one launch. A thread block takes one band of rows for a group of right-hand
/// sides, and posts its part of x to the bands below. Bands are handed out in the order that blocks start, so
/// a block only ever waits for one that is running.
template <class T>
__global__ void __launch_bounds__(threads, sizeof(T) == 4 ? 4 : 2)
    solve_chain(In<T> a, bool conjugated, bool unit_diagonal, Block<T> all, Mailbox mail, unsigned* tickets) {
  __shared__ DiagonalTile<T> tile;
  __shared__ SharedTile<T> remainders;
  __shared__ unsigned ticket;
  const int t = static_cast<int>(threadIdx.x);
  if (t == 0) ticket = atomicInc(tickets, gridDim.x - 1);
  __syncthreads();
  const auto groups = static_cast<unsigned>(divide_up(all.columns, together));
  const Index group = ticket % groups;
  const Index first_row = Index{ticket / groups} * side<T>;
  const Range rows{first_row, smaller(first_row + side<T>, a.rows)};
  const Block<T> b = all(rows, {group * together, smaller((group + 1) * together, all.columns)});
  const Index first_value = group * round_up(a.rows, side<T>) * together;
  tile.load({a(rows, rows), conjugated}, unit_diagonal);
  std::array<WarpColumn<T>, 1> x{};
#pragma unroll
  for (int half = 0; half < rows_per_lane<T>; ++half) {
    const int i = half * warp_size + lane_index();
    if (i < b.rows && warp_index() < b.columns) x[0][half] = b(i, warp_index());
  }

  std::array<WarpColumn<T>, together> sums{};
  subtract_band<T>(a(rows, {0, first_row}), conjugated, mail, first_value, static_cast<int>(b.columns), sums);
#pragma unroll
  for (int j = 0; j < together; ++j) {
#pragma unroll
    for (int r = 0; r < rows_per_lane<T>; ++r) {
      const T sum = sum_among<team>(sums[j][r]);
      if (t % team == 0) remainders[j * side<T> + t / team * rows_per_lane<T> + r] = sum;
    }
  }
  __syncthreads();
  if (warp_index() >= b.columns) return;

  const int first_own = warp_index() * side<T> + lane_index();
#pragma unroll
  for (int half = 0; half < rows_per_lane<T>; ++half) x[0][half] += remainders[first_own + half * warp_size];
  tile.solve(static_cast<int>(b.rows), x);
#pragma unroll
  for (int half = 0; half < rows_per_lane<T>; ++half) {
    const int i = half * warp_size + lane_index();
    post_value(mail, first_value + first_row * together + first_own + half * warp_size, 0, x[0][half]);
    if (i < b.rows) b(i, warp_index()) = x[0][half];
  }
}

template <class T>
Block<T> upside_down(Block<T> a) {
  return {&a(a.rows - 1, 0), a.rows, a.columns, -a.row_step, a.column_step, a.by_rows()};
}

template <class T>
struct CudaSubstitution final : Substitution<T> {
  void solve(Stream& stream, Triangle<T> triangle, Block<T> b) const override {
    if (b.empty()) return;
    In<T> a = triangle.block;
    if (!triangle.is_lower) {
      a = upside_down(upside_down(a).transposed()).transposed();
      b = upside_down(b);
    }
    if (b.rows <= side<T>) {
      return launch(stream, {divide_up(b.columns, warps * together), threads}, solve_tile<T>,
                    Operand<T>(a, triangle.conjugated), triangle.unit_diagonal, b);
    }
    const Index blocks = divide_up(b.rows, side<T>) * divide_up(b.columns, together);
    const Mailbox mail = cuda(stream).mailbox(blocks * side<T> * together * words_in<T>, 1);
    launch(stream, {blocks, threads}, solve_chain<T>, a, triangle.conjugated, triangle.unit_diagonal, b, mail,
           cuda(stream).counters(1));
  }
};

}  // namespace

void install_substitution(DenseKernels& table) { install_in_each_precision<CudaSubstitution>(table); }

}  // namespace felsic::detail::gpu
