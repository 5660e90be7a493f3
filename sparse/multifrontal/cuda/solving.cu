// The GPU's sweep of strips, in one launch. Each thread block takes the next strip of the list, streams its
// tiles through shared memory, and waits for each value that it needs from another strip. This is
// synchronization-free substitution (Liu, Li, Hogg, Duff and Vinter, 2016), with the values as their own
// flags.
//
// No block waits forever: it needs only strips that were taken before its own, by blocks that are running.
#include <cuda_pipeline.h>

#include "core/cuda/shared_memory.cuh"
#include "sparse/multifrontal/cuda/awaited_values.cuh"
#include "sparse/multifrontal/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace strips {

static_assert(strip_rows == warp_size);

/// A square of the trapezoid in shared memory. It is stored as L lies in the device's memory, by columns
/// upwards and by rows downwards, since a copy that transposes is slower. The odd pitch avoids bank
/// conflicts, whichever way it is filled or read.
constexpr int pitch = warp_size + 1;
template <bool Upwards>
__device__ constexpr int offset_of(int row, int column) {
  return Upwards ? column * pitch + row : row * pitch + column;
}
template <class T>
using Square = SharedArray<T, pitch * warp_size>;

/// Starts to copy a piece of the factors, with the lanes along its contiguous direction. Warps take turns at
/// its lines.
template <class T, bool Upwards>
__device__ void start_copy(const In<T>& piece, T* to, int warp, int warps) {
  const bool by_rows = piece.by_rows();
  if (lane_index() >= (by_rows ? piece.columns : piece.rows)) return;
  const int lines = static_cast<int>(by_rows ? piece.rows : piece.columns);
  const Index from_step = by_rows ? piece.row_step : piece.column_step;
  const int to_step = by_rows == Upwards ? 1 : pitch;
  const T* from = piece.data + lane_index() + warp * from_step;
  to += lane_index() * (by_rows == Upwards ? pitch : 1) + warp * to_step;
  if (lines == warp_size && warps == 1) {
#pragma unroll
    for (int k = 0; k < warp_size; ++k, from += from_step)
      __pipeline_memcpy_async(to + k * to_step, from, sizeof(T));
    return;
  }
#pragma unroll 4
  for (int k = warp; k < lines; k += warps, to += warps * to_step, from += warps * from_step)
    __pipeline_memcpy_async(to, from, sizeof(T));
}

/// With many right-hand sides, up to `most_warps` warps share a strip's tiles, and each takes `shared_width`.
constexpr int most_warps = 4;
constexpr int shared_width = 4;

/// A thread block's work on one strip. A warp takes `Width` right-hand sides, and a lane holds one row of
/// them.
template <class T, int Width, bool Upwards>
class StripWork {
 public:
  __device__ StripWork(const StripSweep<T>& sweep, Tile strip, int group)
      : s_(sweep),
        front_(sweep.fronts.fronts[strip.front]),
        first_(strip.first),
        first_column_((group * warps() + warp()) * Width),
        width_(is_shared ? smaller(Width, static_cast<int>(sweep.x.columns) - first_column_) : Width) {
    s_.upwards = Upwards;
    tiles_ = static_cast<int>(divide_up(s_.columns_of(front_, first_).size(), warp_size));
  }

  // The strips of a large front form a chain, in which each waits for the one before. So all that can be done
  // without the last unknowns comes before the wait for them.
  __device__ void run() {
    const bool has_diagonal = first_ < front_.pivots;
    const int others = has_diagonal ? tiles_ - 1 : tiles_;
    if (has_diagonal) fetch(others, diagonal_square());
    if (others > 0) fetch(0, square());
    Index place = known_place(0);
    const Index own_place = has_row() ? s_.place_of(front_, first_ + lane_index()) : 0;
    start();
    if (has_diagonal) prepare_diagonal();
    for (int tile = 0; tile < others; ++tile) {
      Row known{};
      const bool is_complete = look_up(place, known);
      const Index next_place = known_place(tile + 1);
      await_tiles();
      if (!is_complete) await(place, known, tiles_ - tile);
      subtract(square(), known, static_cast<int>(columns_of(tile).size()));
      place = next_place;
      if (tile + 1 == others) break;
      sync();
      fetch(tile + 1, square());
    }
    if (has_diagonal) finish(place);
    if (has_row()) for_each_column([&](int j) { publish(&s_.x(own_place, first_column_ + j), sums_[j]); });
    sync();
  }

 private:
  using Row = std::array<T, Width>;
  static constexpr bool is_shared = Width == shared_width;
  static constexpr Index no_place = -1;
  /// The unknowns that one step of substitution finds.
  static constexpr int at_once = is_shared ? 2 : 4;

  __device__ static int warps() { return is_shared ? static_cast<int>(blockDim.x) / warp_size : 1; }
  __device__ static int warp() { return is_shared ? warp_index() : 0; }
  __device__ static void sync() { is_shared ? __syncthreads() : __syncwarp(); }

  __device__ static Square<T>& square() {
    __shared__ Square<T> tile;
    return tile;
  }
  __device__ static Square<T>& diagonal_square() {
    __shared__ Square<T> tile;
    return tile;
  }

