// Block sizes and crossover points for each kind of device. docs/performance.md says how to measure them.
#pragma once

#include <cstdint>
#include <limits>

#include "felsic/types.hpp"

namespace felsic::detail {

inline constexpr Index unlimited = std::numeric_limits<Index>::max();

/// How the thread blocks of a GPU's panel kernel agree on a pivot.
enum class PanelKind : std::uint8_t {
  fastest,   ///< The first of cluster, portable and column that can hold the panel.
  portable,  ///< Through global memory, in a cooperative launch.
  column,    ///< One column a launch, for panels too tall for the registers.
};

struct Tuning {
  /// The widest panel of blocked LU, which is also the inner dimension of the trailing update.
  Index lu_block = unlimited;
  /// Wide panels make the trailing update faster, but are slower to factor. So a panel has at most
  /// 1 / `lu_blocks_ahead` of the remaining columns, and 1 / `lu_blocks_in_all` of all columns, which bounds
  /// the workspace. Wider scalars get more of both, and a step that is bound by its update gets twice the
  /// second. `lu_least_block` overrides both from below.
  Index lu_blocks_ahead = 8;
  Index lu_blocks_in_all = 28;
  Index lu_least_block = unlimited;
  /// The width at which LU's recursion within a panel stops and calls the panel kernel. A kernel may take
  /// fewer.
  Index lu_panel = unlimited;
  /// LU and QR use look-ahead when the columns beyond the next panel are at least `lookahead_columns`, and
  /// take at most `lookahead_bytes` in each row. With more, the trailing update would lose more time to the
  /// spared multiprocessors than the panel takes.
  Index lookahead_columns = unlimited;
  Index lookahead_bytes = 144 << 10;
  /// The multiprocessors that the look-ahead's trailing update leaves free for the panel.
  Index spared_multiprocessors = 32;
  /// From so many bytes in each row, the trailing update takes longer than the panel, and so spares only the
  /// multiprocessors that the panel kernel needs.
  Index update_bound_bytes = 80'000;
  /// For Cholesky and QR, a `block` is the width of each step of the factorization, and a `panel` is the
  /// width at which the recursion within a block calls the panel kernel.
  Index cholesky_block = unlimited;
  /// The mixed solver's Cholesky takes narrower blocks: products of FP16 pieces lose accuracy as their inner
  /// dimension grows, which costs a step of iterative refinement.
  Index mixed_cholesky_block = unlimited;
  Index cholesky_panel = unlimited;
  /// The kernel also takes a wider panel, up to the whole matrix, if that has at most so many real
  /// multiplications for each column, counted twice.
  Index cholesky_column_work = 0;
  Index qr_block = 128;
  /// The mixed solver's QR takes wider blocks, since each step cuts all the trailing matrix into FP16 pieces.
  Index mixed_qr_block = 128;
  Index qr_panel = 16;
  /// A triangular solve goes to the substitution kernel if B has at most so many rows, or columns, or
  /// elements, of which a complex one counts four times. Larger ones are halved recursively, to put the work
  /// into matrix products.
  Index triangle_block = unlimited;
  Index triangle_columns = 0;
  Index triangle_elements = 0;
  /// The kernel also takes a B that has at most so many bytes in each column.
  Index triangle_bytes = 0;
  /// The least dimension of a product for which the faster arithmetics of `make_product` are used.
  Index split_depth = unlimited;
  /// Store the solver's own factors by rows, which makes row swaps cheap.
  bool factors_by_rows = false;
  PanelKind panel_kind = PanelKind::fastest;
  /// Use programmatic dependent launch where the GPU has it; see `await_previous_kernel`.
  bool early_starts = true;

  /// Cholesky's trailing update is cut into rectangles, and squares on the diagonal. A square of up to this
  /// order is not cut further.
  Index lower_square = unlimited;

  /// Frontal matrices above this order are factored one at a time by the dense kernels. Smaller ones may be
  /// batched.
  Index front_order = 160;
  /// Fronts up to this order are assembled and factored in a GPU's shared memory.
  Index resident_order = 0;
  /// The number of pivots at which a front without pivoting takes twice as long in a batch as with the dense
  /// kernels; see `choose_wide`.
  Index front_pivots = unlimited;
  /// From so many multiplications, the Schur complement of a batched front is formed by a matrix product of
  /// its own.
  Index front_product = unlimited;
  /// Consecutive fronts of the postorder are factored together, level by level, while their contribution
  /// blocks have at most so many elements in all.
  Index front_group = 1 << 22;
  /// The groups are made smaller if the blocks that are alive at once have more elements than this, and than
  /// two thirds of the factors.
  Index front_workspace = 1 << 28;
  /// Cholesky's contribution blocks are stored in panels of so many columns, or `front_order` if that is
  /// more, which saves the memory of most of their upper triangles.
  Index update_panel = 512;
  /// L D Lᵀ factors so many pivots of a large front before a matrix product updates the later ones. Its
  /// products also cut a triangle into strips of this width.
  Index ldlt_block = 128;
  /// The rows or columns of a front that one parallel task of the factorization takes.
  Index factor_tile = 128;
  /// About the entries of the factors in a subtree of fronts that one CPU thread takes, which its
  /// second-level cache should hold.
  Index subtree_entries = 1 << 15;

