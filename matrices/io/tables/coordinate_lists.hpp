// A list of rows, columns and values that has no banner looks like a table of three or four columns. Its
// sizes, its symmetry and the base of its indices would be guesses, so it is refused.
#pragma once

#include <functional>

#include "felsic/types.hpp"

namespace felsic::detail {

bool may_be_coordinate_list(Index rows, Index columns, const std::function<double(Index, Index)>& at);

}  // namespace felsic::detail
