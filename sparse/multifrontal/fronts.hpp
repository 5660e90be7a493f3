// The layout of frontal matrices. A front is a dense matrix whose leading rows and columns are fully summed,
// and so can be eliminated. They are its pivots:
//
//     [F11 F12]   [L11  0] [U11 U12]
//     [F21 F22] = [L21  I] [ 0   S ],    S = F22 - L21 U12.
//
// L11 and U11 overwrite F11, L21 overwrites F21, and U12 overwrites F12, which is stored transposed so that
// it has the shape of F21. The Schur complement S overwrites F22, and is the contribution block that the
// parent receives. Cholesky has U = Lᴴ, so it stores no F12 and uses only the lower triangles of F11 and F22.
// So does a symmetric indefinite front, whose U is D Lᴴ or D Lᵀ.
//
// A pivot index is a position in the order of elimination of the whole matrix.
#pragma once

#include <cstdint>
#include <limits>

#include "core/precision.hpp"
#include "dense/operands.hpp"
#include "sparse/multifrontal/pivot_columns.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// The factorization that is applied to every front of a tree. A real symmetric indefinite matrix takes
/// `ldlh`, and only a complex symmetric one `ldlt`.
enum class FrontKind : std::uint8_t { lu, cholesky, ldlh, ldlt };

/// Whether only the fronts' lower triangles are stored, and U is read from L.
FELSIC_INLINE constexpr bool stores_one_triangle(FrontKind kind) { return kind != FrontKind::lu; }

/// Whether an element above the diagonal is the conjugate of its mirror image.
FELSIC_INLINE constexpr bool is_hermitian(FrontKind kind) {
  return kind == FrontKind::cholesky || kind == FrontKind::ldlh;
}

/// Whether a D with blocks of order 1 and 2 stands between L and its transpose.
FELSIC_INLINE constexpr bool has_block_diagonal(FrontKind kind) {
  return kind == FrontKind::ldlh || kind == FrontKind::ldlt;
}

/// Whether rows are swapped within F11, so that the swaps must be recorded and then applied in a solve. A
/// symmetric front swaps its columns with them.
FELSIC_INLINE constexpr bool has_pivoting(FrontKind kind) { return kind != FrontKind::cholesky; }

/// Whether L's diagonal is all ones and is not stored. Otherwise it holds the square roots of the pivots.
FELSIC_INLINE constexpr bool has_unit_diagonal(FrontKind kind) { return kind != FrontKind::cholesky; }

/// A symmetric indefinite front seeks its pivots within panels of so many columns, whose diagonal block fits
/// in a GPU's shared memory. It is even, so that no pair which the analysis has made lies in two panels.
inline constexpr int pivoting_panel = 64;

inline constexpr int no_front = -1;

/// The sizes of one frontal matrix, its children in the assembly tree, and where its blocks are stored.
struct Front {
  /// The pivot index of the front's first pivot. The others follow it.
  int first = 0;
  /// The orders of F11 and of the contribution block.
  int pivots = 0;
  int contribution_rows = 0;
  int first_child = no_front;
  int next_sibling = no_front;
  /// The front's offsets in `DeviceTree::rows`, `Fronts::factors` and `Fronts::contributions`.
  Index first_row = 0;
  Index factors = 0;
  Index contribution = 0;

  [[nodiscard]] FELSIC_INLINE int order() const { return pivots + contribution_rows; }
  [[nodiscard]] FELSIC_INLINE Range pivot_indices() const { return {first, first + pivots}; }
  /// The part of a range of columns that are pivots.
  [[nodiscard]] FELSIC_INLINE Range pivots_in(Range columns) const {
    return {columns.begin, smaller<Index>(columns.end, pivots)};
  }
  /// The front's part of `DeviceTree::rows` and `DeviceTree::places`.
  [[nodiscard]] FELSIC_INLINE Range rows() const { return {first_row, first_row + contribution_rows}; }
};

/// Tensor cores are fastest on blocks whose offsets and dimensions are multiples of `front_alignment`.
/// Dimensions below `padded_from` are left as they are, since padding would waste too large a share of them.
inline constexpr int front_alignment = 8;
inline constexpr int padded_from = 128;

FELSIC_INLINE Index padded(Index order) {
  return order < padded_from ? order : round_up(order, front_alignment);
}

/// The number of elements in the first `panels` panels of a contribution block of this order. A panel has
/// `width` columns and is stored from its diagonal block down, which saves most of an unused upper triangle.
FELSIC_INLINE Index elements_in_panels(Index order, Index width, Index panels) {
  return panels == 0 ? 0 : panels * width * order - width * width * (panels * (panels - 1) / 2);
}

/// A unit of parallel work: `FrontList::tile_size` consecutive rows or columns of a front, from `first` on.
struct Tile {
  int front;
  int first;
};

