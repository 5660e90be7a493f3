// Batched LU with partial pivoting, left-looking between panels and right-looking within one (Golub and Van
// Loan, 2013, sections 3.2 and 3.4).
//
// One `Team` of threads factors each matrix, with a thread for each row. A thread keeps its row of the
// current panel in registers and reads no other row from global memory. Pivoting is implicit: a row only
// tracks the position that the swaps so far have given it.
//
// The speed is that of broadcasting the pivot rows, since a multiprocessor delivers 128 bytes a cycle to its
// registers, and could multiply four times as many. A row that is done takes part with a multiplier of 0,
// since to skip it would take two selections for each product. So an infinity or a NaN also spreads up its
// column.
#pragma once

#include "dense/batched/cuda/team.cuh"
#include "dense/cuda/pivot_search.cuh"
#include "dense/static_pivoting.hpp"

namespace felsic::detail::gpu::batch_lu {

/// The better of this lane's pivot candidate and that of `lane`, by warp shuffle.
template <class T>
__device__ PivotCandidate<T> better_with_lane(const PivotCandidate<T>& candidate, int lane) {
  const PivotCandidate<T> other{from_lane(candidate.size, lane), from_lane(candidate.position, lane)};
  return other.beats(candidate) ? other : candidate;
}

/// The last lane of this one's aligned group of `Lanes` whose bit is set.
template <int Lanes>
__device__ int last_among(unsigned bits) {
  if constexpr (Lanes < warp_size) bits &= ((1U << Lanes) - 1) << (lane_index() / Lanes * Lanes);
  return warp_size - 1 - __clz(static_cast<int>(bits));
}

/// As `winner_in_warp`, for each aligned group of `Lanes`.
template <int Lanes, class T>
__device__ int winner_among(PivotCandidate<T> candidate) {
  if constexpr (Lanes == warp_size) {
    return winner_in_warp(candidate);
  } else {
    const auto leading = static_cast<unsigned>(candidate.size >> (8 * sizeof(candidate.size) - 32));
    unsigned top = leading;
#pragma unroll
    for (int apart = Lanes / 2; apart > 0; apart /= 2)
      top = larger(top, __shfl_xor_sync(whole_warp, top, apart));
    unsigned leaders = __ballot_sync(whole_warp, leading == top);
    if (__popc(leaders) != warp_size / Lanes) [[unlikely]] {
      const int own = candidate.position;
#pragma unroll 1
      for (int apart = Lanes / 2; apart > 0; apart /= 2)
        candidate = better_with_lane(candidate, lane_index() ^ apart);
      leaders = __ballot_sync(whole_warp, candidate.position == own);
    }
    return last_among<Lanes>(leaders);
  }
}

/// Hides the step from the compiler, which would keep every column's offset in registers from one panel to
/// the next.
template <class T>
__device__ __forceinline__ void advance(T*& pointer, int step) {
  pointer += step;
  asm volatile("" : "+l"(pointer));
}

/// One thread's row of the current panel, and its position under the swaps so far.
template <class T, int Lanes, int Width>
class Row {
 public:
  using Threads = Team<Lanes>;
  static constexpr int width = Width;

  /// A must be stored by columns.
  __device__ Row(const Block<T>& a, bool present)
      : data_(a.data),
        ld_(static_cast<int>(a.column_step)),
        columns_(present ? static_cast<int>(a.columns) : 0),
        steps_(static_cast<int>(smaller(a.rows, a.columns))),
        position_(present ? Threads::rank() : -1) {}

  __device__ void load(int first) { load(data_, ld_, first); }

  /// From another matrix of the same size, which is then factored out of place. Its elements may be narrower.
  template <class Stored>
  __device__ void load(const Stored* source, int ld, int first) {
    const Stored* from = source + Threads::rank() + Index{first} * ld;
#pragma unroll
    for (int j = 0; j < width; ++j, advance(from, ld))
      values_[j] = j < columns_ - first ? static_cast<T>(*from) : T(0);
  }

  __device__ void store(int row, int first) const {
    T* to = data_ + row + Index{first} * ld_;
#pragma unroll
    for (int j = 0; j < width; ++j, advance(to, ld_)) {
      if (j < columns_ - first) *to = values_[j];
    }
  }

  [[nodiscard]] __device__ int position() const { return position_; }
  [[nodiscard]] __device__ std::array<T, width>& values() { return values_; }

