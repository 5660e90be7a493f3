#include "core/host/parallel.hpp"

#include <algorithm>

#include "core/host/thread_pool.hpp"

namespace felsic::detail {

void share_range(Index count, Index item_cost, const std::function<void(Index, Index)>& work) {
  constexpr Index elements_per_thread = Index{1} << 17;
  const Index worthwhile = std::min(count, count * item_cost / elements_per_thread);
  const Index pieces = worthwhile <= 1 ? 1 : std::min<Index>(worthwhile, thread_count());
  if (pieces == 1) return work(0, count);
  run_tasks(pieces, [&](Index piece) { work(count * piece / pieces, count * (piece + 1) / pieces); });
}

}  // namespace felsic::detail
