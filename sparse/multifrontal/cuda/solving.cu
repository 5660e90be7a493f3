// The GPU's sweep of strips, in one launch. Each warp takes the next strip of the list, streams its tiles
// through shared memory, and waits for each value that it needs from another strip. This is
// synchronization-free substitution (Liu, Li, Hogg, Duff and Vinter, 2016), with the values as their own
// flags.
//
// No warp waits forever: it needs only strips that were taken before its own, by warps that are running.
#include <cuda_pipeline.h>

#include "core/cuda/cuda_loops.cuh"
#include "sparse/multifrontal/cuda/install.hpp"

namespace felsic::detail::gpu {
namespace strips {

static_assert(strip_rows == warp_size);

/// The bits of a real number. Before a sweep they are all ones throughout x, which marks a value as missing.
template <class T>
using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
template <class T>
inline constexpr Bits<T> missing = ~Bits<T>{0};

/// Reads what another warp may be writing. Clears `complete` if the value is still missing.
template <class T>
__device__ T peek(const T* address, bool& complete) {
  std::array<Bits<T>, parts<T>> words;
  for (int k = 0; k < parts<T>; ++k) {
    const auto* word = reinterpret_cast<const Bits<T>*>(address) + k;
    if constexpr (sizeof(Bits<T>) == 4)
      asm volatile("ld.relaxed.gpu.global.u32 %0, [%1];" : "=r"(words[k]) : "l"(word));
    else
      asm volatile("ld.relaxed.gpu.global.u64 %0, [%1];" : "=l"(words[k]) : "l"(word));
    complete &= words[k] != missing<T>;
  }
  return std::bit_cast<T>(words);
}

/// Writes a value for other warps. The mark of a missing one is a NaN, and is written as another NaN.
template <class T>
__device__ void publish(T* address, T value) {
  const auto words = std::bit_cast<std::array<Bits<T>, parts<T>>>(value);
  for (int k = 0; k < parts<T>; ++k) {
    auto* word = reinterpret_cast<Bits<T>*>(address) + k;
    const Bits<T> bits = smaller<Bits<T>>(words[k], missing<T> - 1);
    if constexpr (sizeof(Bits<T>) == 4)
      asm volatile("st.relaxed.gpu.global.u32 [%0], %1;" : : "l"(word), "r"(bits));
    else
      asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" : : "l"(word), "l"(bits));
  }
}

/// A square of the trapezoid in shared memory, stored by columns. The odd pitch avoids bank conflicts,
/// whichever way it is filled.
constexpr int pitch = warp_size + 1;
template <class T>
using Square = SharedArray<T, pitch * warp_size>;

/// Starts to copy a piece of the factors, with the lanes along its contiguous direction.
template <class T>
__device__ void start_copy(const In<T>& piece, T* to) {
  const bool by_rows = piece.by_rows();
  if (lane_index() >= (by_rows ? piece.columns : piece.rows)) return;
  const int lines = static_cast<int>(by_rows ? piece.rows : piece.columns);
  const Index from_step = by_rows ? piece.row_step : piece.column_step;
  const int to_step = by_rows ? 1 : pitch;
  const T* from = piece.data + lane_index();
  to += lane_index() * (by_rows ? pitch : 1);
#pragma unroll 8
  for (int k = 0; k < lines; ++k) __pipeline_memcpy_async(to + k * to_step, from + k * from_step, sizeof(T));
}

struct Knobs {
  unsigned near;
  unsigned each;
  unsigned most;
};

/// A warp's work on one strip, for `Width` right-hand sides. A lane holds one row.
template <class T, int Width, bool Upwards>
class StripWork {
 public:
  __device__ StripWork(const StripSweep<T>& sweep, Tile strip, int first_column, Knobs knobs)
      : s_(sweep),
        front_(sweep.fronts.fronts[strip.front]),
        first_(strip.first),
        first_column_(first_column),
        width_(Width <= 2 ? Width : smaller(Width, static_cast<int>(sweep.x.columns) - first_column)),
        knobs_(knobs) {
    s_.upwards = Upwards;
    const Range columns = s_.columns_of(front_, first_);
    tiles_ = static_cast<int>(divide_up(columns.size(), warp_size));
  }

