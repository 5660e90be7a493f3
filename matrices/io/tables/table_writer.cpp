#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "matrices/io/tables/coordinate_lists.hpp"
#include "matrices/io/tables/table_files.hpp"
#include "matrices/io/tables/table_text.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

/// A spreadsheet splits a comment into cells like any line, and would run a cell that begins as a formula
/// does. An apostrophe makes that cell text. Quoting the line would not do, since a spreadsheet may expect
/// another separator, and NumPy would no longer see a comment.
void append_comment(OutputFile& file, std::string_view comment) {
  take(comment, " ");
  // A second blank keeps the reader from taking the comment for Octave's description of a variable.
  std::string line = comment.starts_with("type: ") ? "#  " : "# ";
  bool begins_cell = false;
  for (const char c : comment) {
    if (begins_cell && is_among({&c, 1}, {"=", "+", "-", "@", "\""})) line += '\'';
    if (c != ' ') begins_cell = c == ',' || c == ';' || c == '\t';
    if (c != '\0') line += c;
  }
  file.append(line + '\n');
}

/// A point or an exponent in every number leaves a reader no doubt about commas, or about headings.
void append_number(fmt::memory_buffer& text, double value) {
  const std::size_t start = text.size();
  fmt::format_to(fmt::appender(text), FMT_COMPILE("{}"), value);
  if (std::none_of(text.begin() + start, text.end(), [](char c) { return c == '.' || c == 'e'; }))
    text.append(std::string_view(".0"));
}

}  // namespace

template <Scalar T>
void append_table(OutputFile& file, View<const T> a, char separator, const MatrixNotes& notes) {
  require(a.size() > 0, "{}: a table cannot hold a {} x {} matrix", file.path(), a.rows(), a.columns());
  for (std::string_view rest = notes.comments; !rest.empty();) append_comment(file, take_line(rest));
  if (may_be_coordinate_list(a.rows(), a.columns(), [&](Index i, Index j) { return std::real(a(i, j)); }))
    file.append(fmt::format("{}\n", dense_mark));
  fmt::memory_buffer row;
  for (Index i = 0; i < a.rows(); ++i) {
    row.clear();
    for (Index j = 0; j < a.columns(); ++j) {
      append_number(row, std::real(a(i, j)));
      if constexpr (is_complex<T>) {
        if (!std::signbit(a(i, j).imag())) row.push_back('+');
        append_number(row, a(i, j).imag());
        row.push_back('j');
      }
      row.push_back(j + 1 < a.columns() ? separator : '\n');
    }
    file.append({row.data(), row.size()});
  }
}

#define FELSIC_INSTANTIATE_TABLE(T) \
  template void append_table(OutputFile&, View<const T>, char, const MatrixNotes&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_TABLE)

}  // namespace felsic::detail
