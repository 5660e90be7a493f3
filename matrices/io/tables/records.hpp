// libcsv splits a table's lines into cells.
#pragma once

#include <csv.h>

#include <exception>
#include <string>
#include <string_view>
#include <vector>

#include "matrices/io/tables/table_text.hpp"

namespace felsic::detail {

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
  /// Whether an empty line or a comment comes just before it.
  [[nodiscard]] bool follows_gap() const { return follows_gap_; }
  /// The last line so far that is just "", as pandas writes a missing value in a single column; or 0.
  [[nodiscard]] Index quoted_gap_line() const { return quoted_gap_line_; }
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
  Index quoted_gap_line_ = 0;
  bool follows_gap_ = false;
  bool has_ended_ = false;
  /// The cells' text, joined, and where each ends.
  std::string cells_;
  std::vector<std::uint32_t> ends_;
  std::string blank_line_;
  /// An exception may not pass through libcsv, so it waits here.
  std::exception_ptr failure_;
};

}  // namespace felsic::detail