  __device__ bool has_row() const {
    return first_ + lane_index() < (Upwards ? front_.order() : front_.pivots);
  }
  __device__ bool has_pivot() const { return first_ + lane_index() < front_.pivots; }

  /// The tiles are taken in the order in which their unknowns are found, so the diagonal one is last.
  __device__ Range columns_of(int tile) const {
    const int begin = Upwards ? tile * warp_size : first_ + (tiles_ - 1 - tile) * warp_size;
    return {begin, smaller(begin + warp_size, Upwards ? front_.pivots : front_.order())};
  }

  __device__ void fetch(int tile, Square<T>& to) const {
    s_.for_each_piece(front_, s_.rows_of(front_, first_), columns_of(tile),
                      [&](const In<T>& piece, int i, int j) {
                        start_copy<T, Upwards>(piece, &to[offset_of<Upwards>(i, j)], warp(), warps());
                      });
    __pipeline_commit();
  }
  __device__ static void await_tiles() {
    __pipeline_wait_prior(0);
    sync();
  }

  /// The row of the vectors that multiplies the lane's column of a tile, unless this strip solves for it.
  __device__ Index known_place(int tile) const {
    if (tile == tiles_) return no_place;
    const Range columns = columns_of(tile);
    const bool is_own = columns.begin == first_ && has_pivot() && !s_.multiplies;
    if (is_own || lane_index() >= columns.size()) return no_place;
    return s_.place_of(front_, static_cast<int>(columns.begin) + lane_index());
  }

  template <class Visit>
  __device__ void for_each_column(const Visit& visit) const {
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      if (j < width_) visit(j);
    }
  }

  __device__ bool peek_row(Index place, Row& row) const {
    bool complete = true;
    for_each_column([&](int j) { row[j] = peek(&s_.x(place, first_column_ + j), complete); });
    return complete;
  }
  __device__ void read_b(Index place, Row& row) const {
    for_each_column([&](int j) { row[j] = s_.b(place, first_column_ + j); });
  }
  /// Reads the row at a `known_place`, and returns false if it is still missing.
  __device__ bool look_up(Index place, Row& row) const {
    if (place == no_place) return true;
    if (!s_.multiplies) return peek_row(place, row);
    read_b(place, row);
    return true;
  }

  /// Waits for a row of x. A warp with many `tiles_left` is not on the critical path. It polls less often,
  /// which leaves that row's cache line to the warp that is.
  __device__ void await(Index place, Row& row, int tiles_left) const {
    constexpr int near = 3;
    constexpr int nanoseconds_per_tile = 200;
    constexpr int most_tiles = 10;
    while (!peek_row(place, row)) {
      if (tiles_left > near) __nanosleep(smaller(tiles_left - near, most_tiles) * nanoseconds_per_tile);
    }
  }

  __device__ void start() {
    if (!has_row()) return;
    const Index origin = s_.origin_of(front_, first_ + lane_index());
    Index row = Upwards ? s_.contributors.first[origin] : Contributors::none;
    if (has_pivot() && !s_.multiplies) read_b(origin, sums_);
    while (row != Contributors::none) {
      const Index next = s_.contributors.next[row];
      Row passed{};
      await(row, passed, tiles_ + 1);
      for_each_column([&](int j) { sums_[j] += passed[j]; });
      row = next;
    }
  }

  /// Subtracts the product of a tile's first `count` columns and the lanes' known rows.
  __device__ void subtract(Square<T>& tile, const Row& known, int count) {
    Row* rows = dynamic_shared<Row>() + warp() * warp_size;
    __syncwarp();
    rows[lane_index()] = known;
    __syncwarp();
    const auto step = [&](int k, Row& sums) {
      const T a = conjugate_if(s_.conjugated(), tile[offset_of<Upwards>(lane_index(), k)]);
      const Row x = rows[k];
#pragma unroll
      for (int j = 0; j < Width; ++j) sums[j] = minus_product(sums[j], a, x[j]);
    };
    if (count < warp_size) {
#pragma unroll 4
      for (int k = 0; k < count; ++k) step(k, sums_);
      return;
    }
    // Two sums halve the latency of a whole tile.
    Row odd{};
#pragma unroll(is_shared ? 4 : 16)
    for (int k = 0; k < warp_size; k += 2) {
      step(k, sums_);
      step(k + 1, odd);
    }
#pragma unroll
    for (int j = 0; j < Width; ++j) sums_[j] += odd[j];
  }

  __device__ int diagonal_columns() const { return static_cast<int>(columns_of(tiles_ - 1).size()); }

  /// Clears all but the triangle of the diagonal tile. For a solve it also clears the diagonal, and divides
  /// each row by its pivot, so that a step of substitution is only a multiply-add.
  __device__ void prepare_diagonal() {
    await_tiles();
    Square<T>& tile = diagonal_square();
    const int lane = lane_index();
    const int count = diagonal_columns();
    const bool divides = has_pivot() && !s_.multiplies && !s_.triangle(front_).unit_diagonal;
    scale_ = divides ? reciprocal(tile[offset_of<Upwards>(lane, lane)]) : T(1);
    sync();
    const int diagonal = s_.multiplies ? 1 : 0;
    const int begin = Upwards ? 0 : lane + 1 - diagonal;
    const int end = !has_row() ? 0 : Upwards ? smaller(lane + diagonal, count) : count;
#pragma unroll 4
    for (int k = warp(); k < round_up(count, at_once); k += warps()) {
      T& element = tile[offset_of<Upwards>(lane, k)];
      element = begin <= k && k < end ? element * scale_ : T(0);
    }
    sync();
  }

  /// Substitutes in the diagonal tile, or multiplies by it.
  __device__ void finish(Index place) {
    Square<T>& tile = diagonal_square();
    Row known{};
    if (!look_up(place, known)) await(place, known, 1);
    if (s_.multiplies) {
      subtract(tile, known, diagonal_columns());
      if (has_pivot()) for_each_column([&](int j) { sums_[j] = -sums_[j]; });
      return;
    }
    const T scale = conjugate_if(s_.conjugated(), scale_);
#pragma unroll
    for (int j = 0; j < Width; ++j) sums_[j] = has_row() ? sums_[j] * scale : known[j];
    const int steps = static_cast<int>(divide_up(diagonal_columns(), at_once));
#pragma unroll(is_shared ? 2 : 4)
    for (int step = 0; step < steps; ++step) substitute(tile, (Upwards ? step : steps - 1 - step) * at_once);
  }

  /// Every lane solves for the `at_once` unknowns from `first` on, which saves all but one round of shuffles.
  __device__ void substitute(Square<T>& tile, int first) {
    const auto index = [&](int q) { return first + (Upwards ? q : at_once - 1 - q); };
    const auto element = [&](int i, int q) {
      return conjugate_if(s_.conjugated(), tile[offset_of<Upwards>(i, index(q))]);
    };
    std::array<Row, at_once> solved;
#pragma unroll
    for (int q = 0; q < at_once; ++q) {
#pragma unroll
      for (int j = 0; j < Width; ++j) solved[q][j] = from_lane(sums_[j], index(q));
    }
#pragma unroll
    for (int q = 0; q < at_once; ++q) {
      const T own = element(lane_index(), q);
#pragma unroll
      for (int j = 0; j < Width; ++j) {
#pragma unroll
        for (int later = q + 1; later < at_once; ++later)
          solved[later][j] = minus_product(solved[later][j], element(index(later), q), solved[q][j]);
        sums_[j] = minus_product(sums_[j], own, solved[q][j]);
      }
    }
  }

  StripSweep<T> s_;
  Front front_;
  int first_;
  int tiles_;
  int first_column_;
  int width_;
  Row sums_{};
  T scale_{};
};