  /// Without pivoting, a pivot below this is raised to it.
  Real<T> floor = 0;
  bool was_raised = false;
  /// Thread k keeps the pivot's position at step k, for LAPACK's list of swaps. Every thread keeps the first
  /// step whose pivot was zero, or -1.
  int swapped_with = 0;
  int first_zero = -1;

 protected:
  /// This row's offer for the pivot of `step`, which is in column j of the panel.
  __device__ __forceinline__ PivotCandidate<T> candidate_at(int j, int step, bool pivoting) {
    if (floor > 0 && position_ == step) was_raised = raise_to_floor(values_[j], floor);
    return (pivoting ? position_ >= step : position_ == step) ? candidate_of(values_[j], position_)
                                                              : PivotCandidate<T>{};
  }

  /// Swaps the positions, and returns whether this row is then below the pivot.
  __device__ __forceinline__ bool take_pivot(int step, int swapped, bool is_zero) {
    if (Threads::rank() == step) swapped_with = swapped;
    if (is_zero && first_zero < 0) first_zero = step;
    position_ = position_ == swapped ? step : position_ == step ? swapped : position_;
    return position_ > step;
  }

  T* data_;
  int ld_;
  /// None for a thread that has no row.
  int columns_;
  int steps_;
  int position_;
  std::array<T, width> values_;
};

/// For a matrix of one panel whose team is within a warp. Shuffles broadcast the pivot row, with half the
/// traffic of shared memory and no barrier.
template <class T, int Lanes, int Width = Lanes>
class RowInWarp : public Row<T, Lanes, Width> {
  using Base = Row<T, Lanes, Width>;
  using Base::position_, Base::steps_, Base::values_;

 public:
  using Base::Base;

  __device__ __forceinline__ void factor(bool pivoting) {
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      if (j >= steps_) break;
      const PivotCandidate<T> candidate = this->candidate_at(j, j, pivoting);
      const int owner = winner_among<Lanes>(candidate);
      const T pivot = from_lane(values_[j], owner);
      const bool is_below = this->take_pivot(j, from_lane(candidate.position, owner), pivot == T(0));
      const T multiplier = is_below ? Divider<T>(pivot)(values_[j]) : T(0);
      if (is_below) values_[j] = multiplier;
#pragma unroll
      for (int k = j + 1; k < Width; ++k)
        values_[k] = minus_product(values_[k], multiplier, from_lane(values_[k], owner));
    }
  }

  /// The row's element on the diagonal of U. Every element is read and one is selected, since a computed
  /// index would put the row in local memory.
  [[nodiscard]] __device__ __forceinline__ T pivot() const {
    T found = 0;
#pragma unroll
    for (int j = 0; j < Width; ++j) {
      const T value = values_[j];
      found = j == position_ ? value : found;
    }
    return found;
  }

  /// Takes this row's element of b, and returns the unknown at its position.
  [[nodiscard]] __device__ __forceinline__ T solve(T x) const {
    const auto from_position = [&](T value, int k) {
      return from_lane(value, last_among<Lanes>(__ballot_sync(whole_warp, position_ == k)));
    };
#pragma unroll
    for (int k = 0; k < Width - 1; ++k) {
      if (k >= steps_ - 1) break;
      const T known = from_position(x, k);
      if (position_ > k) x = minus_product(x, values_[k], known);
    }
    const Divider<T> divided = diagonal_divider(pivot());
#pragma unroll
    for (int k = Width - 1; k > 0; --k) {
      if (k >= steps_) continue;
      const T known = from_position(divided(x), k);
      if (position_ < k) x = minus_product(x, values_[k], known);
    }
    return divided(x);
  }
};

/// For a team that is a thread block, and any number of panels. Pivot rows pass through shared memory.
template <class T>
class RowInBlock : public Row<T, warp_size, Team<warp_size>::width<T>> {
  using Base = Row<T, warp_size, Team<warp_size>::width<T>>;
  using Base::data_, Base::ld_, Base::position_, Base::steps_, Base::values_;

 public:
  using Base::Base, Base::width;

