// What the factorizations without fronts share. They run on the host, and take one row at a time.
#pragma once

#include <array>

#include "core/progress.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// One row of a few right-hand sides. Substitution is bound by latency and by reading the factors, so several
/// columns cost little more than one.
template <class T, std::size_t Width>
using Lanes = std::array<T, Width>;

inline constexpr Index most_lanes = 4;

/// The lanes that hold so many columns, which are at most `most_lanes`.
inline Index lanes_for(Index columns) { return columns <= 2 ? columns : most_lanes; }

/// Calls `work(Lanes*)` with a block that is stored by rows with no gaps, and is as wide as `lanes_for` says.
template <class T, class Work>
void with_lanes(Block<T> x, const Work& work) {
  if (x.columns == 1) return work(reinterpret_cast<Lanes<T, 1>*>(x.data));
  if (x.columns == 2) return work(reinterpret_cast<Lanes<T, 2>*>(x.data));
  work(reinterpret_cast<Lanes<T, most_lanes>*>(x.data));
}

/// y - a x.
template <class T, std::size_t Width>
FELSIC_INLINE Lanes<T, Width> minus_product(Lanes<T, Width> y, T a, const Lanes<T, Width>& x) {
  for (std::size_t j = 0; j < Width; ++j) y[j] = minus_product(y[j], a, x[j]);
  return y;
}

template <class T, std::size_t Width, class Factor>
FELSIC_INLINE Lanes<T, Width> times(Lanes<T, Width> x, Factor factor) {
  for (T& element : x) element = element * factor;
  return x;
}

/// A row or a column of a sparse triangular factor, without its diagonal. X is T or `Lanes` of T.
template <class T>
struct SparseLine {
  const int* indices;
  const T* values;
  Index size;

  /// sum - line · x.
  template <bool Conjugated = false, class X>
  FELSIC_INLINE X minus_dot(X sum, const X* x) const {
    for (Index e = 0; e < size; ++e)
      sum = minus_product(sum, conjugate_if(Conjugated, values[e]), x[indices[e]]);
    return sum;
  }
  /// x -= line · factor.
  template <bool Conjugated = false, class X>
  FELSIC_INLINE void subtract_from(X* x, X factor) const {
    for (Index e = 0; e < size; ++e)
      x[indices[e]] = minus_product(x[indices[e]], conjugate_if(Conjugated, values[e]), factor);
  }
};

/// Asks the cache for what the steps after k will read of A, whose rows they take in `order`. A fill-reducing
/// order jumps about, and each row's offset, its entries, and its columns' scales and `positions` would be
/// three misses in a row.
template <class T>
FELSIC_INLINE void prefetch_rows(const ScaledRows<T>& a, const int* order, int k, const int* positions) {
  constexpr int ahead = 3;
  // A smaller matrix stays in the cache.
  constexpr int least_rows = 20'000;
  if (a.rows < least_rows || k >= a.rows - 3 * ahead) return;
  __builtin_prefetch(a.offsets + order[k + 3 * ahead]);
  const int later = order[k + 2 * ahead];
  __builtin_prefetch(a.row_exponents + later);
  for (const int e : {a.offsets[later], a.offsets[later + 1]}) {
    __builtin_prefetch(a.indices + e);
    __builtin_prefetch(a.values + e);
  }
  const int soon = order[k + ahead];
  for (int e = a.offsets[soon]; e < a.offsets[soon + 1]; ++e) {
    __builtin_prefetch(positions + a.indices[e]);
    __builtin_prefetch(a.column_exponents + a.indices[e]);
  }
}

/// Counts the rows of a factorization as its work, which lets the caller stop it. A row takes microseconds.
inline void checkpoint_at(int row) {
  constexpr int period = 4096;
  if (row % period == 0) Monitor::count(row == 0 ? 0 : period);
}

}  // namespace felsic::detail
