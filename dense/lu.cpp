// Right-looking blocked LU with partial pivoting, A = P L U. Each step factors a panel
// [A11; A21] = P [L11; L21] U11, applies its row swaps to the other columns, and makes the trailing update
//
//   U12 = L11⁻¹ A12,   A22 -= L21 U12   (the Schur complement).
//
// Panels are factored recursively (Toledo, 1997; Gustavson, 1997). With a look-ahead of one panel (Strazdins,
// 1998), the next panel is factored while a side stream makes the rest of the trailing update.
#include "dense/lu.hpp"

#include <bit>
#include <numeric>

#include "core/progress.hpp"
#include "dense/lookahead.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

/// The trailing update of the columns `later` by the factored columns `done`: U12 = L11⁻¹ A12, and
/// A22 -= L21 U12. The row swaps must have been applied already.
template <class T>
void update_trailing(Product<T>& product, Block<T> a, Range done, Range later) {
  const Range below{done.end, a.rows};
  solve_triangle(product, unit_lower(a(done, done)), a(done, later));
  product.subtract(a(below, later), a(below, done), a(done, later));
}

/// Recursive LU of some columns of a tall block. Halving until the panel kernel can take the columns puts
/// most of the work into matrix products.
template <class T>
void factor_recursively(Product<T>& product, Block<T> a, Range columns, Pivots pivots) {
  Stream& stream = product.stream();
  const auto& pivoting = kernels<Pivoting<T>>(stream);
  const Index width =
      smaller(stream.backend().tuning.lu_panel,
              pivoting.panel_width(stream, a.rows - columns.begin, pivots.numbers != nullptr));
  if (columns.size() <= width) return pivoting.factor_panel(stream, a, columns, pivots);
  const Range left{columns.begin, columns.begin + first_part(columns.size(), width)};
  const Range right{left.end, columns.end};
  factor_recursively(product, a, left, pivots);
  update_trailing(product, a, left, right);
  factor_recursively(product, a, right, pivots);
}

/// Factors one panel. The panel kernels need storage by columns, so a panel that is stored by rows is copied
/// to `staging` and back.
template <class T>
void factor_tall(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging) {
  if (!a.by_rows()) return factor_recursively(product, a, {0, a.columns}, pivots);
  Stream& stream = product.stream();
  const auto& elementwise = kernels<Elementwise<T>>(stream);
  const Block<T> staged = staging.aligned(a.rows, a.columns);
  elementwise.copy(stream, a, staged, false);
  factor_recursively(product, staged, {0, a.columns}, pivots);
  elementwise.copy(stream, staged, a, false);
}

/// The columns of the panel that begins at column `first`, of `steps` pivots in all. Panels narrow as the
/// trailing matrix shrinks; see `Tuning::lu_blocks_ahead`.
template <class T>
Range panel_from(Index first, Index steps, const Tuning& tuning) {
  const Index left = steps - first;
  // Complex and double-precision updates cost more for each element, so they outweigh the panels for longer,
  // and panels stay wide for longer.
  constexpr Index weight = Index{parts<T>} * (std::is_same_v<T, Single<T>> ? 1 : 2);
  const bool is_update_bound = weight > 1 || left * Index{sizeof(T)} >= tuning.update_bound_bytes;
  const Index widest = smaller(left / divide_up(tuning.lu_blocks_ahead, weight),
                               steps / divide_up(tuning.lu_blocks_in_all, is_update_bound ? 2 : 1));
  const auto share = static_cast<Index>(std::bit_floor(static_cast<std::uint64_t>(widest)));
  // The last two panels of the least width are merged, since one step is faster than two.
  const Index width = left / 2 <= tuning.lu_least_block ? left : larger(share, tuning.lu_least_block);
  return {first, first + smaller(width, tuning.lu_block)};
}

}  // namespace

template <class T>
void factor_lu(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging,
               const std::function<bool(Index)>& goes_on) {
  Stream& main = product.stream();
  const Tuning& tuning = main.backend().tuning;
  const Index steps = smaller(a.rows, a.columns);
  const auto factor = [&](Range panel) {
    if (panel.size() > 0)
      factor_tall(product, a({panel.begin, a.rows}, panel), pivots.from(panel.begin), staging);
  };
  const auto swap = [&](Stream& stream, Range done, Range columns) {
    const Swaps swaps = pivots.from(done.begin).swaps(done.size());
    kernels<Pivoting<T>>(stream).swap_rows(stream, a({done.begin, a.rows}, columns), swaps, false);
  };
  const auto update = [&](Product<T>& by, Range done, Range later) {
    by.reserve({a.rows - done.end, later.size()}, done.size());
    swap(by.stream(), done, later);
    update_trailing(by, a, done, later);
  };

  Lookahead side(product);
  Range current = panel_from<T>(0, steps, tuning);
  product.reserve({a.rows, current.size()}, current.size());
  factor(current);
  while (current.size() > 0 && (!goes_on || goes_on(current.end))) {
    Monitor::checkpoint();
    const Range next = panel_from<T>(current.end, steps, tuning);
    const Range far{next.end, a.columns};
    const auto needed = [&] {
      return kernels<Pivoting<T>>(main).panel_multiprocessors(main, a.rows - next.begin);
    };
    if (Product<T>* lookahead = side.product_for(next, far, needed)) {
      // Look-ahead: only the next panel's columns must be up to date before that panel is factored.
      update(product, current, next);
      const auto update_far = [&] {
        update(*lookahead, current, far);
        swap(lookahead->stream(), current, {0, current.begin});
      };
      side_by_side(main, [&] { factor(next); }, lookahead->stream(), update_far);
    } else {
      update(product, current, {next.begin, far.end});
      swap(main, current, {0, current.begin});
      factor(next);
    }
    current = next;
  }
}

std::vector<int> order_of_rows(std::span<const int> pivots) {
  std::vector<int> order(pivots.size());
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t k = 0; k < pivots.size(); ++k) std::swap(order[k], order[pivots[k] - 1]);
  return order;
}

template <class T>
void solve_lu(Product<T>& product, In<T> factors, bool transposed, Block<T> b) {
  solve_triangle(product, transposed ? upper(factors).transposed() : unit_lower(factors), b);
  solve_triangle(product, transposed ? unit_lower(factors).transposed() : upper(factors), b);
}

#define FELSIC_INSTANTIATE(T)                   \
  template decltype(factor_lu<T>) factor_lu<T>; \
  template void solve_lu(Product<T>&, In<T>, bool, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
