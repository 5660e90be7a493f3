// Harwell-Boeing files, and Rutherford-Boeing's, which differ only in the header's counts and its case.
#pragma once

#include <string>
#include <vector>

#include "matrices/io/file_choice.hpp"
#include "matrices/io/loaded_matrix.hpp"
#include "matrices/io/text_scanner.hpp"

namespace felsic::detail {

/// .rb, .hb, and each type of assembled matrix that a header can name, as in .rua. All are in lower case.
std::vector<std::string> harwell_boeing_extensions();

bool is_harwell_boeing(ByteSource& bytes);

/// From the start of the file. Its matrices are named A, b, guess and x.
FileContents read_harwell_boeing(TextScanner& scanner, const Wanted& wanted);

}  // namespace felsic::detail
