// Recursive LU with partial pivoting (Toledo, 1997) and recursive triangular solves, with each step applied
// to a whole batch. LU factors the left half of the columns, makes the trailing update U12 = L11⁻¹ A12 and
// A22 -= L21 U12, and factors A22.
#include "dense/batched/algorithms.hpp"

#include "dense/triangle.hpp"

namespace felsic::detail {
namespace {

template <class T>
void swap_rows(Stream& stream, Stack<T> a, Stack<const int> numbers, Index first_number, bool backwards) {
  if (!a.empty() && numbers.rows() > 0)
    batch_kernels<BatchElementwise<T>>(stream).swap_rows(stream, a, numbers, first_number, 0, backwards);
}

template <class T>
bool suits_one_kernel(const Stream& stream, const Stack<T>& a) {
  return (a.columns() <= a.rows() || a.is_mixed()) &&
         (a.rows() <= batch_kernels<BatchLu<T>>(stream).tallest_whole() ||
          a.columns() <= stream.backend().tuning.lu_panel);
}

template <class T>
void factor_stack_recursively(Stream& stream, Stack<T> a, StackPivots pivots) {
  if (suits_one_kernel(stream, a)) return batch_kernels<BatchLu<T>>(stream).factor(stream, a, pivots, {});
  const bool wide = a.columns() > a.rows();
  const Range left{0, wide ? a.rows() : first_part(a.columns(), stream.backend().tuning.lu_panel)};
  const Range right{left.end, a.columns()};
  const Range below{left.end, a.rows()};
  factor_stack_recursively(stream, a.columns_in(left), pivots.part(left));
  swap_rows(stream, a.columns_in(right), pivots.part(left).numbers, pivots.first_number, false);
  solve_triangles(stream, triangles<T>(Op::none, Uplo::lower, Diag::unit, a(left, left)), a(left, right));
  if (wide) return;
  batch_kernels<BatchBlas<T>>(stream).gemm(stream, T(-1), {a(below, left)}, {a(left, right)}, T(1),
                                           a(below, right));
  const StackPivots later = pivots.part(right);
  factor_stack_recursively(stream, a(below, right), later);
  swap_rows(stream, a(below, left), later.numbers, later.first_number, false);
}

}  // namespace

template <class T>
void solve_triangles(Stream& stream, Triangles<T> t, Stack<T> b) {
  if (b.empty()) return;
  const auto& blas = batch_kernels<BatchBlas<T>>(stream);
  if (suits_substitution(stream, b)) return blas.solve(stream, t, b);
  const Range top{0, first_part(b.rows(), larger<Index>(1, stream.backend().tuning.triangle_block / 2))};
  const Range bottom{top.end, b.rows()};
  const Range first = t.is_lower ? top : bottom;
  const Range second = t.is_lower ? bottom : top;
  solve_triangles(stream, t(first), b.rows_in(first));
  blas.gemm(stream, T(-1), t.squares(second, first), {b.rows_in(first)}, T(1), b.rows_in(second));
  solve_triangles(stream, t(second), b.rows_in(second));
}

template <class T>
void solve_stack_lu(Stream& stream, Op op, InStack<T> factors, Stack<const int> numbers, Stack<T> b) {
  const Triangles<T> l = triangles(op, Uplo::lower, Diag::unit, factors);
  const Triangles<T> u = triangles(op, Uplo::upper, Diag::non_unit, factors);
  if (op == Op::none) swap_rows(stream, b, numbers, 1, false);
  solve_triangles(stream, op == Op::none ? l : u, b);
  solve_triangles(stream, op == Op::none ? u : l, b);
  if (op != Op::none) swap_rows(stream, b, numbers, 1, true);
}

template <class T>
void factor_stack_lu(Stream& stream, Stack<T> a, StackPivots pivots, Stack<T> b) {
  if (a.empty()) return;
  const auto& lu = batch_kernels<BatchLu<T>>(stream);
  const bool whole = a.rows() <= lu.tallest_whole() || stream.backend().tuning.lu_panel == unlimited;
  if (!b.empty() && whole && suits_substitution(stream, b)) return lu.factor(stream, a, pivots, b);
  factor_stack_recursively(stream, a, pivots);
  if (b.empty()) return;
  solve_stack_lu(stream, Op::none, a, pivots.numbers, b);
  batch_kernels<BatchElementwise<T>>(stream).spoil(stream, pivots.info, b);
}

#define FELSIC_INSTANTIATE(T)                                                        \
  template void solve_triangles(Stream&, Triangles<T>, Stack<T>);                    \
  template void solve_stack_lu(Stream&, Op, InStack<T>, Stack<const int>, Stack<T>); \
  template void factor_stack_lu(Stream&, Stack<T>, StackPivots, Stack<T>);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
