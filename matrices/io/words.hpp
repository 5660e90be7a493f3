// Small helpers for ASCII text. Unlike those of <cctype>, they do not follow the locale.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace felsic::detail {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_capital(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_letter(char c) { return is_capital(c) || (c >= 'a' && c <= 'z'); }

inline std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_capital(c) ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

inline bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

inline std::string_view trimmed(std::string_view text, std::string_view blanks = " \t") {
  text.remove_prefix(std::min(text.find_first_not_of(blanks), text.size()));
  return text.substr(0, text.find_last_not_of(blanks) + 1);
}

// These remove what they find from the front of `text`.

inline bool take(std::string_view& text, std::string_view start) {
  const bool found = text.starts_with(start);
  if (found) text.remove_prefix(start.size());
  return found;
}

inline std::string_view take_any_of(std::string_view& text, std::string_view set) {
  const std::string_view run = text.substr(0, text.find_first_not_of(set));
  text.remove_prefix(run.size());
  return run;
}

inline std::string_view take_digits(std::string_view& text) { return take_any_of(text, "0123456789"); }

/// The line's end, which is LF, CR LF or CR, is removed too but not returned.
inline std::string_view take_line(std::string_view& text) {
  const auto end = std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; });
  const std::string_view line = text.substr(0, end - text.begin());
  text.remove_prefix(line.size());
  take(text, "\r");
  take(text, "\n");
  return line;
}

}  // namespace felsic::detail
