#include "matrices/io/matrix_market/file_entries.hpp"

#include <algorithm>

#include "core/room.hpp"
#include "matrices/io/file_error.hpp"
#include "matrices/io/text_scanner.hpp"
#include "matrices/io/triangle_folder.hpp"

namespace felsic::detail {
namespace {

[[noreturn]] void refuse_extra_word(TextScanner& scanner, const FileHeader& header) {
  const std::string extra = excerpt(scanner.word());
  if (header.format == FileFormat::array) {
    scanner.fail("extra {}: a {} array has one value on each line, column by column", extra,
                 keyword(header.field));
  }
  scanner.fail("extra {} after the entry of a matrix that the banner calls {}", extra, keyword(header.field));
}

void begin_entry(TextScanner& scanner, const FileHeader& header, Index entries_read) {
  if (!scanner.next_data_line()) {
    scanner.fail("the file ends after {} of {} entries", entries_read, header.entries);
  }
}

void expect_end(TextScanner& scanner, const FileHeader& header) {
  if (scanner.next_data_line()) {
    scanner.fail("the file goes on after the {} entries that its header calls for", header.entries);
  }
}

template <class T>
T read_value(TextScanner& scanner, FileField field) {
  if constexpr (is_complex<T>) {
    if (field == FileField::complex) return scanner.complex_number<RealOf<T>>();
  }
  return field == FileField::pattern ? 1 : scanner.number<RealOf<T>>("the value");
}

std::int32_t read_position(TextScanner& scanner, const char* what, Index count) {
  const Index position = scanner.whole_number(what);
  if (position < 1) scanner.fail("{} is {}, but indices start at 1", what, position);
  if (position > count) scanner.fail("{} is {}, but the matrix has only {}", what, position, count);
  return static_cast<std::int32_t>(position - 1);
}

template <class T>
void fill_upper_triangle(View<T> a, Symmetry symmetry) {
  constexpr Index tile = 64;  // rows whose cache lines are all in use at once
  for (Index top = 0; top < a.rows(); top += tile) {
    for (Index j = top; j < a.columns(); ++j) {
      for (Index i = top; i < std::min(j, top + tile); ++i) a(i, j) = mirrored(symmetry, a(j, i));
    }
  }
  if (symmetry != Symmetry::skew_symmetric) return;
  for (Index i = 0; i < a.rows(); ++i) a(i, i) = 0;
}

template <class T, class Visit>
void visit_array(TextScanner& scanner, const FileHeader& header, const Visit& visit) {
  // Fortran writes several values on a line. That is accepted only for a vector, since a matrix's line could
  // be either a row or a column.
  const bool may_share_lines = header.rows == 1 || header.columns == 1;
  bool line_ended = true;
  for (Index j = 0, count = 0; count < header.entries; ++j) {
    for (Index i = first_stored_row(header.symmetry, j); i < header.rows; ++i, ++count) {
      if (line_ended) begin_entry(scanner, header, count);
      const T value = read_value<T>(scanner, header.field);
      line_ended = scanner.end_line();
      if (!line_ended && (!may_share_lines || count + 1 == header.entries))
        refuse_extra_word(scanner, header);
      if (i == j) check_diagonal(scanner, header.symmetry, value);
      visit(Triplet<T>{static_cast<std::int32_t>(i), static_cast<std::int32_t>(j), value});
      scanner.count_array_values(1);
    }
  }
  expect_end(scanner, header);
}

template <class T, class Visit>
void visit_coordinates(TextScanner& scanner, const FileHeader& header, const Visit& visit) {
  bool has_upper = false;
  bool has_lower = false;
  for (Index count = 0; count < header.entries; ++count) {
    begin_entry(scanner, header, count);
    Triplet<T> entry;
    entry.row = read_position(scanner, "the row", header.rows);
    if (!header.is_vector) entry.column = read_position(scanner, "the column", header.columns);
    entry.value = read_value<T>(scanner, header.field);
    if (!scanner.end_line()) refuse_extra_word(scanner, header);
    scanner.count_entry();
    if (entry.row == entry.column) check_diagonal(scanner, header.symmetry, entry.value);
    has_upper |= entry.row < entry.column;
    has_lower |= entry.row > entry.column;
    visit(entry);
  }
  expect_end(scanner, header);
  if (header.lacks_symmetry && header.rows == header.columns && has_upper != has_lower) {
    scanner.fail_at(1,
                    "the banner lacks the symmetry, and one triangle is stored, so the matrix may be "
                    "triangular or symmetric; add general or symmetric to the banner");
  }
}

}  // namespace

template <Scalar T>
void read_array_entries(TextScanner& scanner, const FileHeader& header, View<T> a) {
  visit_array<T>(scanner, header, [&](const Triplet<T>& entry) { a(entry.row, entry.column) = entry.value; });
  if (header.symmetry != Symmetry::general) fill_upper_triangle(a, header.symmetry);
}

template <Scalar T>
Triplets<T> read_coordinate_entries(TextScanner& scanner, const FileHeader& header) {
  // Memory for the header's count is reserved only after so many entries have really been read. Even then,
  // reserving touches no pages.
  constexpr std::size_t trial_entries = 4096;
  Triplets<T> a{.rows = header.rows, .columns = header.columns, .symmetry = header.symmetry};
  TriangleFolder<T> folder(scanner, header);
  visit_coordinates<T>(scanner, header, [&](const Triplet<T>& entry) {
    if (a.entries.size() == trial_entries) reserve_entries(a.entries, header.entries);
    a.entries.push_back(header.symmetry == Symmetry::general ? entry : folder.fold(entry, a.entries));
  });
  folder.refuse_if_on_both_sides();
  return a;
}

template <Scalar T>
void visit_entries(TextScanner& scanner, const FileHeader& header, const EntryVisitor<T>& visit) {
  if (header.format == FileFormat::array) return visit_array<T>(scanner, header, visit);
  visit_coordinates<T>(scanner, header, visit);
}

#define FELSIC_INSTANTIATE_ENTRIES(T)                                                   \
  template void read_array_entries(TextScanner&, const FileHeader&, View<T>);           \
  template void visit_entries(TextScanner&, const FileHeader&, const EntryVisitor<T>&); \
  template Triplets<T> read_coordinate_entries(TextScanner&, const FileHeader&);
FELSIC_EACH_SCALAR(FELSIC_INSTANTIATE_ENTRIES)

}  // namespace felsic::detail
