// The columns that a caller gives among the options: a null space, or a near null space.
#pragma once

#include <string_view>

#include "felsic/options.hpp"

namespace felsic::detail {

/// Copies the columns to the CPU in A's scalar, and makes the option refer to that copy.
template <DoubleScalar T>
Matrix<T> take_columns(AnyColumns& option, std::string_view name);

/// Likewise, and checks them and scales each to about 1, since only their span counts.
template <DoubleScalar T>
Matrix<T> take_near_null_space(AnyColumns& option);

}  // namespace felsic::detail
