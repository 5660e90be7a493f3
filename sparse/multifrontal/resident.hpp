// The whole work on a small front, written once over `HostTeams` or `CudaTeams`. The front is assembled and
// factored in its team's fast memory, so each element in the device's memory is read or written only once,
// and a level of such fronts takes one launch.
#pragma once

#include "core/atomic.hpp"
#include "sparse/multifrontal/fronts.hpp"

namespace felsic::detail {

/// Lanes take the front's rows, and warps take turns at its columns.
template <class T, class Team>
class ResidentFront {
 public:
  /// The elements of fast memory for a front of this order.
  static Index room_for(int order) { return Index{order} * (order | 1); }

  FELSIC_INLINE ResidentFront(const Team& team, const Fronts<T>& fronts, const Front& front, T* room)
      : team_(team),
        fronts_(&fronts),
        front_(front),
        room_(room),
        pitch_(front.order() | 1),
        is_triangle_(stores_one_triangle(fronts.kind)) {}

  FELSIC_INLINE void factor(const FrontRecords& records) const {
    assemble();
    // Columns stay unscaled until the end, so a step needs only one barrier.
    int done = 0;
    for (; done < front_.pivots; ++done) {
      team_.sync();
      if (has_pivoting(fronts_->kind)) swap_in_pivot(done, records.row_swaps);
      if (is_triangle_ && !(real_part(at(done, done)) > 0)) break;
      eliminate(done);
    }
    team_.sync();
    if (done < front_.pivots && is_leader())
      raise_atomically(records.outcome->not_positive, Index{front_.first} + done + 1);
    store_factors(done, records.outcome);
    team_.sync();
    store_contribution();
  }

 private:
  [[nodiscard]] FELSIC_INLINE T& at(int i, int j) const { return room_[j * pitch_ + i]; }
  [[nodiscard]] FELSIC_INLINE bool is_leader() const { return team_.warp() == 0 && team_.lane() == 0; }

  /// Calls `visit(i, j)` for the stored elements of a block, which is `on_diagonal` or not.
  template <class Visit>
  FELSIC_INLINE void each(int rows, int columns, bool on_diagonal, const Visit& visit) const {
    for (int i = team_.lane(); i < rows; i += Team::lanes) {
      const int end = on_diagonal && is_triangle_ ? i + 1 : columns;
      for (int j = team_.warp(); j < end; j += Team::warps()) visit(i, j);
    }
  }

  FELSIC_INLINE void assemble() const {
    const int p = front_.pivots;
    const int c = front_.contribution_rows;
    const Block<T> f11 = fronts_->f11(front_);
    const Block<T> f21 = fronts_->f21(front_);
    const Block<T> f12 = fronts_->f12_transposed(front_);
    each(p, p, true, [&](int i, int j) { at(i, j) = f11(i, j); });
    each(c, p, false, [&](int i, int j) { at(p + i, j) = f21(i, j); });
    if (!is_triangle_) each(c, p, false, [&](int i, int j) { at(j, p + i) = f12(i, j); });
    each(c, c, true, [&](int i, int j) { at(p + i, p + j) = 0; });
    for (int f = front_.first_child; f != no_front;) {
      const Front child = fronts_->fronts[f];
      const int* places = fronts_->places + child.first_row;
      const Block<T> s = fronts_->contribution(child);
      team_.sync();
      each(child.contribution_rows, child.contribution_rows, true,
           [&](int i, int j) { at(places[i], places[j]) += s(i, j); });
      f = child.next_sibling;
    }
  }

  /// Partial pivoting within F11. Every thread searches the short column, which spares an election.
  FELSIC_INLINE void swap_in_pivot(int k, int* row_swaps) const {
    int best = k;
    Real<T> largest = taxicab(at(k, k));
    for (int i = k + 1; i < front_.pivots; ++i) {
      const Real<T> size = taxicab(at(i, k));
      best = size > largest ? i : best;
      largest = larger(largest, size);
    }
    if (is_leader()) row_swaps[front_.first + k] = front_.first + best + 1;
    if (best == k) return;
    team_.sync();
    for (int j = team_.warp() * Team::lanes + team_.lane(); j < front_.order();
         j += Team::warps() * Team::lanes) {
      const T upper = at(k, j);
      at(k, j) = at(best, j);
      at(best, j) = upper;
    }
    team_.sync();
  }

  /// The divisor of column k in LU. Only the rows of F21 get the perturbed pivot; see `perturb_pivot`.
  [[nodiscard]] FELSIC_INLINE Divider<T> divider(int i, int k) const {
    T pivot = at(k, k);
    if (i >= front_.pivots) perturb_pivot(front_, pivot);
    return Divider<T>(pivot);
  }

  /// One step of right-looking elimination, in all but F22.
  FELSIC_INLINE void eliminate(int k) const {
    for (int i = k + 1 + team_.lane(); i < front_.order(); i += Team::lanes) {
      const T l = is_triangle_ ? at(i, k) / real_part(at(k, k)) : divider(i, k)(at(i, k));
      const int end = i >= front_.pivots ? front_.pivots : is_triangle_ ? i + 1 : front_.order();
      for (int j = k + 1 + team_.warp(); j < end; j += Team::warps())
        at(i, j) = minus_product(at(i, j), l, u_at(k, j));
    }
  }

  [[nodiscard]] FELSIC_INLINE T u_at(int k, int j) const {
    return is_triangle_ ? conjugate(at(j, k)) : at(k, j);
  }

  /// Scales the first `done` columns of L, and writes all the factors. A failed pivot stays as it is.
  FELSIC_INLINE void store_factors(int done, FrontOutcome* outcome) const {
    const int p = front_.pivots;
    const auto finished = [&](int i, int k) {
      T value = at(i, k);
      if (k >= done || i < k) return value;
      if (is_triangle_) {
        const Real<T> root = std::sqrt(real_part(at(k, k)));
        return i == k ? T(root) : at(i, k) = value / root;
      }
      if (i > k) return at(i, k) = divider(i, k)(value);
      if (perturb_pivot(front_, value)) count_atomically(outcome->perturbed_pivots);
      return value;
    };
    const Block<T> f11 = fronts_->f11(front_);
    const Block<T> f21 = fronts_->f21(front_);
    const Block<T> f12 = fronts_->f12_transposed(front_);
    each(front_.order(), p, false, [&](int i, int k) {
      if (i >= k || !is_triangle_) (i < p ? f11(i, k) : f21(i - p, k)) = finished(i, k);
    });
    if (!is_triangle_)
      each(front_.contribution_rows, p, false, [&](int i, int k) { f12(i, k) = at(k, p + i); });
  }

  /// The Schur complement F22 - L21 U12.
  FELSIC_INLINE void store_contribution() const {
    const int p = front_.pivots;
    const Block<T> s = fronts_->contribution(front_);
    each(front_.contribution_rows, front_.contribution_rows, true, [&](int i, int j) {
      T sum = at(p + i, p + j);
      for (int k = 0; k < p; ++k) sum = minus_product(sum, at(p + i, k), u_at(k, p + j));
      s(i, j) = sum;
    });
  }

  Team team_;
  const Fronts<T>* fronts_;
  Front front_;
  T* room_;
  /// It is odd, so that a row of the front lies in different banks of a GPU's shared memory.
  int pitch_;
  bool is_triangle_;
};

}  // namespace felsic::detail
