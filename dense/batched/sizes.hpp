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
  const Index distinct = a.on_device() == nullptr && b.on_device() == nullptr ? 1 : count;
  for (Index k = 0; k < distinct; ++k) {
    if (!test(size_at(a, k), size_at(b, k))) return k;
  }
  return std::nullopt;
}

}  // namespace felsic::detail
