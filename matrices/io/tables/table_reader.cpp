// A table does not say its dialect. So it is read in each that it may have, and the evidence chooses among
// the readings. If two are left that differ, the file is refused.
#include <algorithm>
#include <functional>
#include <tuple>
#include <vector>

#include "matrices/io/file_error.hpp"
#include "matrices/io/tables/coordinate_lists.hpp"
#include "matrices/io/tables/table_files.hpp"
#include "matrices/io/tables/table_labels.hpp"

namespace felsic::detail {
namespace {

struct Candidate {
  TableReading reading;
  TableBody body{};

  [[nodiscard]] std::complex<double> at(Index i, Index j) const {
    return reading.at(body.top + i, body.left + j);
  }
};

std::vector<TableReading> read_in_each_dialect(const TableText& text) {
  const auto has = [&](char c) { return text.lines.find(c) != std::string::npos; };
  std::vector<TableReading> readings;
  const auto read_with = [&](char separator) {
    const TableReading& by_point = readings.emplace_back(read_in_dialect(text, {separator, '.'}));
    const bool may_have_marks = separator == ',' ? has('"') : has(',') || has('.');
    if (may_have_marks && (by_point.fault || by_point.has_marks))
      readings.push_back(read_in_dialect(text, {separator, ','}));
  };
  if (text.separator) {
    read_with(*text.separator);
    return readings;
  }
  // Tabs are tried even where there are none, since that reads a single column.
  for (const char separator : {'\t', ';', '|'}) {
    if (separator == '\t' || has(separator)) read_with(separator);
  }
  const bool rules_out_blanks = std::ranges::any_of(readings, [](const TableReading& reading) {
    return reading.fault ? reading.has_hole
                         : reading.columns > 1 || (!reading.groups_by_blank && reading.head.titles.empty());
  });
  if (has(',')) read_with(',');
  if (!rules_out_blanks && (has(' ') || has('\t'))) read_with(' ');
  return readings;
}

/// The heading x,y shows that the commas of 1,5 part two numbers. The heading "Load, kN" does not.
bool has_heading_parted_by_commas(const TableReading& reading) {
  if (reading.dialect.separator != ',' || !reading.head.has_heading) return false;
  const Outline& heading = reading.head.titles.back();
  return heading.size > 1 && heading.source.find(", ") == std::string_view::npos;
}

bool have_same_values(const Candidate& a, const Candidate& b) {
  if (a.body.rows != b.body.rows || a.body.columns != b.body.columns) return false;
  for (Index i = 0; i < a.body.rows; ++i) {
    for (Index j = 0; j < a.body.columns; ++j) {
      if (a.at(i, j) != b.at(i, j)) return false;
    }
  }
  return true;
}

std::string described(const Candidate& candidate, Index i, Index j) {
  const auto [separator, decimal_mark] = candidate.reading.dialect;
  const std::string parted = candidate.reading.columns == 1 ? "" : text("{:?} between cells and ", separator);
  return text("with {}a decimal {} it is {} x {}, and entry ({}, {}) is {}", parted,
              decimal_mark == '.' ? "point" : "comma", candidate.body.rows, candidate.body.columns, i + 1,
              j + 1, candidate.at(i, j).real());
}

[[noreturn]] void refuse_two_readings(const TableText& table, const Candidate& a, const Candidate& b) {
  const Index columns = std::min(a.body.columns, b.body.columns);
  const Index shared = std::min(a.body.rows, b.body.rows) * columns;
  Index k = 0;
  while (k < shared && a.at(k / columns, k % columns) == b.at(k / columns, k % columns)) ++k;
  k %= shared;
  const bool may_be_csv = (a.reading.dialect.separator == ',') != (b.reading.dialect.separator == ',');
  throw line_error(
      table.file, a.reading.head.first_row.line,
      text("the table has two readings: {}; {}. {}", described(a, k / columns, k % columns),
           described(b, k / columns, k % columns),
           may_be_csv ? "Begin the file with the line \"sep=,\" if commas part the cells, or with \"sep=;\" "
                        "if they do not"
                      : "Save it without grouping thousands, and with other than three decimals"));
}

Candidate choose_reading(const TableText& text, const Wanted& wanted) {
  std::vector<TableReading> readings = read_in_each_dialect(text);
  if (std::ranges::any_of(readings, has_heading_parted_by_commas)) {
    std::erase_if(readings, [](const TableReading& reading) {
      const char separator = reading.dialect.separator;
      return separator != ',' && ((separator == ' ' && reading.has_labels) ||
                                  (reading.columns == 1 && !reading.head.titles.empty()));
    });
  }
  for (const TableReading& reading : readings) {
    if (reading.fault && reading.has_hole &&
        (reading.dialect.separator == '\t' || reading.dialect.separator == ';'))
      throw Error(*reading.fault);
  }
  // A dialect that fails after more rows than another has is the file's, and the other has taken rows for
  // titles.
  const auto progress = [](const TableReading& reading) {
    return std::tuple(reading.rows, !reading.fault, reading.real.size(), reading.columns);
  };
  const TableReading& furthest = *std::ranges::max_element(readings, {}, progress);
  if (furthest.fault) throw Error(*furthest.fault);
  const Index most_rows = furthest.rows;

  std::vector<Candidate> candidates;
  for (TableReading& reading : readings) {
    if (reading.fault) continue;
    const TableBody body = find_table_body(text, reading, wanted);
    candidates.push_back({std::move(reading), body});
  }
  const auto prefer = [&](const auto& is_better) {
    if (std::ranges::any_of(candidates, is_better)) std::erase_if(candidates, std::not_fn(is_better));
  };
  prefer([&](const Candidate& c) { return wanted.has_length(c.body.rows, c.body.columns); });
  // A wrong dialect may take a title for a row, and then all the rows for footnotes.
  prefer([&](const Candidate& c) { return 2 * c.reading.rows >= most_rows; });
  prefer([](const Candidate& c) { return !c.reading.has_padded_number; });
  // A space parts two numbers, unless another separator does, or a heading of one word shows a single column.
  prefer([](const Candidate& c) {
    const TableReading& reading = c.reading;
    const bool has_one_name =
        reading.head.has_heading && reading.head.titles.back().source.find(' ') == std::string_view::npos;
    return !reading.groups_by_blank ||
           (reading.dialect.separator != ',' && (reading.columns > 1 || has_one_name));
  });
  // 1.500 is one and a half, unless a decimal comma or a semicolon shows a locale in which it may not be.
  prefer([](const Candidate& c) {
    return !c.reading.groups_by_point || c.reading.has_decimal_mark || c.reading.dialect.separator == ';';
  });
  if (wanted.role == MatrixRole::system_matrix)
    prefer([](const Candidate& c) { return c.body.rows == c.body.columns; });
  for (const Candidate& other : candidates) {
    if (!have_same_values(candidates[0], other)) refuse_two_readings(text, candidates[0], other);
  }
  return std::move(candidates[0]);
}

void refuse_if_coordinate_list(const TableText& text, const Candidate& table) {
  if (table.reading.has_labels) return;
  const TableHead& head = table.reading.head;
  const auto names = head.has_heading ? head.titles.back().names : std::array<std::string, 2>{};
  const bool names_indices =
      (names[0].starts_with("row") && names[1].starts_with("col")) || (names[0] == "i" && names[1] == "j");
  const auto at = [&](Index i, Index j) { return table.at(i, j).real(); };
  const bool has_list_heading =
      names_indices && table.reading.columns > 1 && !table.reading.spellings[1].has_others;
  if (!has_list_heading && !may_be_coordinate_list(table.body.rows, table.body.columns, at)) return;
  throw line_error(
      text.file, 1,
      fmt::format(
          "no %%MatrixMarket banner, and the table may be a list of rows, columns and values, or a dense "
          "{} x {} matrix. Give a list its banner and sizes, or begin a dense matrix with the line \"{}\"",
          table.body.rows, table.body.columns, dense_mark));
}

template <class T>
LoadedMatrix matrix_of_table(const Candidate& table) {
  constexpr Index band_rows = 64;  // whose cache lines are all in use at once
  Matrix<T> a = array_to_fill<T>(table.body.rows, table.body.columns);
  for (Index top = 0; top < a.rows(); top += band_rows) {
    for (Index j = 0; j < a.columns(); ++j) {
      for (Index i = top; i < std::min(top + band_rows, a.rows()); ++i) {
        if constexpr (is_complex<T>)
          a(i, j) = table.at(i, j);
        else
          a(i, j) = table.at(i, j).real();
      }
    }
  }
  return LoadedMatrix(std::move(a));
}

}  // namespace

FileContents read_table(TextScanner& scanner, const Wanted& wanted) {
  TableText text = read_table_text(scanner, wanted.name);
  const Candidate table = choose_reading(text, wanted);
  if (!text.is_marked_dense && wanted.role != MatrixRole::points) refuse_if_coordinate_list(text, table);
  if (table.body.doubt) throw Error(*table.body.doubt);
  std::string comments = scanner.comments();
  for (const Outline& title : table.reading.head.titles) {
    if (title.is_prose || !table.reading.head.has_heading || &title != &table.reading.head.titles.back())
      comments += fmt::format(" {}\n", title.source);
  }
  std::string().swap(text.lines);  // frees it before the matrix is allocated
  return {.matrix = table.reading.imaginary.empty() ? matrix_of_table<double>(table)
                                                    : matrix_of_table<std::complex<double>>(table),
          .comments = comments + table.reading.footnotes,
          .holds_more = text.has_other_variables || table.reading.has_remarks || table.body.top > 0 ||
                        table.body.left > 0};
}

}  // namespace felsic::detail