/// Fronts that do not depend on each other, and the tiles that cover them.
struct FrontList {
  const int* fronts;
  const Tile* tiles;
  int front_count;
  int tile_count;
  int tile_size;
  /// The sum of the squared orders of the fronts, as a measure of the work.
  Index elements;
  int most_pivots;

  /// The rows of a tile that lie within a range.
  [[nodiscard]] FELSIC_INLINE Range rows_of(Tile tile, Range within) const {
    return {larger<Index>(tile.first, within.begin), smaller<Index>(tile.first + tile_size, within.end)};
  }
};

/// The assembly tree in device memory.
struct DeviceTree {
  const Front* fronts;
  /// For each row of each contribution block: its pivot index, and its row in the parent's frontal matrix
  /// (the relative index of extend-add). Both rise within a front.
  const int* rows;
  const int* places;
  FrontKind kind;
  /// The columns in a panel of a contribution block; see `elements_in_panels`. The block of an LU front, or
  /// of a narrow one, is a single panel.
  int panel_width;
};

/// The frontal matrices. `factors` holds each front's F11, F21 and F12ᵀ in turn, each stored by columns.
/// `contributions` is workspace, in which a block lives until the parent has been assembled.
template <class T>
struct Fronts : DeviceTree {
  T* factors;
  T* contributions;
  /// D and D⁻¹ by pivot index, for a kind that has them.
  PivotColumn<T>* d = nullptr;
  PivotColumn<T>* d_inverse = nullptr;

  [[nodiscard]] FELSIC_INLINE bool conjugates() const { return is_complex<T> && is_hermitian(kind); }

  [[nodiscard]] FELSIC_INLINE Block<T> f11(const Front& f) const {
    return {factors + f.factors, f.pivots, f.pivots, 1, padded(f.pivots)};
  }
  [[nodiscard]] FELSIC_INLINE Block<T> f21(const Front& f) const {
    return {factors + f.factors + padded(f.pivots) * f.pivots, f.contribution_rows, f.pivots, 1,
            padded(f.contribution_rows)};
  }
  /// F12ᵀ. Where one triangle is stored this is F21, which the caller must conjugate.
  [[nodiscard]] FELSIC_INLINE Block<T> f12_transposed(const Front& f) const {
    Block<T> block = f21(f);
    if (!stores_one_triangle(kind)) block.data += block.column_step * f.pivots;
    return block;
  }
  /// F22, indexed as a whole, but valid only within the panel that holds `column`.
  [[nodiscard]] FELSIC_INLINE Block<T> contribution(const Front& f, Index column = 0) const {
    const Index panel = column < panel_width ? 0 : column / panel_width;
    const Index first = panel * panel_width;
    const Index ld = padded(f.contribution_rows) - first;
    const Index begin = f.contribution + elements_in_panels(padded(f.contribution_rows), panel_width, panel);
    return {contributions + (begin - first - first * ld), f.contribution_rows, f.contribution_rows, 1, ld};
  }

  /// The element in row i and column j of the whole front.
  [[nodiscard]] FELSIC_INLINE T& at(const Front& f, int i, int j) const {
    if (j < f.pivots) return i < f.pivots ? f11(f)(i, j) : f21(f)(i - f.pivots, j);
    return i < f.pivots ? f12_transposed(f)(j - f.pivots, i)
                        : contribution(f, j - f.pivots)(i - f.pivots, j - f.pivots);
  }

  /// U11 in the triangular solve L21 = F21 U11⁻¹. For a symmetric kind it is L11's mirror image, without D.
  [[nodiscard]] FELSIC_INLINE Triangle<T> u11(const Front& f) const {
    return {stores_one_triangle(kind) ? f11(f).transposed() : f11(f), false, has_block_diagonal(kind),
            conjugates()};
  }
  /// L11ᵀ of an LU front, in the triangular solve U12ᵀ = F12ᵀ L11⁻ᵀ.
  [[nodiscard]] FELSIC_INLINE Triangle<T> l11_transposed(const Front& f) const {
    return {f11(f).transposed(), false, true, false};
  }
  /// U12, in the Schur update F22 -= L21 U12 of a kind without D.
  [[nodiscard]] FELSIC_INLINE Operand<T> u12(const Front& f) const {
    return {f12_transposed(f).transposed(), conjugates()};
  }
  /// Uᵀ of a kind with D, from these columns of L in some rows of F11 or F21.
  [[nodiscard]] FELSIC_INLINE TimesD<T> u_transposed(const Front& f, In<T> l, Range columns) const {
    return {l.columns_in(columns), d + f.first + columns.begin, conjugates()};
  }
};

/// The pivots of a factorization that were not acceptable as they were.
struct FrontOutcome {
  /// 1 + the pivot index of a pivot that Cholesky found not to be positive, or 0.
  Index not_positive = 0;
  /// The number of pivots that `perturb_pivot` replaced.
  Index perturbed_pivots = 0;
};

