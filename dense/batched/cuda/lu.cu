// Batched LU in place, with LAPACK's pivots. lu_row.cuh has the elimination, after which each row is stored
// at the position that the swaps have given it.
#include "dense/batched/cuda/install.hpp"
#include "dense/batched/cuda/lu_row.cuh"

namespace felsic::detail::gpu {
namespace batch_lu {

/// Whether `factor_in_warp` can take a matrix.
template <class T>
FELSIC_INLINE bool fits_warp(Index rows, Index columns) {
  return rows <= warp_size && columns <= Team<warp_size>::width<T>;
}

template <class Own>
__device__ void record_pivots(const Own& row, Index steps, const Pivots& pivots) {
  const int rank = Own::Threads::rank();
  const int first_number = static_cast<int>(pivots.first_number);
  if (rank < steps && pivots.numbers != nullptr) pivots.numbers[rank] = first_number + row.swapped_with;
  if (row.was_raised) atomicAdd(pivots.first_zero, 1);
  if (rank == 0 && row.first_zero >= 0 && *pivots.first_zero == 0)
    *pivots.first_zero = first_number + row.first_zero;
}

template <class T, int Lanes, int Width>
__global__ void __launch_bounds__(Team<Lanes>::is_block ? warp_size : Team<Lanes>::shared_block)
    factor_in_warp(Stack<T> matrices, StackPivots all_pivots, Stack<T> right_sides) {
  using Threads = Team<Lanes>;
  const Index k = smaller(Threads::number(), matrices.count - 1);
  Block<T> a = Threads::is_block ? matrices.fitted(k) : matrices[k];
  if (a.empty() || !fits_warp<T>(a.rows, a.columns)) return;
  const Pivots pivots = all_pivots[k];
  const bool present = k == Threads::number() && Threads::rank() < a.rows;
  RowInWarp<T, Lanes, Width> row(a, present);
  row.floor = all_pivots.floor_of<T>(k);
  row.load(0);
  row.factor(pivots.numbers != nullptr);
  row.store(row.position(), 0);
  if (present) record_pivots(row, a.columns, pivots);

  if (right_sides.columns() == 0) return;
  const Block<T> b = Threads::is_block ? right_sides.fitted(k) : right_sides[k];
#pragma unroll 1
  for (Index j = 0; j < b.columns; ++j) {
    const T x = row.solve(present && row.first_zero < 0 ? b(Threads::rank(), j) : not_a_number<T>());
    __syncwarp();
    if (present) b(row.position(), j) = x;
  }
}

/// Takes the matrices that have more than `fewest_rows`, and a thread for each row. Unless it is `General`,
/// they are of one size and have no floors, which spares registers that the elimination needs.
template <class T, bool General>
__global__ void __launch_bounds__(panel_threads)
    factor_in_block(Stack<T> matrices, StackPivots all_pivots, Stack<T> right_sides, Index fewest_rows) {
  using Own = RowInBlock<T>;
  const Index k = blockIdx.x;
  const Block<T> a = General ? matrices.fitted(k) : matrices[k];
  if (General &&
      (a.empty() || a.rows <= fewest_rows || a.rows > blockDim.x || fits_warp<T>(a.rows, a.columns)))
    return;
  const int rank = Own::Threads::rank();
  const bool present = rank < a.rows;
  Own row(a, present);
  if (General) row.floor = all_pivots.floor_of<T>(k);

  int first = 0;
  for (;; first += Own::width) {
    row.load(first);
    if (first > 0) row.apply_earlier_panels(first);
    row.factor_panel(first, all_pivots.numbers.rows() > 0);
    if (first + Own::width >= a.columns) break;
    row.store(rank, first);
  }
  // Move each row to its final position, from the last panel back to the first.
  for (; first >= 0; first -= Own::width) {
    __syncthreads();
    row.store(row.position(), first);
    if (first > 0) row.load(first - Own::width);
  }
  if (present) record_pivots(row, a.columns, all_pivots[k]);

  if (right_sides.columns() == 0) return;
  const Block<T> b = General ? right_sides.fitted(k) : right_sides[k];
  for (Index j = 0; j < b.columns; ++j) {
    const T value = present && row.first_zero < 0 ? b(rank, j) : not_a_number<T>();
    __syncthreads();
    if (present) b(row.position(), j) = value;
  }
  // The panel's registers are free by now. Only in double precision did loading further ahead gain, on an
  // H200.
  substitute_twice<warp_size, sizeof(Real<T>) == sizeof(double) ? Own::width : 8>(
      [&](bool second) { return lu_triangle(a, second); }, b, true);
}

/// Unblocked right-looking LU, for narrow panels with more rows than a block has threads. One thread block
/// takes each panel, which stays in global memory, and swaps its rows explicitly.
template <class T>
__global__ void __launch_bounds__(panel_threads) factor_in_memory(Stack<T> matrices, StackPivots all_pivots) {
  __shared__ SharedArray<PivotCandidate<T>, panel_warps> candidates;
  const Block<T> a = matrices.fitted(blockIdx.x);
  const Pivots pivots = all_pivots[blockIdx.x];
  const int t = static_cast<int>(threadIdx.x);
  for (int step = 0; step < smaller(a.rows, a.columns); ++step) {
    // This thread is also the only one to read the pivot before the next barrier.
    if (t == 0 && raise_to_floor(a(step, step), all_pivots.floor_of<T>(blockIdx.x))) ++*pivots.first_zero;
    PivotCandidate<T> candidate;
    for (Index i = step + t; i < (pivots.numbers != nullptr ? a.rows : step + 1); i += panel_threads) {
      const PivotCandidate<T> own = candidate_of(a(i, step), static_cast<int>(i));
      if (own.beats(candidate)) candidate = own;
    }
    for (int apart = warp_size / 2; apart > 0; apart /= 2)
      candidate = better_with_lane(candidate, lane_index() ^ apart);
    if (lane_index() == 0) candidates[warp_index()] = candidate;
    __syncthreads();
    for (int warp = 0; warp < panel_warps; ++warp)
      candidate = candidates[warp].beats(candidate) ? candidates[warp] : candidate;
    if (t == 0) record(pivots, step, candidate);
    for (Index j = t; j < a.columns; j += panel_threads) {
      const T moved = a(candidate.position, j);
      a(candidate.position, j) = a(step, j);
      a(step, j) = moved;
    }
    __syncthreads();
    const Divider<T> divided(a(step, step));
    for (Index i = step + 1 + t; i < a.rows; i += panel_threads) {
      const T multiplier = a(i, step) = divided(a(i, step));
      for (Index j = step + 1; j < a.columns; ++j) a(i, j) = minus_product(a(i, j), multiplier, a(step, j));
    }
    __syncthreads();
  }
}

template <class T>
struct CudaBatchLu final : BatchLu<T> {
  [[nodiscard]] Index tallest_whole() const override { return panel_threads; }

