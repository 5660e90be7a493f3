// The public batched calls, which check their arguments.
#include "dense/batched/algorithms.hpp"
#include "dense/batched/call.hpp"

namespace felsic {

using namespace detail;

namespace {

template <class T>
const auto& elementwise(const Queue& queue) {
  return batch_kernels<BatchElementwise<T>>(queue.stream());
}

template <class T>
void scale(const Queue& queue, T factor, Stack<T> a) {
  if (a.empty() || factor == T(1)) return;
  const Stack<T> stored = a.shape.by_rows() ? a.transposed() : a;
  elementwise<T>(queue).combine(queue.stream(), T(0), stored, factor, stored);
}

template <class T>
void multiply(const Queue& queue, T alpha, Operands<T> a, Operands<T> b, T beta, Stack<T> c) {
  if (c.empty() || a.stack.empty() || alpha == T(0)) return scale(queue, beta, c);
  batch_kernels<BatchBlas<T>>(queue.stream()).gemm(queue.stream(), alpha, a, b, beta, c);
}

struct BothSizes {
  BatchSizes rows;
  BatchSizes columns;

  /// Those of op(A), or those of the matrix that op turns into this one.
  [[nodiscard]] BothSizes under(Op op) const { return op == Op::none ? *this : BothSizes{columns, rows}; }
};

template <class T>
BothSizes sizes_of(const Batch<const T>& a) {
  return {a.row_sizes(), a.column_sizes()};
}

/// What turns each vector into a column.
template <class T>
Op to_column(const Batch<const T>& vectors) {
  return vectors.columns() == 1 && vectors.column_sizes().on_device() == nullptr ? Op::none : Op::transpose;
}

template <class T>
void solve_cholesky(Stream& stream, Uplo uplo, InStack<T> factor, Stack<T> b) {
  for (const bool first : {true, false}) {
    const Op op = first == (uplo == Uplo::lower) ? Op::none : Op::adjoint;
    solve_triangles(stream, triangles(op, uplo, Diag::non_unit, factor), b);
  }
}

template <class T>
void factor_cholesky(const Queue& queue, Uplo uplo, Stack<T> a, int* info, Stack<T> b) {
  if (a.empty()) return;
  Stream& stream = queue.stream();
  const bool fused = suits_substitution(stream, b);
  batch_kernels<BatchCholesky<T>>(stream).factor(stream, uplo == Uplo::lower ? a : a.transposed(), info,
                                                 fused ? b : Stack<T>{});
  if (fused || b.empty()) return;
  solve_cholesky(stream, uplo, a, b);
  elementwise<T>(queue).spoil(stream, info, b);
}

}  // namespace

namespace batched {

template <Scalar T>
void lacpy(const Queue& queue, Part part, const Batch<const T>& a, const Batch<T>& b) {
  const BatchCall call(queue, a.count());
  const auto from = call.read(a, "a", a.rows(), a.columns());
  const auto to = call.written(b, "b", a.rows(), a.columns());
  if (!to.empty()) elementwise<DeviceScalar<T>>(queue).copy(queue.stream(), from, band_of(part), to);
}

template <Scalar T>
void geadd(const Queue& queue, Value<T> alpha, const Batch<const T>& a, Value<T> beta, const Batch<T>& b) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto from = call.read(a, "a", a.row_sizes(), a.column_sizes());
  const auto to = call.written(b, "b", a.row_sizes(), a.column_sizes());
  if (!to.empty())
    elementwise<DeviceScalar<T>>(queue).combine(queue.stream(), to_device_scalar(alpha), from,
                                                to_device_scalar(beta), to);
}

template <class From, class To>
  requires Convertible<From, To>
void convert(const Queue& queue, const Batch<const From>& from, const Batch<To>& to, View<int> info) {
  const BatchCall call(queue, from.count());
  const auto source = call.read(from, "from", from.rows(), from.columns());
  const auto target = call.written(to, "to", from.rows(), from.columns());
  int* flags = call.info(info);
  if (!target.empty())
    batch_kernels<BatchRounding<DeviceScalar<To>>>(queue.stream())
        .convert(queue.stream(), source, target, flags);
}

template <Scalar T>
void gemm(const Queue& queue, Op op_a, Op op_b, Value<T> alpha, const Batch<const T>& a,
          const Batch<const T>& b, Value<T> beta, const Batch<T>& c) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto left = operands(op_a, call.read(a, "a", a.row_sizes(), a.column_sizes()));
  const BothSizes of_left = sizes_of(a).under(op_a);
  const BatchSizes columns = sizes_of(b).under(op_b).columns;
  const BothSizes of_b = BothSizes{of_left.columns, columns}.under(op_b);
  const auto right = operands(op_b, call.read(b, "b", of_b.rows, of_b.columns));
  multiply(queue, to_device_scalar(alpha), left, right, to_device_scalar(beta),
           call.written(c, "c", of_left.rows, columns));
}