  /// With more right-hand sides than this, iterative refinement may form residuals by gemm in place of
  /// double-double.
  Index exact_residual_columns = 16;
  /// From this order a GPU's double-double residual reads only one triangle of a real symmetric matrix.
  Index symmetric_residual_order = 8192;
  /// `Precision::automatic` is mixed from this order, with at most one right-hand side per so many rows.
  Index mixed_from_order = 0;
  Index mixed_rows_per_rhs = 1;
  /// Dense Cholesky has fewer flops to save than LU, and no pivots to wait for, so it needs this many times
  /// the order.
  Index mixed_cholesky_multiple = 1;
  /// How many flops a factorization in double precision does in the time that a solve takes to read a byte.
  /// It weighs refinement against factoring again; see mixed/refinement/learning.hpp.
  Index flops_per_byte = 4;
  /// How many it does in the time that a sparse solve with many right-hand sides takes for one.
  Index flops_per_sparse_flop = 1;

  /// Multigrid is chosen unasked for a matrix of so many entries.
  Index multigrid_from_entries = 100'000;
  /// Multigrid inverts a matrix of at most this order.
  Index coarsest_order = 200;
  /// How many flops a sparse factorization does in the time that an iteration with multigrid takes for one
  /// entry of A.
  Index multigrid_flops_per_entry = 400;
  /// The ordering and the symbolic factorization take about as long as so many such iterations.
  Index multigrid_iterations_in_analysis = 30;
  /// On a GPU a hub's row makes multigrid's set-up slow. Beyond the first `MultigridOutlook::hub_share` it
  /// would outlast the analysis for factors, which sets dense rows aside. Beyond the second it outlasts the
  /// rest of the set-up, and a Krylov method takes Jacobi, which suits graphs with hubs.
  double multigrid_hub_share = std::numeric_limits<double>::infinity();
  double preconditioner_hub_share = std::numeric_limits<double>::infinity();
};

/// OpenBLAS blocks its own factorization, so the panel is the whole matrix.
inline constexpr Tuning host_tuning{.mixed_from_order = 1000, .mixed_rows_per_rhs = 100};

inline constexpr Tuning gpu_tuning{.lu_block = 2048,
                                   .lu_least_block = 256,
                                   .lu_panel = 32,
                                   .lookahead_columns = 512,
                                   .cholesky_block = 2048,
                                   .mixed_cholesky_block = 1024,
                                   .cholesky_panel = 512,
                                   .cholesky_column_work = 6'000'000,
                                   .qr_block = 512,
                                   .mixed_qr_block = 1024,
                                   .qr_panel = 32,
                                   .triangle_block = 64,
                                   .triangle_columns = 32,
                                   .triangle_elements = 1 << 20,
                                   .triangle_bytes = 1024,
                                   .split_depth = 256,
                                   .factors_by_rows = true,
                                   .lower_square = 1024,
                                   .front_order = unlimited,
                                   .resident_order = 64,
                                   .front_pivots = 500,
                                   .front_product = 1 << 30,
                                   .front_group = unlimited,
                                   .ldlt_block = 512,
                                   .mixed_from_order = 4096,
                                   .mixed_rows_per_rhs = 128,
                                   .mixed_cholesky_multiple = 3,
                                   .flops_per_byte = 16,
                                   .flops_per_sparse_flop = 6,
                                   .multigrid_from_entries = 1'000'000,
                                   .multigrid_flops_per_entry = 1200,
                                   .multigrid_iterations_in_analysis = 200,
                                   .multigrid_hub_share = 0.02,
                                   .preconditioner_hub_share = 5e-4};

/// A matrix on the CPU goes to a GPU from this order. Below it the CPU is done before CUDA has started.
inline constexpr Index gpu_from_order = 2000;
/// A sparse matrix on the CPU goes to a GPU from so many entries.
inline constexpr Index gpu_from_entries = 1'000'000;
/// A sparse factorization goes to a GPU from so many flops.
inline constexpr double gpu_from_flops = 1e10;
/// A sparse factorization uses mixed precision from `mixed_from_flops`, if it also has `mixed_flops_per_use`
/// flops for each entry of the factors and each right-hand side, to pay for the solves of iterative
/// refinement.
inline constexpr double mixed_from_flops = 3e8;
inline constexpr double mixed_flops_per_use = 64;
/// Dense LDLᵀ has half of LU's flops, but searches its pivots one column at a time. It is the faster only for
/// complex numbers on a CPU, from this order and with up to so many threads: by 1.2 to 1.5 on two cores.
inline constexpr Index dense_ldlt_from_order = 300;
inline constexpr int dense_ldlt_most_threads = 2;
/// A Krylov method uses mixed precision from so many entries. A smaller matrix stays in the cache, where its
/// size in bytes does not matter.
inline constexpr Index mixed_from_entries = 100'000;

}  // namespace felsic::detail
