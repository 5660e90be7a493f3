// The GPU's factorization of a batch of narrow fronts, in three launches:
//
//   1. F11 = L11 U11, with a thread block for each front;
//   2. L21 = F21 U11⁻¹ and U12 = L11⁻¹ F12, with a block for each tile of rows of F21 and of F12ᵀ;
//   3. F22 -= L21 U12, with several blocks for each tile of rows of F22.
//
// One block would be slow on a large F11. So the symmetric kinds make the first two launches for one panel of
// pivots at a time, with the rest of F11 among the rows below, and then update the later pivots' columns.
//
// The fronts stay in global memory, so they may have any size. No block waits for another within a launch.
#include "core/atomic.hpp"
#include "core/cuda/shared_memory.cuh"
#include "sparse/multifrontal/cuda/install.hpp"
#include "sparse/multifrontal/cuda/ldlt_panel.cuh"
#include "sparse/multifrontal/cuda/lu_panel.cuh"

namespace felsic::detail::gpu {
namespace tiles {

__device__ inline Range step_from(Index first, Index end) { return {first, smaller(first + step, end)}; }

/// Right-looking Cholesky of a diagonal block of at most `step` rows, in shared memory. A lane holds a row,
/// and the warps take turns at the columns. The square roots are left to the end, so each column needs only
/// one barrier. Returns LAPACK's `info`, and leaves a failed pivot on the diagonal as LAPACK does.
template <class T>
__device__ int factor_square(Block<T> a) {
  auto& square = shared_square<T>();
  const int width = static_cast<int>(a.rows);
  const int i = lane_index();
  for (int j = warp_index(); j < width; j += warps)
    square[j * step + i] = j <= i && i < width ? a(i, j) : T(0);
  for (int k = 0; k < width; ++k) {
    __syncthreads();
    const Real<T> pivot = real_part(square[k * step + k]);
    if (!(pivot > 0)) {
      if (threadIdx.x == 0) a(k, k) = T(pivot);
      return k + 1;
    }
    const T scaled = square[k * step + i] / pivot;
    for (int j = k + 1 + warp_index(); j < width; j += warps)
      square[j * step + i] = minus_product(square[j * step + i], scaled, conjugate(square[k * step + j]));
  }
  for (int j = warp_index(); j < width; j += warps) {
    const Real<T> root = std::sqrt(real_part(square[j * step + j]));
    if (j <= i && i < width) a(i, j) = i == j ? T(root) : square[j * step + i] / root;
  }
  __syncthreads();
  return 0;
}

/// Left-looking blocked Cholesky of a panel's diagonal block, with a thread block for each front. Each `step`
/// columns are updated by one product with the finished ones, so they are written only a few times.
template <class T>
__global__ void __launch_bounds__(threads)
    factor_cholesky_f11(Fronts<T> fronts, FrontList list, Range panel, FrontOutcome* outcome) {
  const Front front = fronts.fronts[list.fronts[blockIdx.x]];
  const Range pivots = front.pivots_in(panel);
  if (pivots.size() <= 0) return;
  const Block<T> a = fronts.f11(front)(pivots, pivots);
  for (Index first = 0; first < a.rows; first += step) {
    const Range current = step_from(first, a.rows);
    const Range done{0, first};
    const Range rows{first, a.rows};
    subtract_step<T>(a(rows, current), a(rows, done),
                     Operand<T>(a(current, done).transposed(), is_complex<T>));
    if (const int minor = factor_square(a(current, current))) {
      if (threadIdx.x == 0)
        raise_atomically(outcome->not_positive, front.first + pivots.begin + first + minor);
      return;
    }
    if (current.end < a.rows)
      divide_step(a({current.end, a.rows}, current),
                  Operand<T>(a(current, current).transposed(), is_complex<T>), false);
  }
}

/// Blocked Crout LU of F11, with a thread block for each front. It updates and factors a panel of `step`
/// columns, and then solves for the same rows of U11. Tiny pivots are perturbed at the end, before any
/// division of F21. A panel of at most `held_rows` rows is factored in shared memory, where a step is
/// quicker.
template <class T>
__global__ void __launch_bounds__(threads)
    factor_lu_f11(Fronts<T> fronts, FrontList list, FrontRecords records, int held_rows) {
  const Front front = fronts.fronts[list.fronts[blockIdx.x]];
  const Block<T> a = fronts.f11(front);
  for (Index first = 0; first < a.rows; first += step) {
    const Range current = step_from(first, a.rows);
    const Range done{0, first};
    const Range rows{first, a.rows};
    subtract_step<T>(a(rows, current), a(rows, done), Operand<T>(a(done, current), false));
    const auto factor = [&](const Block<T>& panel) {
      const int first_pivot = front.first + static_cast<int>(first);
      factor_panel(panel, a(rows, done), a(rows, {current.end, a.rows}), records.row_swaps + first_pivot,
                   first_pivot + 1);
    };
    if (rows.size() <= held_rows) {
      const Block<T> held{dynamic_shared<T>(), rows.size(), current.size(), 1, rows.size() | 1};
      copy_panel(a(rows, current), held);
      factor(held);
      copy_panel(held, a(rows, current));
    } else {
      factor(a(rows, current));
    }
    if (current.end < a.rows)
      divide_columns(a.columns_in({current.end, a.rows}).transposed(), fronts.l11_transposed(front), current);
  }
  for (int k = static_cast<int>(threadIdx.x); k < a.rows; k += threads) {
    if (perturb_pivot(front, a(k, k))) count_atomically(records.outcome->perturbed_pivots);
  }
}

/// The triangular solves L21 = F21 U11⁻¹ and U12ᵀ = (P F12)ᵀ L11⁻ᵀ, in a panel's columns. The rows are
/// independent, so a thread block takes one tile of them. The even blocks take F21. The odd ones take F12ᵀ,
/// and first apply the row swaps of F11; or for Cholesky the rows of F11 below the panel.
template <class T>
__global__ void __launch_bounds__(threads)
    solve_off_diagonal_blocks(Fronts<T> fronts, FrontList list, Range panel, const int* row_swaps) {
  const bool on_f11 = blockIdx.x % 2 == 1 && stores_one_triangle(fronts.kind);
  const bool on_f12 = blockIdx.x % 2 == 1 && !on_f11;
  const Tile tile = list.tiles[blockIdx.x / 2];
  const Front front = fronts.fronts[tile.front];
  const Range pivots = front.pivots_in(panel);
  const Range rows =
      list.rows_of(tile, on_f11 ? Range{pivots.end, front.pivots} : Range{0, front.contribution_rows});
  if (rows.size() <= 0 || pivots.size() <= 0) return;
  const Block<T> x = (on_f11   ? fronts.f11(front)
                      : on_f12 ? fronts.f12_transposed(front)
                               : fronts.f21(front))(rows, pivots);
  for (Index i = threadIdx.x; on_f12 && i < x.rows; i += threads) {
    for (int k = 0; k < front.pivots; ++k) {
      const int other = __ldg(row_swaps + front.first + k) - 1 - front.first;
      if (other == k) continue;
      const T left = x(i, k);
      x(i, k) = x(i, other);
      x(i, other) = left;
    }
  }
  __syncthreads();
  Triangle<T> u = on_f12 ? fronts.l11_transposed(front) : fronts.u11(front);
  u.block = u.block(pivots, pivots);
  for (Index first = 0; first < x.columns; first += step) divide_columns(x, u, step_from(first, x.columns));
}

/// C -= A Bᵀ in these rows, and in the columns of `columns`; or if C `is_lower`, only up to its diagonal.
/// `sharers` thread blocks take turns at the patches of columns, so that a batch of few fronts still fills
/// the GPU.
template <class T, class B>
__device__ void subtract_patches(const Block<T>& c, Range all_rows, Range columns, bool is_lower,
                                 const In<T>& a, const B& b, unsigned sharers) {
  constexpr int width = sizeof(T) <= 8 ? 64 : 32;
  for (Index top = all_rows.begin; top < all_rows.end; top += patch_rows) {
    const Range rows{top, smaller(top + patch_rows, all_rows.end)};
    const Index end = is_lower ? smaller(rows.end, columns.end) : columns.end;
    for (Index left = columns.begin + Index{blockIdx.x % sharers} * width; left < end;
         left += Index{sharers} * width) {
      const Range part{left, smaller(left + width, end)};
      B lines = b;
      lines.block = b.block.rows_in(part);
      subtract_patch<width>(c(rows, part), Operand<T>(a.rows_in(rows), false), lines);
    }
  }
}

/// Uᵀ in these rows of U. `stored` is the block of the front that it is read from.
template <bool WithD, class T>
__device__ auto u_transposed(const Fronts<T>& fronts, const Front& front, const Block<T>& stored,
                             Range rows) {
  if constexpr (WithD)
    return fronts.u_transposed(front, stored, rows);
  else
    return Operand<T>(stored.columns_in(rows), fronts.conjugates());
}

/// A symmetric kind's update of the pivot columns from a panel up to `end`: by turns in a tile of F21 and in
/// one of F11.
template <class T, bool WithD>
__global__ void __launch_bounds__(threads, sizeof(T) == 4 ? 2 : 1)
    subtract_panel_products(Fronts<T> fronts, FrontList list, Range panel, Index end, unsigned sharers) {
  const bool on_f11 = blockIdx.x / sharers % 2 == 1;
  const Tile tile = list.tiles[blockIdx.x / sharers / 2];
  const Front front = fronts.fronts[tile.front];
  const Range later = front.pivots_in({panel.end, end});
  const Range rows =
      list.rows_of(tile, on_f11 ? Range{panel.end, front.pivots} : Range{0, front.contribution_rows});
  if (later.size() <= 0 || rows.size() <= 0) return;
  const Block<T> c = on_f11 ? fronts.f11(front) : fronts.f21(front);
  subtract_patches<T>(c, rows, later, on_f11, c.columns_in(panel),
                      u_transposed<WithD>(fronts, front, fronts.f11(front), panel), sharers);
}

/// The Schur update F22 -= L21 U12.
template <class T, bool WithD>
__global__ void __launch_bounds__(threads, sizeof(T) == 4 ? 2 : 1)
    subtract_schur_products(Fronts<T> fronts, FrontList list, unsigned sharers, Index heavy_from) {
  const Tile tile = list.tiles[blockIdx.x / sharers];
  const Front front = fronts.fronts[tile.front];
  if (is_heavy(front, heavy_from)) return;
  const Range all{0, front.contribution_rows};
  subtract_patches<T>(fronts.contribution(front), list.rows_of(tile, all), all,
                      stores_one_triangle(fronts.kind), fronts.f21(front),
                      u_transposed<WithD>(fronts, front, fronts.f12_transposed(front), {0, front.pivots}),
                      sharers);
}

template <class T>
struct CudaNarrowFactoring final : NarrowFactoring<T> {
  void factor(Stream& stream, Fronts<T> fronts, FrontList list, FrontRecords records,
              Index heavy_from) const override {
    if (list.front_count == 0) return;
    const Range all{0, list.most_pivots};
    switch (fronts.kind) {
      // LU searches all of F11's column for a pivot, so it has a single panel.
      case FrontKind::lu:
        factor_lu(stream, fronts, list, records);
        solve_below(stream, fronts, list, all, records);
        break;
      case FrontKind::cholesky:
        for (const Range panel : Blocks(all.end, patch_rows)) {
          launch(stream, {list.front_count, threads}, factor_cholesky_f11<T>, fronts, list, panel,
                 records.outcome);
          solve_below(stream, fronts, list, panel, records);
          update_pivot_columns<false>(stream, fronts, list, panel, all.end);
        }
        break;
      case FrontKind::ldlh:
      case FrontKind::ldlt: factor_columns(stream, fronts, list, all, records); break;
    }
    const unsigned sharers = sharers_for(stream, list);
    launch(stream, {Index{list.tile_count} * sharers, threads},
           has_block_diagonal(fronts.kind) ? subtract_schur_products<T, true>
                                           : subtract_schur_products<T, false>,
           fronts, list, sharers, heavy_from);
  }

