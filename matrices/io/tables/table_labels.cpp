#include "matrices/io/tables/table_labels.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "matrices/io/file_error.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

enum class LabelFinding : std::uint8_t { values, labels, either };

/// The traits of a column that numbers the rows.
struct Numbering {
  bool has_integers;
  bool rises;
  /// It goes up by one, from 0 or 1.
  bool counts;
};

class LabelFinder {
 public:
  LabelFinder(const TableReading& table, const Wanted& wanted)
      : table_(&table),
        wanted_(&wanted),
        heading_(table.head.has_heading ? &table.head.titles.back() : nullptr) {}

  [[nodiscard]] LabelFinding first_column() const {
    if (table_->has_labels) return labels;
    if (table_->columns < 2) return values;
    const Numbering column = numbering(0);
    // R quotes the names of rows, and no other numbers.
    const std::string_view row = table_->head.first_row.source;
    const bool is_quoted = row.starts_with('"') && std::ranges::count(row, '"') == 2;
    if (is_quoted && (column.counts || (column.has_integers && table_->head.corner == Corner::absent)))
      return labels;
    if (heading_ == nullptr || table_->head.corner == Corner::nothing) return without_corner(column);
    if (table_->head.corner == Corner::absent) return below_short_heading(*heading_, column);
    if (heading_->numbers_columns() && (table_->head.corner == Corner::empty || column.rises)) return labels;
    if (table_->head.corner == Corner::empty) {
      const bool has_names = heading_->is_prose || heading_->has_years;
      return (has_names && column.has_integers && (heading_->filled > 1 || column.rises)) ||
                     (column.counts && table_->rows > 1)
                 ? labels
                 : either;
    }
    // These words may also name quantities.
    const std::string& name = heading_->names[0];
    if (is_among(name, {"i", "no", "nr", "num", "number", "row", "equation"}))
      return column.counts ? labels : (column.has_integers ? either : values);
    return column.rises || (column.has_integers && name == "index") ? labels : either;
  }

  /// Whether the labels may go on, as in "node 1" between blanks, or in a frame that pandas has saved twice.
  [[nodiscard]] bool may_have_second_labels() const {
    if (table_->columns < 3) return false;
    const bool is_saved_twice =
        heading_ != nullptr &&
        std::ranges::any_of(
            heading_->names,
            [](const std::string& name) { return name.starts_with("unnamed: 0") || name == "index"; }) &&
        (table_->head.corner == Corner::empty || heading_->names[1].starts_with("unnamed: 0"));
    const bool may_be_split =
        table_->dialect.separator == ' ' && table_->has_labels && table_->rows > 1 &&
        (heading_ == nullptr || table_->head.corner != Corner::absent || heading_->is_indented);
    return is_saved_twice ? numbering(1).has_integers : may_be_split && numbering(1).counts;
  }

  /// pandas heads its columns 0, 1, 2 and so on, and a spreadsheet may head them by years.
  [[nodiscard]] LabelFinding first_row(Index left) const {
    const Outline& row = table_->head.first_row;
    const Index rows = table_->rows;
    const Index columns = table_->columns - left;
    if (heading_ != nullptr || rows < 2 || row.numbers != columns) return values;
    const auto below = std::span(table_->spellings).subspan(left);
    const bool has_only_fractions = std::ranges::none_of(below, &ColumnSpelling::has_integers);
    const bool is_pandas = row.counts_from == 0.0;
    const bool has_years =
        row.has_years && (columns > 1 || table_->has_labels) && !is_year(table_->at(1, left).real());
    if (!is_pandas && !has_years &&
        !(row.counts_from && has_only_fractions && columns >= (table_->has_labels ? 2 : 3)))
      return values;
    // pandas writes no comments, and a column's numbers all with a point or all without.
    const bool is_unlike_pandas = (row.line > 1 && table_->head.titles.empty()) ||
                                  std::ranges::any_of(below, [](ColumnSpelling column) {
                                    return column.has_integers && column.has_others;
                                  });
    const bool is_surely_pandas =
        is_pandas && !is_unlike_pandas &&
        (table_->has_labels ? has_fractions(left) && columns > 1 : has_only_fractions && columns > 2);
    if (wanted_->has_length(rows, columns)) return is_surely_pandas && rows > 2 ? either : values;
    if (wanted_->has_length(rows - 1, columns) || (has_years && table_->has_labels && columns > 1))
      return labels;
    const bool is_system = wanted_->role == MatrixRole::system_matrix;
    if (!is_pandas) return is_system && rows == columns && !has_years ? values : either;
    if (is_unlike_pandas) return values;
    if (is_surely_pandas) return labels;
    if (rows == columns && (is_system || !has_fractions(left))) return values;
    return is_system && rows - 1 == columns && (columns > 2 || has_only_fractions) ? labels : either;
  }

 private:
  using enum LabelFinding;

  [[nodiscard]] Numbering numbering(Index j) const {
    const double first = table_->real[j];
    const bool has_integers = !table_->spellings[j].has_others && first == std::floor(first);
    Numbering column{.has_integers = has_integers,
                     .rises = has_integers,
                     .counts = has_integers && (first == 0 || first == 1)};
    for (Index i = 1; i < table_->rows && column.rises; ++i) {
      const double step = table_->at(i, j).real() - table_->at(i - 1, j).real();
      column.rises = step > 0;
      column.counts &= step == 1;
    }
    return column;
  }

