#include "matrices/io/tables/table_labels.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

enum class LabelFinding : std::uint8_t { values, labels, either };

class LabelFinder {
 public:
  LabelFinder(const TableReading& reading, const Wanted& wanted) : reading_(&reading), wanted_(&wanted) {}

  [[nodiscard]] LabelFinding first_column() const {
    const TableReading& table = *reading_;
    const TableHead& head = table.head;
    if (table.has_labels) return LabelFinding::labels;
    if (table.columns < 2) return LabelFinding::values;
    const bool has_integers = !table.spellings[0].has_others && table.real[0] == std::floor(table.real[0]);
    bool rises = has_integers;
    bool counts = has_integers && (table.real[0] == 0 || table.real[0] == 1);
    for (Index i = 1; i < table.rows && rises; ++i) {
      const double step = table.at(i, 0).real() - table.at(i - 1, 0).real();
      rises = step > 0;
      counts &= step == 1;
    }
    const Outline* const heading = head.has_heading ? &head.titles.back() : nullptr;
    const bool numbers_columns = heading != nullptr && heading->numbers_columns();
    // R quotes the names of rows, and no other numbers.
    const std::string_view row = head.first_row.source;
    const bool is_quoted = row.starts_with('"') && std::ranges::count(row, '"') == 2 && has_integers;
    switch (head.corner) {
      case Corner::empty:
        if (heading != nullptr && heading->is_prose && has_integers && (heading->filled > 1 || rises))
          return LabelFinding::labels;
        return numbers_columns || (counts && table.rows > 1) ? LabelFinding::labels : LabelFinding::either;
      case Corner::index_word:
        if (rises || (heading != nullptr && heading->names[0] == "index")) return LabelFinding::labels;
        return has_integers || numbers_columns ? LabelFinding::either : LabelFinding::values;
      case Corner::absent:
        if (is_quoted ||
            (counts && heading != nullptr && (numbers_columns || (heading->filled > 1 && has_fractions(1)))))
          return LabelFinding::labels;
        if (numbers_columns) return LabelFinding::either;
        break;
      case Corner::nothing: break;
    }
    if (is_quoted && counts) return LabelFinding::labels;
    // pandas counts its rows from 0, with or without a heading. Those who count from 1 give the column a
    // name.
    const bool may_be_index =
        counts && table.rows > 2 && (has_fractions(1) || table.rows > 4) &&
        (!head.titles.empty() || (table.real[0] == 0 && table.dialect.separator != ' '));
    if (!may_be_index) return LabelFinding::values;
    return by_shape();
  }

  /// pandas heads its columns 0, 1, 2 and so on, and a spreadsheet may head them by years.
  [[nodiscard]] LabelFinding first_row(Index left) const {
    const TableReading& table = *reading_;
    const std::optional<double> start = table.head.first_row.counts_from;
    const Index columns = table.columns - left;
    if (table.head.has_heading || !start || table.rows < 2 || table.head.first_row.numbers != columns)
      return LabelFinding::values;
    const auto below = std::span(table.spellings).subspan(left);
    const bool has_only_fractions = std::ranges::none_of(below, &ColumnSpelling::has_integers);
    if (*start != 0 && !(has_only_fractions && columns >= (table.has_labels ? 2 : 3)))
      return LabelFinding::values;
    if (wanted_->has_length(table.rows, columns)) return LabelFinding::values;
    if (wanted_->has_length(table.rows - 1, columns)) return LabelFinding::labels;
    // pandas writes a column's numbers all with a point, or all without.
    if (std::ranges::any_of(below,
                            [](ColumnSpelling column) { return column.has_integers && column.has_others; }))
      return LabelFinding::values;
    if (*start == 0 &&
        (table.has_labels ? has_fractions(left) && columns > 1 : has_only_fractions && columns > 2))
      return LabelFinding::labels;
    if (table.rows == columns) return LabelFinding::values;
    return table.rows - 1 == columns && columns > 1 && has_fractions(left) ? LabelFinding::labels
                                                                           : LabelFinding::either;
  }

 private:
  [[nodiscard]] bool has_fractions(Index left) const {
    return std::ranges::any_of(std::span(reading_->spellings).subspan(left), &ColumnSpelling::has_others);
  }

  /// Settles the first column, if the matrix has the wanted shape only with it or only without it.
  [[nodiscard]] LabelFinding by_shape() const {
    const auto fits = [&](Index columns) {
      return wanted_->role == MatrixRole::system_matrix ? reading_->rows == columns
                                                        : wanted_->has_length(reading_->rows, columns);
    };
    if (fits(reading_->columns) == fits(reading_->columns - 1)) return LabelFinding::either;
    return fits(reading_->columns) ? LabelFinding::values : LabelFinding::labels;
  }

  const TableReading* reading_;
  const Wanted* wanted_;
};

}  // namespace

TableBody find_table_body(const TableText& text, const TableReading& reading, const Wanted& wanted) {
  TableBody body{.rows = reading.rows, .columns = reading.columns};
  if (text.is_marked_dense) return body;
  const auto doubt = [&](std::string_view what) {
    body.doubt = line_error(
        text.file, reading.head.first_row.line,
        fmt::format("{}; if they are values, begin the file with the line \"{}\"", what, dense_mark));
  };
  const LabelFinder finder(reading, wanted);
  const LabelFinding column = finder.first_column();
  body.left = column == LabelFinding::labels ? 1 : 0;
  const LabelFinding row = finder.first_row(body.left);
  body.top = row == LabelFinding::labels ? 1 : 0;
  body.rows -= body.top;
  body.columns -= body.left;
  const Outline* const above = reading.head.titles.empty() ? nullptr : &reading.head.titles.back();
  const Outline& first = reading.head.first_row;
  if (above != nullptr && above->filled > 1 && above->end == first.end && above->first > first.first + 1)
    doubt("the first columns have no heading, and may hold labels or values; remove labels");
  if (!reading.imaginary.empty() && reading.has_real_number && !reading.has_surely_complex_number) {
    body.doubt =
        line_error(text.file, first.line,
                   "a cell such as (1,500) may be complex or negative; write it as 1+500j, or with a minus");
  }
  if (reading.columns == 1 && reading.line_after_gap > 0 && !wanted.length) {
    body.doubt = line_error(
        text.file, reading.line_after_gap - 1,
        "in a single column, an empty line may be space or an empty cell; remove it, or write its value");
  }
  if (column == LabelFinding::either)
    doubt("the first column may hold labels or values; give labels the heading \"index\"");
  if (column == LabelFinding::either && above != nullptr && above->has_only_numbers() &&
      reading.head.corner == Corner::empty) {
    body.doubt = line_error(text.file, above->line,
                            "the first cell is empty, so the row may lack a value, or be a heading over a "
                            "column of labels; fill the cell, or remove the labels");
  }
  if (row == LabelFinding::either)
    doubt("the first row may number the columns or hold values; remove such a heading");
  return body;
}

}  // namespace felsic::detail
