#include "dense/equilibration.hpp"

#include <algorithm>

#include "core/require.hpp"

namespace felsic::detail {
namespace {

/// The largest exponent that a scale, or the product of two, may have.
constexpr int reach = 1022;

std::string first_zero_line(const std::vector<ExponentRange>& lines, std::string_view kind) {
  const auto zero = std::ranges::find_if(lines, &ExponentRange::all_zero);
  return zero == lines.end() ? "" : fmt::format("{} {} is zero", kind, zero - lines.begin() + 1);
}

std::vector<int> exponents_towards_one(const std::vector<ExponentRange>& lines, int lowest, int highest) {
  std::vector<int> exponents(lines.size());
  std::ranges::transform(lines, exponents.begin(), [=](const ExponentRange& line) {
    return std::clamp(-line.highest_or_zero(), lowest, highest);
  });
  return exponents;
}

}  // namespace

template <class T>
std::vector<ExponentRange> Survey<T>::exponents(In<T> a, const int* row_exponents) {
  kernels<Elementwise<T>>(*stream_).exponent_ranges(*stream_, a, row_exponents, ranges_.array(a.columns));
  return download(*stream_, ranges_.data(), a.columns);
}

template <class T>
std::vector<Norms> Survey<T>::norms(In<T> a) {
  kernels<Elementwise<T>>(*stream_).column_norms(*stream_, a, norms_.array(a.columns));
  return download(*stream_, norms_.data(), a.columns);
}

template <class T>
std::vector<ExponentRange> Survey<T>::finite_exponents(In<T> a, bool of_rows, std::string_view name) {
  const auto first_bad = [](const std::vector<ExponentRange>& lines) -> Index {
    const auto bad = [](const ExponentRange& line) {
      return line.highest == exponent_of_non_finite<Real<T>>;
    };
    return std::ranges::find_if(lines, bad) - lines.begin();
  };
  const In<T> lines = of_rows ? a.transposed() : a;
  auto ranges = exponents(lines);
  const Index line = first_bad(ranges);
  if (line == lines.columns) return ranges;
  const Index place = first_bad(exponents(lines.column(line).transposed()));
  const T value = download(*stream_, &lines(place, line), 1).front();
  const bool is_nan = std::isnan(real_part(value)) || std::isnan(imaginary_part(value));
  throw Error(ErrorCode::invalid_argument,
              fmt::format("{} holds {} in row {}, column {}", name, is_nan ? "NaN" : "infinity",
                          (of_rows ? line : place) + 1, (of_rows ? place : line) + 1));
}

template <class T>
void Equilibration<T>::equilibrate(In<T> a) {
  const auto rows = survey_.finite_exponents(a, true, "A");
  const auto row_exponents = exponents_towards_one(rows, -reach, reach);
  const auto columns = survey_.exponents(a, rows_.upload(row_exponents));
  const int room = reach - (a.rows > 0 ? larger(0, std::ranges::max(row_exponents)) : 0);
  const auto column_exponents = exponents_towards_one(columns, 0, room);
  matrix_ = {
      .block = a, .row_exponents = rows_.data(), .column_exponents = columns_.upload(column_exponents)};

  // A subnormal element's exponent is up to 52 lower than the survey says.
  lossy_ = false;
  for (Index j = 0; j < a.columns; ++j) lossy_ |= columns[j].lowest + column_exponents[j] - 52 < -reach;
  zero_line_ = first_zero_line(rows, "row");
  if (zero_line_.empty()) zero_line_ = first_zero_line(columns, "column");
}

#define FELSIC_INSTANTIATE(T) \
  template class Survey<T>;   \
  template class Equilibration<T>;
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
