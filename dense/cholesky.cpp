// Right-looking blocked Cholesky factorization, A = L Lᴴ (Golub and Van Loan, 2013, section 4.2). Each step
// factors a panel and makes the trailing update:
//
//   A11 = L11 L11ᴴ,   L21 = A21 L11⁻ᴴ,   A22 -= L21 L21ᴴ   (the Schur complement).
//
// Panels are halved recursively (Gustavson, 1997) until the panel kernel is the faster way.
#include "dense/cholesky.hpp"

#include "core/progress.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

template <class T>
Index narrow_panel(const Tuning& tuning) {
  return larger<Index>(tuning.cholesky_panel / parts<T>, 1);
}

/// The panel kernel has the shorter wait for each pivot, and the products have the more flops a second. So
/// the kernel takes a panel whose columns each have too little work to outlast that wait.
template <class T>
bool suits_kernel(const Tuning& tuning, Layout panel) {
  const Index work = Index{parts<T>} * parts<T> * panel.columns * (panel.rows - 2 * panel.columns / 3);
  return panel.columns <= narrow_panel<T>(tuning) || work <= tuning.cholesky_column_work;
}

template <class T>
void factor_panel(Product<T>& product, Block<T> a, Pivots pivots) {
  Stream& stream = product.stream();
  const Tuning& tuning = stream.backend().tuning;
  if (suits_kernel<T>(tuning, a.layout())) return kernels<CholeskyPanel<T>>(stream).factor(stream, a, pivots);
  const Range left{0, first_part(a.columns, narrow_panel<T>(tuning))};
  const Range below{left.end, a.rows};
  const Block<T> right = a(below, {left.end, a.columns});
  factor_panel(product, a.columns_in(left), pivots);
  product.subtract_lower(right, a(below, left));
  factor_panel(product, right, pivots.from(left.end));
}

}  // namespace

template <class T>
Index factor_cholesky(Product<T>& product, Block<T> a, const std::function<Index(Index)>& width_at) {
  Stream& stream = product.stream();
  const Pivots pivots{.numbers = nullptr, .first_number = 1, .first_zero = stream.result_slot<int>()};
  for (Index first = 0, panels = 1; first < a.columns; ++panels) {
    Monitor::checkpoint();
    const Block<T> rest = a({first, a.rows}, {first, a.columns});
    const bool is_small = suits_kernel<T>(stream.backend().tuning, rest.layout());
    const Range current{0, is_small ? rest.columns : smaller(rest.columns, width_at(first))};
    const bool is_last = current.end == rest.columns;
    const Range below{current.end, rest.rows};
    if (!is_last) product.reserve(rest.layout(), current.size());
    factor_panel(product, rest.columns_in(current), pivots.from(first));
    if (is_last) break;
    product.subtract_lower(rest(below, {current.end, rest.columns}), rest(below, current));
    first += current.size();
    // Stop early if A is not positive definite. Reading the flag synchronizes the stream, so it is read only
    // after 1, 2, 4, ... panels.
    if (std::has_single_bit(static_cast<std::uint64_t>(panels)) && download(stream, pivots.first_zero) != 0)
      break;
  }
  return download(stream, pivots.first_zero);
}

template <class T>
void solve_cholesky(Product<T>& product, Triangle<T> l, Block<T> b) {
  solve_triangle(product, l, b);
  solve_triangle(product, l.adjoint(), b);
}

#define FELSIC_INSTANTIATE(T)                                                                \
  template Index factor_cholesky(Product<T>&, Block<T>, const std::function<Index(Index)>&); \
  template void solve_cholesky(Product<T>&, Triangle<T>, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
