#pragma once

#include "core/buffer.hpp"
#include "dense/lu.hpp"

namespace felsic::detail {

/// The pivots of a dense factorization, and the order of rows that they make.
class RowExchanges {
 public:
  explicit RowExchanges(Stream& stream) : stream_(&stream), pivots_(stream), order_(stream) {}

  /// Where a factorization of order n is to record them.
  Pivots begin(Index n) {
    rows_ = n;
    has_zero_pivot_ = false;
    // LAPACK's `info` lies after the pivots, so that one download gets both.
    int* numbers = pivots_.array(n + 1);
    stream_->fill_zero(numbers + n, sizeof(int));
    return {.numbers = numbers, .first_number = 1, .first_zero = numbers + n};
  }
  /// Waits for the factorization.
  void finish() {
    swaps_ = download(*stream_, pivots_.data(), rows_ + 1);
    has_zero_pivot_ = swaps_.back() != 0;
    swaps_.pop_back();
    order_.upload(order_of_rows(swaps_));
  }

  [[nodiscard]] bool has_zero_pivot() const { return has_zero_pivot_; }
  /// Row i of the factors is row `order()[i]` of A.
  [[nodiscard]] const int* order() const { return order_.data(); }
  /// The pivots, on the host.
  [[nodiscard]] std::span<const int> swaps() const { return swaps_; }

 private:
  Stream* stream_;
  Buffer<int> pivots_;
  Buffer<int> order_;
  std::vector<int> swaps_;
  Index rows_ = 0;
  bool has_zero_pivot_ = false;
};

}  // namespace felsic::detail
