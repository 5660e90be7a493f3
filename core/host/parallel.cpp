#include "core/host/parallel.hpp"

#include <cblas.h>

#include <algorithm>
#include <system_error>
#include <thread>
#include <vector>

namespace felsic::detail {

// Threads are started for each call: an OpenMP team would spin against OpenBLAS's own, and hang after a fork.
void parallel_for(Index count, Index item_cost, const std::function<void(Index, Index)>& work) {
  constexpr Index elements_per_thread = Index{1} << 18;
  const Index worthwhile = std::min(count, count * item_cost / elements_per_thread);
  const Index pieces = std::clamp<Index>(worthwhile, 1, openblas_get_num_threads());
  std::vector<std::jthread> threads;
  Index begin = 0;
  try {
    for (Index piece = 1; piece < pieces; ++piece) {
      const Index end = count * piece / pieces;
      threads.emplace_back(std::cref(work), begin, end);
      begin = end;
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch): this thread then does the rest
  }
  work(begin, count);
}

}  // namespace felsic::detail
