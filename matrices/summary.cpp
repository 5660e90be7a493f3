#include "matrices/summary.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace felsic::detail {
namespace {

class Tally {
 public:
  explicit Tally(bool square) {
    if (square) possible_ = {Symmetry::symmetric, Symmetry::hermitian, Symmetry::skew_symmetric};
  }

  /// `opposite()` gives the entry across the diagonal, and is called only while a symmetry is possible.
  template <class T, class Opposite>
  void add(T value, Index copies, Opposite opposite) {
    if (value == T{}) return;
    const double magnitude = std::abs(value);
    summary_.nonzeros += copies;
    summary_.smallest_magnitude = std::min(summary_.smallest_magnitude.value_or(magnitude), magnitude);
    summary_.largest_magnitude = std::max(summary_.largest_magnitude.value_or(magnitude), magnitude);
    if (possible_.empty()) return;
    std::erase_if(possible_,
                  [&, other = opposite()](Symmetry kind) { return mirrored(kind, value) != other; });
  }

  MatrixSummary finish() {
    if (!possible_.empty()) summary_.symmetry = possible_.front();
    return summary_;
  }

 private:
  MatrixSummary summary_;
  std::vector<Symmetry> possible_;
};

template <class T>
MatrixSummary summarize_array(View<const T> a) {
  Tally tally(a.rows() == a.columns());
  for (Index j = 0; j < a.columns() && a.rows() > 0; ++j) {
    for (Index i = 0; i < a.rows(); ++i) tally.add(a(i, j), 1, [&] { return a(j, i); });
  }
  return tally.finish();
}

template <class T>
MatrixSummary summarize_coordinate(Triplets<T> a) {
  const auto place = [](const Triplet<T>& entry) { return std::pair(entry.column, entry.row); };
  std::ranges::stable_sort(a.entries, {}, place);
  const auto sum_at = [&](std::int32_t i, std::int32_t j) {
    T sum{};
    auto entry = std::ranges::lower_bound(a.entries, std::pair(j, i), {}, place);
    for (; entry != a.entries.end() && place(*entry) == std::pair(j, i); ++entry) sum += entry->value;
    return sum;
  };
  Tally tally(a.rows == a.columns);
  for (auto entry = a.entries.begin(); entry != a.entries.end();) {
    const Triplet<T> first = *entry;
    T sum{};
    for (; entry != a.entries.end() && place(*entry) == place(first); ++entry) sum += entry->value;
    if (a.symmetry != Symmetry::general && first.row != first.column) {
      tally.add(sum, 2, [&] { return mirrored(a.symmetry, sum); });
    } else {
      tally.add(sum, 1, [&] { return sum_at(first.column, first.row); });
    }
  }
  return tally.finish();
}

template <class T>
MatrixSummary summarize_as(MatrixReader& reader) {
  return reader.header().format == FileFormat::array ? summarize_array<T>(reader.dense<T>())
                                                     : summarize_coordinate(reader.triplets<T>());
}

}  // namespace

MatrixSummary summarize(MatrixReader& reader) {
  return reader.is_complex() ? summarize_as<std::complex<double>>(reader) : summarize_as<double>(reader);
}

}  // namespace felsic::detail
