#pragma once

#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "core/host/raw_vector.hpp"

namespace felsic::detail {

/// The patterns of a Cholesky factor's rows, first to last. That of row k is its row subtree: the paths in
/// the elimination tree from the entries of A's row up to k. The search takes a quarter of a factorization,
/// so from the second on the patterns are kept.
class RowSubtrees {
 public:
  /// `parents` is the elimination tree. Null stands for a chain, which is that of a full band.
  RowSubtrees(Stream& stream, const int* parents) : parents_(parents), kept_(stream) {}

  /// Before each factorization, of a factor with so many entries below its diagonal. Returns whether the
  /// patterns are known, so that no entries need be added.
  bool rewind(int order, Index entries) {
    is_known_ = order > 0 && std::ssize(ends_) == order + 1;
    if (is_known_) return true;
    last_row_of_.resize(order);
    subtree_.resize(order);
    ends_.clear();
    if (std::exchange(is_first_, false)) return false;
    kept_.array(entries);
    ends_.reserve(order + 1);
    ends_.push_back(0);
    return false;
  }

  /// Starts row k. Then each entry of A's row, up to the diagonal, is to be added.
  void begin(int k) {
    top_ = static_cast<int>(subtree_.size());
    if (!is_known_) last_row_of_[k] = k;
  }
  // The subtree grows down from the end. A path is first collected at the front.
  void add(int k, int j) {
    int length = 0;
    for (; last_row_of_[j] != k; j = parents_ != nullptr ? parents_[j] : j + 1) {
      subtree_[length++] = j;
      last_row_of_[j] = k;
    }
    while (length > 0) subtree_[--top_] = subtree_[--length];
  }
  /// Returns the row's columns, children first.
  std::span<const int> finish(int k) {
    if (is_known_) return {kept_.data() + ends_[k], kept_.data() + ends_[k + 1]};
    const std::span<const int> found = std::span(subtree_).subspan(top_);
    if (!ends_.empty())
      ends_.push_back(std::ranges::copy(found, kept_.data() + ends_.back()).out - kept_.data());
    return found;
  }

 private:
  const int* parents_;
  RawVector<int> last_row_of_;
  RawVector<int> subtree_;
  int top_ = 0;
  bool is_first_ = true;
  bool is_known_ = false;
  Buffer<int> kept_;
  /// Of the kept rows, after a zero. It is empty if none are being kept.
  std::vector<Index> ends_;
};

}  // namespace felsic::detail
