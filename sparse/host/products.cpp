// Sparse matrix-vector products on the CPU: Y = alpha A X + beta Y in compressed rows, and y = A x by
// diagonals. One thread sums each row, so results do not depend on the number of threads.
#include "sparse/host/host_rows.hpp"
#include "sparse/host/install.hpp"

namespace felsic::detail::host {
namespace {

/// Rows are taken in bands of about this many, so that what the next column of X or the next diagonal reads
/// again is still in the cache.
constexpr Index cached_rows = 1024;

/// A row is summed four entries at a time. That shortens the chain of additions, and rows of unlike lengths
/// then mostly take the same number of turns, which the processor can predict.
template <class T>
FELSIC_INLINE T row_product(const SparseRows<T>& a, Index i, const T* x) {
  const auto term = [&](int k) { return a.values[k] * x[a.indices[k]]; };
  const int end = a.offsets[i + 1];
  int k = a.offsets[i];
  T sum = 0;
  if (k == end) return sum;
  for (; end - k > 4; k += 4) sum += (term(k) + term(k + 1)) + (term(k + 2) + term(k + 3));
  // The last entry stands in for those that are missing, and the sums that hold it twice are not used.
  std::array<T, 4> sums{sum + term(k)};
  for (int p = 1; p < 4; ++p) sums[p] = sums[p - 1] + term(smaller(k + p, end - 1));
  return sums[end - k - 1];
}

template <class T>
FELSIC_VECTORIZED void multiply_rows(T alpha, SparseRows<T> a, Range rows, In<T> x, T beta, Block<T> y) {
  for (Index first = rows.begin; first < rows.end; first += cached_rows) {
    for (Index j = 0; j < y.columns; ++j) {
      const T* column = x.column(j).data;
      for (Index i = first; i < smaller(first + cached_rows, rows.end); ++i) {
        y(i, j) = blend(alpha, row_product(a, i, column), beta, y(i, j));
      }
    }
  }
}

/// y = A x in these rows, one diagonal at a time so that the loops vectorize. Returns their `Sums`.
template <class T>
FELSIC_VECTORIZED Sums<T> multiply_band(const Diagonals<T>& a, Range rows, const T* x, T* __restrict y,
                                        const T* against) {
  for (Index i = rows.begin; i < rows.end; ++i) y[i] = 0;
  for (Index d = 0; d < a.values.columns; ++d) {
    const Index shift = a.shifts[d];
    const T* diagonal = &a.values(0, d);
    const Index end = smaller(rows.end, a.values.rows - shift);
    for (Index i = larger(rows.begin, -shift); i < end; ++i) y[i] += diagonal[i] * x[i + shift];
  }
  if (against == nullptr) return {};
  std::array<Sums<T>, 4> chains{};
  Index i = rows.begin;
  for (; i + 4 <= rows.end; i += 4) {
    for (int k = 0; k < 4; ++k) chains[k].add(against[i + k], y[i + k]);
  }
  for (; i < rows.end; ++i) chains[0].add(against[i], y[i]);
  for (int k = 1; k < 4; ++k) chains[0].merge(chains[k]);
  return chains[0];
}

template <class T>
struct HostSparseProduct final : SparseProduct<T> {
  void multiply(Stream& stream, T alpha, SparseRows<T> a, In<T> x, T beta, Block<T> y) const override {
    run_on_host(stream, [=] {
      HostRows::share_rows(a, y.columns, [&](Range rows) { multiply_rows(alpha, a, rows, x, beta, y); });
    });
  }

  void multiply_diagonals(Stream& stream, const Diagonals<T>& a, const T* x, T* y, const T* against,
                          Sums<T>* sums) const override {
    run_on_host(stream, [=] {
      // The bands are fixed and their sums are merged in order, so the result repeats on any number of
      // threads.
      const Blocks bands(a.values.rows, 2 * cached_rows);
      std::vector<Sums<T>> totals(bands.count());
      parallel_for(bands.count(), 2 * cached_rows * a.values.columns, [&](Index begin, Index end) {
        for (Index k = begin; k < end; ++k) totals[k] = multiply_band(a, bands[k], x, y, against);
      });
      if (against == nullptr) return;
      *sums = {};
      for (const Sums<T>& total : totals) sums->merge(total);
    });
  }
};

}  // namespace

void install_products(SparseKernels& table) { install_in_each_precision<HostSparseProduct>(table); }

}  // namespace felsic::detail::host
