// Copies, swaps, norms and conversions.
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

/// Pivots k1 to k2, which count from 1, on the host.
Vector<int> fetch_pivots(Call& call, Int k1, Int k2, Argument<const int*> ipiv, Int inci) {
  k1.require(k1 >= 1);
  k2.require(k2 >= k1 - 1);
  inci.require(inci > 0);
  const Index count = k2 - (k1 - 1);
  Vector<int> pivots(count);
  if (count > 0) {
    copy<int>(call.queue(), call.in_place(ipiv, inci, {1, k2}).block(0, k1 - 1, 1, count),
              {pivots.data(), 1, count, 1});
  }
  return pivots;
}

/// Swaps k1 to k2, which count from 1, in a matrix of n columns.
template <class T>
void swap_rows(Call& call, Index n, Argument<T*> a, Int row_step, Int column_step, Int k1, Int k2,
               Argument<const int*> ipiv, Int inci) {
  if (n == 0) return;
  const Vector<int> pivots = fetch_pivots(call, k1, k2, ipiv, inci);
  const Index first = k1 - 1;
  const Index count = pivots.rows();
  if (count == 0) return;
  // The matrix has as many rows as the pivots say.
  const auto [least, greatest] = std::minmax_element(pivots.data(), pivots.data() + count);
  ipiv.require(*least >= 1);
  const Index rows = std::max<Index>(*greatest, k2);
  if (row_step == 1 && (column_step != 1 || n == 1)) {
    const View<int> staged = call.temporary<int>({count, 1});
    copy<int>(call.queue(), pivots, staged);
    const Int ld = n == 1 ? Int{column_step, static_cast<int>(rows)} : column_step;
    return laswp(call.queue(), call.matrix(a, ld, {rows, n}), staged, Direct::forward, first);
  }
  column_step.require(column_step == 1);
  const View<T> transposed = call.matrix(a, row_step, {n, rows});
  for (Index k = 0; k < count; ++k) {
    if (pivots[k] - 1 != first + k)
      swap(call.queue(), transposed.block(0, first + k, n, 1), transposed.block(0, pivots[k] - 1, n, 1));
  }
}

/// Sets the main diagonal and those beside it in one triangle, `count` in all.
template <class T>
void fill_band(const Queue& queue, Uplo uplo, Index count, T off_diagonal, T diagonal, View<T> a) {
  for (Index k = 0; k < count; ++k) {
    const Index row = uplo == Uplo::lower ? k : 0;
    const Index column = k - row;
    const Index length = std::min(a.rows() - row, a.columns() - column);
    if (length <= 0) return;
    const T value = k == 0 ? diagonal : off_diagonal;
    const View<T> line(a.block(row, column, 1, 1).data(), 1, length, a.ld() + 1, a.memory_location());
    laset(queue, Part::whole, value, value, line);
  }
}

/// C = alpha A + beta B, where C may be A or B.
template <class T>
void add(const Queue& queue, T alpha, View<const T> a, T beta, View<const T> b, View<T> c) {
  if (a.data() == c.data()) return geadd(queue, beta, b, alpha, c);
  if (b.data() != c.data()) lacpy(queue, Part::whole, b, c);
  geadd(queue, alpha, a, beta, c);
}

template <class From, class To>
int overflows(Call& call, Part part, Size size, Argument<const From*> from, Int from_ld, Argument<To*> to,
              Int to_ld) {
  const auto source = call.matrix(from, from_ld, size);
  return convert(call.queue(), source, call.matrix(to, to_ld, size), part).overflows > 0 ? 1 : 0;
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/auxiliary.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
