// Right-looking blocked L D Lᴴ with symmetric pivoting (Bunch and Kaufman, 1977). Each step factors a panel,
// which chooses its pivots among all the remaining rows, and makes the trailing update
//
//   A22 -= L21 W21ᴴ,   with W = L D.
#include "dense/ldlt.hpp"

#include "core/progress.hpp"
#include "dense/triangle.hpp"

namespace felsic::detail {

template <class T>
void factor_ldlt(Product<T>& product, Block<T> a, IndefiniteRecords<T> records, Buffer<T>& workspace) {
  Stream& stream = product.stream();
  const auto& panel = kernels<IndefinitePanel<T>>(stream);
  // A strip of the update also overwrites its square above the diagonal, which is wasted work.
  constexpr Index widest_on_cpu = 256;
  const Index square = stream.backend().tuning.lower_square;
  const Index strip = square == unlimited ? widest_on_cpu : larger<Index>(square, 32);
  const Block<T> room = workspace.aligned(a.rows, panel.workspace_columns(stream, a.rows));
  for (Index first = 0; first < a.rows;) {
    Monitor::checkpoint();
    const Range rest{first, a.rows};
    const Block<T> w = room.rows_in({0, rest.size()});
    const Pivots pivots = records.pivots.from(first);
    const Index count = panel.factor(stream, a(rest, rest), w,
                                     {records.below + first, records.is_hermitian, pivots, records.pivoting});
    if (records.pivoting != SymmetricPivoting::none)
      kernels<Pivoting<T>>(stream).swap_rows(stream, a(rest, {0, first}), pivots.swaps(count), false);
    const Range done{first, first + count};
    const Range later{done.end, a.rows};
    const In<T> mirror = w({count, w.rows}, {0, count}).transposed();
    product.subtract_in_strips(a(later, later), a(later, done),
                               {mirror, is_complex<T> && records.is_hermitian}, strip);
    first = done.end;
  }
}

template <class T>
void solve_ldlt(Product<T>& product, Triangle<T> l, BlockDiagonal<T> d, Real<T> stand_in, Block<T> b) {
  solve_triangle(product, l, b);
  kernels<Auxiliary<T>>(product.stream()).divide_by_blocks(product.stream(), d, stand_in, b);
  solve_triangle(product, d.is_hermitian ? l.adjoint() : l.transposed(), b);
}

#define FELSIC_INSTANTIATE(T)                       \
  template decltype(factor_ldlt<T>) factor_ldlt<T>; \
  template void solve_ldlt(Product<T>&, Triangle<T>, BlockDiagonal<T>, Real<T>, Block<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
