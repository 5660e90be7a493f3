// The rules for a text file that stores one triangle of a matrix with a symmetry.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/room.hpp"
#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

/// The cause for refusing a file with a symmetry that stores (i, j), counted from 0, and its mirror image.
inline std::string stored_twice(Index i, Index j, Symmetry symmetry) {
  return fmt::format(
      "({0}, {1}) and ({1}, {0}) are both stored, but a {2} file holds one triangle; if it holds the whole "
      "matrix, change its header's symmetry to general",
      i + 1, j + 1, keyword(symmetry));
}

template <class T>
void check_diagonal(const TextScanner& scanner, Symmetry symmetry, T value) {
  if (value == mirrored(symmetry, value)) return;
  scanner.fail("the diagonal of a {} matrix must be {}", keyword(symmetry),
               symmetry == Symmetry::hermitian ? "real" : "zero");
}

/// Moves the entries of a file with a symmetry to the lower triangle. It refuses one that is stored on both
/// sides, since the writer may have meant the two as a sum or as one.
template <class T>
class TriangleFolder {
 public:
  TriangleFolder(const TextScanner& scanner, const FileHeader& header)
      : scanner_(&scanner), symmetry_(header.symmetry), entries_(header.entries) {}

  Triplet<T> fold(Triplet<T> entry, std::span<const Triplet<T>> folded) {
    const auto [i, j, value] = entry;
    if (i == j) return entry;
    const bool above = i < j;
    if (!std::exchange(left_diagonal_, true)) first_above_ = above;
    // Positions are recorded only once entries have appeared on both sides of the diagonal, which few files
    // have.
    if (above != first_above_ && stored_.empty()) {
      reserve_entries(stored_, entries_);
      for (const auto& old : folded) {
        stored_.push_back(first_above_ ? Stored{old.column, old.row} : Stored{old.row, old.column});
      }
    }
    if (!stored_.empty()) stored_.push_back({i, j, scanner_->line()});
    return above ? Triplet<T>{j, i, mirrored(symmetry_, value)} : entry;
  }

  /// Finds the pairs by sorting, which is much faster than a set, and unlike a hash table has no input that
  /// makes it slow.
  void refuse_if_on_both_sides() {
    std::ranges::sort(stored_, {}, [](const Stored& entry) {
      return std::max(entry.row, entry.column) * max_dimension + std::min(entry.row, entry.column);
    });
    const auto first = std::ranges::adjacent_find(stored_, [](const Stored& a, const Stored& b) {
      return a.row != a.column && a.row == b.column && a.column == b.row;
    });
    if (first == stored_.end()) return;
    const Stored later = std::ranges::max(first[0], first[1], {}, &Stored::line);
    scanner_->fail_at(later.line, stored_twice(later.row, later.column, symmetry_));
  }

 private:
  struct Stored {
    std::int32_t row;
    std::int32_t column;
    /// 0 if it came before the file changed sides.
    Index line = 0;
  };

  const TextScanner* scanner_;
  Symmetry symmetry_;
  Index entries_;
  bool left_diagonal_ = false;
  bool first_above_ = false;
  std::vector<Stored> stored_;
};

}  // namespace felsic::detail
