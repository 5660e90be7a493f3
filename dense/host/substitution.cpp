// Triangular solves on the CPU. Many right-hand sides go to trsm. A few are limited by reading the triangle,
// and go to a pipeline of bands that reads it once for them all.
#include <array>
#include <atomic>
#include <numeric>
#include <thread>

#include "core/host/host_loops.hpp"
#include "dense/host/install.hpp"
#include "dense/host/long_calls.hpp"
#include "dense/host/openblas.hpp"

namespace felsic::detail::host {
namespace {

/// Up to so many right-hand sides avoid trsm, whose packing of the triangle takes as long as solving for
/// several columns.
constexpr Index few_columns = 4;

template <class T>
void call_trsm(const Triangle<T>& triangle, Block<T> b) {
  const auto trsm = openblas<T>(cblas_strsm, cblas_dtrsm, cblas_ctrsm, cblas_ztrsm);
  const bool turned = triangle.block.by_rows() != b.by_rows();
  const T one = 1;
  trsm(order_of(b), CblasLeft, triangle.is_lower != turned ? CblasLower : CblasUpper,
       reading<T>({triangle.block, triangle.conjugated}, b.by_rows()),
       triangle.unit_diagonal ? CblasUnit : CblasNonUnit, narrow(b.rows), narrow(b.columns), scalar(one),
       triangle.block.data, narrow(triangle.block.ld()), b.data, narrow(b.ld()));
}

template <class T>
void call_trsv(const Triangle<T>& triangle, Block<T> b) {
  const auto trsv = openblas<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv);
  // The conjugate is asked for as the adjoint of the transpose, which is the standard's form of it.
  const Triangle<T> stored = triangle.conjugated ? triangle.transposed() : triangle;
  for (Index j = 0; j < b.columns; ++j) {
    trsv(order_of(stored.block), stored.is_lower ? CblasLower : CblasUpper,
         stored.conjugated ? CblasConjTrans : CblasNoTrans, stored.unit_diagonal ? CblasUnit : CblasNonUnit,
         narrow(b.rows), stored.block.data, narrow(stored.block.ld()), &b(0, j), narrow(b.row_step));
  }
}

/// The products of so many columns of A are summed before they are subtracted from y. Such blocked summation
/// has a smaller rounding error, which saves steps of iterative refinement.
constexpr int run = 8;

/// y -= A x in one pass over A, whose columns are a multiple of twice `run`. All are stored by columns.
template <class T>
FELSIC_VECTORIZED void subtract_columns(In<T> a, In<T> x, Block<T> y) {
  constexpr Index cached_rows = 512 / sizeof(T);
  for (Index first = 0; first < a.columns; first += run) {
    for (const Range rows : Blocks(a.rows, cached_rows)) {
      const T* corner = &a(rows.begin, first);
      const Index height = rows.size();
      for (Index j = 0; j < y.columns; ++j) {
        std::array<T, run> factors;
        std::copy_n(&x(first, j), run, factors.begin());
        T* column = &y(rows.begin, j);
#pragma GCC ivdep
        for (Index i = 0; i < height; ++i) {
          T sum = corner[i] * factors[0];
          for (int k = 1; k < run; ++k) sum += corner[i + k * a.column_step] * factors[k];
          column[i] -= sum;
        }
      }
    }
  }
}

/// Likewise for an A that is stored by rows. Each row has several partial sums, so that the loop vectorizes.
template <class T, bool Conjugated>
FELSIC_VECTORIZED void subtract_rows(In<T> a, In<T> x, Block<T> y) {
  for (Index i = 0; i < a.rows; ++i) {
    const T* row = &a(i, 0);
    for (Index j = 0; j < y.columns; ++j) {
      const T* column = &x(0, j);
      std::array<T, 2 * run> sums{};
      for (Index first = 0; first < a.columns; first += 2 * run) {
        for (int k = 0; k < 2 * run; ++k)
          sums[k] += conjugate_if(Conjugated, row[first + k]) * column[first + k];
      }
      y(i, j) -= std::accumulate(sums.begin(), sums.end(), T(0));
    }
  }
}

/// The rows of a band. Its tiles are long enough for the hardware's prefetcher, and stay in the cache.
constexpr Index band_rows = 256;

/// Substitution by bands of rows. A task subtracts each earlier band as soon as that is solved, and then
/// solves with its own diagonal block. So the threads meet only once, and the sums do not depend on their
/// number. Tasks start in order, so none waits for one that has no thread.
template <class T>
void solve_by_bands(const Triangle<T>& t, Block<T> b) {
  const auto rows_of = [&](Index first, Index end) {
    const Range forward{first * band_rows, smaller(end * band_rows, b.rows)};
    return t.is_lower ? forward : Range{b.rows - forward.end, b.rows - forward.begin};
  };
  const auto subtract = !t.block.by_rows() ? subtract_columns<T>
                        : t.conjugated     ? subtract_rows<T, true>
                                           : subtract_rows<T, false>;
  std::atomic<Index> solved = 0;
  const auto solve_band = [&](Index own) {
    const Range rows = rows_of(own, own + 1);
    for (Index k = 0; k < own; ++k) {
      while (solved.load(std::memory_order_acquire) <= k) std::this_thread::yield();
      subtract(t.block(rows, rows_of(k, k + 1)), b.rows_in(rows_of(k, k + 1)), b.rows_in(rows));
    }
    call_trsv(t(rows), b.rows_in(rows));
    solved.store(own + 1, std::memory_order_release);
  };
  // Waking the threads takes as long as a few bands.
  constexpr Index least_shared = 4;
  const Index bands = divide_up(b.rows, band_rows);
  if (bands >= least_shared) return run_tasks(bands, std::cref(solve_band));
  for (Index k = 0; k < bands; ++k) solve_band(k);
}

template <class T>
struct HostSubstitution final : Substitution<T> {
  void solve(Stream& stream, Triangle<T> triangle, Block<T> b) const override {
    if (b.empty()) return;
    // A size that the BLAS cannot take is refused before any work is queued.
    narrow(larger(triangle.block.ld(), b.ld()));
    const double work = trsm_multiplications(b.rows, b.columns);
    if (b.columns > few_columns && should_halve<T>(b.rows, work)) return solve_by_halves(stream, triangle, b);
    if (should_halve<T>(b.columns, work)) {
      const auto [left, right] = halves_of(b.columns);
      for (const Range half : {left, right}) solve(stream, triangle, b.columns_in(half));
      return;
    }
    const bool suits_bands = b.row_step == 1 && (triangle.block.by_rows() || !triangle.conjugated);
    run_on_host(stream, [=] {
      if (b.columns > few_columns) return call_trsm(triangle, b);
      suits_bands ? solve_by_bands(triangle, b) : call_trsv(triangle, b);
    });
    Monitor::count(work);
  }

 private:
  /// For a lower triangle, X1 = T11⁻¹ B1 and X2 = T22⁻¹ (B2 - T21 X1).
  void solve_by_halves(Stream& stream, const Triangle<T>& t, Block<T> b) const {
    auto [first, second] = halves_of(b.rows);
    if (!t.is_lower) std::swap(first, second);
    solve(stream, t(first), b.rows_in(first));
    kernels<Blas<T>>(stream).gemm(stream, T(-1), {t.block(second, first), t.conjugated}, b.rows_in(first),
                                  T(1), b.rows_in(second));
    solve(stream, t(second), b.rows_in(second));
  }
};

}  // namespace

void install_substitution(DenseKernels& table) { install_in_each_precision<HostSubstitution>(table); }

}  // namespace felsic::detail::host
