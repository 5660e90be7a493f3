#include "matrices/io/tables/table_text.hpp"

#include <algorithm>
#include <filesystem>
#include <vector>

#include "core/room.hpp"
#include "matrices/io/file_choice.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/matrix_market/file_header.hpp"
#include "matrices/io/tables/cells.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

/// A spreadsheet's #N/A does not begin a comment, and neither does the heading # of a column of row numbers.
bool is_table_comment(std::string_view line) {
  if (!TextScanner::is_comment(line.front())) return false;
  const std::string_view first_cell = line.substr(0, line.find_first_of(",;\t "));
  const bool is_among_cells = first_cell.size() < line.size() && line[first_cell.size()] != ' ';
  if (first_cell.size() == 1)
    return !is_among_cells || line.find_first_not_of(",;\t", 1) == std::string_view::npos;
  const bool is_overflow = first_cell.find_first_not_of('#') == std::string_view::npos;
  return !is_spreadsheet_error(first_cell) &&
         !(is_overflow && is_among_cells && std::ranges::any_of(line, is_digit));
}

std::optional<char> declared_separator(std::string_view line) {
  take(line, "\"");
  return line.size() >= 5 && lower_case(line.substr(0, 4)) == "sep=" ? std::optional(line[4]) : std::nullopt;
}

/// The comments "# name:", "# type:" and so on, with which Octave begins each variable.
class OctaveVariables {
 public:
  /// Returns whether the comment was one of those. `offset` is the line's place in the text.
  bool note(std::string_view comment, Index line, std::size_t offset) {
    if (take(comment, "# name: ")) {
      name_ = comment;
      name_line_ = line;
      return false;
    }
    if (line == name_line_ + 1 && take(comment, "# type: ")) {
      take(comment, "global ");
      take(comment, "float ");
      Variable& added = variables_.emplace_back();
      added.matrix.name = name_;
      added.type = comment;
      added.line = line;
      added.offset = offset;
      if (is_table(added)) added.matrix.rows = added.matrix.columns = 1;
      require(variables_.size() <= most_variables, "the file has more than the limit of {} variables",
              most_variables);
      return true;
    }
    if (variables_.empty()) return false;
    Variable& last = variables_.back();
    const bool gives_rows = take(comment, "# rows: ");
    if (gives_rows || take(comment, "# columns: ")) {
      Index& size = gives_rows ? last.matrix.rows : last.matrix.columns;
      if (is_table(last)) std::from_chars(comment.begin(), comment.end(), size);
      return true;
    }
    if (comment.starts_with("# ndims: ")) {
      last.type = "array of any rank";
      last.matrix.rows = -1;
    }
    return false;
  }

  /// Cuts the text down to the chosen variable.
  void choose(TableText& text, const std::string& name) {
    if (variables_.empty()) return require_no_name(text.file, name);
    std::vector<NamedMatrix> matrices;
    std::vector<std::size_t> places;
    for (std::size_t k = 0; k < variables_.size(); ++k) {
      if (variables_[k].type.ends_with("string")) continue;
      matrices.push_back(variables_[k].matrix);
      places.push_back(k);
    }
    const std::size_t place = places[choose_matrix(text.file, matrices, name)];
    const Variable& chosen = variables_[place];
    if (!is_table(chosen))
      throw line_error(
          text.file, chosen.line,
          fmt::format("Octave's {} is not saved as a table; use save -v7", excerpt(chosen.type)));
    if (place + 1 < variables_.size()) text.lines.resize(variables_[place + 1].offset);
    text.lines.erase(0, chosen.offset);
    text.first_line = chosen.line;
    text.is_marked_dense = true;
    text.has_other_variables = variables_.size() > 1;
  }

 private:
  static constexpr std::size_t most_variables = 10'000;

  struct Variable {
    NamedMatrix matrix;
    std::string type;
    Index line = 0;
    std::size_t offset = 0;
  };

  static bool is_table(const Variable& variable) {
    return is_among(variable.type, {"matrix", "complex matrix", "scalar", "complex scalar"});
  }

  std::vector<Variable> variables_;
  std::string name_;
  Index name_line_ = -1;
};

void make_room(std::string& lines, std::size_t bytes) {
  require(bytes <= max_table_bytes, "the table is larger than the limit of {}; use .npy or .mtx",
          format_bytes(max_table_bytes));
  if (bytes <= lines.capacity()) return;
  const std::size_t room = std::max(bytes, 2 * lines.capacity());
  require_room(static_cast<double>(room), "the table's text");
  lines.reserve(room);
}

}  // namespace

TableText read_table_text(TextScanner& scanner, const std::string& name) {
  TableText text{.file = scanner.file().path(), .first_line = scanner.line()};
  if (const auto& file = scanner.file().plain_file(); !file.empty()) {
    std::error_code error;
    const std::size_t bytes = std::filesystem::file_size(file, error);
    if (!error) make_room(text.lines, bytes + 1);
  }
  OctaveVariables octave;
  text.separator = declared_separator(scanner.rest_of_line());
  for (Index lines_ended = scanner.line() - 1; true;) {
    std::string_view line = scanner.whole_line();
    const std::string_view filled = scanner.rest_of_line();
    make_room(text.lines, text.lines.size() + (scanner.line() - lines_ended) + line.size());
    text.lines.append(scanner.line() - 1 - std::exchange(lines_ended, scanner.line()), '\n');
    if (line.find('\0') != std::string_view::npos)
      scanner.fail("the file is binary, or is UTF-16 without a byte order mark");
    if (is_table_comment(filled)) {
      if (at_banner(scanner) && filled.starts_with("%%"))
        scanner.fail("the %%MatrixMarket banner must be the first line");
      const bool marks_dense = filled.starts_with(dense_mark);
      text.is_marked_dense |= marks_dense;
      if (!octave.note(filled, scanner.line(), text.lines.size()) && !marks_dense && filled.front() != '\x1a')
        scanner.keep_comment(filled.substr(1));
    } else if (!text.separator || scanner.line() > text.first_line) {
      const std::size_t remark = std::min(line.find(" # "), line.find("\t# "));
      if (remark != std::string_view::npos && (is_digit(filled.front()) || filled.front() == '-')) {
        scanner.keep_comment(line.substr(remark + 2));
        line = line.substr(0, remark);
      }
      text.lines += line;
      scanner.count_array_values(std::ranges::count_if(line, is_digit));
    }
    text.lines += '\n';
    scanner.skip_line();
    if (scanner.next_line()) continue;
    if (scanner.line() > lines_ended) text.lines += '\n';  // for the empty lines at the end
    break;
  }
  octave.choose(text, name);
  return text;
}

}  // namespace felsic::detail
