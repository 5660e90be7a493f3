#pragma once

#include <string_view>

namespace felsic::test {

/// Reads `bytes` as a file in every way there is, and returns whether they are a matrix or a table.
/// Throws `std::logic_error` if the readings disagree, and lets out any exception that is no `felsic::Error`.
bool check_file_properties(std::string_view bytes);

}  // namespace felsic::test
