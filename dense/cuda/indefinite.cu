// A panel of L D Lᴴ with Bunch and Kaufman's pivoting (1977), left-looking as LAPACK's lasyf.
//
// The thread blocks of one cooperative launch share the rows, and each keeps its rows of L in shared memory.
// A step brings one or two candidate columns up to date, and after each all blocks meet to find its largest
// element. Pivoting is implicit: A is only read, and later kernels move the rows and columns.
#include <cooperative_groups.h>

#include "core/cuda/cuda_loops.cuh"
#include "core/cuda/shared_memory.cuh"
#include "dense/cuda/install.hpp"
#include "dense/cuda/pivot_search.cuh"
#include "dense/cuda/swaps.hpp"

namespace felsic::detail::gpu {
namespace indefinite {

constexpr int threads = 512;
/// Adjacent lanes that share a row's dot product.
constexpr int sharers = 4;
constexpr int rows_at_once = threads / sharers;
constexpr int widest = 128;

/// What the later kernels need to know of the panel.
struct Outcome {
  int count;
  /// Where each of the first rows has gone, and which row is at each of the first places. Any other row that
  /// moves becomes a pivot.
  std::array<int, widest> place_of;
  std::array<int, widest> row_at;
};

template <class T>
struct Panel {
  In<T> a;
  /// The columns of L D and of L, in the rows' first order.
  Block<T> w;
  Block<T> l;
  /// Each candidate gets a new column of these, so that no block overwrites what another still reads.
  Block<T> candidates;
  IndefiniteRecords<T> records;
  int rows_per_block;
  /// Two rounds of each block's largest element.
  PivotCandidate<T>* largest;
  Outcome* outcome;

  [[nodiscard]] __host__ __device__ T element(Index i, Index j) const {
    return i >= j ? a(i, j) : conjugate_if(records.is_hermitian, a(j, i));
  }
};

/// A candidate column's largest element off the diagonal, and its diagonal one.
template <class T>
struct Column {
  int number;
  int row_of_largest;
  Real<T> largest;
  T diagonal;
};

template <class T>
struct Books {
  Outcome outcome;
  /// The candidate that each pivot's column was.
  std::array<int, widest> source;
  SharedArray<T, widest> pivot_row;
  SharedArray<PivotCandidate<T>, threads / warp_size> of_warps;
};

/// One thread block's view of the elimination. Every block makes the same choices.
template <class T>
class Elimination {
 public:
  __device__ Elimination(const Panel<T>& panel, Books<T>& books)
      : panel_(panel),
        books_(books),
        width_(static_cast<int>(panel.w.columns)),
        first_row_(static_cast<int>(blockIdx.x) * panel.rows_per_block),
        rows_(smaller(panel.rows_per_block, static_cast<int>(panel.a.rows) - first_row_)),
        l_(dynamic_shared<T>()),
        is_active_(reinterpret_cast<bool*>(l_ + panel.rows_per_block * pitch(width_))) {
    const int t = static_cast<int>(threadIdx.x);
    if (t < widest) books.outcome.place_of[t] = books.outcome.row_at[t] = t;
    for (int i = t; i < rows_; i += threads) is_active_[i] = true;
    __syncthreads();
  }

  /// Spreads the loads of a row's sharers, and of neighbouring rows, over the banks.
  __host__ __device__ static int pitch(int width) { return width + sharers; }

  __device__ void run() {
    // The bound that makes two steps of order 1 grow as much as one of order 2.
    constexpr Real<T> alpha = 0.6404F;
    // A pair needs a spare column. Where it can, a panel ends so that the trailing update is aligned.
    constexpr int alignment = 4;
    const int excess = static_cast<int>((panel_.records.pivots.first_number + width_ - 2) % alignment);
    const int last = width_ == panel_.a.rows ? width_ : width_ - 1 - (width_ > 2 * alignment ? excess : 0);
    while (done_ < last) {
      const int k = books_.outcome.row_at[done_];
      const Column<T> own = evaluate(k);
      const Real<T> size = taxicab(own.diagonal);
      // NaN passes too, and is found by whoever uses the factors.
      if (panel_.records.pivoting == SymmetricPivoting::none || !(size < alpha * own.largest)) {
        eliminate(k, own);
        continue;
      }
      const int r = own.row_of_largest;
      const Column<T> other = evaluate(r);
      if (!(size < alpha * own.largest * (own.largest / other.largest)) && size > 0)
        eliminate(k, own);
      else if (!(taxicab(other.diagonal) < alpha * other.largest))
        eliminate(r, other);
      else
        eliminate_pair(k, own, r, other);
    }
    if (blockIdx.x > 0 || threadIdx.x > 0) return;
    books_.outcome.count = done_;
    *panel_.outcome = books_.outcome;
  }

