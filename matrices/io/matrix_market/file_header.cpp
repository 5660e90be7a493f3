#include "matrices/io/matrix_market/file_header.hpp"

#include <algorithm>
#include <initializer_list>
#include <string>
#include <utility>

#include "matrices/io/file_error.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/io/words.hpp"
#include "matrices/triplets.hpp"

namespace felsic::detail {
namespace {

template <class Meaning>
Meaning read_keyword(TextScanner& scanner, std::string_view what,
                     std::initializer_list<std::pair<std::string_view, Meaning>> choices) {
  const std::string_view word = scanner.word();
  std::string known;
  for (const auto& [spelling, meaning] : choices) {
    if (lower_case(word) == spelling) return meaning;
    known += fmt::format("{}{}", known.empty() ? "" : ", ", spelling);
  }
  if (word.empty()) scanner.fail("the banner lacks the {} ({})", what, known);
  scanner.fail("the banner has {} in place of the {} ({})", excerpt(word), what, known);
}

/// The first word of what is left of the line, in lower case. It is not consumed.
std::string coming_word(const TextScanner& scanner) {
  const std::string_view rest = trimmed(scanner.rest_of_line());
  return lower_case(rest.substr(0, rest.find_first_of(" \t")));
}

/// Returns whether the banner names the field.
bool read_banner(TextScanner& scanner, FileHeader& header) {
  while (scanner.word().find_first_not_of('%') == std::string_view::npos) {  // "%% MatrixMarket"
  }
  header.is_vector = read_keyword<bool>(scanner, "object", {{"matrix", false}, {"vector", true}});
  header.format = read_keyword<FileFormat>(
      scanner, "format", {{"coordinate", FileFormat::coordinate}, {"array", FileFormat::array}});
  const bool has_field =
      !is_among(coming_word(scanner), {"", "general", "symmetric", "skew-symmetric", "hermitian"});
  if (has_field) {
    header.field = read_keyword<FileField>(scanner, "field",
                                           {{"real", FileField::real},
                                            {"complex", FileField::complex},
                                            {"integer", FileField::integer},
                                            {"pattern", FileField::pattern},
                                            {"double", FileField::real},
                                            {"float", FileField::real},
                                            {"unsigned-integer", FileField::integer}});
  }
  header.lacks_symmetry = coming_word(scanner).empty();
  if (!header.lacks_symmetry) {
    header.symmetry = read_keyword<Symmetry>(scanner, "symmetry",
                                             {{"general", Symmetry::general},
                                              {"symmetric", Symmetry::symmetric},
                                              {"skew-symmetric", Symmetry::skew_symmetric},
                                              {"hermitian", Symmetry::hermitian}});
  }
  if (!scanner.end_line()) scanner.fail("the banner has an extra word, {}", excerpt(scanner.word()));
  if (header.field == FileField::pattern && header.format == FileFormat::array) {
    scanner.fail("an array cannot be a pattern");
  }
  return has_field;
}

/// The field that the length of the first entry shows. Every other entry must then have that length.
FileField field_of_first_entry(TextScanner& scanner, const FileHeader& header) {
  if (!scanner.next_data_line()) return FileField::real;
  const bool is_array = header.format == FileFormat::array;
  Index values = is_array ? 0 : (header.is_vector ? -1 : -2);
  bool is_pair = false;
  for (; !scanner.at_line_end(); ++values) is_pair |= scanner.word().starts_with('(');
  scanner.hold_line();
  if (values == 2 || is_pair) return FileField::complex;
  return values == 0 ? FileField::pattern : FileField::real;
}

Index read_count(TextScanner& scanner, const char* what, Index limit) {
  const Index count = scanner.whole_number(what);
  if (count < 0) scanner.fail("{} is negative: {}", what, count);
  if (count > limit) scanner.fail("{} is {}, and the limit is {}", what, count, limit);
  return count;
}

Index array_entries(const FileHeader& header) {
  if (header.symmetry == Symmetry::general) return header.rows * header.columns;
  const Index longest_column = header.rows - first_stored_row(header.symmetry, 0);
  return longest_column * (longest_column + 1) / 2;
}

void read_sizes(TextScanner& scanner, FileHeader& header) {
  if (!scanner.next_data_line()) scanner.fail("the file ends before the size line");
  header.rows = read_count(scanner, "the number of rows", max_dimension);
  // An array has one reading even if its size line has a number too few or too many.
  const bool is_array = header.format == FileFormat::array;
  const bool has_columns = is_array ? !scanner.at_line_end() : !header.is_vector;
  header.columns = has_columns ? read_count(scanner, "the number of columns", max_dimension) : 1;
  const bool has_entries = !is_array || !scanner.at_line_end();
  header.entries =
      has_entries ? read_count(scanner, "the number of entries", max_file_entries) : array_entries(header);
  if (is_array && header.entries != array_entries(header)) {
    scanner.fail("the size line has {} entries, but this array has {}", header.entries,
                 array_entries(header));
  }
  if (!scanner.end_line()) {
    scanner.fail("the size line has an extra {}, for a {} in {} format", excerpt(scanner.word()),
                 header.is_vector ? "vector" : "matrix", keyword(header.format));
  }
  if (header.symmetry != Symmetry::general && header.rows != header.columns) {
    scanner.fail("a {} matrix must be square, not {} x {}", keyword(header.symmetry), header.rows,
                 header.columns);
  }
}

}  // namespace

bool at_banner(const TextScanner& scanner) {
  constexpr std::string_view name = "matrixmarket";
  const std::string_view line = scanner.rest_of_line();
  const std::size_t start = std::min(line.find_first_not_of("% "), line.size());
  return lower_case(line.substr(start, name.size())) == name;
}

FileHeader read_header(TextScanner& scanner) {
  FileHeader header;
  const bool has_field = read_banner(scanner, header);
  read_sizes(scanner, header);
  if (!has_field) header.field = field_of_first_entry(scanner, header);
  if (header.field == FileField::pattern && header.symmetry == Symmetry::skew_symmetric) {
    scanner.fail_at(1, "a pattern has no signs, and cannot be skew-symmetric");
  }
  if (header.field != FileField::complex && header.symmetry == Symmetry::hermitian) {
    header.symmetry = Symmetry::symmetric;
  }
  return header;
}

}  // namespace felsic::detail
