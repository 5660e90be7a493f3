// A table's text is held whole, since its dialect may show only in its last line.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "matrices/io/text_scanner.hpp"

namespace felsic::detail {

inline constexpr std::size_t max_table_bytes = std::size_t{4} << 30;

/// The comment with which Octave, or a user, says that every number below is an element of a dense matrix.
inline constexpr std::string_view dense_mark = "# type: matrix";

struct TableText {
  std::string file;
  /// Each ends in a line feed. Comments are left as empty lines, so that lines can be counted.
  std::string lines{};
  Index first_line = 1;
  /// From Excel's line sep=;
  std::optional<char> separator{};
  bool is_marked_dense = false;
  bool has_other_variables = false;
};

/// Leaves the comments with the scanner. `name` chooses among the variables of Octave's `save -text`.
TableText read_table_text(TextScanner& scanner, const std::string& name);

}  // namespace felsic::detail
