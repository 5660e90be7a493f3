#pragma once

#include <span>
#include <vector>

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// The irreducible diagonal blocks of a square matrix with its matched entries on the diagonal. A block's
/// rows are those that are matched to its columns, and they have no entry in a later block.
struct BlockTriangularForm {
  /// A's columns, block by block.
  std::vector<int> columns;
  /// Where each block begins in `columns`, and then the end.
  std::vector<int> starts;
  std::vector<int> block_of_column;

  [[nodiscard]] int blocks() const { return static_cast<int>(starts.size()) - 1; }
  [[nodiscard]] int size_of(int block) const { return starts[block + 1] - starts[block]; }
};

/// Of a pattern on the host, in which column j has its pivot in row `row_of_column[j]`.
FELSIC_EXPORT BlockTriangularForm block_triangular_form(const Pattern& a, std::span<const int> row_of_column);

/// False if passes in parallel show that the form is not worth the search: it would have no entry outside its
/// blocks, or A's pattern is symmetric and the matching has no singleton to begin from. Row i has its pivot
/// in column `matched[i]`.
FELSIC_EXPORT bool may_be_reducible(const Pattern& a, std::span<const int> matched);

}  // namespace felsic::detail
