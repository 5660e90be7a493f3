#include "dense/lu.hpp"

#include <numeric>

#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

/// Brings the columns `later` up to date with the factored columns `done`.
template <class T>
void eliminate(Product<T>& product, Block<T> a, Range done, Range later) {
  const Range below{done.end, a.rows};
  solve_triangle(product, unit_lower(a(done, done)), a(done, later));
  product.subtract(a(below, later), a(below, done), a(done, later));
}

/// Factors some columns of a tall block by halves, so that most of the work is in products.
template <class T>
void factor_by_halves(Product<T>& product, Block<T> a, Range columns, Pivots pivots) {
  Stream& stream = product.stream();
  const auto& pivoting = kernels<Pivoting<T>>(stream);
  const Index width =
      smaller(stream.backend().tuning.lu_panel,
              pivoting.panel_width(stream, a.rows - columns.begin, pivots.numbers != nullptr));
  if (columns.size() <= width) return pivoting.factor_panel(stream, a, columns, pivots);
  const Range left{columns.begin, columns.begin + first_part(columns.size(), width)};
  const Range right{left.end, columns.end};
  factor_by_halves(product, a, left, pivots);
  eliminate(product, a, left, right);
  factor_by_halves(product, a, right, pivots);
}

template <class T>
void factor_tall(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging) {
  if (!a.by_rows()) return factor_by_halves(product, a, {0, a.columns}, pivots);
  Stream& stream = product.stream();
  const auto& elementwise = kernels<Elementwise<T>>(stream);
  const Block<T> staged = staging.aligned(a.rows, a.columns);
  elementwise.copy(stream, a, staged, false);
  factor_by_halves(product, staged, {0, a.columns}, pivots);
  elementwise.copy(stream, staged, a, false);
}

}  // namespace

template <class T>
void factor_lu(Product<T>& product, Block<T> a, Pivots pivots, Buffer<T>& staging) {
  Stream& stream = product.stream();
  const auto& pivoting = kernels<Pivoting<T>>(stream);
  const Index steps = smaller(a.rows, a.columns);
  const Index block = smaller(stream.backend().tuning.lu_block, steps);
  product.reserve(a.layout(), block);
  for (const Range current : Blocks(steps, block)) {
    const Index k = current.begin;
    const Range rows{k, a.rows};
    const Range rest{current.end, a.columns};
    const Swaps swaps = pivots.from(k).swaps(current.size());
    factor_tall(product, a(rows, current), pivots.from(k), staging);
    pivoting.swap_rows(stream, a(rows, {0, k}), swaps, false);
    pivoting.swap_rows(stream, a(rows, rest), swaps, false);
    eliminate(product, a, current, rest);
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

#define FELSIC_INSTANTIATE(T)                                         \
  template void factor_lu(Product<T>&, Block<T>, Pivots, Buffer<T>&); \
  template void solve_lu(Product<T>&, In<T>, bool, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
