#include "matrices/io/tables/table_head.hpp"

#include <algorithm>

#include "matrices/io/file_error.hpp"
#include "matrices/io/tables/records.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

constexpr Index most_title_rows = 200;

Outline outline_of(const RecordReader& record, char decimal_mark) {
  Outline outline{.line = record.line(),
                  .follows_gap = record.follows_gap(),
                  .source = record.source(),
                  .size = record.size()};
  bool has_text = false;
  bool has_stand_in = false;
  bool counts = true;
  bool has_years = true;
  double first_number = 0;
  double last_number = 0;
  for (Index k = 0; k < record.size(); ++k) {
    const Cell cell = read_cell(record.cell(k), decimal_mark);
    if (cell.kind == CellKind::empty) continue;
    const bool is_text = cell.kind == CellKind::word || cell.kind == CellKind::phrase;
    if (outline.filled == 0) {
      outline.first = k;
      outline.opening = cell.kind;
    }
    if (outline.filled < 2) outline.names[outline.filled] = lower_case(record.cell(k).substr(0, 20));
    outline.has_later_words |= is_text && outline.filled > 0;
    outline.end = k + 1;
    ++outline.filled;
    has_text |= is_text;
    has_stand_in |= cell.kind == CellKind::missing || cell.kind == CellKind::other;
    if (cell.kind != CellKind::number) continue;
    if (outline.numbers == 0) first_number = cell.value.real();
    counts &= cell.is_plain_integer && cell.value == first_number + static_cast<double>(outline.numbers);
    has_years &= cell.is_plain_integer && is_year(cell.value.real()) && cell.value.real() > last_number;
    last_number = cell.value.real();
    ++outline.numbers;
  }
  // A label with nothing but NA after it is a row, and the heading K,Na,Cl is not.
  outline.is_prose = outline.numbers == 0 && has_text && (!has_stand_in || outline.has_later_words);
  if (counts && outline.numbers > 0) outline.counts_from = first_number;
  outline.has_years = has_years && outline.numbers > 0;
  return outline;
}

/// The records down to the first that has only numbers, and one more.
std::vector<Outline> outline_top(const TableText& text, Dialect dialect) {
  std::vector<Outline> top;
  RecordReader records(text, dialect.separator);
  while (std::ssize(top) < most_title_rows + 2 && records.next()) {
    top.push_back(outline_of(records, dialect.decimal_mark));
    if (top.size() < 2) continue;
    Outline& above = top[top.size() - 2];
    above.is_indented =
        dialect.separator == ' ' && above.source.starts_with(' ') && !top.back().source.starts_with(' ');
    above.is_prose |= above.is_indented && above.opening == CellKind::word;
    if (above.has_only_numbers()) break;
  }
  return top;
}

/// The first record that is neither prose nor above some. Prose after the last number is a footnote.
std::size_t after_titles(const std::vector<Outline>& top) {
  const std::size_t pure = std::ranges::find_if(top, &Outline::has_only_numbers) - top.begin();
  std::size_t numbers_end = top.size();
  while (numbers_end > 0 && top[numbers_end - 1].numbers == 0) --numbers_end;
  std::size_t start = 0;
  for (std::size_t k = 0; k < pure; ++k) {
    if (top[k].is_prose && (k < numbers_end || k == start)) start = k + 1;
  }
  // "Year,2024" is a title above rows that have no labels, and "Loads of 2024" above any.
  while (start + 1 < top.size() && start < pure && top[start].opening == CellKind::word &&
         (pure < top.size() || top[start].has_later_words))
    ++start;
  return start;
}

/// Also such as "Node No.", "node_id" and "NodeID".
bool is_index_word(std::string_view name) {
  if (is_among(name, {"#", "i", "unnamed: 0", "...1"}) || name.ends_with("_id") || name.ends_with(" id"))
    return true;
  bool has_subject = false;
  for (const char* subject : {"node", "dof", "equation", "row"})
    has_subject = has_subject || take(name, subject);
  name = trimmed(name, " _-.#");
  return (has_subject && (name.empty() || name == "label")) ||
         is_among(name, {"index", "idx", "id", "no", "nr", "num", "number"});
}

/// Empty unless `heading` lines up with `row`.
std::optional<Corner> corner_of(const Outline& heading, const Outline& row) {
  if (heading.first == row.first && heading.end == row.end)
    return row.filled > 1 && is_index_word(heading.names[0]) ? Corner::index_word : Corner::nothing;
  if (heading.first == row.first + 1 && heading.end == row.end) return Corner::empty;
  if (heading.first == row.first && heading.size + 1 == row.size && heading.end + 1 == row.end)
    return Corner::absent;
  return {};
}

/// Whether a record that has numbers names the columns by them, as ",0,1" and "node,2023,2024" do.
bool is_heading_of_numbers(const Outline& record, const Outline& next) {
  const std::optional<Corner> corner = corner_of(record, next);
  if (corner == Corner::absent) return record.has_only_numbers() && record.numbers_columns();
  return (corner == Corner::empty && record.has_only_numbers()) ||
         (corner == Corner::index_word && record.numbers + 1 == record.filled &&
          record.names[0] != next.names[0] && (record.numbers_columns() || record.has_years));
}

}  // namespace

TableHead find_table_head(const TableText& text, Dialect dialect) {
  std::vector<Outline> top = outline_top(text, dialect);
  std::size_t start = after_titles(top);
  if (top.empty()) throw line_error(text.file, text.first_line, "the file holds no numbers");
  if (start == top.size()) {
    throw line_error(text.file, top[0].line,
                     fmt::format("no %%MatrixMarket banner, and no row of numbers within {} lines of {}",
                                 most_title_rows, excerpt(top[0].source)));
  }
  const bool has_named_columns =
      start > 0 && top[start - 1].is_prose && corner_of(top[start - 1], top[start]) == Corner::nothing;
  if (!text.is_marked_dense && !has_named_columns && start + 1 < top.size() &&
      is_heading_of_numbers(top[start], top[start + 1]))
    ++start;
  TableHead head{.titles = {top.begin(), top.begin() + static_cast<Index>(start)}, .first_row = top[start]};
  if (start == 0) return head;
  const Outline& last = head.titles.back();
  const std::optional<Corner> corner = corner_of(last, head.first_row);
  const bool names_columns = last.is_prose || is_heading_of_numbers(last, head.first_row) ||
                             (last.numbers + 1 == last.filled && last.numbers_columns());
  head.has_heading = corner && names_columns && !(head.first_row.follows_gap && corner == Corner::absent);
  if (head.has_heading && corner)
    head.corner = last.is_prose || corner != Corner::nothing ? *corner : Corner::index_word;
  if (text.is_marked_dense) head.corner = Corner::nothing;
  return head;
}

}  // namespace felsic::detail
