#include "matrices/io/text_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "core/require.hpp"
#include "matrices/io/file_error.hpp"

namespace felsic::detail {
namespace {

constexpr std::size_t block_bytes = ByteSource::block_bytes;

/// The length of the whole lines that `text` begins with. A CR at the very end may be half of a CR LF.
std::size_t whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const auto last = std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '\n' || c == '\r'; });
  return text.rend() - last;
}

}  // namespace

TextScanner::TextScanner(InputFile& file)
    : file_(&file),
      buffer_(block_bytes),
      cursor_(buffer_.data()),
      line_start_(cursor_),
      window_end_(cursor_),
      buffer_end_(cursor_) {}

bool TextScanner::refill() {
  if (text_ended_) return false;
  bytes_passed_ += window_end_ - buffer_.data();
  check_padding();
  std::size_t filled = buffer_end_ - window_end_;
  std::memmove(buffer_.data(), window_end_, filled);
  std::size_t window = 0;
  while (window == 0) {
    if (filled > max_line_bytes) {
      fail_at(line_ + 1,
              fmt::format("the line is longer than the limit of {}", format_bytes(max_line_bytes)));
    }
    if (buffer_.size() < filled + block_bytes) buffer_.resize(filled + block_bytes);
    const std::size_t searched = filled > 0 ? filled - 1 : 0;
    std::size_t count = file_->bytes().read(std::span(buffer_).subspan(filled, block_bytes));
    if (count == 0) {
      text_ended_ = true;
      if (filled == 0) return false;
      buffer_[filled] = '\n';
      count = 1;
    }
    filled += count;
    const std::size_t found = whole_lines({&buffer_[searched], filled - searched});
    if (found > 0) window = searched + found;
  }
  cursor_ = buffer_.data();
  window_end_ = cursor_ + window;
  buffer_end_ = cursor_ + filled;
  return true;
}

// Limits the text for each entry, so that reading takes time in proportion to the matrix, even from a pipe or
// a gzip stream that supplies endless comments.
void TextScanner::check_padding() const {
  constexpr Index free_bytes = 2 * max_line_bytes;
  constexpr Index bytes_per_entry = 4096;
  if (bytes_passed_ <= free_bytes + bytes_per_entry * entries_) return;
  fail("comments and blanks pass the limit of {}, and {} for each entry", format_bytes(free_bytes),
       format_bytes(bytes_per_entry));
}

std::string_view TextScanner::word() {
  skip_blanks();
  const char* const begin = cursor_;
  while (!ends_word(*cursor_)) ++cursor_;
  return {begin, cursor_};
}

std::string_view TextScanner::rest_of_line() const {
  return {cursor_, std::find_if(cursor_, window_end_, is_line_end)};
}

std::string_view TextScanner::whole_line() const {
  return {line_start_, std::find_if(cursor_, window_end_, is_line_end)};
}

void TextScanner::keep_comment(std::string_view line) {
  if (comments_.size() <= max_comment_bytes) comments_.append(line.substr(0, max_comment_bytes)) += '\n';
}

std::string_view TextScanner::required_word(const char* what) {
  const std::string_view text = word();
  if (text.empty() || is_comment(text.front())) fail("{} is missing", what);
  return text;
}

// MATLAB and NumPy save a table of triplets with every column in floating point.
Index TextScanner::parse_whole_number(std::string_view text, const char* what) const {
  const double value = parse_real<double>(text).value_or(NAN);
  if (value != std::floor(value)) {
    fail("{} must be a whole number, not {}{}", what, excerpt(text), misspelling_hint(text));
  }
  if (std::abs(value) > 0x1p53) fail("{} is far too large: {}", what, excerpt(text));
  return static_cast<Index>(value);
}

template <std::floating_point Number>
Number TextScanner::parse_number(std::string_view text) const {
  const auto value = parse_real<Number>(text);
  if (!value) fail("{} is not a number{}", excerpt(text), misspelling_hint(text));
  if (std::isfinite(*value)) return *value;
  if (std::isnan(*value) || text.find_first_of("0123456789") == std::string_view::npos) {
    fail("the value {} is not finite", excerpt(text));
  }
  fail("the value {} overflows {} precision", excerpt(text),
       sizeof(Number) == sizeof(float) ? "single" : "double");
}

template float TextScanner::parse_number(std::string_view) const;
template double TextScanner::parse_number(std::string_view) const;

void TextScanner::fail_at(Index line, std::string_view cause) const {
  throw line_error(file_->path(), line, cause);
}

}  // namespace felsic::detail