template <Scalar T>
void gemv(const Queue& queue, Op op, Value<T> alpha, const Batch<const T>& a, const Batch<const T>& x,
          Value<T> beta, const Batch<T>& y) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto matrix = operands(op, call.read(a, "a", a.row_sizes(), a.column_sizes()));
  const Op x_op = to_column(x);
  const Op y_op = to_column(y);
  const BothSizes x_size = BothSizes{sizes_of(a).under(op).columns, 1}.under(x_op);
  const BothSizes y_size = BothSizes{sizes_of(a).under(op).rows, 1}.under(y_op);
  const auto from = operands(x_op, call.read(x, "x", x_size.rows, x_size.columns));
  const auto to = call.written(y, "y", y_size.rows, y_size.columns);
  multiply(queue, to_device_scalar(alpha), matrix, from, to_device_scalar(beta),
           y_op == Op::none ? to : to.transposed());
}

template <Scalar T>
void trsm(const Queue& queue, Side side, Uplo uplo, Op op, Diag diag, Value<T> alpha, const Batch<const T>& a,
          const Batch<T>& b) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const BatchSizes n = side == Side::left ? b.row_sizes() : b.column_sizes();
  const auto t = triangles(op, uplo, diag, call.read(a, "a", n, n));
  const auto x = call.written(b, "b", b.row_sizes(), b.column_sizes());
  scale(queue, to_device_scalar(alpha), x);
  if (alpha == T(0)) return;
  solve_triangles(queue.stream(), side == Side::left ? t : t.transposed(),
                  side == Side::left ? x : x.transposed());
}

template <Scalar T>
void getrf(const Queue& queue, const Batch<T>& a, const Batch<int>& pivots, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto lu = call.written(a, "a", a.row_sizes(), a.column_sizes());
  const auto numbers = BatchCall::for_steps_of(
      lu, call.written(pivots, "pivots", smaller(a.rows(), a.columns()), 1), "pivots");
  factor_stack_lu(queue.stream(), lu, {numbers, 1, call.info(info)}, {});
}

template <Scalar T>
void getrf_nopiv(const Queue& queue, const Batch<T>& a, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto lu = call.written(a, "a", a.row_sizes(), a.column_sizes());
  factor_stack_lu(queue.stream(), lu, {{}, 1, call.info(info)}, {});
}

template <Scalar T>
void getrf_nopiv(const Queue& queue, const Batch<T>& a, View<const RealOf<T>> floors, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto lu = call.written(a, "a", a.row_sizes(), a.column_sizes());
  const auto* least = block_on(queue, floors, "floors", a.count(), 1).data;
  factor_stack_lu(queue.stream(), lu, {{}, 1, call.info(info), least}, {});
}

template <Scalar T>
void getrs(const Queue& queue, Op op, const Batch<const T>& factors, const Batch<const int>& pivots,
           const Batch<T>& b) {
  const BatchCall call(queue, factors.count(), Mixed::allowed);
  const BatchSizes n = factors.row_sizes();
  const auto lu = call.read(factors, "factors", n, n);
  const auto numbers = BatchCall::for_steps_of(lu, call.read(pivots, "pivots", n.most(), 1), "pivots");
  solve_stack_lu(queue.stream(), op, lu, numbers, call.written(b, "b", n, b.column_sizes()));
}

