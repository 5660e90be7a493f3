// A table as one dialect reads it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "felsic/error.hpp"
#include "matrices/io/tables/table_head.hpp"

namespace felsic::detail {

/// How the numbers of a column, below its first, are spelled.
struct ColumnSpelling {
  bool has_integers = false;
  bool has_others = false;
};

struct TableReading {
  Dialect dialect;
  TableHead head{};
  Index rows = 0;
  Index columns = 0;
  /// Row by row, with 0 for a label. The imaginary parts end with the last number that was written as
  /// complex.
  std::vector<double> real{};
  std::vector<double> imaginary{};
  std::vector<ColumnSpelling> spellings{};
  std::string footnotes{};
  /// The first column has text, and so holds labels.
  bool has_labels = false;
  /// Named columns of text follow the numbers. They are left out.
  bool has_remarks = false;
  /// The runs of empty records that could be rows of missing values, and the line of the likeliest.
  Index gaps = 0;
  Index gap_line = 0;
  /// One of those is no likelier to be space than to be such a row.
  bool has_doubtful_gap = false;
  bool has_real_number = false;
  bool has_surely_complex_number = false;

  // The evidence on whether the dialect is the file's.
  bool has_padded_number = false;
  bool has_decimal_mark = false;
  bool has_marks = false;
  bool groups_by_point = false;
  bool groups_by_blank = false;
  /// Why the dialect fails, if it does. The rest then says how far it came.
  std::optional<Error> fault{};
  /// The fault is an empty cell in a row that is as long as the others, so the separator is the file's.
  bool has_hole = false;

  [[nodiscard]] std::complex<double> at(Index i, Index j) const {
    const Index k = i * columns + j;
    return {real[k], k < std::ssize(imaginary) ? imaginary[k] : 0};
  }
};

TableReading read_in_dialect(const TableText& text, Dialect dialect);

}  // namespace felsic::detail
