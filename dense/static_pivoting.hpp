#pragma once

#include "core/number.hpp"

namespace felsic::detail {

/// Static pivoting (Li and Demmel, 1998). Returns whether the pivot was replaced.
template <class T>
FELSIC_INLINE bool raise_to_floor(T& pivot, Real<T> floor) {
  if (!(taxicab(pivot) < floor)) return false;
  pivot = T(real_part(pivot) < 0 ? -floor : floor);
  return true;
}

}  // namespace felsic::detail
