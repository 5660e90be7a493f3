#pragma once

#include "felsic/matrix.hpp"

namespace felsic::detail {

class TextScanner;

/// A table of real numbers between blanks or commas, from the first word of a file to its end.
/// It is expected to have `rows` rows: more are refused, and one line of `rows` numbers is taken as a column.
Matrix<double> read_plain_rows(TextScanner& scanner, Index rows);

}  // namespace felsic::detail
