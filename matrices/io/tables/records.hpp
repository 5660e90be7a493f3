// libcsv splits a table's lines into cells.
#pragma once

#include <csv.h>

#include <cstdint>
#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "matrices/io/tables/table_text.hpp"

namespace felsic::detail {

/// What a run of records with no filled cell is made of, in the order of how likely it stands for missing
/// values.
enum class Gap : std::uint8_t {
  none,
  /// Empty lines and comments.
  blank,
  /// As a spreadsheet writes an empty row, and pandas a row of missing values.
  separators,
  /// Just "", as pandas writes a missing value in a single column.
  quotes
};

/// Walks through the records that have a filled cell. The separator ' ' stands for any run of blanks and
/// tabs.
class RecordReader {
 public:
  RecordReader(const TableText& text, char separator);
  RecordReader(const RecordReader&) = delete;
  RecordReader& operator=(const RecordReader&) = delete;
  ~RecordReader() { csv_free(&parser_); }

  bool next();

  /// With the empty cells at its end.
  [[nodiscard]] Index size() const { return std::ssize(ends_); }
  /// Empty past the record's end.
  [[nodiscard]] std::string_view cell(Index k) const {
    if (k >= size()) return {};
    const std::size_t begin = k == 0 ? 0 : ends_[k - 1];
    return {cells_.data() + begin, ends_[k] - begin};
  }
  [[nodiscard]] Index line() const { return line_; }
  /// What comes just before the record or, after the last, before the end of the text.
  [[nodiscard]] Gap gap() const { return gap_; }
  [[nodiscard]] Index gap_line() const { return gap_line_; }
  [[nodiscard]] bool follows_gap() const { return gap_ != Gap::none; }
  /// As it is in the file.
  [[nodiscard]] std::string_view source() const { return source_; }

 private:
  void read_record();
  void parse(std::string_view line);
  void add_cell(std::string_view cell);
  [[nodiscard]] bool continues_number(std::string_view cell) const;

  const TableText* text_;
  char separator_;
  csv_parser parser_{};
  std::string_view rest_;
  std::string_view source_;
  Index line_ = 0;
  Index next_line_;
  Index gap_line_ = 0;
  Gap gap_ = Gap::none;
  bool has_ended_ = false;
  /// The cells' text, joined, and where each ends.
  std::string cells_;
  std::vector<std::uint32_t> ends_;
  std::string blank_line_;
  /// An exception may not pass through libcsv, so it waits here.
  std::exception_ptr failure_;
};

}  // namespace felsic::detail
