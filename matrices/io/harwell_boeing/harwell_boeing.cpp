#include "matrices/io/harwell_boeing/harwell_boeing.hpp"

#include <algorithm>
#include <vector>

#include "core/room.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/harwell_boeing/fortran_fields.hpp"
#include "matrices/io/triangle_folder.hpp"
#include "matrices/io/words.hpp"

namespace felsic::detail {
namespace {

/// What the first and the second letter of a matrix's type can be.
constexpr std::string_view field_letters = "rcpiq";
constexpr std::string_view symmetry_letters = "suhzr";

/// The header's counts of lines are not kept, since many files have them wrong.
struct BoeingHeader {
  FileHeader a;
  FileHeader b;
  FortranFormat pointers;
  FortranFormat indices;
  FortranFormat values;
  FortranFormat vectors;
  /// Of those that the file holds, in its order.
  std::vector<NamedMatrix> matrices;
};

void begin_header_line(TextScanner& scanner) {
  scanner.skip_line();
  if (!scanner.next_line()) scanner.fail("the file ends within its header");
}

/// Fortran reads a blank field as 0.
Index count_or_zero(TextScanner& scanner, const char* what) {
  return scanner.at_line_end() ? 0 : scanner.whole_number(what);
}

FileHeader read_type_and_sizes(TextScanner& scanner) {
  const std::string type = lower_case(scanner.word());
  if (type.size() != 3) scanner.fail("the type must have three letters, as RUA has");
  if (type[2] == 'e') scanner.fail("the matrix is elemental, and must be assembled first");
  if (type[0] == 'q') scanner.fail("the type says that the values are in another file");
  FileHeader a{.format = FileFormat::coordinate};
  if (type[0] == 'c') a.field = FileField::complex;
  if (type[0] == 'i') a.field = FileField::integer;
  if (type[0] == 'p') a.field = FileField::pattern;
  if (type[1] == 's' || type[1] == 'h') a.symmetry = Symmetry::symmetric;
  if (type[1] == 'h' && type[0] == 'c') a.symmetry = Symmetry::hermitian;
  if (type[1] == 'z') a.symmetry = Symmetry::skew_symmetric;
  if (type[0] == 'p' && type[1] == 'z') scanner.fail("a pattern has no signs, and cannot be skew-symmetric");
  a.rows = scanner.whole_number("the number of rows");
  a.columns = scanner.whole_number("the number of columns");
  a.entries = scanner.whole_number("the number of entries");
  require_file_sizes(a.rows, a.columns, a.entries);
  if (a.symmetry != Symmetry::general && a.rows != a.columns)
    scanner.fail("a {} matrix must be square, not {} x {}", keyword(a.symmetry), a.rows, a.columns);
  return a;
}

/// The fifth line. Its type is F for full vectors or M for sparse ones, then G if guesses follow them, and X
/// if solutions do.
void read_vector_line(TextScanner& scanner, BoeingHeader& header) {
  std::string type;
  while (!scanner.at_line_end() && is_letter(scanner.rest_of_line().front()))
    type += lower_case(scanner.word());
  if (!type.starts_with('f') && !type.starts_with('m'))
    scanner.fail("the type of the right-hand sides is {}, and must begin with F or M", excerpt(type));
  FileHeader& b = header.b;
  b.field = header.a.field == FileField::complex ? FileField::complex : FileField::real;
  b.rows = header.a.rows;
  b.columns = scanner.whole_number("the number of right-hand sides");
  if (type.starts_with('m')) {
    b.format = FileFormat::coordinate;
    b.entries = scanner.whole_number("the number of their entries");
  }
  require_file_sizes(b.rows, b.columns, b.entries);
  if (b.columns == 0) return;
  header.matrices.push_back({"b", b.rows, b.columns});
  if (type.find('g') != std::string::npos) header.matrices.push_back({"guess", header.a.columns, b.columns});
  if (type.find('x') != std::string::npos) header.matrices.push_back({"x", header.a.columns, b.columns});
}

BoeingHeader read_boeing_header(TextScanner& scanner) {
  scanner.next_line();
  if (scanner.line() == 1) {  // otherwise the title is blank
    scanner.keep_comment(fmt::format(" {}", trimmed(scanner.whole_line())));
    begin_header_line(scanner);
  }
  Index vector_lines = 0;
  for (int place = 0; place < 5; ++place) vector_lines = count_or_zero(scanner, "a count of lines");
  begin_header_line(scanner);
  BoeingHeader header;
  header.a = read_type_and_sizes(scanner);
  header.matrices = {{"A", header.a.rows, header.a.columns}};
  begin_header_line(scanner);
  const std::vector<FortranFormat> formats = read_formats(scanner);
  const std::size_t needed = header.a.field != FileField::pattern || vector_lines > 0 ? 3 : 2;
  if (formats.size() < needed) scanner.fail("the line has {} formats, and needs {}", formats.size(), needed);
  header.pointers = formats[0];
  header.indices = formats[1];
  header.values = formats[needed - 1];
  header.vectors = formats.back();
  if (vector_lines > 0) {
    begin_header_line(scanner);
    read_vector_line(scanner, header);
  }
  return header;
}

template <class T>
T read_boeing_value(FortranFields& fields) {
  T value = fields.real_number();
  if constexpr (is_complex<T>) value.imag(fields.real_number());
  return value;
}

template <class T>
LoadedMatrix read_compressed_columns(TextScanner& scanner, const BoeingHeader& header,
                                     const FileHeader& sizes, const FortranFormat& value_format) {
  FortranFields pointer_fields(scanner, header.pointers, "column pointers", sizes.columns + 1);
  std::vector<Index> offsets;
  reserve_entries(offsets, sizes.columns + 1);
  for (Index j = 0; j <= sizes.columns; ++j) offsets.push_back(pointer_fields.whole_number() - 1);
  if (offsets.back() != sizes.entries)
    scanner.fail("the pointers call for {} entries, and the header for {}", offsets.back(), sizes.entries);

  Triplets<T> a = list_to_fill<T>(sizes.rows, sizes.columns, sizes.entries);
  a.symmetry = sizes.symmetry;
  FortranFields index_fields(scanner, header.indices, "row indices", sizes.entries);
  visit_compressed(
      sizes.columns, sizes.entries, [&](Index j) { return offsets[j]; },
      [&](Index j, Index) {
        const Index row = index_fields.whole_number();
        if (row > a.rows) scanner.fail("the row is {}, but the matrix has only {}", row, a.rows);
        append_entry<T>(a, row - 1, j, 1);
      });

  FortranFields value_fields(scanner, value_format, "values", parts<T> * sizes.entries);
  TriangleFolder<T> folder(scanner, sizes);
  for (Index k = 0; k < sizes.entries; ++k) {
    Triplet<T>& entry = a.entries[k];
    if (sizes.field != FileField::pattern) entry.value = read_boeing_value<T>(value_fields);
    if (entry.row == entry.column) check_diagonal(scanner, a.symmetry, entry.value);
    if (a.symmetry != Symmetry::general) entry = folder.fold(entry, std::span(a.entries).first(k));
  }
  folder.refuse_if_on_both_sides();
  LoadedMatrix loaded(std::move(a));
  loaded.header.field = sizes.field;
  return loaded;
}

template <class T>
LoadedMatrix read_full_vectors(TextScanner& scanner, const FortranFormat& format, const NamedMatrix& sizes) {
  Matrix<T> b = array_to_fill<T>(sizes.rows, sizes.columns);
  FortranFields fields(scanner, format, "values of the right-hand sides", parts<T> * b.rows());
  for (Index k = 0; k < b.size(); ++k) b[k] = read_boeing_value<T>(fields);
  return LoadedMatrix(std::move(b));
}

template <class T>
FileContents read_boeing_data(TextScanner& scanner, const BoeingHeader& header, std::size_t chosen) {
  const auto read = [&](std::size_t place) {
    if (place == 0) return read_compressed_columns<T>(scanner, header, header.a, header.values);
    if (place == 1 && header.b.format == FileFormat::coordinate)
      return read_compressed_columns<T>(scanner, header, header.b, header.vectors);
    return read_full_vectors<T>(scanner, header.vectors, header.matrices[place]);
  };
  for (std::size_t place = 0; place < chosen; ++place) read(place);
  FileContents contents{
      .matrix = read(chosen), .comments = scanner.comments(), .holds_more = header.matrices.size() > 1};
  if (chosen == 0 && contents.holds_more) contents.right_hand_side = read(1);
  // gzip's checksum comes last.
  do {
    scanner.skip_line();
    scanner.count_entry();
  } while (scanner.next_line());
  return contents;
}

}  // namespace

std::vector<std::string> harwell_boeing_extensions() {
  std::vector<std::string> extensions{".rb", ".hb"};
  for (const char field : field_letters) {
    for (const char symmetry : symmetry_letters) extensions.push_back({'.', field, symmetry, 'a'});
  }
  return extensions;
}

// The third line begins with a type such as RUA, and the fourth with a Fortran format.
bool is_harwell_boeing(ByteSource& bytes) {
  std::string_view start = bytes.peek(1024);
  take_line(start);
  const std::string_view counts = trimmed(take_line(start));
  const std::string type = lower_case(trimmed(take_line(start)).substr(0, 4));
  return !counts.empty() && is_digit(counts[0]) && type.find_first_of(field_letters) == 0 &&
         type.find_first_of(symmetry_letters, 1) == 1 && type.find_first_of("ae", 2) == 2 &&
         type.find_first_of(" \t") == 3 && trimmed(start).starts_with('(');
}

FileContents read_harwell_boeing(TextScanner& scanner, const Wanted& wanted) {
  const BoeingHeader header = read_boeing_header(scanner);
  const std::size_t chosen =
      wanted.name.empty() ? 0 : choose_matrix(scanner.file().path(), header.matrices, wanted.name);
  return header.a.field == FileField::complex
             ? read_boeing_data<std::complex<double>>(scanner, header, chosen)
             : read_boeing_data<double>(scanner, header, chosen);
}

}  // namespace felsic::detail
