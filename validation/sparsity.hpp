#pragma once

#include <string>
#include <vector>

#include "validation/entries.hpp"

namespace felsic::detail::validation {

/// A's pattern in at most `side` × `side` cells. Each string is a row of them, with '#' for one that holds a
/// nonzero and ' ' for the others.
template <DoubleScalar T>
std::vector<std::string> sparsity(const Entries<T>& a, Index side);

}  // namespace felsic::detail::validation
