// The whole work on a small front, written once over `HostTeams` or `CudaTeams`. The front is assembled and
// factored in its team's fast memory, so each element in the device's memory is read or written only once,
// and a level of such fronts takes one launch.
#pragma once

#include "core/atomic.hpp"
#include "sparse/multifrontal/rook.hpp"

namespace felsic::detail {

/// Lanes take the front's rows, and warps take turns at its columns.
template <class T, class Team>
class ResidentFront {
 public:
  /// The elements of fast memory for a front of this order.
  static Index room_for(int order) {
    return Index{order} * (order | 1) + 2 * order * sizeof(Divider<T>) / sizeof(T) + 1;
  }

  FELSIC_INLINE ResidentFront(const Team& team, const Fronts<T>& fronts, const Front& front, T* room)
      : team_(team),
        fronts_(&fronts),
        front_(front),
        room_(room),
        pitch_(front.order() | 1),
        is_triangle_(stores_one_triangle(fronts.kind)) {}

  /// For a kind with D, whose pivots must be a single panel. U12 is kept where an LU front has it.
  FELSIC_INLINE void factor_indefinite(const FrontRecords& records) const {
    const int p = front_.pivots;
    assemble();
    const RookPivoting<T, Team> rook(team_, *fronts_, front_, 0, {room_, front_.order(), p, 1, pitch_});
    rook.eliminate(records);
    each(front_.contribution_rows, p, false,
         [&](int i, int k) { at(k, p + i) = conjugate_if(fronts_->conjugates(), at(p + i, k)); });
    team_.sync();
    rook.divide();
    team_.sync();
    store_factors(0);
    store_contribution([&](int k, int j) { return at(k, j); });
  }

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
    finish_pivots(done, records.outcome);
    team_.sync();
    store_factors(done);
    team_.sync();
    store_contribution([&](int k, int j) { return u_at(k, j); });
  }

 private:
  /// The loads that a thread issues before its first store, so that their latencies overlap on a GPU.
  static constexpr int together = 4;

  [[nodiscard]] FELSIC_INLINE T& at(int i, int j) const { return room_[j * pitch_ + i]; }
  [[nodiscard]] FELSIC_INLINE int thread() const { return team_.warp() * Team::lanes + team_.lane(); }
  [[nodiscard]] FELSIC_INLINE static int threads() { return Team::warps() * Team::lanes; }
  [[nodiscard]] FELSIC_INLINE bool is_leader() const { return thread() == 0; }

  /// Calls `visit(i, j)` for the stored elements of a block, which is `on_diagonal` or not.
  template <class Visit>
  FELSIC_INLINE void each(int rows, int columns, bool on_diagonal, const Visit& visit) const {
    for (int i = team_.lane(); i < rows; i += Team::lanes) {
      const int end = on_diagonal && is_triangle_ ? i + 1 : columns;
      for (int j = team_.warp(); j < end; j += Team::warps()) visit(i, j);
    }
  }

  /// Calls `store(i, j, value)` for the stored elements of a block in the device's memory. All threads share
  /// them evenly.
  template <class Store>
  FELSIC_INLINE void take_in(const Block<T>& block, bool on_diagonal, const Store& store) const {
    const auto rows = static_cast<unsigned>(block.rows);
    const auto count = static_cast<unsigned>(block.rows * block.columns);
    const auto for_each_from = [&](unsigned first, const auto& visit) {
      for (int q = 0; q < together; ++q) {
        const unsigned k = first + q * threads();
        const auto i = static_cast<int>(k % rows);
        const auto j = static_cast<int>(k / rows);
        if (k < count && !(on_diagonal && is_triangle_ && i < j)) visit(q, i, j);
      }
    };
    for (unsigned first = thread(); first < count; first += together * threads()) {
      std::array<T, together> values{};
      for_each_from(first, [&](int q, int i, int j) { values[q] = block(i, j); });
      for_each_from(first, [&](int q, int i, int j) { store(i, j, values[q]); });
    }
  }

