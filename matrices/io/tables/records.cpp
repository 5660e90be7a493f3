#include "matrices/io/tables/records.hpp"

#include <algorithm>
#include <new>

#include "matrices/io/file_error.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {

RecordReader::RecordReader(const TableText& text, char separator)
    : text_(&text), separator_(separator), rest_(text.lines), next_line_(text.first_line) {
  csv_init(&parser_, CSV_EMPTY_IS_NULL | CSV_REPALL_NL);
  csv_set_delim(&parser_, separator);
  csv_set_blk_size(&parser_, std::size_t{16} << 10);
}

bool RecordReader::next() {
  gap_ = Gap::none;
  while (!rest_.empty()) {
    read_record();
    if (!cells_.empty()) return true;
    const Gap kind = source_.empty() ? Gap::blank : (source_ == "\"\"" ? Gap::quotes : Gap::separators);
    if (kind > gap_) gap_line_ = line_;
    gap_ = std::max(gap_, kind);
  }
  return false;
}

void RecordReader::read_record() {
  cells_.clear();
  ends_.clear();
  line_ = next_line_;
  const std::string_view start = rest_;
  // A quoted cell may go on over several lines.
  for (has_ended_ = false; !has_ended_; ++next_line_) {
    if (rest_.empty() || start.size() - rest_.size() > max_line_bytes)
      throw line_error(text_->file, line_, "a quotation mark is never closed");
    const std::string_view line = rest_.substr(0, rest_.find('\n') + 1);
    rest_.remove_prefix(line.size());
    parse(line);
  }
  source_ = start.substr(0, start.size() - rest_.size() - 1);
}

void RecordReader::parse(std::string_view line) {
  if (separator_ == ' ') {
    blank_line_ = trimmed(line, " \t\n");
    std::ranges::replace(blank_line_, '\t', ' ');
    if (blank_line_.ends_with(';')) blank_line_.pop_back();  // as MATLAB ends a row
    line = blank_line_ += '\n';
  }
  const auto on_cell = [](void* cell, std::size_t length, void* reader) noexcept {
    auto& self = *static_cast<RecordReader*>(reader);
    try {
      // Between two blanks there is no cell, unless it is quoted.
      if (cell != nullptr || self.separator_ != ' ')
        self.add_cell(trimmed({static_cast<const char*>(cell), length}));
    } catch (...) {
      self.failure_ = std::current_exception();
    }
  };
  const auto on_end = [](int, void* reader) noexcept {
    static_cast<RecordReader*>(reader)->has_ended_ = true;
  };
  const std::size_t parsed = csv_parse(&parser_, line.data(), line.size(), on_cell, on_end, this);
  if (failure_) std::rethrow_exception(failure_);
  if (parsed < line.size()) throw std::bad_alloc();
}

// The separator may lie within (1.5,-2), 1.5 - 2im and 15 %.
bool RecordReader::continues_number(std::string_view cell) const {
  constexpr std::size_t longest_number = 100;
  if (ends_.empty()) return false;
  const std::string_view before = this->cell(size() - 1);
  if (before.empty() || before.size() > longest_number || cell.empty()) return false;
  if (before.front() == '(' && before.back() != ')') return before.find(')') == std::string_view::npos;
  return separator_ == ' ' &&
         (is_among(cell, {"+", "-", "%"}) || before.ends_with(" +") || before.ends_with(" -"));
}

void RecordReader::add_cell(std::string_view cell) {
  constexpr Index most_cells = 1 << 25;
  if (continues_number(cell)) {
    cells_ += separator_;
    ends_.pop_back();
  }
  if (size() == most_cells)
    throw line_error(text_->file, line_,
                     fmt::format("the row has more than the limit of {} cells", most_cells));
  cells_ += cell;
  ends_.push_back(cells_.size());
}

}  // namespace felsic::detail
