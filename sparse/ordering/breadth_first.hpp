#pragma once

#include <cstdint>
#include <vector>

#include "core/host/raw_vector.hpp"

namespace felsic::detail {

/// A breadth-first search that can be paused. `neighbours_of(node)` gives a range of nodes.
template <class Neighbours>
class BreadthFirstSearch {
 public:
  BreadthFirstSearch(int nodes, int root, Neighbours neighbours_of)
      : neighbours_of_(neighbours_of), queue_(nodes + 1), is_new_(nodes, 1) {
    start_from(root);
  }

  /// Returns the width of its front, once so many nodes lie behind that. It goes on through other components
  /// when one is exhausted.
  int advance_to(int count) {
    for (visit_until(count); next_ < count; visit_until(count)) {
      while (is_new_[unseen_] == 0) ++unseen_;
      start_from(unseen_);
    }
    return end_ - next_;
  }

  /// The farthest node of the present component, which lies at its rim.
  int last_of_component() {
    visit_until(static_cast<int>(is_new_.size()));
    return queue_[end_ - 1];
  }

 private:
  void start_from(int node) {
    queue_[end_++] = node;
    is_new_[node] = 0;
  }

  /// Stops early at the end of the component. Each neighbour is written to the queue, and kept only if it is
  /// new, which spares an unpredictable branch. The loop works on locals, since a store to `is_new` may alias
  /// any member.
  void visit_until(int count) {
    int* queue = queue_.data();
    std::uint8_t* is_new = is_new_.data();
    int next = next_;
    int end = end_;
    for (; next < count && next < end; ++next) {
      for (const int other : neighbours_of_(queue[next])) {
        queue[end] = other;
        end += is_new[other];
        is_new[other] = 0;
      }
    }
    next_ = next;
    end_ = end;
  }

  Neighbours neighbours_of_;
  RawVector<int> queue_;
  std::vector<std::uint8_t> is_new_;
  int next_ = 0;
  int end_ = 0;
  int unseen_ = 0;
};

}  // namespace felsic::detail