  FELSIC_INLINE void assemble() const {
    const int p = front_.pivots;
    const int c = front_.contribution_rows;
    take_in(fronts_->f11(front_), true, [&](int i, int j, T value) { at(i, j) = value; });
    take_in(fronts_->f21(front_), false, [&](int i, int j, T value) { at(p + i, j) = value; });
    if (!is_triangle_)
      take_in(fronts_->f12_transposed(front_), false, [&](int i, int j, T value) { at(j, p + i) = value; });
    each(c, c, true, [&](int i, int j) { at(p + i, p + j) = 0; });
    for (int f = front_.first_child; f != no_front;) {
      const Front child = fronts_->fronts[f];
      const int* places = fronts_->places + child.first_row;
      team_.sync();
      take_in(fronts_->contribution(child), true,
              [&](int i, int j, T value) { at(places[i], places[j]) += value; });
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
    for (int j = thread(); j < front_.order(); j += threads()) {
      const T upper = at(k, j);
      at(k, j) = at(best, j);
      at(best, j) = upper;
    }
    team_.sync();
  }

  /// What finishes column k of L: in the rows of F11, and in those of F21.
  [[nodiscard]] FELSIC_INLINE Divider<T>* dividers(int k) const {
    return reinterpret_cast<Divider<T>*>(&at(0, front_.order())) + 2 * k;
  }

  /// One step of right-looking elimination, in all but F22. Only the rows of F21 get a perturbed pivot; see
  /// `perturb_pivot`.
  FELSIC_INLINE void eliminate(int k) const {
    T pivot = is_triangle_ ? T(real_part(at(k, k))) : at(k, k);
    const Divider<T> in_f11(pivot);
    const Divider<T> in_f21 = !is_triangle_ && perturb_pivot(front_, pivot) ? Divider<T>(pivot) : in_f11;
    if (is_leader() && !is_triangle_) {
      dividers(k)[0] = in_f11;
      dividers(k)[1] = in_f21;
    }
    for (int i = k + 1 + team_.lane(); i < front_.order(); i += Team::lanes) {
      const T l = i < front_.pivots ? in_f11(at(i, k)) : in_f21(at(i, k));
      const int end = i >= front_.pivots ? front_.pivots : is_triangle_ ? i + 1 : front_.order();
      for (int first = k + 1 + team_.warp(); first < end; first += together * Team::warps()) {
        std::array<T, together> updated;
        for (int q = 0; q < together; ++q) {
          const int j = first + q * Team::warps();
          updated[q] = j < end ? minus_product(at(i, j), l, u_at(k, j)) : l;
        }
        for (int q = 0; q < together; ++q) {
          if (const int j = first + q * Team::warps(); j < end) at(i, j) = updated[q];
        }
      }
    }
  }

  /// Puts the final pivots on the diagonal: the square roots for Cholesky, and the perturbed ones for LU.
  FELSIC_INLINE void finish_pivots(int done, FrontOutcome* outcome) const {
    for (int k = thread(); k < done; k += threads()) {
      if (is_triangle_) {
        at(k, k) = std::sqrt(real_part(at(k, k)));
        dividers(k)[0] = dividers(k)[1] = Divider<T>(at(k, k));
      } else if (perturb_pivot(front_, at(k, k))) {
        count_atomically(outcome->perturbed_pivots);
      }
    }
  }

  [[nodiscard]] FELSIC_INLINE T u_at(int k, int j) const {
    return is_triangle_ ? conjugate(at(j, k)) : at(k, j);
  }

  /// Scales the first `done` columns of L, and writes all the factors. A failed pivot stays as it is.
  FELSIC_INLINE void store_factors(int done) const {
    const int p = front_.pivots;
    const Block<T> f11 = fronts_->f11(front_);
    const Block<T> f21 = fronts_->f21(front_);
    const Block<T> f12 = fronts_->f12_transposed(front_);
    each(front_.order(), p, false, [&](int i, int k) {
      if (i < k && is_triangle_) return;
      if (i > k && k < done) at(i, k) = dividers(k)[i < p ? 0 : 1](at(i, k));
      (i < p ? f11(i, k) : f21(i - p, k)) = at(i, k);
    });
    if (!is_triangle_)
      each(front_.contribution_rows, p, false, [&](int i, int k) { f12(i, k) = at(k, p + i); });
  }

  /// The Schur complement F22 - L21 U12.
  template <class U>
  FELSIC_INLINE void store_contribution(const U& u) const {
    const int p = front_.pivots;
    const Block<T> s = fronts_->contribution(front_);
    each(front_.contribution_rows, front_.contribution_rows, true, [&](int i, int j) {
      T sum = at(p + i, p + j);
      for (int k = 0; k < p; ++k) sum = minus_product(sum, at(p + i, k), u(k, p + j));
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
