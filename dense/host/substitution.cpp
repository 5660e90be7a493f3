// Triangular solves on the CPU. Many right-hand sides go to trsm. A few are limited by reading the triangle,
// and go to trsv or to a recursion that reads it once for them all.
#include <array>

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

/// Solves for each column of B by trsv, with the columns shared among threads.
template <class T>
void call_trsv(const Triangle<T>& triangle, Block<T> b) {
  const auto trsv = openblas<T>(cblas_strsv, cblas_dtrsv, cblas_ctrsv, cblas_ztrsv);
  // The conjugate is asked for as the adjoint of the transpose. Only OpenBLAS has a flag for it, and a
  // process that has loaded MKL, as conda's PyTorch does, may bind this call to that.
  const Triangle<T> stored = triangle.conjugated ? triangle.transposed() : triangle;
  parallel_for(b.columns, b.rows * b.rows / 2, [&](Index begin, Index end) {
    for (Index j = begin; j < end; ++j) {
      trsv(order_of(stored.block), stored.is_lower ? CblasLower : CblasUpper,
           stored.conjugated ? CblasConjTrans : CblasNoTrans, stored.unit_diagonal ? CblasUnit : CblasNonUnit,
           narrow(b.rows), stored.block.data, narrow(stored.block.ld()), &b(0, j), narrow(b.row_step));
    }
  });
}

/// The products of so many columns of A are summed before they are subtracted from y. Such blocked summation
/// has a smaller rounding error, which saves steps of iterative refinement.
constexpr int run = 8;

/// y -= A x in one pass over A, whose columns are a multiple of `run`. All are stored by columns.
template <class T>
FELSIC_VECTORIZED void subtract_product(In<T> a, In<T> x, Block<T> y) {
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

/// Recursive substitution. Threads share the rows of each off-diagonal block and apply them to all columns of
/// B, so the block is read once.
template <class T>
void solve_recursively(const Triangle<T>& triangle, Block<T> b) {
  constexpr Index least_rows = 256;
  if (b.rows <= least_rows) return call_trsv(triangle, b);
  const Index half = b.rows / 2 / run * run;
  const Range first = triangle.is_lower ? Range{0, half} : Range{b.rows - half, b.rows};
  const Range second = triangle.is_lower ? Range{half, b.rows} : Range{0, b.rows - half};
  solve_recursively(triangle(first), b.rows_in(first));
  parallel_for(second.size(), half, [&](Index begin, Index end) {
    const Range own{second.begin + begin, second.begin + end};
    subtract_product<T>(triangle.block(own, first), b.rows_in(first), b.rows_in(own));
  });
  solve_recursively(triangle(second), b.rows_in(second));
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
    const bool by_columns = !triangle.block.by_rows() && !b.by_rows() && !triangle.conjugated;
    run_on_host(stream, [=] {
      if (b.columns > few_columns) return call_trsm(triangle, b);
      by_columns ? solve_recursively(triangle, b) : call_trsv(triangle, b);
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
