#include "matrices/io/harwell_boeing/fortran_fields.hpp"

#include <algorithm>
#include <optional>

#include "matrices/io/file_error.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

/// Takes a number of up to four digits.
std::optional<Index> take_count(std::string_view& text) {
  const std::string_view digits = take_digits(text);
  if (digits.empty() || digits.size() > 4) return {};
  return std::stoi(std::string(digits));
}

/// `text` is in lower case and has no blanks. The format is taken from its front.
std::optional<FortranFormat> take_format(std::string_view& text) {
  FortranFormat format;
  if (!take(text, "(")) return {};
  int depth = 1;
  // Each turn takes a count and what it applies to: a scale, blanks, a group, or at last the field.
  while (true) {
    const bool is_negative = take(text, "-");
    const Index count = take_count(text).value_or(1);
    if (take(text, "p")) {
      format.scale = is_negative ? -count : count;
    } else if (take(text, "x") && depth == 2) {
      format.width += count;
    } else if (depth == 1 && take(text, "(")) {
      format.per_line = count;
      ++depth;
    } else {
      format.per_line *= count;
      break;
    }
    take(text, ",");
  }
  const std::string_view letters = take_any_of(text, "idefgsn");
  const std::optional<Index> width = take_count(text);
  if (!is_among(letters, {"i", "d", "e", "f", "g", "es", "en"}) || width.value_or(0) == 0) return {};
  format.width += width.value_or(0);
  if (take(text, ".")) format.decimals = take_count(text).value_or(0);
  if (letters == "i") format.decimals = 0;
  if (take(text, "e")) take_count(text);
  if (depth == 2 && take(text, ",")) {
    format.width += take_count(text).value_or(1);
    take(text, "x");
  }
  const bool is_closed = std::ssize(take_any_of(text, ")")) == depth;
  return is_closed && format.per_line > 0 ? std::optional(format) : std::nullopt;
}

}  // namespace

std::vector<FortranFormat> read_formats(const TextScanner& scanner) {
  constexpr std::size_t most_characters = 200;
  std::string line = lower_case(scanner.rest_of_line());
  std::erase_if(line, [](char c) { return c == ' ' || c == '\t'; });
  std::vector<FortranFormat> formats;
  for (std::string_view rest = std::string_view(line).substr(0, most_characters); rest.starts_with('(');) {
    const std::string_view start = rest;
    const auto format = take_format(rest);
    if (!format)
      scanner.fail("the Fortran format at {} is not one repeated field, as (4E20.12) is", excerpt(start));
    formats.push_back(*format);
  }
  return formats;
}

// Fields that run together make a word that is wider than one field.
bool FortranFields::split_at_blanks(std::string_view line) {
  fields_.clear();
  for (line = trimmed(line); !line.empty(); line = trimmed(line)) {
    const std::string_view word = line.substr(0, line.find_first_of(" \t"));
    // Old compilers wrote 1.5E+02 as 1.5E 02.
    if (std::ssize(word) > format_.width || is_letter(word.back()) || std::ssize(fields_) == format_.per_line)
      return false;
    fields_.push_back(word);
    line.remove_prefix(word.size());
  }
  return true;
}

void FortranFields::split_at_columns(std::string_view line, Index wanted) {
  fields_.clear();
  line = line.substr(0, line.find_last_not_of(' ') + 1);
  // SciPy writes each field one column narrower than its format says.
  const bool is_narrow =
      wanted > 1 && format_.decimals > 0 && std::ssize(line) == wanted * (format_.width - 1);
  const Index width = format_.width - (is_narrow ? 1 : 0);
  for (Index start = 0; start < std::ssize(line) && std::ssize(fields_) < format_.per_line; start += width)
    fields_.push_back(trimmed(line.substr(start, width)));
}

std::string_view FortranFields::next_field() {
  if (next_ == fields_.size()) {
    scanner_->skip_line();
    if (!scanner_->next_line()) scanner_->fail("the file ends after {} of the {}", count_, what_);
    const Index wanted = std::min(format_.per_line, run_ - count_ % run_);
    if (!split_at_blanks(scanner_->whole_line())) split_at_columns(scanner_->whole_line(), wanted);
    if (std::ssize(fields_) < wanted)
      scanner_->fail("the line has {} of the {}, and the header calls for {}", fields_.size(), what_, wanted);
    next_ = 0;
  }
  ++count_;
  scanner_->count_entry();
  return fields_[next_++];
}

Index FortranFields::whole_number() {
  const std::string_view field = next_field();
  Index value = 0;
  const auto [end, error] = std::from_chars(field.begin(), field.end(), value);
  if (error != std::errc{} || end != field.end() || value < 1)
    scanner_->fail("the {} are whole numbers from 1, and {} is not one", what_, excerpt(field));
  return value;
}

double FortranFields::real_number() {
  const std::string_view field = next_field();
  if (field.empty()) scanner_->fail("a field of the {} is blank", what_);
  spelling_ = field;
  const std::size_t letter = spelling_.find_first_of("EeDd");
  if (letter != std::string::npos && spelling_[letter + 1] == ' ') spelling_[letter + 1] = '+';
  const bool has_exponent =
      letter != std::string::npos || spelling_.find_first_of("+-", 1) != std::string::npos;
  const auto value = scanner_->parse_number<double>(spelling_);
  if (value != 0 && format_.decimals > 0 && spelling_.find('.') == std::string::npos) {
    scanner_->fail(
        "{} has no point, so it may be whole, or have the {} decimals that Fortran would imply; write "
        "the point",
        excerpt(field), format_.decimals);
  }
  if (has_exponent || format_.scale == 0) return value;
  return scanner_->parse_number<double>(fmt::format("{}e{}", spelling_, -format_.scale));
}

}  // namespace felsic::detail