 private:
  __device__ Column<T> evaluate(int c) {
    const int t = static_cast<int>(threadIdx.x);
    const bool is_hermitian = panel_.records.is_hermitian;
    const int number = evaluated_++;
    const auto stored = [&](int i) {
      return i < rows_ && is_active_[i] && t % sharers == 0 ? panel_.element(first_row_ + i, c) : T(0);
    };
    T sum = stored(t / sharers);
    if (t < done_) books_.pivot_row[t] = conjugate_if(is_hermitian, panel_.candidates(c, books_.source[t]));
    __syncthreads();
    PivotCandidate<T> best;
    for (int begin = 0; begin < rows_; begin += rows_at_once) {
      const int i = begin + t / sharers;
      const bool is_active = i < rows_ && is_active_[i];
      if (begin > 0) sum = stored(i);
      const int terms = is_active ? done_ : 0;
#pragma unroll 4
      for (int k = t % sharers; k < terms; k += sharers)
        sum = minus_product(sum, l_[i * pitch(width_) + k], books_.pivot_row[k]);
      sum = sum_among<sharers>(sum);
      if (i >= rows_ || t % sharers > 0) continue;
      const int row = first_row_ + i;
      panel_.candidates(row, number) = row == c && is_hermitian ? T(real_part(sum)) : sum;
      if (is_active && row != c && candidate_of(sum, row).beats(best)) best = candidate_of(sum, row);
    }
    best = best_in_grid(best, number);
    return {number, best.position, std::bit_cast<Real<T>>(best.size), panel_.candidates(c, number)};
  }

  __device__ PivotCandidate<T> best_in_grid(PivotCandidate<T> best, int round) {
    PivotCandidate<T>* of_blocks = panel_.largest + round % 2 * gridDim.x;
    reduce_in_warp(best);
    if (lane_index() == 0) books_.of_warps[warp_index()] = best;
    __syncthreads();
    if (warp_index() == 0) {
      best = books_.of_warps[lane_index() % (threads / warp_size)];
      reduce_in_warp(best);
      if (lane_index() == 0) of_blocks[blockIdx.x] = best;
    }
    cooperative_groups::this_grid().sync();
    best = {};
#pragma unroll 5
    for (unsigned k = lane_index(); k < gridDim.x; k += warp_size) {
      if (const PivotCandidate<T> other = of_blocks[k]; other.beats(best)) best = other;
    }
    reduce_in_warp(best);
    return best;
  }

  __device__ void eliminate(int row, const Column<T>& column) {
    const Divider<T> divided(column.diagonal);
    for (int i = static_cast<int>(threadIdx.x); i < rows_; i += threads) {
      const T w = panel_.candidates(first_row_ + i, column.number);
      const bool is_pivot = first_row_ + i == row;
      keep(i, done_, w, is_pivot ? w : divided(w));
      if (is_pivot) is_active_[i] = false;
    }
    const Pivots& pivots = panel_.records.pivots;
    if (blockIdx.x == 0 && threadIdx.x == 0 && column.diagonal == T(0) && *pivots.first_zero == 0)
      *pivots.first_zero = static_cast<int>(pivots.first_number) + done_;
    enter(row, column, T(0));
    __syncthreads();
  }

  // A row of L is that of W times D⁻¹, which is a solve with Dᵀ.
  __device__ void eliminate_pair(int row, const Column<T>& column, int next_row, const Column<T>& next) {
    const bool is_hermitian = panel_.records.is_hermitian;
    const T below = panel_.candidates(next_row, column.number);
    const PivotPair<T> transpose(column.diagonal, conjugate_if(is_hermitian, below), next.diagonal,
                                 is_hermitian);
    for (int i = static_cast<int>(threadIdx.x); i < rows_; i += threads) {
      const int own = first_row_ + i;
      const T w = panel_.candidates(own, column.number);
      const T next_w = panel_.candidates(own, next.number);
      T x = w;
      T y = next_w;
      transpose.solve(x, y);
      keep(i, done_, w, own == row ? w : own == next_row ? T(0) : x);
      keep(i, done_ + 1, next_w, own == next_row ? next_w : y);
      if (own == row || own == next_row) is_active_[i] = false;
    }
    enter(row, column, below);
    enter(next_row, next, T(0));
    __syncthreads();
  }

  __device__ void keep(int i, int k, T w, T l) {
    panel_.w(first_row_ + i, k) = w;
    panel_.l(first_row_ + i, k) = l_[i * pitch(width_) + k] = l;
  }

  /// Swaps a row into the next pivot's place.
  __device__ void enter(int row, const Column<T>& column, T below) {
    const int k = done_++;
    if (threadIdx.x > 0) return;
    Outcome& outcome = books_.outcome;
    const int displaced = outcome.row_at[k];
    const int place = row < widest ? outcome.place_of[row] : row;
    outcome.place_of[displaced] = place;
    if (place < widest) outcome.row_at[place] = displaced;
    if (row < widest) outcome.place_of[row] = k;
    outcome.row_at[k] = row;
    books_.source[k] = column.number;
    if (blockIdx.x > 0) return;
    panel_.records.below[k] = below;
    panel_.records.pivots.numbers[k] = static_cast<int>(panel_.records.pivots.first_number) + place;
  }

