// L D Lᴴ or L D Lᵀ of one panel of a front, with rook pivoting (Ashcraft, Grimes and Lewis, 1998), written
// once over `HostTeams` or `CudaTeams`. The search goes from column to column of the diagonal block until it
// finds a diagonal element that is large in its column, or an element that is the largest in two.
#pragma once

#include <bit>

#include "core/atomic.hpp"
#include "sparse/multifrontal/fronts.hpp"

namespace felsic::detail {

/// Lanes take the rows, and warps take turns at the columns. Every warp makes each search itself, which
/// spares a barrier.
template <class T, class Team>
class RookPivoting {
 public:
  /// `a` is the lower trapezoid of the panel that begins at the front's column `first`, stored by columns:
  /// its diagonal block, and perhaps rows below that.
  FELSIC_INLINE RookPivoting(const Team& team, const Fronts<T>& fronts, const Front& front, Index first,
                             const Block<T>& a)
      : team_(team),
        data_(a.data),
        pitch_(static_cast<int>(a.column_step)),
        rows_(static_cast<int>(a.rows)),
        columns_(static_cast<int>(a.columns)),
        first_index_(front.first + static_cast<int>(first)),
        d_(fronts.d + first_index_),
        d_inverse_(fronts.d_inverse + first_index_),
        conjugates_(fronts.conjugates()),
        sees_all_rows_(first + a.columns == front.order()) {}

  /// Finds D, and leaves L D below its blocks. It begins and ends with a barrier.
  FELSIC_INLINE void eliminate(const FrontRecords& records) const {
    for (int k = 0; k < columns_;) {
      team_.sync();
      const Choice choice = choose(k);
      const bool is_pair = choice.second != none;
      // The other warps may still be reading the columns that a longer search has visited.
      if (choice.has_searched) team_.sync();
      swap(k, choice.first, records);
      if (is_pair) swap(k + 1, choice.second == k ? choice.first : choice.second, records);
      is_pair ? take_pair(k) : take_one(k, records.outcome);
      k += is_pair ? 2 : 1;
    }
    team_.sync();
  }

  /// Turns L D into L.
  FELSIC_INLINE void divide() const {
    divide_by_pivots(team_, Block<T>{data_, rows_, columns_, 1, pitch_}, d_inverse_, true);
  }

 private:
  static constexpr int none = -1;
  /// (1 + √17) / 8, which minimizes the bound on element growth (Bunch and Parlett, 1971).
  static constexpr float alpha = 0.6404F;

  struct Choice {
    int first;
    int second;
    bool has_searched;
  };
  /// The largest element off the diagonal in a column of the block that remains.
  struct Largest {
    float size;
    int row;
  };

  [[nodiscard]] FELSIC_INLINE T& at(int i, int j) const {
    // Shared memory is reached sooner with an offset of 32 bits.
    using Offset = std::conditional_t<Team::lanes == 1, Index, int>;
    return data_[Offset{j} * pitch_ + i];
  }
  [[nodiscard]] FELSIC_INLINE T mirrored(T value) const { return conjugate_if(conjugates_, value); }
  [[nodiscard]] FELSIC_INLINE T diagonal(int k) const {
    return conjugates_ ? T(real_part(at(k, k))) : at(k, k);
  }
  [[nodiscard]] FELSIC_INLINE static float size_of(T value) { return static_cast<float>(taxicab(value)); }
  [[nodiscard]] FELSIC_INLINE int thread() const { return team_.warp() * Team::lanes + team_.lane(); }

  // The row takes the last bits of the size, so that one reduction of integers finds both.
  [[nodiscard]] FELSIC_INLINE Largest search(int k, int column) const {
    constexpr unsigned row_bits = pivoting_panel - 1;
    unsigned best = 0;
    for (int i = k + team_.lane(); i < columns_; i += Team::lanes) {
      const float size = i == column ? 0 : size_of(at(larger(i, column), smaller(i, column)));
      best = larger(best, (std::bit_cast<unsigned>(size) | row_bits) - static_cast<unsigned>(i));
    }
    best = Team::largest_in_warp(best);
    return {std::bit_cast<float>(best & ~row_bits), static_cast<int>(~best & row_bits)};
  }

