// A sweep over the tree, cut into strips of rows. A front's factor is a trapezoid, [T; R] upwards and [T R]
// downwards, whose rows and columns are numbered as the front's. Each strip of it is one task:
//
//     x(strip) = diagonal block⁻¹ (right-hand side - the strip's other columns · their x).
//
// A task writes only its own rows, once, and adds in a fixed order. So it can run as soon as the values that
// it reads exist, and the result repeats bit for bit.
#pragma once

#include "sparse/multifrontal/fronts.hpp"

namespace felsic::detail {

inline constexpr int strip_rows = 32;

/// The extend-add of forward substitution, as a linked list for each row of `StripSweep::x`: of the rows of
/// the front's children that are added to it.
struct Contributors {
  static constexpr Index none = -1;

  /// Both are indexed by rows of x, and hold such rows.
  Index* first;
  Index* next;
};

/// The row of `StripSweep::x` for row i of a front, upwards. `order` is the matrix's.
FELSIC_INLINE Index row_in_sweep(const Front& front, int i, Index order) {
  return i < front.pivots ? front.first + i : order + front.first_row + (i - front.pivots);
}

/// Upwards, x has a further row for each of `DeviceTree::rows`, which holds `passed`.
template <class T>
struct StripSweep : Sweep<T> {
  /// The right-hand sides. They must not overlap x.
  Block<const T> b;
  Contributors contributors;
  /// Whether x is to be the product of the factor and b, and not the solution. For Cholesky only.
  bool multiplies;

  [[nodiscard]] FELSIC_INLINE Range rows_of(const Front& front, int first) const {
    return {first, smaller(first + strip_rows, this->upwards ? front.order() : front.pivots)};
  }
  /// The columns in which the strip that begins at row `first` has entries.
  [[nodiscard]] FELSIC_INLINE Range columns_of(const Front& front, int first) const {
    return this->upwards ? Range{0, smaller(first + strip_rows, front.pivots)} : Range{first, front.order()};
  }
  /// Calls `visit(piece, i, j)` for the parts of T and of R in these rows and columns of the trapezoid. A
  /// piece begins i rows and j columns from their corner.
  template <class Visit>
  FELSIC_INLINE void for_each_piece(const Front& front, Range rows, Range columns, const Visit& visit) const {
    const bool up = this->upwards;
    const Range lines = up ? rows : columns;
    const Range in_t{lines.begin, smaller<Index>(lines.end, front.pivots)};
    const Range in_r{larger<Index>(lines.begin - front.pivots, 0), lines.end - front.pivots};
    const int skipped = static_cast<int>(larger<Index>(in_t.size(), 0));
    if (in_t.size() > 0) visit(this->triangle(front).block(up ? in_t : rows, up ? columns : in_t), 0, 0);
    if (in_r.size() > 0)
      visit(this->rectangle(front).block(up ? in_r : rows, up ? columns : in_r), up ? skipped : 0,
            up ? 0 : skipped);
  }

  /// The row of x for the trapezoid's row or column i. In a product, column i multiplies that row of b.
  [[nodiscard]] FELSIC_INLINE Index place_of(const Front& front, int i) const {
    if (this->upwards) return row_in_sweep(front, i, b.rows);
    return i < front.pivots ? this->swapped(front.first + i)
                            : this->fronts.rows[front.first_row + (i - front.pivots)];
  }
  /// The row of b, if it is a pivot's, and of `contributors`, that the trapezoid's row i starts from.
  [[nodiscard]] FELSIC_INLINE Index origin_of(const Front& front, int i) const {
    return this->upwards && i < front.pivots ? this->swapped(front.first + i)
                                             : row_in_sweep(front, i, b.rows);
  }
};

/// The strips of a sweep, each after those whose results it reads. `Tile::first` is its first row.
struct StripList {
  const Tile* strips;
  Index count;
};

}  // namespace felsic::detail
