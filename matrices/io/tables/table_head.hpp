// Where a table's rows begin, below its titles and its heading.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "matrices/io/tables/cells.hpp"
#include "matrices/io/tables/table_text.hpp"

namespace felsic::detail {

struct Dialect {
  /// A blank stands for any run of blanks and tabs.
  char separator;
  char decimal_mark;
};

constexpr bool is_year(double number) { return number >= 1800 && number <= 2200; }

/// A record near the top of a table, in outline.
struct Outline {
  Index line = 0;
  bool follows_gap = false;
  std::string_view source{};
  /// Its first filled cell, the one after its last, and all its cells.
  Index first = 0;
  Index end = 0;
  Index size = 0;
  Index filled = 0;
  Index numbers = 0;
  /// Of the first filled cell.
  CellKind opening = CellKind::empty;
  /// Its first two filled cells, in lower case.
  std::array<std::string, 2> names{};
  bool has_later_words = false;
  /// It has text, and nothing that may be a number.
  bool is_prose = false;
  /// Its numbers are integers that go up by one, from this one.
  std::optional<double> counts_from{};
  /// Its numbers could be years, in order.
  bool has_years = false;
  /// It begins with a space, and the next record does not, as pandas sets a heading off from its labels.
  bool is_indented = false;

  [[nodiscard]] bool has_only_numbers() const { return numbers == filled; }
  /// As pandas and spreadsheets number their columns.
  [[nodiscard]] bool numbers_columns() const {
    return counts_from == 0.0 || (counts_from == 1.0 && numbers > 1);
  }
};

/// What a heading says of the first column.
enum class Corner : std::uint8_t {
  /// There is no heading, or it names the column as it names the others.
  nothing,
  /// The heading is one cell short, as R writes it.
  absent,
  empty,
  /// "index", "id" and the like.
  index_word
};

struct TableHead {
  /// All the records above the rows. The last of them may be the heading.
  std::vector<Outline> titles;
  bool has_heading = false;
  Corner corner = Corner::nothing;
  Outline first_row;
};

/// Throws if no row of numbers begins near the top.
TableHead find_table_head(const TableText& text, Dialect dialect);

}  // namespace felsic::detail
