#pragma once

#include <functional>

#include "felsic/types.hpp"

namespace felsic::detail {

/// Calls `work(begin, end)` on pieces of [0, count), on as many threads as the BLAS uses, if the work pays
/// for them. `item_cost` is about the number of matrix elements that one item touches. Any piece may throw.
void parallel_for(Index count, Index item_cost, const std::function<void(Index, Index)>& work);

}  // namespace felsic::detail
