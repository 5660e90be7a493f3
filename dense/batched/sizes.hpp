#pragma once

#include <optional>

#include "felsic/batched.hpp"

namespace felsic::detail {

/// Whether the host can read them.
inline bool is_known(const BatchSizes& sizes) {
  return sizes.on_device() == nullptr || !sizes.on_host().empty();
}

/// Of matrix k. They must be known.
inline Index size_at(const BatchSizes& sizes, Index k) {
  return sizes.on_device() == nullptr ? sizes.most() : sizes.on_host()[k];
}

/// The first of `count` matrices whose two sizes fail the test. Sizes that are not known pass.
template <class Test>
std::optional<Index> first_to_fail(const BatchSizes& a, const BatchSizes& b, Index count, const Test& test) {
  if (!is_known(a) || !is_known(b)) return std::nullopt;
  const std::span<const int> each_a = a.on_host();
  const std::span<const int> each_b = b.on_host();
  const Index distinct = each_a.empty() && each_b.empty() ? 1 : count;
  for (Index k = 0; k < distinct; ++k) {
    if (!test(each_a.empty() ? a.most() : each_a[k], each_b.empty() ? b.most() : each_b[k])) return k;
  }
  return std::nullopt;
}

}  // namespace felsic::detail
