#include "matrices/io/tables/cells.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "matrices/io/file_error.hpp"
#include "matrices/io/number_spellings.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

/// Longer cells are not looked into, unless they are plain numbers.
constexpr std::size_t longest_formatted_number = 200;

bool take_last(std::string_view& text, std::string_view end) {
  const bool found = text.ends_with(end);
  if (found) text.remove_suffix(end.size());
  return found;
}

/// Puts a minus for Unicode's, drops signs of currency, and puts an apostrophe for each of the spaces that do
/// not break, since they too can only group thousands.
std::string in_ascii(std::string_view text) {
  std::string ascii;
  while (!text.empty()) {
    if (take(text, "\u2212")) {
      ascii += '-';
    } else if (take(text, "\u00a0") || take(text, "\u202f") || take(text, "\u2009") || take(text, "\u2019") ||
               take(text, "\xa0")) {
      ascii += '\'';
    } else if (text.starts_with("\xef\xbc") &&
               text.size() > 2) {  // the full-width forms of East Asian keyboards
      ascii += static_cast<char>(text[2] - 0x60);
      text.remove_prefix(3);
    } else {
      const std::string_view before = text;
      const bool is_currency =
          take(text, "$") || take(text, "\u20ac") || take(text, "\u00a3") || take(text, "\u00a5");
      const bool is_at_an_end = text.empty() || text == ")" || !std::ranges::any_of(ascii, is_digit);
      if (is_currency && is_at_an_end) continue;
      ascii += before.front();
      text = before.substr(1);
    }
  }
  return ascii;
}

/// Takes the digits before the decimal mark, without the marks that group them in threes.
std::string take_whole_part(std::string_view& text, char decimal_mark, Cell& cell) {
  std::string digits(take_digits(text));
  if (text.empty() || digits.empty() || digits.size() > 3 || digits[0] == '0') return digits;
  const char mark = text[0];
  if (mark == decimal_mark || !is_among({&mark, 1}, {",", ".", " ", "'"})) return digits;
  for (std::string_view rest = text; take(rest, {&mark, 1});) {
    const std::string_view group = take_digits(rest);
    if (group.size() != 3 || (!rest.empty() && rest[0] != mark && rest[0] != decimal_mark)) break;
    digits += group;
    text = rest;
    cell.group_mark = mark == '\'' ? '\0' : mark;
  }
  return digits;
}

/// As a spreadsheet shows a number: -1,234.5, 15 %, $3, or (7) for -7. Fortran's exponents come this way too.
std::optional<double> formatted_number(std::string_view shown, char decimal_mark, Cell& cell) {
  const std::string ascii = in_ascii(shown);
  std::string_view text = trimmed(ascii, " '");
  const bool is_bracketed = text.starts_with('(') && text.ends_with(')');
  if (is_bracketed) text = text.substr(1, text.size() - 2);
  const bool is_percent = take_last(text, "%");
  text = trimmed(text, " '");
  std::string spelling = is_bracketed || take(text, "-") ? "-" : "";
  if (spelling.empty()) take(text, "+");
  const std::string whole = take_whole_part(text, decimal_mark, cell);
  cell.has_decimal_mark = take(text, {&decimal_mark, 1});
  const std::string_view decimals = take_digits(text);
  const bool has_both_sides = !whole.empty() && !decimals.empty();
  if ((whole.empty() && decimals.empty()) ||
      (cell.has_decimal_mark && decimal_mark == ',' && !has_both_sides))
    return {};
  if (text.find_first_of(".,") != std::string_view::npos || (!text.empty() && cell.group_mark != 0))
    return {};
  // Fortran writes a point before its other exponents, and 2020Q1 is a quarter.
  if (!cell.has_decimal_mark && text.size() > 1 && text[0] != 'e' && text[0] != 'E' && is_digit(text[1]))
    return {};
  // Dividing by 100 would round a second time.
  const bool shifts = is_percent && text.empty();
  spelling +=
      fmt::format("{}{}{}{}", whole, cell.has_decimal_mark ? "." : "", decimals, shifts ? "e-2" : text);
  const std::optional<double> value = parse_real<double>(spelling);
  return value && is_percent && !shifts ? *value / 100 : value;
}

std::optional<std::complex<double>> complex_in_cell(std::string_view text) {
  if (const auto spelling = leading_complex(text); spelling && spelling->length == text.size()) {
    const auto real = parse_real<double>(spelling->real);
    const auto imaginary = parse_real<double>(spelling->imaginary);
    if (real && imaginary) return {{*real, spelling->subtracts ? -*imaginary : *imaginary}};
  } else if (take_last(text, "j") || take_last(text, "i")) {
    if (const auto imaginary = parse_real<double>(text)) return {{0, *imaginary}};
  }
  return {};
}

