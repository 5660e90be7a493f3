#include "matrices/io/tables/table_reading.hpp"

#include <algorithm>

#include "core/room.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/tables/records.hpp"

namespace felsic::detail {
namespace {

void store_at(std::vector<double>& values, std::size_t place, double value) {
  if (place >= values.capacity()) reserve_entries(values, 2 * static_cast<Index>(place) + 1024);
  if (place > values.size()) values.resize(place);
  values.push_back(value);
}

/// Reads the rows below a table's head. Each must fill the cells that the first fills.
class RowReader {
 public:
  RowReader(const TableText& text, TableReading& reading)
      : text_(&text), reading_(&reading), records_(text, reading.dialect.separator) {}

  void read() {
    const TableHead& head = reading_->head;
    while (records_.next() && records_.line() < head.first_row.line) {
    }
    Index end = head.first_row.end;
    if (head.has_heading && head.first_row.numbers > 0 && reading_->dialect.separator != ' ') {
      while (cell_at(end - 1).kind == CellKind::word) --end;
    }
    reading_->has_remarks = end < head.first_row.end;
    for (Index k = 0; k < end; ++k) is_filled_.push_back(!records_.cell(k).empty());
    reading_->columns = std::ranges::count(is_filled_, true);
    reading_->spellings.resize(reading_->columns);
    do {
      if (reading_->rows > 0 && is_footnote()) {
        if (footnote_line_ == 0) footnote_line_ = records_.line();
        if (reading_->footnotes.size() <= max_comment_bytes)
          reading_->footnotes += fmt::format(" {}\n", records_.source());
      } else if (footnote_line_ > 0) {
        throw line_error(text_->file, footnote_line_,
                         "there is text between the rows; a file holds one table");
      } else {
        read_row();
      }
    } while (records_.next());
    if (reading_->has_remarks && reading_->rows == 1) refuse_remark();
    const Gap last = records_.gap();
    // A line of tabs alone has become an empty one.
    const Gap of_empty_cells = reading_->dialect.separator == '\t' ? Gap::blank : Gap::separators;
    if (last == Gap::quotes || (last >= of_empty_cells && reading_->columns > 1))
      note_gap(last == Gap::quotes);
    check_titles();
    check_empty_columns();
  }

 private:
  [[nodiscard]] Cell cell_at(Index k) const {
    return read_cell(records_.cell(k), reading_->dialect.decimal_mark);
  }

  [[noreturn]] void fail(std::string_view cause) const {
    throw line_error(text_->file, records_.line(), cause);
  }

  /// Text below the table, which is set apart from it or cannot be one of its rows.
  [[nodiscard]] bool is_footnote() const {
    Index texts = 0;
    for (Index k = 0; k < records_.size(); ++k) {
      const CellKind kind = cell_at(k).kind;
      if (kind != CellKind::word && kind != CellKind::phrase && kind != CellKind::empty) return false;
      texts += kind == CellKind::empty ? 0 : 1;
    }
    return footnote_line_ > 0 || records_.follows_gap() ||
           (texts == 1 && reading_->columns > 1 &&
            (!reading_->has_labels || (records_.size() == 1 && reading_->dialect.separator != ' ')));
  }

  void read_row() {
    Index column = 0;
    for (Index k = 0; k < std::max(records_.size(), std::ssize(is_filled_)); ++k) {
      const Cell cell = cell_at(k);
      const bool should_be_filled = k < std::ssize(is_filled_) && is_filled_[k];
      if (reading_->has_remarks && k >= std::ssize(is_filled_) && k < reading_->head.first_row.end) {
        if (cell.kind == CellKind::number) refuse_remark();
        continue;
      }
      if (should_be_filled != (cell.kind != CellKind::empty)) refuse_shape(k, should_be_filled);
      if (!should_be_filled) continue;
      if (column == 0 && reading_->columns > 1)
        note_first_cell(k, cell);
      else if (cell.kind != CellKind::number)
        fail(why_no_number(records_.cell(k), cell.kind));
      store(cell, column++);
    }
    const Gap above = records_.gap();
    if (reading_->rows++ > 0) {
      if (above != Gap::none) note_gap(above != Gap::blank || reading_->columns == 1);
    } else if (above == Gap::quotes ||
               (above == Gap::separators && reading_->head.has_heading && reading_->columns > 1)) {
      note_gap(true);
    }
  }

  void note_gap(bool is_doubtful) {
    ++reading_->gaps;
    if (!reading_->has_doubtful_gap) reading_->gap_line = records_.gap_line();
    reading_->has_doubtful_gap |= is_doubtful;
  }

  /// Unless the heading says that the first column has labels, either all its cells are words or none is.
  void note_first_cell(Index k, const Cell& cell) {
    const bool is_number = cell.kind == CellKind::number;
    const Corner corner = reading_->head.corner;
    if (corner == Corner::empty || corner == Corner::index_word ||
        (corner == Corner::absent && records_.source().starts_with('"'))) {
      reading_->has_labels |= !is_number;
      return;
    }
    if (reading_->rows == 0)
      reading_->has_labels =
          cell.kind == CellKind::word && !records_.cell(k).ends_with(',') && !text_->is_marked_dense;
    if (reading_->has_labels && cell.kind != CellKind::word)
      fail("this row has no label, and the first has one");
    if (!reading_->has_labels && !is_number) fail(why_no_number(records_.cell(k), cell.kind));
  }

