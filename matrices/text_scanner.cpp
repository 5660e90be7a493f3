#include "matrices/text_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "core/require.hpp"
#include "matrices/file_error.hpp"

namespace felsic::detail {
namespace {

constexpr std::size_t block_bytes = std::size_t{256} << 10;
constexpr std::size_t max_line_bytes = std::size_t{64} << 20;

/// The length of the whole lines that `text` begins with. A CR at the very end may be half of a CR LF.
std::size_t whole_lines(std::string_view text) {
  if (text.ends_with('\r')) text.remove_suffix(1);
  const auto last = std::find_if(text.rbegin(), text.rend(), [](char c) { return c == '\n' || c == '\r'; });
  return text.rend() - last;
}

/// Drops a leading plus, and turns Fortran's 1.5D+02 and 1.5-100 into 1.5e+02 and 1.5e-100.
void respell(std::string& text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.erase(0, 1);
  std::replace_if(text.begin(), text.end(), [](char c) { return c == 'D' || c == 'd'; }, 'e');
  constexpr std::size_t long_exponent = 4;
  if (text.size() <= long_exponent) return;
  const std::size_t sign = text.size() - long_exponent;
  const bool follows_digit = text[sign - 1] >= '0' && text[sign - 1] <= '9';
  if ((text[sign] == '+' || text[sign] == '-') && follows_digit && text.find('.') < sign)
    text.insert(sign, "e");
}

/// Whether all of `text` is a number. One that is out of range becomes infinity or zero.
template <class Number>
bool parse_all(std::string_view text, Number& value) {
  const char* const begin = std::to_address(text.begin());
  const char* const end = begin + text.size();
  const auto result = fast_float::from_chars(begin, end, value);
  return result.ec != std::errc::invalid_argument && result.ptr == end;
}

}  // namespace

TextScanner::TextScanner(std::string path, const std::string& member_suffix)
    : path_(std::move(path)),
      file_(new FileSource(path_)),
      text_(file_),
      buffer_(block_bytes),
      cursor_(buffer_.data()),
      window_end_(cursor_),
      buffer_end_(cursor_) {
  using namespace std::string_view_literals;
  constexpr std::size_t tar_mark_offset = 257;
  if (text_->has_mark("ustar\0"sv, tar_mark_offset) || text_->has_mark("ustar  \0"sv, tar_mark_offset)) {
    text_ = matrix_in_archive(std::move(text_), path_, member_suffix);
    is_archive_ = true;
  }
  if (text_->has_mark("\xff\xfe") || text_->has_mark("\xfe\xff"))
    text_ = decode_utf16(std::move(text_), path_);
  constexpr std::string_view utf8_mark = "\xef\xbb\xbf";
  if (text_->has_mark(utf8_mark)) text_->read(std::span(buffer_).first(utf8_mark.size()));
}

bool TextScanner::refill() {
  if (text_ended_) return false;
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
    std::size_t count = text_->read(std::span(buffer_).subspan(filled, block_bytes));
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

std::string_view TextScanner::word() {
  skip_blanks();
  const char* const begin = cursor_;
  while (!ends_word(*cursor_)) ++cursor_;
  return {begin, cursor_};
}

std::string_view TextScanner::rest_of_line() const {
  return {cursor_, std::find_if(cursor_, window_end_, is_line_end)};
}

std::string_view TextScanner::required_word(const char* what) {
  const std::string_view text = word();
  if (text.empty() || is_comment(text.front())) fail("{} is missing", what);
  return text;
}

// MATLAB and NumPy save a table of triplets with every column in floating point.
Index TextScanner::parse_whole_number(std::string_view text, const char* what) const {
  double value = 0;
  if (!parse_all(text.substr(text.starts_with('+') ? 1 : 0), value) || value != std::floor(value)) {
    fail("{} must be a whole number, not {}", what, excerpt(text));
  }
  if (std::abs(value) > 0x1p53) fail("{} is far too large: {}", what, excerpt(text));
  return static_cast<Index>(value);
}

template <std::floating_point Number>
Number TextScanner::parse_number(std::string_view text) {
  Number value = 0;
  if (!parse_all(text, value)) {
    respell(respelled_.assign(text));
    if (!parse_all(respelled_, value)) {
      const bool comma = text.find(',') != std::string_view::npos;
      fail("{} is not a number{}", excerpt(text), comma ? "; write decimals with a point, not a comma" : "");
    }
  }
  if (std::isfinite(value)) return value;
  if (std::isnan(value) || text.find_first_of("0123456789") == std::string_view::npos) {
    fail("the value {} is not finite", excerpt(text));
  }
  fail("the value {} overflows {} precision", excerpt(text),
       sizeof(Number) == sizeof(float) ? "single" : "double");
}

template float TextScanner::parse_number(std::string_view);
template double TextScanner::parse_number(std::string_view);

void TextScanner::fail_at(Index line, std::string_view cause) const {
  throw file_error(fmt::format("{}:{}", path_, std::max<Index>(line, 1)), cause);
}

}  // namespace felsic::detail
