#pragma once

#include <span>

#include "sparse/multifrontal/schedule.hpp"

namespace felsic::detail::host {

/// Assembles and factors every front of these branches, whose `factors` hold the entries of A.
template <class T>
void factor_branches(const Fronts<T>& fronts, std::span<const Schedule::Branch> branches,
                     FrontRecords records);

}  // namespace felsic::detail::host
