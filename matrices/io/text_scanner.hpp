#pragma once

#include <fast_float/fast_float.h>
#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <complex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/export.hpp"
#include "felsic/error.hpp"
#include "felsic/types.hpp"
#include "matrices/io/bytes/input_file.hpp"
#include "matrices/io/number_spellings.hpp"

namespace felsic::detail {

inline constexpr std::size_t max_line_bytes = std::size_t{64} << 20;
inline constexpr std::size_t max_comment_bytes = std::size_t{16} << 20;

/// Walks through a file's lines and words, and knows the line number for messages.
///
/// It looks at a window of whole lines, so every loop stops at a line end without checking bounds. A usual
/// number is parsed in place, in one pass; other spellings and all mistakes leave that path.
class FELSIC_EXPORT TextScanner {
 public:
  explicit TextScanner(InputFile& file);
  TextScanner(const TextScanner&) = delete;
  TextScanner& operator=(const TextScanner&) = delete;

  /// Moves to the first word of the next line that has one. At the end of the file returns false.
  /// The line before must have been finished by `end_line` or `skip_line`.
  bool next_line() {
    while (cursor_ != window_end_ || refill()) {
      ++line_;
      line_start_ = cursor_;
      skip_blanks();
      if (!is_line_end(*cursor_)) return true;
      pass_line_end();
    }
    return false;
  }

  /// The same, but passes over comments, which it keeps.
  bool next_data_line() {
    while (next_line()) {
      if (!is_comment(*cursor_)) return true;
      end_line();
    }
    return false;
  }

  /// Makes the next call of either return to this line.
  void hold_line() {
    cursor_ = line_start_;
    --line_;
  }

  /// Whether nothing but a comment is left on the line.
  bool at_line_end() {
    skip_blanks();
    return is_line_end(*cursor_) || is_comment(*cursor_);
  }

  /// Finishes the line and returns true, if nothing but a comment is left on it.
  bool end_line() {
    if (!at_line_end()) return false;
    if (*cursor_ == '%' || *cursor_ == '#') keep_comment(rest_of_line().substr(1));
    skip_line();
    return true;
  }

  void skip_line() {
    while (!is_line_end(*cursor_)) ++cursor_;
    pass_line_end();
  }

  /// Empty at the end of the line. These views last until the next line is begun.
  std::string_view word();
  [[nodiscard]] std::string_view rest_of_line() const;
  /// With the blanks that begin it.
  [[nodiscard]] std::string_view whole_line() const;

  void keep_comment(std::string_view line);
  /// Lines that each end in a line feed. Keeping stops once they pass `max_comment_bytes`.
  [[nodiscard]] const std::string& comments() const { return comments_; }

  /// `what` names the expected word in messages, as in "the row".
  Index whole_number(const char* what) {
    skip_blanks();
    Index value = 0;
    const auto [end, error] = std::from_chars(cursor_, window_end_, value);
    if (error != std::errc{} || !ends_word(*end)) return parse_whole_number(required_word(what), what);
    cursor_ = end;
    return value;
  }

  template <std::floating_point Number>
  Number number(const char* what) {
    skip_blanks();
    Number value = 0;
    const auto [end, error] = fast_float::from_chars(cursor_, window_end_, value);
    if (error != std::errc{} || !ends_word(*end) || !std::isfinite(value)) {
      return parse_number<Number>(required_word(what));
    }
    cursor_ = end;
    return value;
  }

  /// Two numbers, or Fortran's pair in brackets.
  template <std::floating_point Number>
  std::complex<Number> complex_number() {
    skip_blanks();
    if (const auto spelling = *cursor_ == '(' ? leading_complex({cursor_, window_end_}) : std::nullopt) {
      cursor_ += spelling->length;
      return parse_complex<Number>(*spelling);
    }
    const auto real = number<Number>("the value");
    return {real, number<Number>("the imaginary part")};
  }

  /// The finite number that all of `text` spells.
  template <std::floating_point Number>
  [[nodiscard]] Number parse_number(std::string_view text) const;

  template <std::floating_point Number>
  [[nodiscard]] std::complex<Number> parse_complex(const ComplexSpelling& spelling) const {
    const auto real = parse_number<Number>(spelling.real);
    const auto imaginary = parse_number<Number>(spelling.imaginary);
    return {real, spelling.subtracts ? -imaginary : imaginary};
  }

  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> cause, Args&&... args) const {
    fail_at(line_, fmt::format(cause, std::forward<Args>(args)...));
  }
  [[noreturn]] void fail_at(Index line, std::string_view cause) const;

  [[nodiscard]] Index line() const { return line_; }
  [[nodiscard]] const InputFile& file() const { return *file_; }
  /// These count what has been read, which raises the limits on text and on gzip's expansion: see
  /// `check_padding` and `InputFile`.
  void count_entry() { ++entries_; }
  void count_array_values(Index count) {
    entries_ += count;
    file_->count_array_values(count);
  }

  /// The last is Ctrl-Z, with which Windows' `copy` ends the files that it joins.
  static bool is_comment(char c) { return c == '%' || c == '#' || c == '\x1a'; }

 private:
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_line_end(char c) { return c == '\n' || c == '\r'; }
  static bool ends_word(char c) { return is_blank(c) || is_line_end(c); }

  void skip_blanks() {
    while (is_blank(*cursor_)) ++cursor_;
  }
  void pass_line_end() { cursor_ += cursor_[0] == '\r' && cursor_[1] == '\n' ? 2 : 1; }

  bool refill();
  void check_padding() const;
  std::string_view required_word(const char* what);
  Index parse_whole_number(std::string_view text, const char* what) const;

  InputFile* file_;
  std::vector<char> buffer_;
  const char* cursor_;
  const char* line_start_;
  const char* window_end_;
  /// After the window comes the start of an unfinished line, up to here.
  const char* buffer_end_;
  Index line_ = 0;
  bool text_ended_ = false;
  Index entries_ = 0;
  /// The bytes of text before the window.
  Index bytes_passed_ = 0;
  std::string comments_;
};

}  // namespace felsic::detail
