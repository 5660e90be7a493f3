#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/host/parallel.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// The compressed rows of some of A's entries, on the host. It holds no values, so it serves every matrix of
/// A's pattern.
struct Submatrix {
  int columns = 0;
  std::vector<int> offsets;
  std::vector<int> indices;
  /// The position of each entry among A's.
  std::vector<int> sources;

  [[nodiscard]] int rows() const { return static_cast<int>(offsets.size()) - 1; }
  [[nodiscard]] int entries() const { return offsets.back(); }
  [[nodiscard]] Pattern pattern() const {
    return {rows(), columns, entries(), offsets.data(), indices.data()};
  }
};

/// Row i of the result has those entries of A's row `rows[i]` for whose columns j `keeps(i, j)` holds. Column
/// j becomes column `renumbered[j]`.
template <class Keeps>
Submatrix extract(const Pattern& a, std::span<const int> rows, int columns, std::span<const int> renumbered,
                  const Keeps& keeps) {
  Submatrix part{
      .columns = columns, .offsets = std::vector<int>(rows.size() + 1), .indices = {}, .sources = {}};
  const auto for_each_kept = [&](const auto& visit) {
    parallel_for(std::ssize(rows), 2 * (a.entries / a.rows + 1), [&](Index begin, Index end) {
      for (Index i = begin; i < end; ++i) {
        for (int k = a.offsets[rows[i]], count = 0; k < a.offsets[rows[i] + 1]; ++k) {
          if (keeps(i, a.indices[k])) visit(i, count++, k);
        }
      }
    });
  };
  for_each_kept([&](Index i, int earlier, int /*k*/) { part.offsets[i + 1] = earlier + 1; });
  std::partial_sum(part.offsets.begin(), part.offsets.end(), part.offsets.begin());
  part.indices.resize(part.entries());
  part.sources.resize(part.entries());
  for_each_kept([&](Index i, int earlier, int k) {
    part.indices[part.offsets[i] + earlier] = renumbered[a.indices[k]];
    part.sources[part.offsets[i] + earlier] = k;
  });
  return part;
}

inline Submatrix transposed(const Pattern& a) {
  Submatrix t{.columns = a.rows,
              .offsets = std::vector<int>(a.columns + 1),
              .indices = std::vector<int>(a.entries),
              .sources = std::vector<int>(a.entries)};
  for (const int j : std::span(a.indices, a.entries)) ++t.offsets[j + 1];
  std::partial_sum(t.offsets.begin(), t.offsets.end(), t.offsets.begin());
  std::vector<int> next = t.offsets;
  for (int i = 0; i < a.rows; ++i) {
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      t.indices[next[a.indices[k]]] = i;
      t.sources[next[a.indices[k]]++] = k;
    }
  }
  return t;
}

}  // namespace felsic::detail
