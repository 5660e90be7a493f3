// How a square sparse matrix is to be factored, as its structure decides: in a band, one row at a time, in
// fronts, or in stages of its block triangular form.
#pragma once

#include <optional>
#include <variant>

#include "core/export.hpp"
#include "sparse/strategy/submatrix.hpp"
#include "sparse/symbolic/assembly_tree.hpp"

namespace felsic::detail {

/// Below this order, even a full block takes about as long row by row as its own tree and its fronts would.
inline constexpr int least_large_block = 128;

/// A band is narrow up to so many diagonals on each side. Beyond that the dense kernels of fronts repay an
/// analysis.
inline constexpr int most_half_width = 32;

/// Every entry (i, j) has -lower ≤ j - i ≤ upper.
struct NarrowBand {
  int order = 0;
  int lower = 0;
  int upper = 0;

  /// With the room for the exchanges of partial pivoting.
  [[nodiscard]] Index entries_of_lu() const { return Index{order} * (lower + 2 * upper + 1); }
};

/// An order of elimination for factors that are computed one row at a time, with no supernodes.
struct SimplicialOrder {
  std::string_view ordering;
  /// The row and the column of A for each pivot index.
  std::vector<int> row_order;
  std::vector<int> column_order;
  /// The first pivot index of each diagonal block, and then the order. No entry lies right of a block.
  std::vector<int> block_starts;
  /// As in `Elimination`, for Cholesky. They are empty if there is more than one block.
  std::vector<int> parents{};
  std::vector<int> counts{};

  /// As in `AssemblyTree`, for the diagonal blocks together.
  Index entries = 0;
  double flops = 0;
  /// The entries of A left of the blocks.
  Index couplings = 0;
  /// The blocks are single entries, and their chains of dependence are short enough for level scheduling.
  bool is_shallow_triangle = false;
};

/// Consecutive blocks of the block triangular form that are factored together.
struct BlockStage {
  /// Its place in the orders of `BlockStages`.
  Range range;
  /// A's entries in its rows and columns.
  Submatrix matrix;
  /// How to factor that matrix.
  std::variant<SimplicialOrder, AssemblyTree> strategy;
};

/// For a reducible matrix in which some blocks need fronts. The stages make it block lower triangular.
struct BlockStages {
  std::vector<int> row_order;
  std::vector<int> column_order;
  std::vector<BlockStage> stages;
  /// The entries of the permuted A left of the stages' matrices.
  Submatrix couplings;
};

using Strategy = std::variant<NarrowBand, SimplicialOrder, AssemblyTree, BlockStages>;

/// What the choice depends on, besides the matrix.
struct StrategyGoal {
  /// The factors are Cholesky's, for which the matching is the diagonal.
  bool is_hermitian = false;
  /// Fronts are used wherever they do not cause ruinous fill, as a GPU needs. Every large block gets them.
  bool prefers_fronts = false;
  TreeShape shape = TreeShape::any;
};

/// For a square A on the host, in which row i has its pivot in column `matched[i]`. Only an automatic
/// ordering gives anything but a tree.
FELSIC_EXPORT Strategy choose_strategy(const Pattern& a, std::span<const int> matched,
                                       const OrderingChoice& ordering, StrategyGoal goal);

/// For a symmetric A, with the pairs that LDLᵀ takes from the matching. It is a tree; or where there is
/// little fill and the goal allows, an order of one block that has the matched columns.
FELSIC_EXPORT Strategy choose_paired_strategy(const Pattern& a, std::span<const int> matched,
                                              const OrderingChoice& ordering, StrategyGoal goal);
/// Whether a symmetric A is a narrow band, whose LU needs no analysis.
bool suits_band(const Pattern& a, StrategyGoal goal);
/// Whether most rows of a symmetric A lie in blocks of its block triangular form that are off its diagonal,
/// as do those of [H Bᵀ; B 0] with a square B. LU then factors only B and Bᵀ, where LDLᵀ would fill in H.
bool has_mirrored_blocks(const Pattern& a, std::span<const int> matched);

/// Whether the strategy has only the diagonal blocks factored, which Cholesky cannot do.
bool is_by_blocks(const Strategy& strategy);

/// Whether the columns of the factors are too short for fronts to repay their overhead.
FELSIC_EXPORT bool has_little_fill(const Elimination& elimination);

}  // namespace felsic::detail
