#pragma once

#include "core/export.hpp"

namespace felsic::detail {

/// While one lives, a `fork` on another thread waits. Hold it around a call that uses OpenBLAS's threads,
/// since OpenBLAS ends those before a fork, and the call would then never return. Nothing that could wait for
/// the forking thread, such as a callback, may run under it.
class FELSIC_EXPORT ForkGuard {
 public:
  ForkGuard();
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard();
};

/// Calls `function` under a `ForkGuard`.
template <class Function>
auto guarded_from_fork(const Function& function) {
  const ForkGuard guard;
  return function();
}

}  // namespace felsic::detail
