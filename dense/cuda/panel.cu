// Unblocked right-looking LU with partial pivoting of a tall, narrow panel, as LAPACK's getf2 (Golub and Van
// Loan, 2013, section 3.4).
//
// Each thread keeps a few whole rows in registers, so the panel is read once and written once. For each
// column the threads agree on the pivot and receive its row (pivot_search.cuh), and each then makes the
// rank-1 update of its own rows. Pivoting is implicit: a row only tracks the position that the swaps so far
// have given it, and `apply_swaps` moves the rows after the kernel.
#include <map>

#include "core/cuda/cuda_loops.cuh"
#include "dense/cuda/install.hpp"
#include "dense/cuda/pivot_search.cuh"
#include "dense/cuda/swaps.hpp"

namespace felsic::detail::gpu {
namespace panel {

/// A thread has 128 registers, and half of them (256 bytes) hold its rows.
template <class T, int Width>
inline constexpr int rows_per_thread = 256 / (Width * sizeof(T));
/// The widest panel, in columns. Half this width lets the same threads hold twice as many rows.
template <class T>
inline constexpr int wide = sizeof(T) <= 8 ? 32 : 16;

/// Each step stores the leading element of each of a thread's rows and shifts the others one place to the
/// left. The current column is thus always element 0, and the loop over columns indexes registers by
/// constants without being unrolled. `Exchange` finds the pivot among all the warps.
template <class T, int Width, class Exchange>
__global__ void __launch_bounds__(panel_threads, 1)
    factor_in_registers(Block<T> a, Pivots pivots, Exchange exchange) {
  constexpr int count = rows_per_thread<T, Width>;
  __shared__ std::array<SharedArray<CandidateRow<T, Width>, panel_warps>, 2> candidate_rows;
  __shared__ typename Exchange::State state;
  await_previous_kernel();
  const int height = static_cast<int>(a.rows);
  const int width = static_cast<int>(a.columns);
  const int apart = static_cast<int>(blockDim.x);
  const int first_row = static_cast<int>(blockIdx.x * blockDim.x * count + threadIdx.x);

  std::array<std::array<T, Width>, count> rows;
  std::array<int, count> positions;
  T* column = a.data + first_row;
#pragma unroll
  for (int r = 0; r < count; ++r) {
    const bool present = first_row + r * apart < height;
    positions[r] = present ? first_row + r * apart : -1;
#pragma unroll
    for (int j = 0; j < Width; ++j)
      rows[r][j] = present && j < width ? column[r * apart + j * a.column_step] : T(0);
  }
  exchange.begin(state);

  const auto step = [&]<int Live>(int j) {
    PivotCandidate<T> candidate;
#pragma unroll
    for (int r = 0; r < count; ++r) {
      const PivotCandidate<T> own = candidate_of(rows[r][0], positions[r]);
      const bool eligible = pivots.numbers != nullptr ? positions[r] >= j : positions[r] == j;
      if (eligible && own.beats(candidate)) candidate = own;
    }
    CandidateRow<T, Width>& own_row = candidate_rows[j % 2][warp_index()];
    if (winner_in_warp(candidate) == lane_index()) {
      own_row.candidate = candidate;
#pragma unroll
      for (int r = 0; r < count; ++r) {
        if (positions[r] != candidate.position) continue;
#pragma unroll
        for (int k = 0; k < Live; ++k) own_row.row[k] = rows[r][k];
      }
    }
    __syncthreads();

    const CandidateRow<T, Width>& pivot = exchange.best(state, &candidate_rows[j % 2][0], j);
    const int swapped = pivot.candidate.position;
    const Divider<T> divided(pivot.row[0]);
    std::array<T, count> multipliers;
#pragma unroll
    for (int r = 0; r < count; ++r) {
      positions[r] = positions[r] == swapped ? j : positions[r] == j ? swapped : positions[r];
      multipliers[r] = positions[r] > j ? divided(rows[r][0]) : T(0);
      if (positions[r] >= 0) column[r * apart] = positions[r] > j ? multipliers[r] : rows[r][0];
    }
#pragma unroll
    for (int k = 1; k < Live; ++k) {
      const T above = pivot.row[k];
#pragma unroll
      for (int r = 0; r < count; ++r) rows[r][k - 1] = minus_product(rows[r][k], multipliers[r], above);
    }
    if (blockIdx.x == gridDim.x - 1 && threadIdx.x == blockDim.x - 1) record(pivots, j, pivot.candidate);
    column += a.column_step;
  };
  // Once at most `Width / 2` columns remain, only that many elements of each row need updating.
  int j = 0;
#pragma unroll 1
  for (; j < width - Width / 2; ++j) step.template operator()<Width>(j);
#pragma unroll 1
  for (; j < width; ++j) step.template operator()<Width / 2>(j);
}

/// The most blocks of this kernel in a cluster: 1 where the card, or the code built for it, has no clusters.
template <auto Kernel>
int cluster_limit(CudaBackend& gpu) {
  thread_local std::map<int, int> known;
  // The cached limit is 0 until the driver has answered. A query that fails for lack of memory is thus tried
  // again.
  int& limit = known[gpu.index];
  if (limit == 0) {
    const CurrentGpu current(gpu.index);
    gpu.require_room_for(Kernel);
    cudaFuncAttributes attributes{};
    check_cuda(cudaFuncGetAttributes(&attributes, Kernel), "loading a kernel");
    if (attributes.ptxVersion < 90 || !FELSIC_TOOLKIT_HAS_CLUSTERS) return limit = 1;
    check_cuda(cudaFuncSetAttribute(Kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
               "allowing clusters");
    cudaLaunchConfig_t config{};
    config.gridDim = largest_cluster;
    config.blockDim = panel_threads;
    int most = 0;
    check_cuda(cudaOccupancyMaxPotentialClusterSize(&most, Kernel, &config), "sizing a cluster");
    limit = smaller(most, largest_cluster);
  }
  return limit;
}

/// How to factor a panel of some height: the most columns at once, the multiprocessors that this needs, and
/// the function that launches it.
template <class T>
struct PanelStrategy {
  Index width;
  Index multiprocessors;
  void (*factor)(Stream& stream, Block<T> a, Pivots pivots);
};

/// Launches `factor_in_registers` in one thread block, one cluster, or a cooperative grid.
template <class T, int Width>
struct InRegisters {
  static constexpr auto cluster_kernel = factor_in_registers<T, Width, InCluster<T, Width>>;

  static Index threads_for(Index rows) {
    return round_up(divide_up(rows, rows_per_thread<T, Width>), warp_size);
  }
  static Index blocks_for(Index rows) { return divide_up(threads_for(rows), panel_threads); }
  static bool fits_cluster(Stream& stream, Index rows) {
    return blocks_for(rows) <= cluster_limit<cluster_kernel>(cuda(stream).gpu());
  }
  static bool fits_grid(Stream& stream, Index rows) {
    return blocks_for(rows) <= cuda(stream).multiprocessors();
  }

  static void in_block(Stream& stream, Block<T> a, Pivots pivots) {
    launch(stream, early({1, static_cast<unsigned>(threads_for(a.rows))}),
           factor_in_registers<T, Width, InBlock<T, Width>>, a, pivots, InBlock<T, Width>{});
  }

  static void in_cluster(Stream& stream, Block<T> a, Pivots pivots) {
    // The rows are spread over as many blocks as the cluster allows, since the rank-1 update is faster with
    // fewer warps on each multiprocessor.
    constexpr Index least_threads = 128;
    const Index total = threads_for(a.rows);
    const Index limit = cluster_limit<cluster_kernel>(cuda(stream).gpu());
    const Index threads = larger(least_threads, round_up(divide_up(total, limit), warp_size));
    launch(stream, early({divide_up(total, threads), static_cast<unsigned>(threads), Together::as_cluster}),
           cluster_kernel, a, pivots, InCluster<T, Width>{});
  }

  static void in_grid(Stream& stream, Block<T> a, Pivots pivots) {
    using Exchange = InGrid<T, Width>;
    const Index blocks = blocks_for(a.rows);
    const Exchange exchange{cuda(stream).mailbox(2 * blocks * Exchange::words, Width)};
    launch(stream, {blocks, panel_threads, Together::as_grid}, factor_in_registers<T, Width, Exchange>, a,
           pivots, exchange);
  }
};

template <class T>
struct BestCandidate : PivotCandidate<T> {
  FELSIC_INLINE void merge(const BestCandidate& other) {
    if (other.beats(*this)) *this = other;
  }
};

/// The fallback for panels too tall for the registers. It factors one column: a reduction finds the pivot,
/// and a second kernel divides by it.
template <class T>
void in_memory(Stream& stream, Block<T> a, Pivots pivots) {
  const auto add = [=] FELSIC_SHARED(BestCandidate<T> & best, Index i, Index) {
    best.merge({candidate_of(a(i, 0), static_cast<int>(i))});
  };
  const auto finish = [=] FELSIC_SHARED(Index, const BestCandidate<T>& best) { record(pivots, 0, best); };
  CudaLoops::reduce_columns<BestCandidate<T>>(stream, {pivots.numbers != nullptr ? a.rows : 1, 1}, add,
                                              finish);
  const auto pivot_row = [=]
      FELSIC_SHARED() { return pivots.numbers != nullptr ? *pivots.numbers - pivots.first_number : 0; };
  const auto divided = [=] FELSIC_SHARED(Index i, Index) { return Divider<T>(a(pivot_row(), 0))(a(i, 0)); };
  const auto store = [=] FELSIC_SHARED(Index i, Index, T value) {
    if (i != pivot_row()) a(i, 0) = value;
  };
  CudaLoops::map(stream, a.layout(), divided, store);
}

/// The first strategy that can hold the rows. Every column waits for a pivot exchange, so they are tried in
/// the order of its cost: within a block, within a cluster, and through global memory.
template <class T>
PanelStrategy<T> choose_strategy(Stream& stream, Index rows) {
  using Wide = InRegisters<T, wide<T>>;
  using Narrow = InRegisters<T, wide<T> / 2>;
  const PanelKind kind = stream.backend().tuning.panel_kind;
  if (kind == PanelKind::fastest) {
    if (Wide::blocks_for(rows) == 1) return {wide<T>, 1, Wide::in_block};
    if (Wide::fits_cluster(stream, rows)) return {wide<T>, largest_cluster, Wide::in_cluster};
    if (Narrow::blocks_for(rows) > 1 && Narrow::fits_cluster(stream, rows))
      return {wide<T> / 2, largest_cluster, Narrow::in_cluster};
  }
  if (kind != PanelKind::column) {
    if (Wide::fits_grid(stream, rows)) return {wide<T>, Wide::blocks_for(rows), Wide::in_grid};
    if (Narrow::fits_grid(stream, rows)) return {wide<T> / 2, Narrow::blocks_for(rows), Narrow::in_grid};
  }
  return {1, 1, in_memory<T>};
}

template <class T>
struct CudaPivoting final : Pivoting<T> {
  [[nodiscard]] Index panel_width(Stream& stream, Index rows, bool /*pivoting*/) const override {
    return choose_strategy<T>(stream, rows).width;
  }

  [[nodiscard]] Index panel_multiprocessors(Stream& stream, Index rows) const override {
    return choose_strategy<T>(stream, rows).multiprocessors;
  }

  void factor_panel(Stream& stream, Block<T> a, Range columns, Pivots pivots) const override {
    const Block<T> lower = a.rows_in({columns.begin, a.rows});
    const Pivots own = pivots.from(columns.begin);
    choose_strategy<T>(stream, lower.rows).factor(stream, lower.columns_in(columns), own);
    apply_swaps(stream, lower, own.swaps(columns.size()), false);
  }

  void swap_rows(Stream& stream, Block<T> a, Swaps swaps, bool backwards) const override {
    apply_swaps(stream, a, swaps, backwards);
  }
};

}  // namespace panel

void install_pivoting(DenseKernels& table) { install_in_each_precision<panel::CudaPivoting>(table); }

}  // namespace felsic::detail::gpu
