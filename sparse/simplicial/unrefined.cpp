#include "felsic/unrefined.hpp"

#include <algorithm>

#include "core/require.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/simplicial/band_lu.hpp"
#include "sparse/simplicial/lines.hpp"

namespace felsic::unrefined {

using namespace detail;

// The columns of LAPACK's band are the rows of Aᵀ, so that is what is factored.
template <DoubleScalar T>
Pass solve_band(View<const T> band, bool by_rows, int upper, View<T> x) {
  const In<DeviceScalar<T>> diagonals = by_rows ? block_of(band).transposed() : block_of(band);
  require(!band.memory_location().is_gpu() && !x.memory_location().is_gpu(),
          "the band and X must be on the CPU");
  const Index lower = diagonals.rows - 1 - upper;
  require(lower >= 0 && upper >= 0, "the band has no main diagonal");
  require(x.rows() == diagonals.columns && x.rows() <= most_entries, "X has {} rows, and the band {} columns",
          x.rows(), diagonals.columns);
  if (larger<Index>(lower, upper) > most_half_width) return Pass::too_wide;
  const Queue host;
  BandLu<DeviceScalar<T>> factors(host.stream(),
                                  {static_cast<int>(x.rows()), upper, static_cast<int>(lower)});
  if (factors.factor(diagonals) > 0) return Pass::zero_pivot;
  for (Index j = 0; j < x.columns(); ++j) factors.solve(true, block_of(x).column(j));
  return Pass::done;
}

template <DoubleScalar T>
Pass solve_triangle(const Csr<T>& a, Uplo uplo, Diag diag, View<T> x) {
  using Element = DeviceScalar<T>;
  require(a.rows() == a.columns() && x.rows() == a.rows(), "A is {} x {}, and X has {} rows", a.rows(),
          a.columns(), x.rows());
  require(!a.memory_location().is_gpu() && !x.memory_location().is_gpu(), "A and X must be on the CPU");
  const SparseRows<Element> rows = rows_of(a);
  const Block<Element> answers = block_of(x);
  const bool is_lower = uplo == Uplo::lower;
  for (const Range together : Blocks(answers.columns, most_lanes)) {
    for (int step = 0; step < rows.rows; ++step) {
      const int i = is_lower ? step : rows.rows - 1 - step;
      const int* first = rows.indices + rows.offsets[i];
      const int* end = rows.indices + rows.offsets[i + 1];
      const int* middle = std::lower_bound(first, end, i);
      const bool has_diagonal = middle != end && *middle == i;
      const Element pivot = diag == Diag::unit ? Element(1)
                            : has_diagonal     ? rows.values[middle - rows.indices]
                                               : Element(0);
      if (pivot == Element(0)) return Pass::zero_pivot;
      const int* begin = is_lower ? first : middle + (has_diagonal ? 1 : 0);
      const SparseLine<Element> known{begin, rows.values + (begin - rows.indices),
                                      (is_lower ? middle : end) - begin};
      const Divider<Element> divide(pivot);
      for (Index j = together.begin; j < together.end; ++j) {
        Element* column = answers.column(j).data;
        column[i] = divide(known.minus_dot(column[i], column));
      }
    }
  }
  return Pass::done;
}

template decltype(solve_band<double>) solve_band<double>;
template decltype(solve_band<std::complex<double>>) solve_band<std::complex<double>>;
template decltype(solve_triangle<double>) solve_triangle<double>;
template decltype(solve_triangle<std::complex<double>>) solve_triangle<std::complex<double>>;

}  // namespace felsic::unrefined
