// Right-looking blocked Cholesky factorization, A = L Lᴴ (Golub and Van Loan, 2013, section 4.2). Each step
// factors a panel and makes the trailing update:
//
//   A11 = L11 L11ᴴ,   L21 = A21 L11⁻ᴴ,   A22 -= L21 L21ᴴ   (the Schur complement).
//
// Panels are factored recursively (Gustavson, 1997).
#include "dense/cholesky.hpp"

#include "core/progress.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

/// Recursive Cholesky of a tall panel [A11; A21], which puts most of the work into matrix products. The
/// products overwrite the strict upper triangle of A11.
template <class T>
void factor_trapezoid(Product<T>& product, Block<T> a, Pivots pivots) {
  Stream& stream = product.stream();
  const Index width = stream.backend().tuning.cholesky_panel;
  if (a.columns <= width) return kernels<CholeskyPanel<T>>(stream).factor(stream, a, pivots);
  const Range left{0, first_part(a.columns, width)};
  const Range right{left.end, a.columns};
  const Range below{left.end, a.rows};
  factor_trapezoid(product, a.columns_in(left), pivots);
  product.subtract(a(below, right), a(below, left), adjoint(a(right, left)));
  factor_trapezoid(product, a(below, right), pivots.from(left.end));
}

/// Factors a panel in a copy, since `factor_trapezoid` would overwrite the upper triangle, which is the
/// caller's. A panel that one kernel can take needs no copy.
template <class T>
void factor_staged(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging) {
  Stream& stream = product.stream();
  if (a.columns <= stream.backend().tuning.cholesky_panel) return factor_trapezoid(product, a, pivots);
  const auto& auxiliary = kernels<Auxiliary<T>>(stream);
  const Block<T> staged = staging.aligned(a.rows, a.columns);
  auxiliary.expand(stream, a, lower_band, 0, staged);
  factor_trapezoid(product, staged, pivots);
  auxiliary.copy_band(stream, staged, lower_band, a);
}

}  // namespace

template <class T>
Index factor_cholesky(Product<T>& product, Block<T> a, Index widest_block, Buffer<T>& staging) {
  Stream& stream = product.stream();
  const Pivots pivots{.numbers = nullptr, .first_number = 1, .first_zero = stream.result_slot<int>()};
  const Index block = smaller(widest_block, a.rows);
  product.reserve(a.layout(), block);
  for (const Range current : Blocks(a.rows, block)) {
    Monitor::checkpoint();
    const Range rest{current.end, a.rows};
    factor_staged(product, a({current.begin, a.rows}, current), pivots.from(current.begin), staging);
    product.subtract_lower(a(rest, rest), a(rest, current));
    // Stop early if A is not positive definite. Reading the flag synchronizes the stream, so it is read only
    // after 1, 2, 4, ... panels.
    const bool ask = std::has_single_bit(static_cast<std::uint64_t>(current.end / block));
    if (ask && download(stream, pivots.first_zero) != 0) break;
  }
  return download(stream, pivots.first_zero);
}

template <class T>
void solve_cholesky(Product<T>& product, Triangle<T> l, Block<T> b) {
  solve_triangle(product, l, b);
  solve_triangle(product, l.adjoint(), b);
}

#define FELSIC_INSTANTIATE(T)                                               \
  template Index factor_cholesky(Product<T>&, Block<T>, Index, Buffer<T>&); \
  template void solve_cholesky(Product<T>&, Triangle<T>, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
