// Sparse matrix products that need no workspace, for a device with very many threads. A row of C is a merge
// of sorted rows of B, so each next column is found by a search in those, and each run of entries is then
// summed by a thread of its own, in the order of A's row.
#pragma once

#include "sparse/formats/structure.hpp"
#include "sparse/precond/amg/aggregation.hpp"

namespace felsic::detail::amg {

/// The least column from `first` on in row i of A B, or B's number of columns.
FELSIC_INLINE int next_column(const Pattern& a, const Pattern& b, Index i, int first) {
  int least = b.columns;
  for (int k = a.offsets[i]; k < a.offsets[i + 1] && least > first; ++k) {
    const int end = b.offsets[a.indices[k] + 1];
    const int found =
        first_not(b.offsets[a.indices[k]], end, [&](int entry) { return b.indices[entry] < first; });
    if (found < end) least = smaller(least, b.indices[found]);
  }
  return least;
}

template <class T, class Loops>
struct MatrixProductsOver final : MatrixProducts<T> {
  void count(Stream& stream, Pattern a, Pattern b, int width, int* lengths, Tally* total) const override {
    Loops::for_each(stream, Index{a.rows} + 1, [=] FELSIC_SHARED(Index i) {
      int length = 0;
      for (int j = 0; i < a.rows && (j = next_column(a, b, i, j)) < b.columns; j += width) length += width;
      lengths[i] = length;
    });
    Loops::sweep(
        stream, a.rows, [=] FELSIC_SHARED(Index i) { return static_cast<double>(lengths[i]); }, AddToTally{},
        total);
  }

  void multiply(Stream& stream, SparseRows<T> a, SparseRows<T> b, int width, bool /*is_interim*/, Pattern c,
                int* indices, T* values) const override {
    Loops::for_each(stream, a.rows, [=] FELSIC_SHARED(Index i) {
      for (int k = c.offsets[i], j = 0; k < c.offsets[i + 1]; k += width, j += width) {
        j = next_column(a, b, i, j);
        for (int p = 0; p < width; ++p) indices[k + p] = j + p;
      }
    });
    Loops::for_each(stream, c.entries / width, [=] FELSIC_SHARED(Index run) {
      const Index first = run * width;
      const int i = first_not(0, c.rows, [&](int row) { return c.offsets[row + 1] <= first; });
      std::array<T, most_width> sums;  // NOLINT(cppcoreguidelines-pro-type-member-init)
      for (int p = 0; p < width; ++p) sums[p] = 0;
      for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
        const int found = b.find(a.indices[k], indices[first]);
        for (int p = 0; p < width && found >= 0; ++p) sums[p] += a.values[k] * b.values[found + p];
      }
      for (int p = 0; p < width; ++p) values[first + p] = sums[p];
    });
  }
};

}  // namespace felsic::detail::amg