template <Scalar T>
void gesv(const Queue& queue, const Batch<T>& a, const Batch<int>& pivots, const Batch<T>& b,
          View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const BatchSizes n = a.row_sizes();
  const auto lu = call.written(a, "a", n, n);
  const auto numbers = BatchCall::for_steps_of(lu, call.written(pivots, "pivots", n.most(), 1), "pivots");
  const auto x = call.written(b, "b", n, b.column_sizes());
  factor_stack_lu(queue.stream(), lu, {numbers, 1, call.info(info)}, x);
}

template <Scalar T>
void gesv_nopiv(const Queue& queue, const Batch<T>& a, const Batch<T>& b, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto lu = call.written(a, "a", a.row_sizes(), a.row_sizes());
  const auto x = call.written(b, "b", a.row_sizes(), b.column_sizes());
  factor_stack_lu(queue.stream(), lu, {{}, 1, call.info(info)}, x);
}

template <Scalar T>
void getri(const Queue& queue, const Batch<const T>& factors, const Batch<const int>& pivots,
           const Batch<T>& inverse, View<int> info) {
  const BatchCall call(queue, factors.count());
  const Index n = factors.rows();
  const auto lu = call.read(factors, "factors", n, n);
  const auto numbers = call.read(pivots, "pivots", n, 1);
  const auto x = call.written(inverse, "inverse", n, n);
  require(x.empty() || x.base != lu.base || x.offset != lu.offset, "inverse must not be the factors");
  int* zeros = call.info(info);
  if (x.empty()) return;
  Stream& stream = queue.stream();
  elementwise<DeviceScalar<T>>(queue).find_zero(stream, lu, zeros);
  elementwise<DeviceScalar<T>>(queue).set_identity(stream, x);
  solve_stack_lu(stream, Op::none, lu, numbers, x);
  elementwise<DeviceScalar<T>>(queue).spoil(stream, zeros, x);
}

template <Scalar T>
void potrf(const Queue& queue, Uplo uplo, const Batch<T>& a, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto factor = call.written(a, "a", a.row_sizes(), a.row_sizes());
  factor_cholesky(queue, uplo, factor, call.info(info), {});
}

template <Scalar T>
void potrs(const Queue& queue, Uplo uplo, const Batch<const T>& factor, const Batch<T>& b) {
  const BatchCall call(queue, factor.count(), Mixed::allowed);
  const auto l = call.read(factor, "factor", factor.row_sizes(), factor.row_sizes());
  solve_cholesky(queue.stream(), uplo, l, call.written(b, "b", factor.row_sizes(), b.column_sizes()));
}

template <Scalar T>
void posv(const Queue& queue, Uplo uplo, const Batch<T>& a, const Batch<T>& b, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto factor = call.written(a, "a", a.row_sizes(), a.row_sizes());
  const auto x = call.written(b, "b", a.row_sizes(), b.column_sizes());
  factor_cholesky(queue, uplo, factor, call.info(info), x);
}

template <Scalar T>
void geqrf(const Queue& queue, const Batch<T>& a, const Batch<T>& tau) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto qr = call.written(a, "a", a.row_sizes(), a.column_sizes());
  const auto scalars =
      BatchCall::for_steps_of(qr, call.written(tau, "tau", smaller(a.rows(), a.columns()), 1), "tau");
  if (!qr.empty())
    batch_kernels<BatchQr<DeviceScalar<T>>>(queue.stream()).factor(queue.stream(), qr, scalars);
}

template <Scalar T>
void unmqr(const Queue& queue, Side side, Op op, const Batch<const T>& a, const Batch<const T>& tau,
           const Batch<T>& c) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const bool adjoined = is_adjoint<T>(op);
  const auto reflectors = call.read(a, "a", a.row_sizes(), a.column_sizes());
  const Index most = smaller(a.rows(), a.columns());
  require(tau.rows() <= most, "tau has {} rows, and a holds at most {} reflectors", tau.rows(), most);
  const auto scalars = BatchCall::for_steps_of(reflectors, call.read(tau, "tau", tau.row_sizes(), 1), "tau");
  const auto target = side == Side::left ? call.written(c, "c", a.row_sizes(), c.column_sizes())
                                         : call.written(c, "c", c.row_sizes(), a.row_sizes());
  if (!target.empty() && !scalars.empty())
    batch_kernels<BatchQr<DeviceScalar<T>>>(queue.stream())
        .apply(queue.stream(), {reflectors, scalars, side, adjoined}, target);
}

