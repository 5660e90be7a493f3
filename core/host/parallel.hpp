#pragma once

#include <functional>

#include "core/export.hpp"
#include "felsic/types.hpp"

namespace felsic::detail {

FELSIC_EXPORT void share_range(Index count, Index item_cost, const std::function<void(Index, Index)>& work);

/// Calls `work(begin, end)` on pieces of [0, count), on up to as many threads as the BLAS uses, and fewer if
/// there is little work. `item_cost` is about the number of matrix elements that one item touches. An
/// exception from any piece is rethrown to the caller.
template <class Work>
void parallel_for(Index count, Index item_cost, const Work& work) {
  // A `std::function` would allocate memory for a copy, and needs none for a reference.
  share_range(count, item_cost, std::cref(work));
}

}  // namespace felsic::detail
