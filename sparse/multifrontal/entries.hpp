// The direct solver's kernels on A itself, written once over `HostRows` or `CudaRows`.
#pragma once

#include "dense/double_double.hpp"
#include "sparse/formats/structure.hpp"
#include "sparse/multifrontal/kernels.hpp"

namespace felsic::detail {

/// The two steps of a `reduce_rows` that forms the residuals of so many columns.
template <class T, int Columns>
struct ResidualRows {
  ScaledRows<T> a;
  ResidualBlocks<T> blocks;

  FELSIC_INLINE void operator()(RowSums<T, Columns>& sums, Index i, int k) const {
    const T value = a.entry(i, k);
    for (int j = 0; j < Columns; ++j) {
      const T x = blocks.x.data[a.indices[k] + j * blocks.x.column_step];
      sums.subtract(j, value, x);
      // A real x is its own modulus but for the sign, which spares a scattered load.
      sums.moduli[j] +=
          modest_modulus(value) * std::fabs(is_complex<T> ? blocks.x_moduli(a.indices[k], j) : real_part(x));
    }
  }
  FELSIC_INLINE void operator()(Index i, const RowSums<T, Columns>& sums) const { sums.finish(blocks, i); }

  template <class Loops>
  void run(Stream& stream) const {
    Loops::template reduce_rows<RowSums<T, Columns>>(stream, a, *this, *this);
  }
};

template <class T, class Loops>
struct EntriesOver : Entries<T> {
  void spread(Stream& stream, SparseRows<T> a, Pattern pattern, T* values, Index* stranger) const override {
    for_each_entry<Loops>(stream, a, [=] FELSIC_SHARED(Index i, int k) {
      // Usually A has exactly the analysed pattern, and no search is needed.
      const bool in_place =
          pattern.offsets[i] <= k && k < pattern.offsets[i + 1] && pattern.indices[k] == a.indices[k];
      const int place = in_place ? k : pattern.find(i, a.indices[k]);
      if (place >= 0)
        values[place] = a.values[k];
      else
        raise_atomically(*stranger, k + 1);
    });
  }

  void survey(Stream& stream, ScaledRows<T> a, const int* matched, ScaledExtremes* extremes) const override {
    for_each_entry<Loops>(stream, a, [=] FELSIC_SHARED(Index i, int k) {
      const bool zero = a.values[k] == T(0);
      const int exponent = zero ? -ExponentRange::none : exponent_of(a.values[k]) + a.exponent(i, k);
      raise_atomically(extremes->above, exponent);
      if (!zero) raise_atomically(extremes->below, -exponent);
      if (matched != nullptr && matched[i] == a.indices[k])
        raise_atomically(extremes->matched_below, -exponent);
    });
  }

  void residual(Stream& stream, ScaledRows<T> a, const ResidualBlocks<T>& all) const override {
    for (Index j = 0; j < all.x.columns; ++j)
      ResidualRows<T, 1>{a, all.columns_in({j, j + 1})}.template run<Loops>(stream);
  }
};

}  // namespace felsic::detail