/// Such as 2024-03-01, 1/3/2024, 12:30:00, 2024-03, 2024Q1 or 1 Mar 2024, and any time that follows.
bool is_date(std::string_view text) {
  const std::size_t first = take_digits(text).size();
  const std::string letters = lower_case(trimmed(text.substr(0, 5), " -.").substr(0, 3));
  if (is_among(letters, {"jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec",
                         "q1", "q2", "q3", "q4"}))
    return true;
  if (first == 4 && text.size() == 3 && text[0] == '-') return is_digit(text[1]) && is_digit(text[2]);
  const std::string_view mark = text.substr(0, 1);
  if (first == 0 || first > 4 || !is_among(mark, {"-", "/", ".", ":"}) || !take(text, mark)) return false;
  const std::size_t second = take_digits(text).size();
  return second > 0 && second <= 2 && take(text, mark) && take_digits(text).size() >= 2 &&
         (text.empty() || text[0] == 'T' || (text[0] == ' ' && text.find(':') != std::string_view::npos));
}

CellKind kind_of_text(std::string_view text) {
  const bool is_overflow = text.size() > 1 && text.find_first_not_of("#*") == std::string_view::npos;
  if (is_overflow || is_spreadsheet_error(text) || text.find(".#") != std::string_view::npos ||
      is_among(lower_case(text.substr(0, 12)),
               {"na", "n/a", "<na>", "nan", "-nan", "inf", "-inf", "+inf", "infinity", "-infinity", "null",
                "none", "missing", "true", "false", "-", "--", "?", "."}))
    return CellKind::missing;
  const bool opens_as_word =
      is_letter(text[0]) || text[0] == '_' || static_cast<unsigned char>(text[0]) >= 0xc3;
  if ((opens_as_word && !text.starts_with('\xe2')) || is_date(text) || std::ranges::none_of(text, is_digit))
    return CellKind::word;
  return std::ranges::search_n(text, 3, true, {}, is_letter).empty() ? CellKind::other : CellKind::phrase;
}

}  // namespace

Cell read_cell(std::string_view text, char decimal_mark) {
  if (text.empty()) return {};
  Cell cell{.kind = CellKind::number};
  const std::string_view digits = text.substr(text[0] == '-' ? 1 : 0);
  cell.is_padded = digits.size() > 1 && digits[0] == '0' && is_digit(digits[1]);
  const auto* const after_digits = std::ranges::find_if_not(digits, is_digit);
  cell.is_plain_integer = after_digits == digits.end();
  cell.has_decimal_mark = !cell.is_plain_integer && *after_digits == decimal_mark;
  // A comma that lacks a digit on either side is a separator.
  const bool is_stray_comma =
      cell.has_decimal_mark && decimal_mark == ',' &&
      (after_digits == digits.begin() || after_digits + 1 == digits.end() || !is_digit(after_digits[1]));
  double plain = 0;
  const auto [end, error] = fast_float::from_chars_advanced(
      text.begin(), text.end(), plain,
      fast_float::parse_options(fast_float::chars_format::general, decimal_mark));
  std::optional<std::complex<double>> value;
  if (error == std::errc{} && end == text.end() && !is_stray_comma) {
    value = plain;
  } else if (text.size() <= longest_formatted_number) {
    value = complex_in_cell(text);
    if (value && decimal_mark == ',') return {.kind = CellKind::other};
    cell.is_complex = value.has_value();
    Cell unused;
    cell.may_be_negative =
        value && (formatted_number(text, '.', unused) || formatted_number(text, ',', unused));
    if (!value) value = formatted_number(text, decimal_mark, cell);
  }
  if (!value) return {.kind = kind_of_text(text)};
  if (!std::isfinite(value->real()) || !std::isfinite(value->imag())) return {.kind = CellKind::missing};
  cell.value = *value;
  return cell;
}

bool is_spreadsheet_error(std::string_view text) {
  if (text.starts_with("Err:") || is_among(text, {"#N/A", "#NV", "#N/D", "#N/B", "#I/T"})) return true;
  return text.starts_with('#') && text.size() > 3 && (text.ends_with('!') || text.ends_with('?')) &&
         std::ranges::none_of(text, [](char c) { return c == ' ' || (is_letter(c) && !is_capital(c)); });
}

std::string why_no_number(std::string_view text, CellKind kind) {
  if (const auto value = parse_real<double>(text); value && !std::isfinite(*value))
    return fmt::format("the value {} is not finite", excerpt(text));
  std::string_view hint = misspelling_hint(text);
  if (text.starts_with('(') || leading_complex(text)) hint = {};
  if (!text.starts_with('[') && text.find_first_of(",;") != std::string_view::npos)
    hint = "; a table has one separator and one decimal mark throughout";
  if (hint.empty() && kind == CellKind::missing) hint = "; every cell needs a value";
  return fmt::format("{} is not a number{}", excerpt(text), hint);
}

}  // namespace felsic::detail
