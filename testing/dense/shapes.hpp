#pragma once

#include <array>
#include <functional>

#include "testing/support/devices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {

/// LAPACK's.
inline constexpr std::array<Index, 7> small_sizes{0, 1, 2, 3, 5, 10, 50};
inline constexpr std::array<Index, 10> sizes_around_blocks{15, 16, 17, 31, 32, 33, 63, 64, 65, 129};

/// Calls `work` with the device's own blocks, with tiny ones, and with ones that do not divide each other.
inline void for_each_blocking(Device device, const std::function<void()>& work) {
  work();
  const ScopedTuning tuning(device, with_tiny_blocks(device.backend().tuning));
  {
    SCOPED_TRACE("tiny blocks");
    tuning->lu_block = tuning->cholesky_block = tuning->qr_block = 8;
    work();
  }
  SCOPED_TRACE("uneven blocks");
  tuning->lu_block = tuning->cholesky_block = tuning->qr_block = 13;
  tuning->lu_panel = tuning->cholesky_panel = tuning->qr_panel = 3;
  tuning->triangle_block = 5;
  work();
}

}  // namespace felsic::test
