#include "dense/survey.hpp"

#include <algorithm>

#include "core/text.hpp"

namespace felsic::detail {

std::string Place::name() const { return text("row {}, column {}", row + 1, column + 1); }

template <class T>
void refuse_non_finite(T value, Place place, std::string_view name) {
  const bool is_nan = std::isnan(real_part(value)) || std::isnan(imaginary_part(value));
  throw Error(ErrorCode::invalid_argument,
              text("{} holds {} in {}", name, is_nan ? "NaN" : "infinity", place.name()));
}

template <class T>
std::vector<ExponentRange> Survey<T>::exponents(In<T> a, const int* row_exponents) {
  kernels<Elementwise<T>>(*stream_).exponent_ranges(*stream_, a, row_exponents, ranges_.array(a.columns));
  return download(*stream_, ranges_.data(), a.columns);
}

template <class T>
std::vector<Norms> Survey<T>::norms(In<T> a, Measure measure) {
  kernels<Elementwise<T>>(*stream_).column_norms(*stream_, a, measure, norms_.array(a.columns));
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
  refuse_non_finite(download(*stream_, &lines(place, line)),
                    of_rows ? Place{line, place} : Place{place, line}, name);
}

template <class T>
std::vector<T> Survey<T>::diagonal(In<T> a) {
  const Block<T> copy = diagonal_.block(a.diagonal().rows, 1);
  kernels<Elementwise<T>>(*stream_).copy(*stream_, a.diagonal(), copy, false);
  return download(*stream_, copy.data, copy.rows);
}

template <class T>
Index Survey<T>::first_zero_on_diagonal(In<T> a) {
  const std::vector<T> elements = diagonal(a);
  const auto zero = std::ranges::find(elements, T(0));
  return zero == elements.end() ? 0 : zero - elements.begin() + 1;
}

// Compares A with Aᴴ in ever wider strips of columns, since most matrices that are not Hermitian show it in
// the first column.
template <class T>
SymmetrySurvey Survey<T>::symmetry(In<T> a, bool conjugated) {
  // A strip's top square is compared twice, and each strip ends in a wait.
  const Index widest = larger<Index>(2048, a.columns / 8);
  auto* found = stream_->result_slot<Mirroring>();
  Mirroring so_far{};
  for (Range strip; strip.end < a.columns;) {
    strip = {strip.end, smaller(a.columns, strip.end + smaller(widest, 64 * strip.end + 1))};
    const Range below{strip.begin, a.rows};
    kernels<Auxiliary<T>>(*stream_).find_asymmetry(*stream_, a(below, below), strip.size(), conjugated,
                                                   found);
    so_far = download(*stream_, found);
    if (const Index last = so_far.last_asymmetry - 1; last >= 0)
      return {Place{.row = below.begin + last % below.size(), .column = strip.begin + last / below.size()}};
  }
  return {.is_modest = so_far.has_extreme_element == 0, .is_exact = so_far.has_difference == 0};
}

#define FELSIC_INSTANTIATE(T) \
  template class Survey<T>;   \
  template void refuse_non_finite(T, Place, std::string_view);
FELSIC_EACH_PRECISION(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
