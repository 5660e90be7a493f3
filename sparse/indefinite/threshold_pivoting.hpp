#pragma once

#include <span>
#include <vector>

#include "core/backend.hpp"
#include "dense/block_diagonal.hpp"

namespace felsic::detail {

/// Eliminates what it stably can of a front's fully summed rows, on the host. It keeps its workspace from
/// front to front.
template <class T>
class ThresholdPivoting {
 public:
  /// No multiplier may exceed 1 / `threshold`, which is below 1/2.
  ThresholdPivoting(Stream& stream, Real<T> threshold, bool is_hermitian)
      : stream_(&stream), threshold_(threshold), is_hermitian_(is_hermitian) {}

  /// Takes the lower triangle of a front whose first `summed` rows may be pivots, and returns how many have
  /// become so: all, if the front has no other rows. They are swapped to the top, as are their `labels`.
  /// Their columns then hold L and D's diagonal, `below` the rest of D, and the later columns the Schur
  /// complement.
  Index eliminate(Block<T> front, Index summed, std::span<int> labels, T* below);

 private:
  /// A candidate column, brought up to date.
  struct Column {
    Index number;
    T* values;
    /// Its largest element off the diagonal.
    Real<T> largest;
    /// The fully summed row with its largest such element; or `number`, if those are all zero.
    Index partner;
  };

  /// Into column `slot` of W.
  Column evaluate(Index number, Index slot);
  /// Returns whether a pivot was found, in this column or beside it.
  bool try_column(Index number, bool is_forced);
  [[nodiscard]] bool suits_alone(const Column& column) const;
  [[nodiscard]] bool suit_as_pair(const Column& first, const Column& second) const;
  void take(const Column& column);
  void take_pair(const Column& first, const Column& second);
  /// Swaps two rows and their columns, with `first` ≤ `second`.
  void swap(Index first, Index second);
  /// Applies the pending pivots to the rest of the front.
  void update();

  Stream* stream_;
  Real<T> threshold_;
  bool is_hermitian_;
  std::vector<T> memory_;

  Block<T> front_;
  /// L D for the pivots from `updated_` to `done_`, and then room for two candidates.
  Block<T> w_;
  std::span<int> labels_;
  T* below_ = nullptr;
  Index summed_ = 0;
  Index updated_ = 0;
  Index done_ = 0;
};

}  // namespace felsic::detail
