#include "matrices/io/number_spellings.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <string>

#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool holds(std::string_view text, std::string_view part) { return text.find(part) != std::string_view::npos; }

/// Drops a leading plus, and writes the exponents of 1.5D+02, 1.5Q+02, 1.5f2 and 1.5-100 with an e.
std::string respelled(std::string_view word) {
  if (!word.starts_with("+-")) take(word, "+");
  std::string text(word);
  const std::size_t mark = text.find_first_not_of(".0123456789", 1);
  if (mark == std::string::npos) return text;
  constexpr std::size_t long_exponent = 4;
  if (is_one_of(text[mark], "DdQqf")) {
    text[mark] = 'e';
  } else if (is_one_of(text[mark], "+-") && mark + long_exponent == text.size() && holds(text, ".")) {
    text.insert(mark, 1, 'e');
  }
  return text;
}

/// What follows the bracket of Fortran's and Octave's (1,2).
std::optional<ComplexSpelling> take_pair(std::string_view& text) {
  const auto take_part = [&] {
    take_any_of(text, " \t");
    const std::string_view part = text.substr(0, text.find_first_of(",) \t\r\n"));
    text.remove_prefix(part.size());
    take_any_of(text, " \t");
    return part;
  };
  const std::string_view real = take_part();
  if (!take(text, ",")) return {};
  return ComplexSpelling{.real = real, .imaginary = take_part()};
}

/// Takes the leading characters that look like a real number. Returns an empty view if there are none.
std::string_view take_term(std::string_view& text) {
  const std::string_view start = text;
  take_any_of(text, "+-");
  if (take_any_of(text, ".0123456789").empty()) return {};
  if (!take_any_of(text, "Eef").empty()) {
    take_any_of(text, "+-");
    take_digits(text);
  }
  return start.substr(0, start.size() - text.size());
}

/// Takes a complex number such as 1+2i. The sign must have blanks on both sides or on neither, since 1 -2i
/// may be two numbers.
std::optional<ComplexSpelling> take_sum(std::string_view& text) {
  ComplexSpelling sum{.real = take_term(text), .imaginary = {}};
  sum.subtracts = take(text, "-") || take(text, " - ");
  if (sum.real.empty() || !(sum.subtracts || take(text, "+") || take(text, " + "))) return {};
  sum.imaginary = take_term(text);
  const bool has_unit = take(text, "im") || take(text, "i") || take(text, "j");
  return has_unit && !sum.imaginary.empty() ? std::optional(sum) : std::nullopt;
}

/// As in 1.5-2.5, where a wide number has filled its Fortran field.
bool runs_together(std::string_view word) {
  return std::ranges::count(word, '.') > 1 &&
         word.find_first_not_of("+-.0123456789EeDd") == std::string_view::npos;
}

}  // namespace

template <std::floating_point Number>
std::optional<Number> parse_real(std::string_view text) {
  const std::string spelling = respelled(text);
  const char* const end = spelling.data() + spelling.size();
  Number value = 0;
  const auto result = fast_float::from_chars(spelling.data(), end, value);
  return result.ec != std::errc::invalid_argument && result.ptr == end ? std::optional(value) : std::nullopt;
}

template std::optional<float> parse_real(std::string_view);
template std::optional<double> parse_real(std::string_view);

std::optional<ComplexSpelling> leading_complex(std::string_view text) {
  std::string_view rest = text;
  const bool bracketed = take(rest, "(");
  const std::string_view inside = rest;
  auto spelling = take_sum(rest);
  if (!spelling && bracketed) spelling = take_pair(rest = inside);
  if (!spelling || (bracketed && !take(rest, ")"))) return {};
  if (!rest.empty() && !is_one_of(rest.front(), " \t\r\n,;")) return {};
  spelling->length = text.size() - rest.size();
  return spelling;
}

std::string_view misspelling_hint(std::string_view word) {
  if (holds(word, "**")) return "; Fortran writes stars where a number does not fit its format";
  if (holds(word, "*") && is_digit(word.front()))
    return "; write with an explicit format, in place of Fortran's repeat counts";
  if (holds(word, ".#")) return "; it is Windows' spelling of infinity or NaN";
  if (word.starts_with('(') || leading_complex(word))
    return "; a complex value needs the banner's field complex, and two parts, as in 1.5 -2 or (1.5,-2)";
  if (word.starts_with('[')) return "; save without square brackets";
  if (word.starts_with('"')) return "; save without quotation marks";
  if (word.find_first_of(",;") != std::string_view::npos)
    return "; write decimals with a point, and put blanks between numbers, not commas or semicolons";
  if (runs_together(word)) return "; if it is several, widen the format so that blanks part them";
  return {};
}

}  // namespace felsic::detail
