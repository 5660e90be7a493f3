// Equilibration: A is replaced by R A C, with diagonal R and C that bring it into the range of single
// precision and usually lower its condition number (van der Sluis, 1969). The scales are powers of two, as in
// LAPACK's geequb and poequb, so scaling is exact unless an element underflows. Only their exponents are
// stored, and kernels apply them as they read A.
#include "dense/equilibration.hpp"

#include <algorithm>

#include "core/require.hpp"

namespace felsic::detail {

std::string first_zero_line(const std::vector<ExponentRange>& lines, std::string_view kind) {
  const auto zero = std::ranges::find_if(lines, &ExponentRange::all_zero);
  return zero == lines.end() ? "" : text("{} {} is zero", kind, zero - lines.begin() + 1);
}

std::vector<int> exponents_towards_one(const std::vector<ExponentRange>& lines, int lowest, int highest) {
  std::vector<int> exponents(lines.size());
  std::ranges::transform(lines, exponents.begin(), [=](const ExponentRange& line) {
    return std::clamp(-line.highest_or_zero(), lowest, highest);
  });
  return exponents;
}

bool take_balancing_pass(const std::vector<ExponentRange>& columns, std::vector<int>& exponents) {
  const std::vector<int> before = exponents;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    const int excess = columns[j].all_zero() ? 0 : columns[j].highest + exponents[j];
    exponents[j] = std::clamp(exponents[j] - excess / 2, -exponent_reach / 2, exponent_reach / 2);
  }
  return exponents != before;
}

std::vector<int> exponents_of_tall(const std::vector<ExponentRange>& columns) {
  ExponentRange whole;
  for (const ExponentRange& column : columns) whole.merge(column);
  std::vector<ExponentRange> filled = columns;
  std::ranges::replace_if(filled, &ExponentRange::all_zero, whole);
  return exponents_towards_one(filled, -exponent_reach, exponent_reach);
}

template <class T>
void Equilibration<T>::scale_rows_and_columns(In<T> a) {
  const auto rows = survey_.finite_exponents(a, true, "A");
  const auto row_exponents = exponents_towards_one(rows, -exponent_reach, exponent_reach);
  // Room for both sets of exponents, so that `adopt` need not allocate again.
  exponents_.array(a.rows + a.columns);
  const auto columns = survey_.exponents(a, exponents_.upload(row_exponents));
  const int room = room_for_columns(a.rows > 0 ? std::ranges::max(row_exponents) : 0);
  adopt(a, row_exponents, exponents_towards_one(columns, 0, room), columns, 0);
  zero_line_ = first_zero_line(rows, "row");
  if (zero_line_.empty()) zero_line_ = first_zero_line(columns, "column");
}

template <class T>
void Equilibration<T>::scale_symmetrically(In<T> a, std::span<const T> diagonal,
                                           const SymmetrySurvey& symmetry) {
  std::vector<int> exponents(diagonal.size());
  std::ranges::transform(diagonal, exponents.begin(), symmetric_exponent<T>);
  const int least = a.rows > 0 ? std::ranges::min(exponents) : 0;
  const auto columns = symmetry.is_modest && !may_underflow(Mirroring::least_exponent + 2 * least)
                           ? std::vector(a.columns, ExponentRange{.lowest = Mirroring::least_exponent})
                           : survey_.finite_exponents(a, false, "A");
  adopt(a, exponents, exponents, columns, least);
  matrix_.is_mirrored = symmetry.is_exact;
  zero_line_.clear();
}

// Ruiz's iteration (2001) divides each row and column by the root of its largest element. Each pass about
// halves the exponents that are left, so a few passes cover the whole range of double.
template <class T>
void Equilibration<T>::balance(In<T> a, const SymmetrySurvey& symmetry) {
  std::vector<int> exponents(a.rows);
  auto columns = survey_.finite_exponents(a, false, "A");
  zero_line_ = first_zero_line(columns, "row");
  for (int pass = 0; pass < most_balancing_passes && take_balancing_pass(columns, exponents); ++pass)
    columns = survey_.exponents(a, exponents_.upload(exponents));
  adopt(a, exponents, exponents, columns, 0);
  matrix_.is_mirrored = symmetry.is_exact;
}

template <class T>
void Equilibration<T>::scale_as_tall(In<T> a) {
  const bool wide = a.rows < a.columns;
  const auto lines = survey_.finite_exponents(a, wide, "A");
  const In<T> tall = wide ? a.transposed() : a;
  adopt(tall, std::vector(tall.rows, 0), exponents_of_tall(lines), lines, 0);
  zero_line_.clear();
}

template <class T>
void Equilibration<T>::adopt(In<T> a, std::vector<int> of_rows, const std::vector<int>& of_columns,
                             const std::vector<ExponentRange>& columns, int least_shift) {
  of_rows.insert(of_rows.end(), of_columns.begin(), of_columns.end());
  const int* both = exponents_.upload(of_rows);
  matrix_ = {.block = a, .row_exponents = both, .column_exponents = both + a.rows};
  underflows_ = false;
  for (Index j = 0; j < a.columns; ++j)
    underflows_ |= may_underflow(columns[j].lowest + least_shift + of_columns[j]);
}

template class Equilibration<double>;
template class Equilibration<Complex<double>>;

}  // namespace felsic::detail
