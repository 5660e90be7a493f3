// What one cell of a table holds.
#pragma once

#include <complex>
#include <cstdint>
#include <string>
#include <string_view>

namespace felsic::detail {

enum class CellKind : std::uint8_t {
  empty,
  number,
  /// Text that may be a label: it begins with a letter, has no digit, or is a date.
  word,
  /// Other text with letters, such as "2024 loads", which may be a title.
  phrase,
  /// A stand-in for a number, such as NA or #DIV/0!.
  missing,
  /// Probably a number gone wrong.
  other
};

struct Cell {
  CellKind kind = CellKind::empty;
  std::complex<double> value{};
  bool is_complex = false;
  /// It is complex as Fortran means (1,500), and real as an accountant does.
  bool may_be_negative = false;
  /// It has nothing but digits after its sign.
  bool is_plain_integer = false;
  /// It begins as 05 and 000 do, which suggests a piece of a longer number.
  bool is_padded = false;
  bool has_decimal_mark = false;
  /// What groups its thousands: a comma, a point, a blank, or 0 for any other mark or none.
  char group_mark = 0;
};

/// `decimal_mark` is a point or a comma, and the other may group thousands.
Cell read_cell(std::string_view text, char decimal_mark);

/// #N/A, #DIV/0! and the like, in any language.
bool is_spreadsheet_error(std::string_view text);

/// The cause for refusing a cell that should have been a number.
std::string why_no_number(std::string_view text, CellKind kind);

}  // namespace felsic::detail