  __device__ void run() {
    // One tile is used while the next is on its way.
    __shared__ std::array<Square<T>, 2> squares;
    fetch(0, squares[0]);
    Index place = known_place(0);
    const Index own_place = has_row() ? s_.place_of(front_, first_ + lane_index()) : 0;
    start();
    for (int tile = 0; tile < tiles_; ++tile) {
      fetch(tile + 1, squares[(tile + 1) % 2]);
      const Index next_place = known_place(tile + 1);
      const Row known = known_at(place, tiles_ - tile);
      __pipeline_wait_prior(1);
      __syncwarp();
      const int count = static_cast<int>(columns_of(tile).size());
      if (tile + 1 < tiles_ || first_ >= front_.pivots)
        subtract(squares[tile % 2], known, count);
      else
        finish(squares[tile % 2], known, count);
      __syncwarp();
      place = next_place;
    }
    if (has_row()) for_each_column([&](int j) { publish(&s_.x(own_place, first_column_ + j), sums_[j]); });
  }

 private:
  using Row = std::array<T, Width>;
  static constexpr Index no_place = -1;

  __device__ bool has_row() const { return lane_index() < s_.rows_of(front_, first_).size(); }
  __device__ bool has_pivot() const { return first_ + lane_index() < front_.pivots; }

  /// The tiles are taken in the order in which their unknowns are found, so the diagonal one is last.
  __device__ Range columns_of(int tile) const {
    const Range all = s_.columns_of(front_, first_);
    const Index begin = all.begin + Index{Upwards ? tile : tiles_ - 1 - tile} * warp_size;
    return {begin, smaller(begin + warp_size, all.end)};
  }

  __device__ void fetch(int tile, Square<T>& square) const {
    if (tile < tiles_) {
      s_.for_each_piece(
          front_, s_.rows_of(front_, first_), columns_of(tile),
          [&](const In<T>& piece, int i, int j) { start_copy<T>(piece, &square[j * pitch + i]); });
    }
    __pipeline_commit();
  }

