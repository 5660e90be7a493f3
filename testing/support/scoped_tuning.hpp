#pragma once

#include <utility>

#include "core/backend.hpp"
#include "felsic/device.hpp"

namespace felsic::test {

/// Changes a device's tuning until the end of the scope: `ScopedTuning tuning(device); tuning->lu_block = 8;`
class ScopedTuning {
 public:
  explicit ScopedTuning(Device device) : ScopedTuning(device, device.backend().tuning) {}
  ScopedTuning(Device device, detail::Tuning tuning)
      : current_(&device.backend().tuning), saved_(std::exchange(*current_, tuning)) {}
  ScopedTuning(const ScopedTuning&) = delete;
  ScopedTuning& operator=(const ScopedTuning&) = delete;
  ~ScopedTuning() { *current_ = saved_; }

  detail::Tuning* operator->() const { return current_; }

 private:
  detail::Tuning* current_;
  detail::Tuning saved_;
};

}  // namespace felsic::test
