#pragma once

#include <utility>

#include "dense/host/long_calls.hpp"

namespace felsic::test {

/// While it lives, the CPU's kernels halve every call down to `uncut_size`, as they otherwise do only for
/// matrices of many thousands of rows.
class ScopedShortCalls {
 public:
  explicit ScopedShortCalls(Index uncut_size)
      : saved_(std::exchange(detail::call_limits(), {.multiplications = 100, .uncut_size = uncut_size})) {}
  ScopedShortCalls(const ScopedShortCalls&) = delete;
  ScopedShortCalls& operator=(const ScopedShortCalls&) = delete;
  ~ScopedShortCalls() { detail::call_limits() = saved_; }

 private:
  detail::CallLimits saved_;
};

}  // namespace felsic::test
