#pragma once

#include <cstddef>

#include "core/backend.hpp"
#include "felsic/device.hpp"

namespace felsic::bench {

/// The most memory that a device has held beyond what it held at the start. One meter runs at a time.
class MemoryMeter {
 public:
  explicit MemoryMeter(Device device) : backend_(&device.backend()), start_(backend_->bytes_in_use()) {
    backend_->take_peak_bytes();
  }

  std::size_t take_peak() { return backend_->take_peak_bytes() - start_; }

 private:
  detail::Backend* backend_;
  std::size_t start_;
};

}  // namespace felsic::bench
