#include "mixed/solver/from_triangle.hpp"

#include "core/require.hpp"
#include "core/symmetry.hpp"
#include "felsic/auxiliary.hpp"
#include "felsic/options.hpp"
#include "sparse/formats/assembly.hpp"

namespace felsic::detail {
namespace {

template <class T>
void require_real(const std::vector<T>& diagonal) {
  for (Index i = 0; i < std::ssize(diagonal); ++i) {
    const T entry = diagonal[i];
    if (!std::isfinite(imaginary_part(entry))) refuse_non_finite(entry, {i, i}, "A");
    require(
        mirrors(entry, entry, [&] { return DiagonalPair<T>{entry, entry}; }),
        "a complex A that is given by a triangle must be Hermitian, and its diagonal is not real in row {}; "
        "give a complex symmetric matrix whole",
        i + 1);
  }
}

/// The exponents of the entries that lie in a triangle and off the diagonal.
template <class T>
ExponentRange exponents_off_diagonal(Stream& stream, const Csr<T>& a, Uplo triangle) {
  const Band band = triangle == Uplo::lower ? Band{.highest = -1} : Band{.lowest = 1};
  const Coo<T> list = listed_with_mirrors(stream, a, band, false);
  if (list.values.size() == 0) return {};
  return Survey<DeviceScalar<T>>(stream).exponents(block_of(list.values)).front();
}

/// A sparse matrix stores only what is meant, so one with numbers in the other triangle alone was misnamed.
template <class T>
void require_well_named(Stream& stream, const Csr<T>& a, Uplo triangle) {
  if (!exponents_off_diagonal(stream, a, triangle).all_zero()) return;
  const bool is_lower = triangle == Uplo::lower;
  const ExponentRange other = exponents_off_diagonal(stream, a, is_lower ? Uplo::upper : Uplo::lower);
  if (other.all_zero() || other.lowest == exponent_of_non_finite<double>) return;
  throw OptionError("triangle",
                    text(" is {}, but off the diagonal the sparse A has nonzeros only in its {} triangle",
                         is_lower ? "lower" : "upper", is_lower ? "upper" : "lower"));
}

}  // namespace

template <DoubleScalar T>
Matrix<T> from_triangle(const Queue& queue, View<const T> a, Uplo triangle, bool by_rows) {
  auto whole = Matrix<T>::uninitialized(a.rows(), a.columns(), queue.device());
  felsic::copy<T>(queue, a, whole);
  if constexpr (is_complex<T>)
    require_real(Survey<DeviceScalar<T>>(queue.stream()).diagonal(block_of(whole)));
  symmetrize<T>(queue, (triangle == Uplo::lower) == by_rows ? Uplo::upper : Uplo::lower, whole);
  return whole;
}

template <DoubleScalar T>
Csr<T> from_triangle(const Queue& queue, const Csr<T>& a, Uplo triangle) {
  Stream& stream = queue.stream();
  if constexpr (is_complex<T>) require_real(download_diagonal(stream, rows_of(a)));
  require_well_named(stream, a, triangle);
  return with_both_triangles(stream, a, triangle, true);
}

// NOLINTBEGIN(bugprone-macro-parentheses): T is a type
#define FELSIC_INSTANTIATE(T)                                                \
  template Matrix<T> from_triangle(const Queue&, View<const T>, Uplo, bool); \
  template Csr<T> from_triangle(const Queue&, const Csr<T>&, Uplo);
// NOLINTEND(bugprone-macro-parentheses)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::detail