  void factor_columns(Stream& stream, Fronts<T> fronts, FrontList list, Range columns,
                      FrontRecords records) const override {
    for (Index first = columns.begin; first < columns.end; first += pivoting_panel) {
      const Range panel{first, smaller(first + pivoting_panel, columns.end)};
      factor_ldlt_f11(stream, fronts, list, panel, records);
      launch(stream, {3 * Index{list.tile_count}, threads}, solve_below_ldlt_panel<T>, fronts, list, panel,
             static_cast<const int*>(records.row_swaps));
      update_pivot_columns<true>(stream, fronts, list, panel, columns.end);
    }
  }

 private:
  static unsigned sharers_for(Stream& stream, const FrontList& list) {
    constexpr Index blocks_per_multiprocessor = 64;
    return static_cast<unsigned>(smaller<Index>(
        16, divide_up(blocks_per_multiprocessor * cuda(stream).multiprocessors(), list.tile_count)));
  }

  static void solve_below(Stream& stream, Fronts<T> fronts, FrontList list, Range panel,
                          FrontRecords records) {
    launch(stream, {2 * Index{list.tile_count}, threads}, solve_off_diagonal_blocks<T>, fronts, list, panel,
           static_cast<const int*>(records.row_swaps));
  }

  template <bool WithD>
  static void update_pivot_columns(Stream& stream, Fronts<T> fronts, FrontList list, Range panel, Index end) {
    const auto sharers = static_cast<unsigned>(
        smaller<Index>(sharers_for(stream, list), divide_up(end - panel.end, 2 * step)));
    launch(stream, {2 * Index{list.tile_count} * sharers, threads}, subtract_panel_products<T, WithD>, fronts,
           list, panel, end, sharers);
  }

  // A batch of many fronts holds only short panels, so that several thread blocks fit on a multiprocessor.
  static void factor_lu(Stream& stream, Fronts<T> fronts, FrontList list, FrontRecords records) {
    constexpr Index static_bytes = 48 << 10;
    constexpr Index row_bytes = step * sizeof(T);
    const Index room = list.front_count > cuda(stream).multiprocessors()
                           ? static_bytes
                           : most_shared_bytes(stream) - static_bytes;
    const Index held_rows = smaller<Index>(list.most_pivots, room / row_bytes - 1);
    const Grid grid{.blocks = list.front_count,
                    .threads = threads,
                    .shared_bytes = static_cast<std::size_t>((held_rows + 1) * row_bytes)};
    allow_most_shared_memory(stream, factor_lu_f11<T>);
    launch(stream, grid, factor_lu_f11<T>, fronts, list, records, static_cast<int>(held_rows));
  }
};

}  // namespace tiles

void install_narrow_factoring(DirectKernels& table) {
  install_in_each_precision<tiles::CudaNarrowFactoring>(table);
}

}  // namespace felsic::detail::gpu
