// Tables of numbers, as spreadsheets, pandas, R, NumPy, Octave and Fortran save them.
#pragma once

#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"
#include "matrices/io/matrix_writer.hpp"
#include "matrices/io/text_scanner.hpp"

namespace felsic::detail {

/// From the first word of a file that has no banner.
FileContents read_table(TextScanner& scanner, const Wanted& wanted);

template <Scalar T>
void append_table(OutputFile& file, View<const T> a, char separator, const MatrixNotes& notes);

}  // namespace felsic::detail