  /// The left-looking update: applies the eliminations of all columns before `first` to this row of the
  /// panel.
  ///
  /// For its duration a lane holds half of the columns of two rows, so that each element of a pivot row that
  /// it reads serves twice.
  __device__ void apply_earlier_panels(int first) {
    const int of_partner = __shfl_xor_sync(whole_warp, position_, partner_distance);
    const Pair positions{is_upper_lane() ? of_partner : position_, is_upper_lane() ? position_ : of_partner};
    // The earlier panels have often left the cache, so a run of multipliers is loaded while the last one is
    // applied.
    const T* column = data_ + threadIdx.x;
    const auto load_run = [&](int from) {
      std::array<T, run> multipliers;
#pragma unroll
      for (int k = 0; k < run; ++k, advance(column, ld_))
        multipliers[k] = from + k < smaller(first, position_) ? *column : T(0);
      return multipliers;
    };
    std::array<T, run> next = load_run(0);
    trade_halves();
    // A wide matrix can end a panel on either of the two rounds.
    __syncthreads();
#pragma unroll 1
    for (int from = 0; from < smaller(first, steps_); from += run) {
      const std::array<T, run> now = next;
      next = load_run(from + run);
#pragma unroll
      for (int k = 0; k < run; ++k) {
        if (from + k < steps_) apply_step(from + k, round_of(k), positions, now[k]);
      }
    }
    trade_halves();
  }

  __device__ void factor_panel(int first, bool pivoting) {
#pragma unroll
    for (int j = 0; j < width; ++j) {
      const int step = first + j;
      if (step >= steps_) break;
      const Message& pivot = find_pivot(j, this->candidate_at(j, step, pivoting));
      if (!this->take_pivot(step, pivot.candidate.position, pivot.candidate.size == 0)) continue;
      values_[j] = Divider<T>(pivot.row[j])(values_[j]);
#pragma unroll
      for (int k = j + 1; k < width; ++k) values_[k] = minus_product(values_[k], values_[j], pivot.row[k]);
    }
  }

 private:
  using Message = CandidateRow<T, width>;
  static constexpr int half = width / 2;
  /// Each half of a warp then reads one address, which keeps the two from meeting in a bank.
  static constexpr int partner_distance = warp_size / 2;
  struct alignas(16) HalfRow {
    std::array<T, half> values;
  };

  struct Pair {
    int lower;
    int upper;
  };
  /// Even, so that the rounds alternate.
  static constexpr int run = sizeof(T) <= 8 ? 4 : 2;

  __device__ static bool is_upper_lane() { return lane_index() >= partner_distance; }

  /// Steps alternate between two sets of messages, and so need only one barrier each.
  __device__ static Message* round_of(int step) {
    __shared__ SharedArray<Message, 2 * panel_warps> messages;
    return &messages[step % 2 * panel_warps];
  }

  /// The lower lane of a pair gets the left halves of both rows, and the upper lane the right halves. A
  /// second call undoes that.
  __device__ __forceinline__ void trade_halves() {
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const T left = values_[j];
      const T right = values_[half + j];
      const T got = from_lane(is_upper_lane() ? left : right, lane_index() ^ partner_distance);
      values_[j] = is_upper_lane() ? got : left;
      values_[half + j] = is_upper_lane() ? right : got;
    }
  }

  /// While the halves are traded. `own` is the multiplier of this thread's row.
  __device__ __forceinline__ void apply_step(int step, Message* round, Pair positions, T own) {
    const T others = from_lane(own, lane_index() ^ partner_distance);
    auto& above = reinterpret_cast<HalfRow&>(round->row[is_upper_lane() ? half : 0]).values;
    if (positions.lower == step) {
#pragma unroll
      for (int j = 0; j < half; ++j) above[j] = values_[j];
    } else if (positions.upper == step) {
#pragma unroll
      for (int j = 0; j < half; ++j) above[j] = values_[half + j];
    }
    __syncthreads();
    if (positions.lower <= step && positions.upper <= step) return;
    const T of_lower = is_upper_lane() ? others : own;
    const T of_upper = is_upper_lane() ? own : others;
#pragma unroll
    for (int j = 0; j < half; ++j) {
      const T element = above[j];
      values_[j] = minus_product(values_[j], of_lower, element);
      values_[half + j] = minus_product(values_[half + j], of_upper, element);
    }
  }

  __device__ __forceinline__ const Message& find_pivot(int j, PivotCandidate<T> candidate) {
    const int owner = winner_in_warp(candidate);
    Message* round = round_of(j);
    Message& own_row = round[warp_index()];
    if (lane_index() == owner) {
      own_row.candidate = candidate;
      // A warp whose rows are all done has no row to offer.
      if (candidate.position != PivotCandidate<T>::nowhere) {
#pragma unroll
        for (int k = j; k < width; ++k) own_row.row[k] = values_[k];
      }
    }
    __syncthreads();
    return warps_in_block() > 1 ? best_of(round, warps_in_block()) : own_row;
  }
};

}  // namespace felsic::detail::gpu::batch_lu
