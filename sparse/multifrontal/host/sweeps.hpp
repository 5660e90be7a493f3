#pragma once

#include "sparse/multifrontal/host/subtrees.hpp"

namespace felsic::detail::host {

/// The elements that must follow the factors, and be zero, since a sweep reads whole cache lines.
inline constexpr Index overread_elements = 16;

/// The elements in each row of the vectors that hold so many right-hand sides: 1, 2, or whole cache lines.
template <class T>
Index sweep_lanes(Index columns) {
  return columns <= 2 ? columns : round_up(columns, 64 / sizeof(T));
}

/// One half of a solve on the CPU. Of the sweep's vectors it uses only x, in place. That is stored by rows
/// with no gaps, and has `Subtrees::rows` rows of `sweep_lanes` elements.
template <class T>
void sweep_subtrees(const Sweep<T>& sweep, const Subtrees& subtrees);

}  // namespace felsic::detail::host
