#pragma once

#include "dense/qr.hpp"
#include "dense/rank/gather.hpp"
#include "dense/survey.hpp"

namespace felsic::detail {

/// Which columns may become pivots.
struct PivotRule {
  /// The factorization ends when no column has a remainder whose 2-norm exceeds this.
  double negligible_norm = 0;
  /// These columns are updated with the others, and never chosen.
  std::span<const int> barred{};
  /// Before each round of pivots the remaining rows are sorted by falling ∞-norm.
  bool sorts_rows = false;
  /// An element of a column's remainder that is at most this times the column's first length is rounding
  /// error, and is set to zero.
  double column_noise = 0;
  /// These columns, in rising order, are moved to the front and eliminated first, whatever their lengths.
  std::span<const int> leading{};
  /// Each pivot is the longest remainder, as in LAPACK, so that R's diagonal never rises. That takes more
  /// rounds.
  bool takes_longest = false;
};

/// Π A P = Q [R₁₁ R₁₂; 0 R₂₂], with column pivoting, where no column of R₂₂ may be a pivot.
template <class T>
class PivotedQr {
 public:
  explicit PivotedQr(Stream& stream)
      : stream_(&stream),
        product_(stream),
        q_(stream),
        survey_(stream),
        gather_(stream),
        tau_(stream),
        panel_(stream),
        gram_(stream) {}

  /// Overwrites A, which is stored by columns and has no element far above 1, as LAPACK's geqp3 does.
  void factor(Block<T> a, const PivotRule& rule = {});

  /// The order of R₁₁.
  [[nodiscard]] Index rank() const { return rank_; }
  /// Column k of A P is column `order()[k]` of A.
  [[nodiscard]] const std::vector<int>& order() const { return order_; }
  /// Likewise for the rows, if they were sorted.
  [[nodiscard]] const std::vector<int>& row_order() const { return row_order_; }
  /// The reflectors of the `rank` pivots.
  [[nodiscard]] Householder<T>& q() { return q_; }
  /// Their scalars τ.
  [[nodiscard]] In<T> tau() const { return column_at(tau_.data(), rank_); }

 private:
  void sort_rows(Block<T> a);
  void drop_noise(Block<T> rest, const std::vector<double>& bounds);
  std::vector<double> measure_remainders(In<T> rest);
  std::vector<int> choose_pivots(In<T> rest, const PivotRule& rule);
  void bring_forward(Block<T> a, std::vector<int> pivots);
  void eliminate(Block<T> a, std::vector<int> pivots);

  Stream* stream_;
  Product<T> product_;
  Householder<T> q_;
  Survey<T> survey_;
  Gather<T> gather_;
  Buffer<T> tau_;
  Buffer<T> panel_;
  Buffer<T> gram_;
  std::vector<int> order_;
  std::vector<int> row_order_;
  Index rank_ = 0;
  /// The remainders are measured times 2^this, so that their squares do not underflow.
  int magnification_ = 0;
};

}  // namespace felsic::detail