  [[nodiscard]] bool has_fractions(Index left) const {
    return std::ranges::any_of(std::span(table_->spellings).subspan(left), &ColumnSpelling::has_others);
  }

  /// pandas counts its rows from 0, with or without a heading. Those who count from 1 give the column a name.
  [[nodiscard]] LabelFinding without_corner(Numbering column) const {
    if (column.has_integers && std::ranges::any_of(table_->head.titles, &Outline::is_indented))
      return by_shape(either);
    const bool is_named = !table_->head.titles.empty();
    // Beside a right-hand side, the unknowns' numbers have gaps where some were removed.
    if (is_named && wanted_->role == MatrixRole::right_hand_side && column.rises && table_->real[0] >= 0 &&
        table_->rows > (has_fractions(1) ? 2 : 4))
      return either;
    if (!column.counts || table_->rows < 3 ||
        !(is_named || (table_->real[0] == 0 && table_->dialect.separator != ' ')))
      return values;
    // A few small integers may count from 1 by chance.
    return by_shape(table_->real[0] == 0 || has_fractions(1) || table_->rows > 4 ? either : values);
  }

  /// A title may by chance have one word fewer than the table has columns.
  [[nodiscard]] LabelFinding below_short_heading(const Outline& heading, Numbering column) const {
    if (heading.is_indented) return column.has_integers ? labels : either;
    if (!column.has_integers) return heading.numbers_columns() ? either : values;
    if (heading.filled == 1 && !column.counts && !heading.numbers_columns()) return values;
    const bool has_cells = heading.filled > 1 && table_->dialect.separator != ' ' &&
                           heading.source.find(", ") == std::string_view::npos;
    return has_cells || (column.counts && heading.numbers_columns()) ? labels : by_shape(either);
  }

  /// Settles the first column, if the matrix has the wanted shape only with it or only without it.
  [[nodiscard]] LabelFinding by_shape(LabelFinding otherwise) const {
    const auto fits = [&](Index columns) {
      return wanted_->role == MatrixRole::system_matrix ? table_->rows == columns
                                                        : wanted_->has_length(table_->rows, columns);
    };
    if (fits(table_->columns) == fits(table_->columns - 1)) return otherwise;
    return fits(table_->columns) ? values : labels;
  }

  const TableReading* table_;
  const Wanted* wanted_;
  const Outline* heading_;
};

/// Whether the table's empty rows may be rows of the matrix.
bool may_lack_rows(const TableReading& table, const TableBody& body, const Wanted& wanted) {
  if (table.gaps == 0) return false;
  // pandas' heading 0, 1, 2 can make up for one such row.
  const bool may_have_heading =
      body.top == 0 && !table.head.has_heading && table.head.first_row.counts_from == 0.0;
  const auto add_up_to = [&](Index length) {
    return body.rows + table.gaps == length || (may_have_heading && body.rows - 1 + table.gaps == length);
  };
  if (wanted.length && wanted.role != MatrixRole::points) return add_up_to(*wanted.length);
  if (wanted.role == MatrixRole::system_matrix && body.rows == body.columns) return add_up_to(body.columns);
  return table.has_doubtful_gap && !wanted.has_length(body.rows, body.columns);
}

}  // namespace

TableBody find_table_body(const TableText& text, const TableReading& reading, const Wanted& wanted) {
  TableBody body{.rows = reading.rows, .columns = reading.columns};
  if (text.is_marked_dense) return body;
  const LabelFinder finder(reading, wanted);
  const LabelFinding column = finder.first_column();
  body.left = column == LabelFinding::labels ? 1 : 0;
  const LabelFinding row = finder.first_row(body.left);
  body.top = row == LabelFinding::labels ? 1 : 0;
  body.rows -= body.top;
  body.columns -= body.left;

  const Outline* const above = reading.head.titles.empty() ? nullptr : &reading.head.titles.back();
  const Outline& first = reading.head.first_row;
  const auto doubt = [&](Index line, std::string_view cause) {
    body.doubt = line_error(text.file, line, cause);
  };
  const std::string if_values =
      fmt::format("; if they are values, begin the file with the line \"{}\"", dense_mark);
  if (column == LabelFinding::either && above != nullptr && above->has_only_numbers() &&
      reading.head.corner == Corner::empty) {
    doubt(above->line,
          "the first cell is empty, so the row may lack a value, or be a heading over a column of labels; "
          "fill the cell, or remove the labels");
  } else if (column == LabelFinding::either) {
    doubt(first.line,
          "the first column may hold labels or values; remove labels, or give them the heading \"index\"" +
              if_values);
  } else if (row == LabelFinding::either) {
    doubt(first.line,
          "the first row may number the columns or hold values; remove such a heading" + if_values);
  } else if (above != nullptr && above->filled > 1 && above->end == first.end &&
             above->first > first.first + 1) {
    doubt(first.line,
          "the first columns have no heading, and may hold labels or values; remove labels" + if_values);
  } else if (body.left == 1 && finder.may_have_second_labels()) {
    doubt(first.line,
          "the first column holds labels, and the second may hold more of them or values; remove the labels");
  } else if (!reading.imaginary.empty() && reading.has_real_number && !reading.has_surely_complex_number) {
    doubt(first.line,
          "a cell such as (1,500) may be complex or negative; write it as 1+500j, or with a minus");
  } else if (may_lack_rows(reading, body, wanted)) {
    doubt(reading.gap_line,
          "an empty row may be space, or its values may be missing; remove it, or write them");
  }
  return body;
}

}  // namespace felsic::detail
