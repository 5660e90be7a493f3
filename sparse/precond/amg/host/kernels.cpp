// The CPU's kernels of multigrid. Its sparse matrix product is Gustavson's (1978): each thread adds up a row
// of C in a dense array that has a place for every column.
#include <algorithm>
#include <numeric>
#include <utility>

#include "sparse/host/host_rows.hpp"
#include "sparse/precond/amg/prolongation.hpp"
#include "sparse/precond/amg/relaxation.hpp"

namespace felsic::detail::amg {
namespace {

/// Whether row i of A has the pattern of the row before it, as the rows of one node often do. Their rows of C
/// then have one pattern too.
bool repeats_pattern(const Pattern& a, Index i) {
  return std::equal(a.indices + a.offsets[i - 1], a.indices + a.offsets[i], a.indices + a.offsets[i],
                    a.indices + a.offsets[i + 1]);
}

/// Where the row of B begins that is needed a little after A's entry k. B's rows are read out of order, so
/// they are fetched ahead.
int coming_row(const Pattern& a, const Pattern& b, int k) {
  constexpr int ahead = 12;
  return b.offsets[a.indices[k + smaller(ahead, a.entries - 1 - k)]];
}

void count_rows(Pattern a, Pattern b, int width, Range rows, int* lengths) {
  std::vector<int> last_row_of(b.columns, -1);
  for (auto i = static_cast<int>(rows.begin); i < rows.end; ++i) {
    if (width > 1 && i > rows.begin && repeats_pattern(a, i)) {
      lengths[i] = lengths[i - 1];
      continue;
    }
    int runs = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      __builtin_prefetch(b.indices + coming_row(a, b, k));
      const int end = b.offsets[a.indices[k] + 1];
      for (int e = b.offsets[a.indices[k]]; e < end; e += width)
        runs += std::exchange(last_row_of[b.indices[e]], i) != i ? 1 : 0;
    }
    lengths[i] = runs * width;
  }
}

/// A `Width` that is not 0 is the width, and lets the compiler unroll the loops over a run.
template <int Width, class T>
FELSIC_VECTORIZED void multiply_rows(SparseRows<T> a, SparseRows<T> b, int any_width, bool sorts, Range rows,
                                     const int* offsets, int* indices, T* values) {
  const int width = Width > 0 ? Width : any_width;
  std::vector<int> last_row_of(b.columns, -1);
  std::vector<T> sums(b.columns, T(0));
  // It has room for one more, so that a column can be written before it is known to be new.
  std::vector<int> columns(b.columns / width + 1);
  for (auto i = static_cast<int>(rows.begin); i < rows.end; ++i) {
    int runs = 0;
    for (int k = a.offsets[i]; k < a.offsets[i + 1]; ++k) {
      const int coming = coming_row(a, b, k);
      __builtin_prefetch(b.indices + coming);
      __builtin_prefetch(b.values + coming);
      const T factor = a.values[k];
      const int end = b.offsets[a.indices[k] + 1];
      for (int e = b.offsets[a.indices[k]]; e < end; e += width) {
        const int j = columns[runs] = b.indices[e];
        runs += std::exchange(last_row_of[j], i) != i ? 1 : 0;
#pragma GCC ivdep
        for (int p = 0; p < width; ++p) sums[j + p] += factor * b.values[e + p];
      }
    }
    if (sorts) std::sort(columns.begin(), columns.begin() + runs);
    for (int run = 0, k = offsets[i]; run < runs; ++run) {
      for (int j = columns[run]; j < columns[run] + width; ++j, ++k) {
        indices[k] = j;
        values[k] = std::exchange(sums[j], T(0));
      }
    }
  }
}

Index mean_length(const Pattern& b) { return divide_up(b.entries + 1, larger(b.rows, 1)); }

template <class T>
struct HostMatrixProducts final : MatrixProducts<T> {
  void count(Stream& stream, Pattern a, Pattern b, int width, int* lengths, Tally* total) const override {
    run_on_host(stream, [=] {
      HostRows::share_rows(a, mean_length(b), [&](Range rows) { count_rows(a, b, width, rows, lengths); });
      lengths[a.rows] = 0;
      total->sum = static_cast<double>(std::accumulate(lengths, lengths + a.rows, Index{0}));
    });
  }

  void multiply(Stream& stream, SparseRows<T> a, SparseRows<T> b, int width, bool is_interim, Pattern c,
                int* indices, T* values) const override {
    run_on_host(stream, [=] {
      HostRows::share_rows(a, mean_length(b), [&](Range rows) {
        // These are the widths of scalar problems, and of elasticity with its translations or all its
        // rigid-body modes.
        switch (width) {
          case 1: return multiply_rows<1>(a, b, width, !is_interim, rows, c.offsets, indices, values);
          case 3: return multiply_rows<3>(a, b, width, !is_interim, rows, c.offsets, indices, values);
          case 6: return multiply_rows<6>(a, b, width, !is_interim, rows, c.offsets, indices, values);
          default: return multiply_rows<0>(a, b, width, !is_interim, rows, c.offsets, indices, values);
        }
      });
    });
  }
};

}  // namespace

const MultigridKernels& multigrid_table(const Stream& stream) {
  return table_for<MultigridKernels>(stream, "felsic_multigrid_kernels", [](MultigridKernels& table) {
    install<AggregationOver<HostRows>>(table);
    install_in_double<CoarseningOver, HostRows>(table);
    install_in_double<HostMatrixProducts>(table);
    install_in_each_precision<RelaxationOver, HostRows>(table);
  });
}

}  // namespace felsic::detail::amg
