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

/// While it lives, the smallest matrices get several levels of multigrid, and get them unasked.
class EagerMultigrid {
 public:
  explicit EagerMultigrid(Device device) : on_host_(Device::cpu()), on_device_(device) {
    on_host_->multigrid_flops_per_entry = 0;
    on_device_->multigrid_flops_per_entry = 0;
    on_device_->multigrid_from_entries = 0;
    on_device_->coarsest_order = 4;
  }

 private:
  ScopedTuning on_host_;
  ScopedTuning on_device_;
};

}  // namespace felsic::test