  const Panel<T>& panel_;
  Books<T>& books_;
  int width_;
  int first_row_;
  int rows_;
  T* l_;
  bool* is_active_;
  int done_ = 0;
  int evaluated_ = 0;
};

template <class T>
__global__ void __launch_bounds__(threads, 1) factor_panel(const __grid_constant__ Panel<T> panel) {
  __shared__ Books<T> books;
  Elimination<T>(panel, books).run();
}

/// The swaps leave rows from the panel's places in those of its pivots. `origins` gets the row that is at
/// each place, and the moved rows are then copied from the panel's columns, which are still as they were.
template <class T>
void permute_trailing(Stream& stream, const Panel<T>& panel, Block<T> a, Index count, int* origins) {
  const Outcome* outcome = panel.outcome;
  const auto same = [] FELSIC_SHARED(Index i, Index) { return static_cast<int>(i); };
  CudaLoops::map(stream, {a.rows, 1}, same, [=] FELSIC_SHARED(Index i, Index, int row) { origins[i] = row; });
  CudaLoops::map(stream, {smaller<Index>(widest, a.rows), 1}, same,
                 [=] FELSIC_SHARED(Index, Index, int row) { origins[outcome->place_of[row]] = row; });
  // Rows after the panel's places are moved only as pivots, so only these are left to move.
  const auto is_moved = [=] FELSIC_SHARED(Index row) { return outcome->place_of[row] >= count; };
  const auto load = [=] FELSIC_SHARED(Index i, Index row) {
    return is_moved(row) ? panel.element(origins[count + i], row) : T(0);
  };
  const auto store = [=] FELSIC_SHARED(Index i, Index row, T value) {
    const Index place = outcome->place_of[row];
    if (place < count) return;
    if (count + i >= place)
      a(count + i, place) = value;
    else if (origins[count + i] >= count)
      a(place, count + i) = conjugate_if(panel.records.is_hermitian, value);
  };
  CudaLoops::map(stream, {a.rows - count, count}, load, store);
}

template <class T>
struct CudaIndefinite final : IndefinitePanel<T> {
  [[nodiscard]] Index workspace_columns(Stream& /*stream*/, Index order) const override {
    return 4 * smaller<Index>(widest, order);
  }

  Index factor(Stream& stream, Block<T> a, Block<T> work, IndefiniteRecords<T> records) const override {
    const Index rows = larger<Index>(rows_at_once, divide_up(a.rows, cuda(stream).multiprocessors()));
    const Index blocks = divide_up(a.rows, rows);
    const Index room = (most_shared_bytes(stream) - Index{sizeof(Books<T>)} - rows) / rows / Index{sizeof(T)};
    const Index width = smaller(smaller<Index>(widest, a.rows), (room - sharers) / sharers * sharers);
    if (width < smaller<Index>(2, a.rows)) check_cuda(cudaErrorInvalidValue, "factoring too tall a panel");

    const Index outcome_bytes = round_up(sizeof(Outcome), sizeof(PivotCandidate<T>));
    const Index largest_bytes = 2 * blocks * Index{sizeof(PivotCandidate<T>)};
    auto* scratch =
        static_cast<std::byte*>(cuda(stream).scratch(outcome_bytes + largest_bytes + a.rows * sizeof(int)));
    const Panel<T> panel{.a = a,
                         .w = work.columns_in({0, width}),
                         .l = work.columns_in({width, 2 * width}),
                         .candidates = work.columns_in({2 * width, 4 * width}),
                         .records = records,
                         .rows_per_block = static_cast<int>(rows),
                         .largest = reinterpret_cast<PivotCandidate<T>*>(scratch + outcome_bytes),
                         .outcome = reinterpret_cast<Outcome*>(scratch)};
    const std::size_t bytes =
        rows * (Elimination<T>::pitch(static_cast<int>(width)) * sizeof(T) + sizeof(bool));
    allow_most_shared_memory(stream, factor_panel<T>);
    launch(stream, {blocks, threads, Together::as_grid, bytes}, factor_panel<T>, panel);

    int count = 0;
    stream.fetch(&panel.outcome->count, &count, sizeof(count));
    permute_trailing(stream, panel, a, count,
                     reinterpret_cast<int*>(scratch + outcome_bytes + largest_bytes));
    const Block<T> l = panel.l.columns_in({0, count});
    for (const Block<T> part : {panel.w.columns_in({0, count}), l})
      apply_swaps(stream, part, records.pivots.swaps(count), false);
    CudaLoops::map(stream, l.layout(), Operand<T>(l),
                   [=] FELSIC_SHARED(Index i, Index j, T value) { a(i, j) = value; });
    return count;
  }
};

}  // namespace indefinite

void install_indefinite(DenseKernels& table) { install_in_each_precision<indefinite::CudaIndefinite>(table); }

}  // namespace felsic::detail::gpu