// X is R⁻¹ times the top of Qᴴ B (Golub, 1965).
template <Scalar T>
void gels(const Queue& queue, const Batch<T>& a, const Batch<T>& tau, const Batch<T>& b, View<int> info) {
  const BatchCall call(queue, a.count(), Mixed::allowed);
  const auto qr = call.written(a, "a", a.row_sizes(), a.column_sizes());
  const auto sides = call.written(b, "b", a.row_sizes(), b.column_sizes());
  const auto wide = first_to_fail(a.row_sizes(), a.column_sizes(), a.count(), std::greater_equal());
  require(!wide && a.rows() >= a.columns(), "matrix {} of a is wide, and must be tall or square",
          wide.value_or(0));
  int* zeros = call.info(info);
  geqrf(queue, a, tau);
  if (qr.empty()) return;
  Stream& stream = queue.stream();
  elementwise<DeviceScalar<T>>(queue).find_zero(stream, qr, zeros);
  if (sides.empty()) return;
  unmqr<T>(queue, Side::left, Op::adjoint, a, tau, b);
  const Range top{0, a.columns()};
  auto x = sides.rows_in(top);
  x.sizes.also_rows = qr.sizes.columns;
  solve_triangles(stream, triangles<DeviceScalar<T>>(Op::none, Uplo::upper, Diag::non_unit, qr.rows_in(top)),
                  x);
  elementwise<DeviceScalar<T>>(queue).spoil(stream, zeros, sides);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                                                \
  template void lacpy(const Queue&, Part, const Batch<const T>&, const Batch<T>&);                           \
  template void geadd(const Queue&, T, const Batch<const T>&, T, const Batch<T>&);                           \
  template void gemm(const Queue&, Op, Op, T, const Batch<const T>&, const Batch<const T>&, T,               \
                     const Batch<T>&);                                                                       \
  template void gemv(const Queue&, Op, T, const Batch<const T>&, const Batch<const T>&, T, const Batch<T>&); \
  template void trsm(const Queue&, Side, Uplo, Op, Diag, T, const Batch<const T>&, const Batch<T>&);         \
  template void getrf(const Queue&, const Batch<T>&, const Batch<int>&, View<int>);                          \
  template void getrf_nopiv(const Queue&, const Batch<T>&, View<int>);                                       \
  template void getrs(const Queue&, Op, const Batch<const T>&, const Batch<const int>&, const Batch<T>&);    \
  template void gesv(const Queue&, const Batch<T>&, const Batch<int>&, const Batch<T>&, View<int>);          \
  template void gesv_nopiv(const Queue&, const Batch<T>&, const Batch<T>&, View<int>);                       \
  template void getri(const Queue&, const Batch<const T>&, const Batch<const int>&, const Batch<T>&,         \
                      View<int>);                                                                            \
  template void getrf_nopiv(const Queue&, const Batch<T>&, View<const RealOf<T>>, View<int>);                \
  template void geqrf(const Queue&, const Batch<T>&, const Batch<T>&);                                       \
  template void unmqr(const Queue&, Side, Op, const Batch<const T>&, const Batch<const T>&,                  \
                      const Batch<T>&);                                                                      \
  template void gels(const Queue&, const Batch<T>&, const Batch<T>&, const Batch<T>&, View<int>);            \
  template void potrf(const Queue&, Uplo, const Batch<T>&, View<int>);                                       \
  template void potrs(const Queue&, Uplo, const Batch<const T>&, const Batch<T>&);                           \
  template void posv(const Queue&, Uplo, const Batch<T>&, const Batch<T>&, View<int>);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE)

using std::complex;
template void convert(const Queue&, const Batch<const double>&, const Batch<float>&, View<int>);
template void convert(const Queue&, const Batch<const float>&, const Batch<double>&, View<int>);
template void convert(const Queue&, const Batch<const complex<double>>&, const Batch<complex<float>>&,
                      View<int>);
template void convert(const Queue&, const Batch<const complex<float>>&, const Batch<complex<double>>&,
                      View<int>);

}  // namespace batched
}  // namespace felsic
