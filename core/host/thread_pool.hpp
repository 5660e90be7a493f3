#pragma once

#include <functional>

#include "core/export.hpp"
#include "felsic/types.hpp"

namespace felsic::detail {

/// How many threads work together, the caller's included. It is as many as the BLAS uses.
FELSIC_EXPORT int thread_count();

/// Calls `task(k)` for each k in [0, count), on this thread and the pool's, and returns when all are done.
/// Tasks start in rising order, and may run tasks of their own. After an exception no more are started, and
/// that of the lowest k is rethrown.
FELSIC_EXPORT void run_tasks(Index count, const std::function<void(Index)>& task);

}  // namespace felsic::detail
