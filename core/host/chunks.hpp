// Parallel loops whose pieces depend on the size of the work alone, so that results which depend on the
// pieces are the same on any number of threads.
#pragma once

#include <algorithm>
#include <vector>

#include "core/block.hpp"
#include "core/host/thread_pool.hpp"

namespace felsic::detail {

/// Consecutive pieces of [0, size), each of them a task.
class Chunks {
 public:
  /// `work` is about the number of elements that a loop over all the items touches.
  Chunks(int size, Index work)
      : size_(size), count_(static_cast<int>(std::clamp<Index>(work / least_work, 1, most_chunks))) {}

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int begin(int chunk) const { return static_cast<int>(Index{size_} * chunk / count_); }

  /// Calls `work(chunk, begin, end)` for each.
  template <class Work>
  void each(const Work& work) const {
    if (count_ == 1) return work(0, 0, size_);
    run_tasks(count_, [&](Index k) {
      const int chunk = static_cast<int>(k);
      work(chunk, begin(chunk), begin(chunk + 1));
    });
  }

  /// Calls `work(item)` for each item.
  template <class Work>
  void each_item(const Work& work) const {
    each([&](int /*chunk*/, int begin, int end) {
      for (int item = begin; item < end; ++item) work(item);
    });
  }

  /// The sums of `measure(begin, end)` over the chunks before each, and lastly over all.
  template <class Measure>
  auto prefix_sums(const Measure& measure) const {
    std::vector<decltype(measure(0, 0))> sums(count_ + 1);
    each([&](int chunk, int begin, int end) { sums[chunk + 1] = measure(begin, end); });
    for (int chunk = 0; chunk < count_; ++chunk) sums[chunk + 1] += sums[chunk];
    return sums;
  }

 private:
  static constexpr Index least_work = Index{1} << 16;
  static constexpr Index most_chunks = 32;

  int size_;
  int count_;
};

}  // namespace felsic::detail
