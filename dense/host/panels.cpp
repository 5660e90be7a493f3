// The panels of Cholesky and QR, by LAPACK.
#include <vector>

#include "core/host/host_stream.hpp"
#include "dense/host/install.hpp"
#include "dense/host/long_calls.hpp"
#include "dense/host/openblas.hpp"
#include "dense/products/product.hpp"

// NOLINTBEGIN(readability-identifier-naming): LAPACK's names
extern "C" {
using Potrf = void(const char* uplo, const blasint* n, void* a, const blasint* ld, blasint* info,
                   std::size_t uplo_length);
Potrf spotrf_, dpotrf_, cpotrf_, zpotrf_;
using Geqrf = void(const blasint* m, const blasint* n, void* a, const blasint* ld, void* tau, void* work,
                   const blasint* work_size, blasint* info);
Geqrf sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_;
}
// NOLINTEND(readability-identifier-naming)

namespace felsic::detail::host {
namespace {

template <class T>
struct LapackCholesky final : CholeskyPanel<T> {
  void factor(Stream& stream, Block<T> a, Pivots pivots) const override {
    factor_square(stream, a.rows_in({0, a.columns}), pivots);
    solve_below(stream, a);
  }

 private:
  /// L21 = A21 L11⁻ᴴ, in a tall panel.
  static void solve_below(Stream& stream, Block<T> a) {
    const Triangle<T> l = lower(a.rows_in({0, a.columns}));
    kernels<Substitution<T>>(stream).solve(stream, l.conjugate(),
                                           a.rows_in({a.columns, a.rows}).transposed());
  }

  static void factor_square(Stream& stream, Block<T> a, Pivots pivots) {
    if (!should_halve<T>(a.columns, cholesky_multiplications(a.columns)))
      return call_potrf(stream, a, pivots);
    const auto [first, second] = halves_of(a.columns);
    factor_square(stream, a(first, first), pivots);
    // As potrf does, it stops at a pivot that is not positive.
    if (download(stream, pivots.first_zero) != 0) return;
    solve_below(stream, a.columns_in(first));
    Product<T>(stream).subtract_lower(a(second, second), a(second, first));
    factor_square(stream, a(second, second), pivots.from(second.begin));
  }

  static void call_potrf(Stream& stream, Block<T> a, Pivots pivots) {
    const blasint order = narrow(a.columns);
    const blasint ld = narrow(a.ld());
    run_on_host(stream, [=] {
      blasint info = 0;
      openblas<T>(spotrf_, dpotrf_, cpotrf_, zpotrf_)(a.by_rows() ? "U" : "L", &order, a.data, &ld, &info, 1);
      // OpenBLAS's potrf accepts a NaN pivot as positive, so look for the first one.
      for (blasint k = info > 0 ? info - 1 : order; k > 0; --k) {
        if (std::isnan(real_part(a(k - 1, k - 1)))) info = k;
      }
      if (info > 0 && *pivots.first_zero == 0)
        *pivots.first_zero = info - 1 + static_cast<int>(pivots.first_number);
    });
    Monitor::count(cholesky_multiplications(a.columns));
  }
};

template <class T>
struct LapackHouseholder final : HouseholderPanel<T> {
  void factor(Stream& stream, Block<T> a, T* tau) const override {
    const blasint rows = narrow(a.rows);
    const blasint columns = narrow(a.columns);
    const blasint ld = narrow(a.ld());
    run_on_host(stream, [=] {
      std::vector<T> work(columns);
      blasint info = 0;
      openblas<T>(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_)(&rows, &columns, a.data, &ld, tau, work.data(),
                                                      &columns, &info);
    });
  }
};

}  // namespace

void install_cholesky(DenseKernels& table) { install_in_each_precision<LapackCholesky>(table); }
void install_householder(DenseKernels& table) { install_in_each_precision<LapackHouseholder>(table); }

}  // namespace felsic::detail::host
