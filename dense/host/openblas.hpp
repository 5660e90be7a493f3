#pragma once

#include <cblas.h>

#include <limits>

#include "core/block.hpp"
#include "core/require.hpp"

namespace felsic::detail::host {

inline blasint narrow(Index size) {
  require(size <= std::numeric_limits<blasint>::max(),
          "a size or ld of {} is above the limit of {} on the CPU", size,
          std::numeric_limits<blasint>::max());
  return static_cast<blasint>(size);
}

/// CBLAS takes complex scalars by address.
template <class T>
auto scalar(const T& value) {
  if constexpr (is_complex<T>)
    return &value;
  else
    return value;
}

}  // namespace felsic::detail::host
