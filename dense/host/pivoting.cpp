// LU panels and row interchanges on the CPU. A panel goes to LAPACK's getrf, or to plain loops if it is not
// pivoted.
#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "core/host/host_loops.hpp"
#include "dense/host/install.hpp"
#include "dense/host/long_calls.hpp"
#include "dense/host/openblas.hpp"
#include "dense/host/small.hpp"

extern "C" {
using Getrf = void(const blasint* m, const blasint* n, void* a, const blasint* ld, int* pivots,
                   blasint* info);
Getrf sgetrf_, dgetrf_, cgetrf_, zgetrf_;  // NOLINT(readability-identifier-naming): LAPACK's names
}

namespace felsic::detail::host {
namespace {

template <class T>
void apply(Block<T> a, Swaps swaps, bool backwards) {
  parallel_for(a.columns, swaps.count, [&](Index begin, Index end) {
    constexpr Index strip = 32;
    for (Index first = begin; first < end; first += strip) {
      for (Index step = 0; step < swaps.count; ++step) {
        const Index k = backwards ? swaps.count - 1 - step : step;
        const Index other = swaps.numbers[k] - swaps.first_number;
        for (Index j = first; j < smaller(first + strip, end); ++j)
          std::swap(a(swaps.first_row + k, j), a(other, j));
      }
    }
  });
}

/// The number of the first subnormal pivot with anything below it, or 0. OpenBLAS does not divide by such a
/// pivot: some versions overflow, and others silently leave the column as it was.
template <class T>
int first_lost_pivot(Block<T> factors) {
  for (Index k = 0; k < smaller(factors.rows, factors.columns); ++k) {
    const T* column = &factors(0, k);
    const Real<T> size = taxicab(column[k]) / (is_complex<T> ? 2 : 1);
    if (size < std::numeric_limits<Real<T>>::min() &&
        std::any_of(column + k + 1, column + factors.rows, [](T below) { return below != T(0); }))
      return static_cast<int>(k + 1);
  }
  return 0;
}

template <class T>
struct OpenBlasPivoting final : Pivoting<T> {
  [[nodiscard]] Index panel_width(Stream& /*stream*/, Index rows, bool pivoting) const override {
    if (!pivoting) return 8;
    if (!should_halve<T>(rows, lu_multiplications(rows, rows))) return unlimited;
    // A panel of width w takes up to rows w² / 2 multiplications.
    return larger<Index>(1, static_cast<Index>(std::sqrt(2 * longest_call<T>() / static_cast<double>(rows))));
  }

  void factor_panel(Stream& stream, Block<T> a, Range columns, Pivots pivots) const override {
    run_on_host(stream, [=] {
      const Block<T> lower = a.rows_in({columns.begin, a.rows});
      const Pivots own = pivots.from(columns.begin);
      if (own.numbers == nullptr) return factor_small_lu(lower.columns_in(columns), own);
      const blasint rows = narrow(lower.rows);
      const blasint width = narrow(columns.size());
      const blasint ld = narrow(a.ld());
      blasint info = 0;
      openblas<T>(sgetrf_, dgetrf_, cgetrf_, zgetrf_)(&rows, &width, lower.columns_in(columns).data, &ld,
                                                      own.numbers, &info);
      if (const int lost = first_lost_pivot(lower.columns_in(columns));
          lost > 0 && (info == 0 || lost < info))
        info = lost;
      const int shift = static_cast<int>(own.first_number) - 1;
      for (blasint k = 0; k < width; ++k) own.numbers[k] += shift;
      if (info > 0 && *own.first_zero == 0) *own.first_zero = info + shift;
      apply(lower.columns_in({0, columns.begin}), own.swaps(width), false);
      apply(lower.columns_in({columns.end, a.columns}), own.swaps(width), false);
    });
    Monitor::count(lu_multiplications(a.rows - columns.begin, columns.size()));
  }

  void swap_rows(Stream& stream, Block<T> a, Swaps swaps, bool backwards) const override {
    if (!a.empty() && swaps.count > 0) run_on_host(stream, [=] { apply(a, swaps, backwards); });
  }
};

}  // namespace

void install_pivoting(DenseKernels& table) { install_in_each_precision<OpenBlasPivoting>(table); }

}  // namespace felsic::detail::host
