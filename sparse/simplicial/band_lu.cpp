// Gaussian elimination with partial pivoting in a band (Martin and Wilkinson, 1967). It is LAPACK's gbtf2 on
// Aᵀ, since A comes by rows. Step k exchanges column k with that of row k's largest entry, and then clears
// the rest of the row:
//
//     A P₀ U₀⁻¹ P₁ U₁⁻¹ … = L,    Uₖ = I + eₖ uₖᵀ.
//
// The exchanges widen L's band by that of U.
#include "sparse/simplicial/band_lu.hpp"

#include <algorithm>

#include "core/precision.hpp"
#include "sparse/simplicial/lines.hpp"

namespace felsic::detail {
namespace {

/// A view of the factors. `Count` is int, or a constant that lets the compiler unroll the loops over a row.
template <class T, class Count>
struct BandRows {
  T* data;
  std::uint8_t* swaps;
  int order;
  Count lower;
  Count upper;

  [[nodiscard]] int left() const { return lower + upper; }
  /// Points to element (i, i), so that element (i, j) has the index j - i.
  [[nodiscard]] T* row(int i) const { return data + Index{i} * (left() + 1 + upper) + left(); }

  /// Calls `visit(d)` for each d from 1 to `count` that is at most `limit`.
  template <class Visit>
  FELSIC_INLINE static void up_to(int count, int limit, const Visit& visit) {
    for (int d = 1; d <= count; ++d) {
      if (d <= limit) visit(d);
    }
  }

  void load(const ScaledRows<Double<T>>& a, int i) const {
    std::fill_n(row(i) - left(), left() + 1 + upper, T(0));
    for (int e = a.offsets[i]; e < a.offsets[i + 1]; ++e)
      row(i)[a.indices[e] - i] = static_cast<T>(a.entry(i, e));
  }

  void load(In<T> diagonals, int i) const {
    for (int d = -left(); d <= upper; ++d)
      row(i)[d] = d >= -smaller<int>(lower, i) && i + d < order ? diagonals(lower + d, i) : T(0);
  }

  /// A row is loaded just before the first step that reads it, and so is eliminated while it is in the cache.
  template <class Source>
  Index factor(const Source& a) const {
    Index zeros = 0;
    for (int i = 0; i < smaller(left(), order); ++i) load(a, i);
    // The rows below this one have no entry in the pivot's column.
    int last = 0;
    for (int k = 0; k < order; ++k) {
      checkpoint_at(k);
      if (k + left() < order) load(a, k + left());
      T* pivot_row = row(k);
      int swap = 0;
      for (int d = 1; d <= upper; ++d) swap = taxicab(pivot_row[d]) > taxicab(pivot_row[swap]) ? d : swap;
      swaps[k] = static_cast<std::uint8_t>(swap);
      last = smaller(larger(last, k + swap + lower), order - 1);
      for (int i = k; swap != 0 && i <= last; ++i) std::swap(row(i)[k - i], row(i)[k + swap - i]);
      if (pivot_row[0] == T(0)) {
        pivot_row[0] = stand_in_pivot<T>;
        ++zeros;
      }
      const T inverse = pivot_row[0] = reciprocal(pivot_row[0]);
      for (int d = 1; d <= upper; ++d) pivot_row[d] = pivot_row[d] * inverse;
      up_to(left(), last - k, [&](int below) {
        T* __restrict rest = row(k + below) - below;
        for (int d = 1; d <= upper; ++d) rest[d] = minus_product(rest[d], rest[0], pivot_row[d]);
      });
    }
    return zeros;
  }

  /// Each sum has to wait for the nearest unknown, so that comes last and stays in a register.
  template <class X>
  void solve(X* x) const {
    X nearest{};
    for (int k = 0; k < order; ++k) {
      X sum = x[k];
      for (int d = left(); d > 0; --d) {
        if (d <= k) sum = minus_product(sum, row(k)[-d], d == 1 ? X(nearest) : X(x[k - d]));
      }
      x[k] = nearest = times(sum, row(k)[0]);
    }
    for (int k = order - 1; k >= 0; --k) {
      X sum = x[k];
      for (int d = upper; d > 0; --d) {
        if (k + d < order) sum = minus_product(sum, row(k)[d], d == 1 ? X(nearest) : X(x[k + d]));
      }
      nearest = sum;
      if (swaps[k] != 0) nearest = std::exchange(x[k + swaps[k]], sum);
      x[k] = nearest;
    }
  }

  template <class X>
  void solve_transposed(X* x) const {
    for (int k = 0; k < order; ++k) {
      const X known = std::exchange(x[k + swaps[k]], x[k]);
      x[k] = known;
      up_to(upper, order - 1 - k, [&](int d) { x[k + d] = minus_product(x[k + d], row(k)[d], known); });
    }
    for (int k = order - 1; k >= 0; --k) {
      const X known = x[k] = times(x[k], row(k)[0]);
      up_to(left(), k, [&](int d) { x[k - d] = minus_product(x[k - d], row(k)[-d], known); });
    }
  }
};

/// Returns `work(BandRows)`. A tridiagonal matrix has so little work in a row that the loops would dominate.
template <class T, class Work>
auto with_band_rows(NarrowBand band, T* data, std::uint8_t* swaps, const Work& work) {
  using One = std::integral_constant<int, 1>;
  if (band.lower == 1 && band.upper == 1) return work(BandRows<T, One>{data, swaps, band.order, {}, {}});
  return work(BandRows<T, int>{data, swaps, band.order, band.lower, band.upper});
}

}  // namespace

template <class T>
BandLu<T>::BandLu(Stream& stream, NarrowBand band) : band_(band), rows_(stream), swaps_(stream) {
  rows_.array(band.entries_of_lu());
  swaps_.array(band.order);
}

template <class T>
Index BandLu<T>::factor(const ScaledRows<Double<T>>& a) {
  return with_band_rows(band_, rows_.data(), swaps_.data(), [&](auto rows) { return rows.factor(a); });
}

template <class T>
Index BandLu<T>::factor(In<T> diagonals) {
  return with_band_rows(band_, rows_.data(), swaps_.data(),
                        [&](auto rows) { return rows.factor(diagonals); });
}

template <class T>
void BandLu<T>::solve(bool transposed, Block<T> x) const {
  with_band_rows(band_, rows_.data(), swaps_.data(), [&](auto rows) {
    with_lanes(x, [&](auto* lanes) { transposed ? rows.solve_transposed(lanes) : rows.solve(lanes); });
  });
}

template <class T>
PivotList<Double<T>> BandLu<T>::pivots() const {
  const BandRows<T, int> rows{rows_.data(), swaps_.data(), band_.order, band_.lower, band_.upper};
  PivotList<Double<T>> list{.values = std::vector<Double<T>>(band_.order)};
  for (int k = 0; k < band_.order; ++k) {
    list.values[k] = reciprocal(static_cast<Double<T>>(rows.row(k)[0]));
    list.odd_permutation ^= rows.swaps[k] != 0;
  }
  return list;
}

#define FELSIC_INSTANTIATE(T) template class BandLu<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
