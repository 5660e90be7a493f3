// Copies of the arrays of a sparse matrix between a device and the host.
#pragma once

#include <ranges>

#include "sparse/formats/assembly.hpp"

namespace felsic::detail {

/// An array on the stream's device, whose elements have the layout of those given.
template <class T, std::ranges::contiguous_range Elements>
Matrix<T> uploaded(Stream& stream, const Elements& elements) {
  static_assert(sizeof(T) == sizeof(std::ranges::range_value_t<Elements>));
  Matrix<T> copy = new_column<T>(stream, std::ssize(elements));
  if (!elements.empty()) stream.send(elements.data(), copy.data(), elements.size() * sizeof(T));
  return copy;
}

/// A copy on the host of a scaled matrix.
template <class T>
class DownloadedRows {
 public:
  DownloadedRows(Stream& stream, const ScaledRows<T>& a)
      : offsets_(download(stream, a.offsets, a.rows + 1)),
        indices_(download(stream, a.indices, a.entries)),
        values_(download(stream, a.values, a.entries)),
        of_rows_(download(stream, a.row_exponents, a.rows)),
        of_columns_(download(stream, a.column_exponents, a.columns)) {}

  [[nodiscard]] ScaledRows<T> view() const {
    const Pattern pattern{static_cast<int>(of_rows_.size()), static_cast<int>(of_columns_.size()),
                          static_cast<int>(indices_.size()), offsets_.data(), indices_.data()};
    return {{pattern, values_.data()}, of_rows_.data(), of_columns_.data()};
  }

 private:
  std::vector<int> offsets_;
  std::vector<int> indices_;
  std::vector<T> values_;
  std::vector<int> of_rows_;
  std::vector<int> of_columns_;
};

}  // namespace felsic::detail