/// Consecutive tasks are the groups of right-hand sides of one strip, which so share its factors in the
/// cache. `tickets` counts the tasks that are taken, and ends at zero again.
template <class T, int Width, bool Upwards>
__global__ void __launch_bounds__(Width == shared_width ? most_warps * warp_size : warp_size)
    sweep_strips(const __grid_constant__ StripSweep<T> sweep, StripList list, unsigned groups,
                 unsigned* tickets) {
  __shared__ unsigned ticket;
  const unsigned tasks = static_cast<unsigned>(list.count) * groups;
  for (;;) {
    if (threadIdx.x == 0) ticket = atomicInc(tickets, tasks + gridDim.x - 1);
    __syncthreads();
    const unsigned task = ticket;
    if (task >= tasks) return;
    StripWork<T, Width, Upwards>(sweep, list.strips[task / groups], static_cast<int>(task % groups)).run();
  }
}

template <class T>
struct CudaStripSolving final : StripSolving<T> {
  // Two right-hand sides are usual, since refinement adds a column that tests for singularity.
  void sweep(Stream& stream, const StripSweep<T>& sweep, StripList list) const override {
    if (sweep.x.empty()) return;
    mark_missing(stream, sweep.x);
    if (sweep.x.columns == 1) return run<1>(stream, sweep, list);
    if (sweep.x.columns == 2) return run<2>(stream, sweep, list);
    run<shared_width>(stream, sweep, list);
  }

 private:
  template <int Width>
  static void run(Stream& stream, const StripSweep<T>& sweep, StripList list) {
    constexpr Index blocks_per_multiprocessor = 32;
    const Index all_warps = divide_up(sweep.x.columns, Width);
    const Index groups = divide_up(all_warps, most_warps);
    const auto threads = static_cast<unsigned>(divide_up(all_warps, groups) * warp_size);
    const Grid grid{
        .blocks = smaller(list.count * groups, blocks_per_multiprocessor * cuda(stream).multiprocessors()),
        .threads = threads,
        .shared_bytes = threads * Width * sizeof(T)};
    launch(stream, grid, sweep.upwards ? sweep_strips<T, Width, true> : sweep_strips<T, Width, false>, sweep,
           list, static_cast<unsigned>(groups), cuda(stream).counters(1));
  }
};

}  // namespace strips

void install_strip_solving(DirectKernels& table) {
  install_in_each_precision<strips::CudaStripSolving>(table);
}

}  // namespace felsic::detail::gpu