  // Every test is written so that NaN ends the search.
  [[nodiscard]] FELSIC_INLINE Choice choose(int k) const {
    Largest own = search(k, k);
    if (!(size_of(diagonal(k)) < alpha * own.size)) return {k, none, false};
    for (int column = k;;) {
      const Largest other = search(k, own.row);
      if (!(size_of(diagonal(own.row)) < alpha * other.size)) return {own.row, none, true};
      if (!(other.size > own.size)) {
        // A tiny pair is taken apart, so that each of its pivots can be perturbed.
        const bool is_tiny = !sees_all_rows_ && own.size < static_pivot_threshold<Real<T>>;
        return {column, is_tiny ? none : own.row, true};
      }
      column = own.row;
      own = other;
    }
  }

  /// Swaps two rows and their columns, with `first` ≤ `second`.
  FELSIC_INLINE void swap(int first, int second, const FrontRecords& records) const {
    if (thread() == 0) records.row_swaps[first_index_ + first] = first_index_ + second + 1;
    if (first == second) return;
    for (int i = thread(); i < rows_; i += Team::warps() * Team::lanes) {
      T& one = i == second ? at(second, first) : at(larger(i, first), smaller(i, first));
      T& other = i == second  ? one
                 : i == first ? at(second, second)
                              : at(larger(i, second), smaller(i, second));
      const bool crosses_diagonal = conjugates_ && first < i && i <= second;
      const T held = one;
      one = conjugate_if(crosses_diagonal, other);
      other = conjugate_if(crosses_diagonal, held);
    }
    team_.sync();
  }

  FELSIC_INLINE void take_one(int k, FrontOutcome* outcome) const {
    T pivot = diagonal(k);
    const bool is_perturbed = perturb_pivot(sees_all_rows_, pivot);
    const T inverse = reciprocal(pivot);
    if (thread() == 0) {
      d_[k] = {pivot, T(0), 0};
      d_inverse_[k] = {inverse, T(0), 0};
      if (is_perturbed) count_atomically(outcome->perturbed_pivots);
    }
    update<1>(k, [&](int j) { return std::array{inverse * mirrored(at(j, k))}; });
  }

  // The element off the diagonal is the pair's largest by far, so its determinant does not cancel.
  FELSIC_INLINE void take_pair(int k) const {
    const T below = at(k + 1, k);
    const T above = mirrored(below);
    const T scale = reciprocal(diagonal(k) * diagonal(k + 1) - below * above);
    const PivotColumn<T> first{diagonal(k + 1) * scale, -below * scale, 1};
    const PivotColumn<T> second{diagonal(k) * scale, -above * scale, -1};
    if (thread() == 0) {
      d_[k] = {diagonal(k), below, 1};
      d_[k + 1] = {diagonal(k + 1), above, -1};
      d_inverse_[k] = first;
      d_inverse_[k + 1] = second;
    }
    update<2>(k, [&](int j) {
      const T left = mirrored(at(j, k));
      const T right = mirrored(at(j, k + 1));
      return std::array{first.diagonal * left + second.other * right,
                        first.other * left + second.diagonal * right};
    });
  }

  /// Subtracts the pivot's `Order` columns, from k on, times `u_of(j)` from each later column j.
  template <int Order, class U>
  FELSIC_INLINE void update(int k, const U& u_of) const {
    // A GPU's thread takes several columns at once, so that the latencies of their loads overlap.
    constexpr int together = Team::lanes == 1 ? 1 : 4;
    for (int first = k + Order + team_.warp(); first < columns_; first += together * Team::warps()) {
      const auto column_of = [&](int q) { return smaller(first + q * Team::warps(), columns_ - 1); };
      std::array<std::array<T, Order>, together> u;
      for (int q = 0; q < together; ++q) u[q] = u_of(column_of(q));
      for (int i = first + team_.lane(); i < rows_; i += Team::lanes) {
        const auto is_own = [&](int q) {
          return q == 0 || first + q * Team::warps() <= smaller(i, columns_ - 1);
        };
        std::array<T, together> values;
        for (int q = 0; q < together; ++q) values[q] = is_own(q) ? at(i, column_of(q)) : T(0);
        for (int p = 0; p < Order; ++p) {
          const T w = at(i, k + p);
          for (int q = 0; q < together; ++q) values[q] = minus_product(values[q], w, u[q][p]);
        }
        for (int q = 0; q < together; ++q) {
          if (is_own(q)) at(i, column_of(q)) = values[q];
        }
      }
    }
  }

  Team team_;
  T* data_;
  int pitch_;
  int rows_;
  int columns_;
  int first_index_;
  PivotColumn<T>* d_;
  PivotColumn<T>* d_inverse_;
  bool conjugates_;
  /// No row of the front lies below the diagonal block.
  bool sees_all_rows_;
};

}  // namespace felsic::detail