  void factor(Stream& stream, Stack<T> a, StackPivots pivots, Stack<T> b) const override {
    if (a.rows() > tallest_whole())
      return launch(stream, {a.count, panel_threads}, factor_in_memory<T>, a, pivots);
    if (a.is_mixed() || fits_warp<T>(a.rows(), a.columns())) factor_small(stream, a, pivots, b);
    if (fits_warp<T>(a.rows(), a.columns())) return;
    const Index most = round_up(a.rows(), warp_size);
    if (!a.is_mixed()) {
      const bool is_general = b.is_mixed() || pivots.floors != nullptr;
      return launch(stream, {a.count, static_cast<unsigned>(most)},
                    is_general ? factor_in_block<T, true> : factor_in_block<T, false>, a, pivots, b,
                    Index{0});
    }
    // A mixed stack gets a launch for each class of sizes, so that a small matrix does not hold the registers
    // of the greatest. A block leaves at once if its matrix is of another class.
    Index fewest = 0;
    for (const Index threads : {64, 96, 128, 192, 256, 384, panel_threads}) {
      if (fewest >= most) break;
      launch(stream, {a.count, static_cast<unsigned>(smaller(threads, most))}, factor_in_block<T, true>, a,
             pivots, b, fewest);
      fewest = threads;
    }
  }

 private:
  template <int Lanes, int Width>
  static void in_warps(Stream& stream, Stack<T> a, StackPivots pivots, Stack<T> b) {
    launch(stream, Team<Lanes>::grid(a.count, Lanes), factor_in_warp<T, Lanes, Width>, a, pivots, b);
  }

  static void factor_small(Stream& stream, Stack<T> a, StackPivots pivots, Stack<T> b) {
    const Index rows = b.is_mixed() ? rows_for_team(b) : rows_for_team(a);
    if (rows <= 4) return in_warps<4, 4>(stream, a, pivots, b);
    if (rows <= 8) return in_warps<8, 8>(stream, a, pivots, b);
    if (rows <= 16) return in_warps<16, 16>(stream, a, pivots, b);
    // Columns beyond the matrix cost as much as its own, so there is a width for every eight.
    if constexpr (Team<warp_size>::width<T> == warp_size) {
      if (a.columns() > 24) return in_warps<warp_size, warp_size>(stream, a, pivots, b);
      if (a.columns() > 16) return in_warps<warp_size, 24>(stream, a, pivots, b);
    }
    in_warps<warp_size, 16>(stream, a, pivots, b);
  }
};

}  // namespace batch_lu

void install_batch_lu(BatchKernels& table) { install_in_each_precision<batch_lu::CudaBatchLu>(table); }

}  // namespace felsic::detail::gpu