/// The outputs of factoring, other than the factors, in device memory.
struct FrontRecords {
  /// For each pivot index, 1 + the pivot index of the row it was swapped with, as in LAPACK's `ipiv`. Null
  /// for a kind without pivoting.
  int* row_swaps;
  FrontOutcome* outcome;
};

/// The threshold of static pivoting: √u for the unit roundoff u = 2^-digits, rounded up to a power of two. It
/// is 2⁻¹² in single precision and 2⁻²⁶ in double. Replacing a pivot by τ changes A by about τ, and lets
/// rounding errors grow to about u / τ, and √u balances the two (Li and Demmel, "Making sparse Gaussian
/// elimination scalable by static pivoting", 1998). It is absolute, because A is scaled to entries of about 1
/// at most.
template <class R>
inline constexpr R static_pivot_threshold =
    1 / static_cast<R>(Index{1} << (std::numeric_limits<R>::digits / 2));

/// Static pivoting. The pattern is fixed beforehand, so rows can be swapped only within F11, and a tiny pivot
/// could blow up L21 and the Schur complement. Such a pivot is raised to the threshold, keeping its phase,
/// and iterative refinement makes up for the change. Where the search `has_seen_all_rows`, only an exact zero
/// is replaced. Returns whether the pivot was changed.
template <class T>
FELSIC_INLINE bool perturb_pivot(bool has_seen_all_rows, T& pivot) {
  constexpr Real<T> threshold = static_pivot_threshold<Real<T>>;
  constexpr Real<T> stand_in = stand_in_pivot<T>;
  const Real<T> least = has_seen_all_rows ? stand_in : threshold;
  const Real<T> size = taxicab(pivot);
  if (!(size < least) || (has_seen_all_rows && size > 0)) return false;
  pivot = size == 0 ? T(least) : pivot / size * least;
  return true;
}

/// For LU, which searches all of F11.
template <class T>
FELSIC_INLINE bool perturb_pivot(const Front& front, T& pivot) {
  return perturb_pivot(front.contribution_rows == 0, pivot);
}

/// Whether a front's Schur update is large enough for a matrix product of its own, outside its batch.
/// `least_work` is `Tuning::front_product`.
FELSIC_INLINE bool is_heavy(const Front& front, Index least_work) {
  return front.contribution_rows > 0 &&
         Index{front.contribution_rows} * front.contribution_rows >= least_work / front.pivots;
}

/// The operands of one half of a solve. With T the triangle and R the rectangle of a front's factor, each
/// front does
///
///     forward substitution, from the leaves upwards:   x = T⁻¹ x,  passed -= R x,
///     back substitution, from the roots downwards:     x = T⁻¹ (x - R passed).
///
/// `passed` has the front's contribution rows. Upwards it is what the front adds to its ancestors' right-hand
/// sides, and downwards it is their solution.
template <class T>
struct Sweep {
  Fronts<T> fronts;
  bool upwards;
  /// Whether the solve is with Aᵀ, which is for LU only. Uᵀ is then used upwards, and Lᵀ downwards.
  bool transposed;
  /// The result, whose first rows are those of the pivot indices.
  Block<T> x;
  /// The row swaps within the fronts, or null if this half of the solve has none. Upwards, row i of the
  /// factors takes row `order[i]` of the right-hand sides. Downwards, its unknown goes to that row of x.
  const int* order;

  [[nodiscard]] FELSIC_INLINE int swapped(int pivot_index) const {
    return order != nullptr ? order[pivot_index] : pivot_index;
  }
  /// Whether this half of the solve reads L, and not U.
  [[nodiscard]] FELSIC_INLINE bool with_l() const {
    return stores_one_triangle(fronts.kind) || upwards != transposed;
  }
  [[nodiscard]] FELSIC_INLINE bool conjugated() const { return fronts.conjugates() && !upwards; }
  [[nodiscard]] FELSIC_INLINE Triangle<T> triangle(const Front& f) const {
    const bool turned = with_l() != upwards;
    return {turned ? fronts.f11(f).transposed() : fronts.f11(f), upwards,
            with_l() && has_unit_diagonal(fronts.kind), conjugated()};
  }
  [[nodiscard]] FELSIC_INLINE Operand<T> rectangle(const Front& f) const {
    const Block<T> block = with_l() ? fronts.f21(f) : fronts.f12_transposed(f);
    return {upwards ? block : block.transposed(), conjugated()};
  }
};

/// The maps that place an entry of A: it belongs to the front that eliminates the earlier of its row and its
/// column.
struct Destinations {
  const int* pivot_index_of_row;
  const int* pivot_index_of_column;
  const int* front_of_pivot;
};

}  // namespace felsic::detail
