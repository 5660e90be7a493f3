// Copies, swaps, norms and conversions.
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

/// Swaps k1 to k2, which count from 1, in a matrix of n columns.
template <class T>
void swap_rows(Call& call, Index n, Argument<T*> a, Int row_step, Int column_step, Int k1, Int k2,
               Argument<const int*> ipiv, Int inci) {
  k1.require(k1 >= 1);
  k2.require(k2 >= k1 - 1);
  inci.require(inci > 0);
  if (n == 0 || k2 < k1) return;
  const Index first = k1 - 1;
  const Index count = k2 - first;
  // The matrix has as many rows as the pivots say.
  Vector<int> pivots(count);
  copy<int>(call.queue(), call.in_place(ipiv, inci, {1, k2}).block(0, first, 1, count),
            {pivots.data(), 1, count, 1});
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
