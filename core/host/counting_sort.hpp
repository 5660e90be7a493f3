#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace felsic::detail {

/// A stable sort by a key that is not negative, largest first. It takes linear time if no key is much more
/// than the number of items.
template <class Key>
void sort_falling(std::span<int> items, const Key& key_of) {
  int largest = 0;
  for (const int item : items) largest = std::max(largest, key_of(item));
  if (largest / 4 >= std::ssize(items)) {
    std::ranges::stable_sort(items, std::greater(), key_of);
    return;
  }
  std::vector<int> next(largest + 1);
  for (const int item : items) ++next[largest - key_of(item)];
  std::exclusive_scan(next.begin(), next.end(), next.begin(), 0);
  for (const int item : std::vector(items.begin(), items.end())) items[next[largest - key_of(item)]++] = item;
}

}  // namespace felsic::detail