  /// The row of the vectors that multiplies the lane's column of a tile, unless this strip solves for it.
  __device__ Index known_place(int tile) const {
    if (tile >= tiles_) return no_place;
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

  __device__ Row row_of_b(Index place) const {
    Row row{};
    for_each_column([&](int j) { row[j] = s_.b(place, first_column_ + j); });
    return row;
  }

  /// Waits for a row of x. A warp with many `tiles_left` is not on the critical path. It polls less often,
  /// which leaves that row's cache line to the warp that is.
  __device__ Row row_of_x(Index place, int tiles_left) const {
    Row row{};
    for (;;) {
      bool complete = true;
      for_each_column([&](int j) { row[j] = peek(&s_.x(place, first_column_ + j), complete); });
      if (complete) return row;
      if (tiles_left > knobs_.near)
        __nanosleep(smaller((tiles_left - knobs_.near) * knobs_.each, knobs_.most));
    }
  }

  __device__ Row known_at(Index place, int tiles_left) const {
    if (place == no_place) return {};
    return s_.multiplies ? row_of_b(place) : row_of_x(place, tiles_left);
  }

  __device__ void start() {
    if (!has_row()) return;
    const Index origin = s_.origin_of(front_, first_ + lane_index());
    Index row = Upwards ? s_.contributors.first[origin] : Contributors::none;
    if (has_pivot() && !s_.multiplies) sums_ = row_of_b(origin);
    while (row != Contributors::none) {
      const Index next = s_.contributors.next[row];
      const Row passed = row_of_x(row, tiles_ + 1);
      for_each_column([&](int j) { sums_[j] += passed[j]; });
      row = next;
    }
  }

  __device__ T element(Square<T>& square, int k) const {
    return conjugate_if(s_.conjugated(), square[k * pitch + lane_index()]);
  }

  /// Subtracts the product of a tile's first `count` columns and the lanes' known rows.
  __device__ void subtract(Square<T>& square, const Row& known, int count) {
    __shared__ SharedArray<Row, warp_size> rows;
    rows[lane_index()] = known;
    __syncwarp();
#pragma unroll(Width <= 2 ? 16 : 4)
    for (int k = 0; k < count; ++k) {
      const T a = element(square, k);
      const Row x = rows[k];
#pragma unroll
      for (int j = 0; j < Width; ++j) sums_[j] = minus_product(sums_[j], a, x[j]);
    }
  }

  /// Substitutes in the diagonal tile, or multiplies by it.
  __device__ void finish(Square<T>& square, const Row& known, int count) {
    const int lane = lane_index();
    if (s_.multiplies) {
      for (int k = Upwards ? lane + 1 : 0; k < (Upwards ? count : lane); ++k) square[k * pitch + lane] = T(0);
      subtract(square, known, count);
      if (has_pivot()) for_each_column([&](int j) { sums_[j] = -sums_[j]; });
      return;
    }
    // Each row is divided by its pivot beforehand, so a step's latency is only a shuffle and a multiply-add.
    const bool divides = has_pivot() && !s_.triangle(front_).unit_diagonal;
    const T scale = divides ? reciprocal(element(square, lane)) : T(1);
#pragma unroll
    for (int j = 0; j < Width; ++j) sums_[j] = has_row() ? sums_[j] * scale : known[j];
#pragma unroll(Width <= 2 ? 8 : 2)
    for (int step = 0; step < count; ++step) {
      const int k = Upwards ? step : count - 1 - step;
      const T a = element(square, k) * scale;
      const bool is_later = Upwards ? k < lane : lane < k && has_pivot();
#pragma unroll
      for (int j = 0; j < Width; ++j) {
        const T solved = from_lane(sums_[j], k);
        if (is_later) sums_[j] = minus_product(sums_[j], a, solved);
      }
    }
  }

  StripSweep<T> s_;
  Front front_;
  int first_;
  int tiles_;
  int first_column_;
  int width_;
  Knobs knobs_;
  Row sums_{};
};

/// A thread block is one warp. Consecutive tasks are the groups of right-hand sides of one strip, which so
/// share its factors in the cache. `tickets` counts the tasks that are taken, and ends at zero again.
template <class T, int Width, bool Upwards>
__global__ void __launch_bounds__(warp_size)
    sweep_strips(const __grid_constant__ StripSweep<T> sweep, StripList list, unsigned groups,
                 unsigned* tickets, Knobs knobs) {
  const unsigned tasks = static_cast<unsigned>(list.count) * groups;
  for (;;) {
    const unsigned task = from_lane(lane_index() == 0 ? atomicInc(tickets, tasks + gridDim.x - 1) : 0, 0);
    if (task >= tasks) return;
    StripWork<T, Width, Upwards>(sweep, list.strips[task / groups], static_cast<int>(task % groups) * Width,
                                 knobs)
        .run();
  }
}

inline unsigned knob(const char* name, unsigned usual) {
  const char* v = getenv(name);
  return v ? atoi(v) : usual;
}

template <class T>
struct CudaStripSolving final : StripSolving<T> {
  // Two right-hand sides are usual, since refinement adds a column that tests for singularity.
  void sweep(Stream& stream, const StripSweep<T>& sweep, StripList list) const override {
    if (sweep.x.empty()) return;
    mark_missing(stream, sweep.x);
    if (sweep.x.columns == 1) return run<1>(stream, sweep, list);
    if (sweep.x.columns == 2) return run<2>(stream, sweep, list);
    if (sweep.x.columns <= 8 || knob("K_WIDTH", 16) == 4) return run<4>(stream, sweep, list);
    run<16 / parts<T>>(stream, sweep, list);
  }

  static void mark_missing(Stream& stream, Block<T> x) {
    CudaLoops::map(
        stream, x.layout(), [] __device__(Index, Index) { return 0; },
        [=] __device__(Index i, Index j, int) {
          for (int k = 0; k < parts<T>; ++k) reinterpret_cast<Bits<T>*>(&x(i, j))[k] = missing<T>;
        });
  }

 private:
  template <int Width>
  static void run(Stream& stream, const StripSweep<T>& sweep, StripList list) {
    const Index blocks_per_multiprocessor = knob("K_BLOCKS", 32);
    const Index groups = divide_up(sweep.x.columns, Width);
    const Index blocks =
        smaller(list.count * groups, blocks_per_multiprocessor * cuda(stream).multiprocessors());
    launch(stream, {blocks, warp_size},
           sweep.upwards ? sweep_strips<T, Width, true> : sweep_strips<T, Width, false>, sweep, list,
           static_cast<unsigned>(groups), cuda(stream).counters(1),
           Knobs{knob("K_NEAR", 3), knob("K_EACH", 100), knob("K_MOST", 800)});
  }
};

}  // namespace strips

void install_strip_solving(DirectKernels& table) {
  install_in_each_precision<strips::CudaStripSolving>(table);
}

}  // namespace felsic::detail::gpu
