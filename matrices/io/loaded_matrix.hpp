// Every format but Matrix Market is read whole, in double precision, when its file is opened.
#pragma once

#include <complex>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include "core/export.hpp"
#include "core/require.hpp"
#include "felsic/matrix.hpp"
#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {

class FELSIC_EXPORT LoadedMatrix {
 public:
  template <DoubleScalar T>
  explicit LoadedMatrix(Matrix<T> a)
      : header{.field = field_of<T>, .rows = a.rows(), .columns = a.columns(), .entries = a.size()},
        data_(std::move(a)) {}

  template <DoubleScalar T>
  explicit LoadedMatrix(Triplets<T> a)
      : header{.format = FileFormat::coordinate,
               .field = field_of<T>,
               .symmetry = a.symmetry,
               .rows = a.rows,
               .columns = a.columns,
               .entries = std::ssize(a.entries)},
        data_(std::move(a)) {}

  /// For a matrix of one row.
  void turn_into_column();

  /// Each gives up the data of its format, and refuses a value that is not finite in T.
  template <Scalar T>
  Matrix<T> take_array();
  template <Scalar T>
  Triplets<T> take_list();

  FileHeader header;
  /// NumPy's array of shape (n,), which is held as a column.
  bool has_one_axis = false;

 private:
  std::variant<Matrix<double>, Matrix<std::complex<double>>, Triplets<double>, Triplets<std::complex<double>>>
      data_;
};

struct FileContents {
  LoadedMatrix matrix;
  std::optional<LoadedMatrix> right_hand_side{};
  /// Lines that each end in a line feed, without the marks that made them comments.
  std::string comments{};
  /// The file has other matrices too, or labels.
  bool holds_more = false;
  /// The key or variable that holds the matrix, in .npz and .mat.
  std::string name{};
};

/// Throws if a size is negative or past the limits of a file.
FELSIC_EXPORT void require_file_sizes(Index rows, Index columns, Index entries = 0);

FELSIC_EXPORT void require_array_room(Index rows, Index columns, std::size_t value_bytes);

// These two check the sizes and the memory first, and touch no pages.

template <DoubleScalar T>
FELSIC_EXPORT Matrix<T> array_to_fill(Index rows, Index columns);

template <DoubleScalar T>
FELSIC_EXPORT Triplets<T> list_to_fill(Index rows, Index columns, Index entries);

/// Appends an entry whose place, counted from 0, comes from a file.
template <class T>
void append_entry(Triplets<T>& a, Index i, Index j, T value) {
  require(i >= 0 && i < a.rows && j >= 0 && j < a.columns, "entry ({}, {}) is outside the {} x {} matrix",
          i + 1, j + 1, a.rows, a.columns);
  a.entries.push_back({static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
}

/// For compressed rows or columns, calls `visit(line, k)` for each entry k of each of the `lines`, whose
/// entries begin at `offset(line)`. The file holds `entries` of them, or more than are used.
template <class Offset, class Visit>
void visit_compressed(Index lines, Index entries, const Offset& offset, const Visit& visit) {
  require(offset(0) == 0, "the pointers do not begin at the first entry");
  for (Index line = 0; line < lines; ++line) {
    const Index begin = offset(line);
    const Index end = offset(line + 1);
    require(begin <= end && end <= entries,
            "pointer {} is less than the one before it, or past the {} entries", line + 2, entries);
    for (Index k = begin; k < end; ++k) visit(line, k);
  }
}

}  // namespace felsic::detail