  void store(const Cell& cell, Index column) {
    TableReading& reading = *reading_;
    if (cell.is_complex) store_at(reading.imaginary, reading.real.size(), cell.value.imag());
    store_at(reading.real, reading.real.size(), cell.value.real());
    if (cell.kind != CellKind::number) return;
    ColumnSpelling& spelling = reading.spellings[column];
    if (reading.rows > 0) (cell.is_plain_integer ? spelling.has_integers : spelling.has_others) = true;
    reading.has_real_number |= !cell.is_complex;
    reading.has_surely_complex_number |= cell.is_complex && !cell.may_be_negative;
    reading.has_padded_number |= cell.is_padded && column > 0;
    reading.has_decimal_mark |= cell.has_decimal_mark;
    reading.has_marks |= cell.has_decimal_mark || cell.group_mark != 0;
    reading.groups_by_point |= cell.group_mark == '.';
    reading.groups_by_blank |= cell.group_mark == ' ';
  }

  [[noreturn]] void refuse_remark() const {
    const Outline& first = reading_->head.first_row;
    throw line_error(text_->file, first.line,
                     fmt::format("the last cell of {} is not a number", excerpt(first.source)));
  }

  [[noreturn]] void refuse_shape(Index k, bool is_empty_here) const {
    const Outline& first = reading_->head.first_row;
    reading_->has_hole = records_.size() == first.size;
    Index filled = 0;
    for (Index other = 0; other < records_.size(); ++other) filled += records_.cell(other).empty() ? 0 : 1;
    if (!reading_->has_hole && filled != first.filled)
      fail(fmt::format("this row has length {}, and the first has length {}; write each row on one line",
                       filled, first.filled));
    throw line_error(text_->file, is_empty_here ? records_.line() : first.line,
                     fmt::format("cell {} is empty; write 0 in it, if that is its value", k + 1));
  }

  /// A record above the rows that looks like one of them may be a row with a mistake in it.
  void check_titles() const {
    const TableHead& head = reading_->head;
    bool is_set_apart = head.first_row.follows_gap;
    Index numbers = 0;
    for (auto title = head.titles.rbegin(); title != head.titles.rend(); ++title) {
      const bool is_heading = head.has_heading && title == head.titles.rbegin();
      const bool is_like_row = title->numbers > 0 && title->end == head.first_row.end && !is_heading;
      if (!is_heading && title->numbers + 1 == title->filled) numbers += title->numbers;
      if ((is_like_row && (reading_->has_labels || !is_set_apart)) ||
          numbers > std::max<Index>(std::ssize(reading_->real), 4)) {
        throw line_error(
            text_->file, title->line,
            fmt::format("{} may be a title, or a row with a cell that is not a number; begin a title with #",
                        excerpt(title->source)));
      }
      // Below the heading or just above the rows, a label alone may be a row whose values are missing.
      const bool is_heading_above = title + 1 != head.titles.rend() && title[1].end == head.first_row.end;
      if (reading_->has_labels && (is_heading_above || (!is_set_apart && reading_->columns == 2)) &&
          title->filled == 1 && title->first == head.first_row.first && title->size == head.first_row.size) {
        reading_->has_hole = true;
        throw line_error(text_->file, title->line,
                         "the row has a label, and its other cells are empty; if it is a title, put an empty "
                         "row below it");
      }
      is_set_apart |= title->follows_gap || title->is_prose || is_heading;
    }
  }

  /// A column with no values is only space if it is at an edge, if the heading has the same gap, or if tabs
  /// align the columns. But one that has a name has lost its values.
  void check_empty_columns() const {
    const TableHead& head = reading_->head;
    const Outline& row = head.first_row;
    const Outline* const above = head.titles.empty() ? nullptr : &head.titles.back();
    const bool has_more_names = above != nullptr && above->size == row.size &&
                                above->filled + (above->first > row.first ? 1 : 0) > row.filled;
    const bool is_space = row.filled == row.end - row.first || head.has_heading ||
                          (reading_->dialect.separator == '\t' && reading_->rows > 1);
    if (is_space && !has_more_names) return;
    reading_->has_hole = true;
    throw line_error(text_->file, row.line, "a column is empty; write 0 in it, if that is its value");
  }

  const TableText* text_;
  TableReading* reading_;
  RecordReader records_;
  std::vector<bool> is_filled_;
  Index footnote_line_ = 0;
};

}  // namespace

TableReading read_in_dialect(const TableText& text, Dialect dialect) {
  TableReading reading{.dialect = dialect};
  try {
    reading.head = find_table_head(text, dialect);
    RowReader(text, reading).read();
  } catch (const Error& error) {
    if (error.code() != ErrorCode::bad_file) throw;
    reading.fault = error;
  }
  return reading;
}

}  // namespace felsic::detail
