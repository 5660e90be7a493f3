#include "dense/qr.hpp"

#include "dense/arguments.hpp"
#include "dense/survey.hpp"
#include "dense/triangle.hpp"
#include "felsic/lapack.hpp"

namespace felsic {

using namespace detail;

namespace {

/// The reflectors of `v` as columns.
template <class T>
Operand<DeviceScalar<T>> columns_of(const Queue& queue, StoreV storev, View<const T> v) {
  const auto columns =
      operand(storev == StoreV::columnwise ? Op::none : Op::adjoint, block_on(queue, v, "v"));
  require(columns.block.columns <= columns.block.rows, "v holds {} reflectors, and their length is only {}",
          columns.block.columns, columns.block.rows);
  return columns;
}

template <class T>
const DeviceScalar<T>* checked_tau(const Queue& queue, View<const T> tau, View<const T> a) {
  const Index most = smaller(a.rows(), a.columns());
  require(tau.rows() <= most, "tau has {} rows, and a holds at most {} reflectors", tau.rows(), most);
  return block_on(queue, tau, "tau", tau.rows(), 1).data;
}

template <class T>
Block<DeviceScalar<T>> reflected_on(const Queue& queue, Side side, Index length, View<T> c) {
  return block_on(queue, c, "c", side == Side::left ? length : c.rows(),
                  side == Side::left ? c.columns() : length);
}

}  // namespace

template <Scalar T>
void geqrf(const Queue& queue, View<T> a, View<T> tau) {
  refuse_capture(queue, "geqrf");
  const auto matrix = block_on(queue, a, "a");
  const auto scalars = block_on(queue, tau, "tau", smaller(a.rows(), a.columns()), 1);
  Product<DeviceScalar<T>> product(queue.stream());
  Householder<DeviceScalar<T>> q(queue.stream());
  if (!matrix.empty()) q.factor_at_any_scale(product, matrix, scalars.data);
  queue.synchronize();
}

template <Scalar T>
void unmqr(const Queue& queue, Side side, Op op, View<const T> a, View<const T> tau, View<T> c) {
  refuse_capture(queue, "unmqr");
  const bool adjoined = is_adjoint<T>(op);
  const auto reflectors = block_on(queue, a, "a");
  const auto* scalars = checked_tau(queue, tau, a);
  const auto target = reflected_on(queue, side, a.rows(), c);
  Product<DeviceScalar<T>> product(queue.stream());
  Householder<DeviceScalar<T>> q(queue.stream());
  q.adopt(product, reflectors.columns_in({0, tau.rows()}), scalars);
  q.apply(product, side, adjoined, target);
  queue.synchronize();
}

template <Scalar T>
void ungqr(const Queue& queue, View<T> a, View<const T> tau) {
  refuse_capture(queue, "ungqr");
  const auto matrix = block_on(queue, a, "a");
  require(a.rows() >= a.columns(), "a is {} x {}, and must be tall or square", a.rows(), a.columns());
  Product<DeviceScalar<T>> product(queue.stream());
  Householder<DeviceScalar<T>> q(queue.stream());
  const auto* scalars = checked_tau<T>(queue, tau, a);
  q.adopt(product, matrix.columns_in({0, tau.rows()}), scalars);
  q.form(product, matrix);
  queue.synchronize();
}

// Let M = Q R be whichever of A and Aᴴ is tall. The least-squares solution of M X ≈ B is R⁻¹ times the top of
// Qᴴ B (Golub, 1965), and the minimum-norm solution of Mᴴ X = B is Q [R⁻ᴴ B; 0].
template <Scalar T>
Index gels(const Queue& queue, Op op, View<T> a, View<T> b) {
  using Number = DeviceScalar<T>;
  refuse_capture(queue, "gels");
  const bool wide = a.rows() < a.columns();
  const bool least_norm = is_adjoint<T>(op) != wide;
  const auto stored = block_on(queue, a, "a");
  const auto x = block_on(queue, b, "b", larger(a.rows(), a.columns()), b.columns());
  const Range top{0, smaller(a.rows(), a.columns())};

  Stream& stream = queue.stream();
  const auto& elementwise = kernels<Elementwise<Number>>(stream);
  Product<Number> product(stream);
  Householder<Number> q(stream);
  Buffer<Number> tau(stream);
  Buffer<Number> turned(stream);
  const Block<Number> tall = wide ? turned.aligned(a.columns(), a.rows()) : stored;
  if (wide) elementwise.copy(stream, stored.transposed(), tall, true);
  q.factor_at_any_scale(product, tall, tau.array(top.end));
  if (wide) elementwise.copy(stream, tall.transposed(), stored, true);
  if (const Index zero = Survey<Number>(stream).first_zero_on_diagonal(tall); zero != 0) return zero;

  const Triangle<Number> r = upper(tall.rows_in(top));
  if (least_norm) {
    solve_triangle(product, r.adjoint(), x.rows_in(top));
    elementwise.fill(stream, x.rows_in({top.end, x.rows}), 0);
    q.apply(product, Side::left, false, x);
  } else {
    q.apply(product, Side::left, true, x);
    solve_triangle(product, r, x.rows_in(top));
  }
  queue.synchronize();
  return 0;
}

template <Scalar T>
void larfg(const Queue& queue, View<T> column, View<T> tau) {
  refuse_capture(queue, "larfg");
  block_on(queue, column, "column", column.rows(), 1);
  const auto scalar = block_on(queue, tau, "tau", 1, 1);
  if (column.rows() > 0) return geqrf(queue, column, tau);
  kernels<Elementwise<DeviceScalar<T>>>(queue.stream()).fill(queue.stream(), scalar, 0);
  queue.synchronize();
}

template <Scalar T>
void larft(const Queue& queue, Direct direct, StoreV storev, View<const T> v, View<const T> tau, View<T> t) {
  refuse_capture(queue, "larft");
  const auto columns = columns_of(queue, storev, v);
  const Index count = columns.block.columns;
  const auto scalars = block_on(queue, tau, "tau", count, 1);
  const auto triangle = block_on(queue, t, "t", count, count);
  Stream& stream = queue.stream();
  Product<DeviceScalar<T>> product(stream);
  BlockReflector<DeviceScalar<T>> h(stream);
  h.set_vectors(columns, direct);
  h.form_triangle(product, scalars.data);
  kernels<Auxiliary<DeviceScalar<T>>>(stream).copy_band(stream, h.triangle(), h.band_of_triangle(), triangle);
  queue.synchronize();
}

template <Scalar T>
void larfb(const Queue& queue, Side side, Op op, Direct direct, StoreV storev, View<const T> v,
           View<const T> t, View<T> c) {
  refuse_capture(queue, "larfb");
  const bool adjoined = is_adjoint<T>(op);
  const auto columns = columns_of(queue, storev, v);
  const auto triangle = block_on(queue, t, "t", columns.block.columns, columns.block.columns);
  const auto target = reflected_on(queue, side, columns.block.rows, c);
  Product<DeviceScalar<T>> product(queue.stream());
  BlockReflector<DeviceScalar<T>> h(queue.stream());
  h.set_vectors(columns, direct);
  h.set_triangle(triangle);
  h.apply(product, side, adjoined, target);
  queue.synchronize();
}

#define FELSIC_INSTANTIATE(T)                                                               \
  template void geqrf(const Queue&, View<T>, View<T>);                                      \
  template void unmqr(const Queue&, Side, Op, View<const T>, View<const T>, View<T>);       \
  template void ungqr(const Queue&, View<T>, View<const T>);                                \
  template Index gels(const Queue&, Op, View<T>, View<T>);                                  \
  template void larfg(const Queue&, View<T>, View<T>);                                      \
  template void larft(const Queue&, Direct, StoreV, View<const T>, View<const T>, View<T>); \
  template void larfb(const Queue&, Side, Op, Direct, StoreV, View<const T>, View<const T>, View<T>);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

}  // namespace felsic
