// A panel of a symmetric indefinite front on the CPU.
#pragma once

#include "sparse/multifrontal/host/host_teams.hpp"
#include "sparse/multifrontal/host/small_blas.hpp"
#include "sparse/multifrontal/rook.hpp"

namespace felsic::detail::host {

/// C -= A Bᵀ, where B is written out in pieces that stay in the cache. If C `is_lower`, it may leave out the
/// upper triangle.
template <class T>
FELSIC_VECTORIZED void subtract_with_d(Block<T> c, In<T> a, TimesD<T> b, bool is_lower) {
  constexpr Index lines = 48;
  std::array<T, lines * pivoting_panel> memory;
  for (Index k = 0; k < a.columns; k += pivoting_panel) {
    const Range depth{k, smaller(k + pivoting_panel, a.columns)};
    for (Index j = 0; j < c.columns; j += lines) {
      const Range columns{j, smaller(j + lines, c.columns)};
      const Block<T> piece = column_major(memory.data(), columns.size(), depth.size(), lines);
      for (Index q = 0; q < piece.columns; ++q) {
        const PivotColumn<T> d = b.d[k + q];
        const T* own = &b.block(j, k + q);
        const T* other = &b.block(j, k + q + d.to_partner);
        for (Index i = 0; i < piece.rows; ++i)
          memory[q * lines + i] = own[i] * d.diagonal + other[i] * d.other;
      }
      const Range rows{is_lower ? j : 0, c.rows};
      subtract_product<T>(c(rows, columns), a(rows, depth), {piece.transposed(), b.conjugated}, is_lower);
    }
  }
}

/// The three steps of a panel, in their order. The last two work on a range of the whole front's rows, and
/// threads may take different ranges at once.
template <class T>
class LdltPanel {
 public:
  LdltPanel(const Fronts<T>& fronts, const Front& front, Range columns)
      : fronts_(&fronts), front_(&front), pivots_(front.pivots_in(columns)) {}

  void factor_diagonal_block(const FrontRecords& records) const {
    const RookPivoting<T, HostTeams::Team> rook({}, *fronts_, *front_, pivots_.begin,
                                                fronts_->f11(*front_)(pivots_, pivots_));
    rook.eliminate(records);
    rook.divide();
  }

  /// L = F Pᵀ L11⁻ᴴ D⁻¹ below the diagonal block. A range above that stands for the columns left of the
  /// panel, whose rows are only swapped.
  void solve(Range rows, const FrontRecords& records) const {
    const Range left{rows.begin, smaller(rows.end, pivots_.begin)};
    if (left.size() > 0) swap_columns(fronts_->f11(*front_)(pivots_, left).transposed(), records);
    for_each_block_below(rows, [&](Block<T> block) {
      const Block<T> x = block.columns_in(pivots_);
      swap_columns(x, records);
      divide_by_upper(x, fronts_->u11(*front_)(pivots_));
      divide_by_pivots(HostTeams::Team{}, x, fronts_->d_inverse + front_->first + pivots_.begin, false);
    });
  }

  /// Updates the later pivots' columns, up to `end`.
  void update(Range rows, Index end) const {
    const Range later = front_->pivots_in({pivots_.end, smaller(end, rows.end)});
    if (later.size() <= 0) return;
    const TimesD<T> u = fronts_->u_transposed(*front_, fronts_->f11(*front_).rows_in(later), pivots_);
    for_each_block_below(rows, [&](Block<T> block) {
      subtract_with_d<T>(block.columns_in(later), block.columns_in(pivots_), u, false);
    });
  }

 private:
  /// Calls `visit` with these rows of F11 and of F21, as far as they lie below the diagonal block.
  template <class Visit>
  void for_each_block_below(Range rows, const Visit& visit) const {
    const Range in_f11 = front_->pivots_in({larger(rows.begin, pivots_.end), rows.end});
    const Range in_f21{larger<Index>(rows.begin - front_->pivots, 0), rows.end - front_->pivots};
    if (in_f11.size() > 0) visit(fronts_->f11(*front_).rows_in(in_f11));
    if (in_f21.size() > 0) visit(fronts_->f21(*front_).rows_in(in_f21));
  }

  void swap_columns(Block<T> x, const FrontRecords& records) const {
    const Index first = front_->first + pivots_.begin;
    for (Index k = 0; k < x.columns; ++k) {
      const Index other = records.row_swaps[first + k] - 1 - first;
      for (Index i = 0; other != k && i < x.rows; ++i) std::swap(x(i, k), x(i, other));
    }
  }

  const Fronts<T>* fronts_;
  const Front* front_;
  Range pivots_;
};

}  // namespace felsic::detail::host
