// Numbers in the fixed columns of a Fortran format.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "matrices/io/text_scanner.hpp"

namespace felsic::detail {

/// A format of one repeated field, such as (16I5), (1P3D24.15) or (4(1X,E19.12)).
struct FortranFormat {
  Index per_line = 1;
  Index width = 0;
  Index decimals = 0;
  /// The k of kP, by whose power of ten a number that has no exponent is divided.
  Index scale = 0;
};

/// The formats in brackets on the scanner's line, in order.
std::vector<FortranFormat> read_formats(const TextScanner& scanner);

/// One READ statement, which begins on a new line. Fields may run together, or be parted by blanks at places
/// other than the format's, as programs in C and Python write them.
class FortranFields {
 public:
  /// `what` names the numbers in messages. A line may be short after each `run` of them.
  FortranFields(TextScanner& scanner, const FortranFormat& format, const char* what, Index run)
      : scanner_(&scanner), format_(format), what_(what), run_(run) {}

  Index whole_number();
  double real_number();

 private:
  std::string_view next_field();
  bool split_at_blanks(std::string_view line);
  void split_at_columns(std::string_view line, Index wanted);

  TextScanner* scanner_;
  FortranFormat format_;
  const char* what_;
  Index run_;
  Index count_ = 0;
  std::vector<std::string_view> fields_;
  std::size_t next_ = 0;
  std::string spelling_;
};

}  // namespace felsic::detail
