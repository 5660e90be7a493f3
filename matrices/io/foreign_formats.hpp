// Files that Felsic does not read, recognized so that the refusal can say what they are.
#pragma once

#include "matrices/io/bytes/input_file.hpp"

namespace felsic::detail {

/// Throws if the file begins as such a format does, or has a zero byte near its start.
void refuse_if_foreign(InputFile& file);

}  // namespace felsic::detail
