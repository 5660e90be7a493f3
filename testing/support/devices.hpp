// One suite serves every back end:
//
//   using Getrf = DeviceTest;
//   FELSIC_ON_EVERY_DEVICE(Getrf);
//   TEST_P(Getrf, Factors) { ... device() ... }
//
// The cases are named Getrf.Factors/cpu, /simulated and /gpu. Those for a missing GPU are skipped, or fail
// if FELSIC_TEST_GPU=1. Suites too big for a sanitizer have `Large` in their names.
#pragma once

#include <gtest/gtest.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <iosfwd>

#include "felsic/device.hpp"
#include "testing/support/simulated_gpu.hpp"

namespace felsic::test {

enum class DeviceKind : std::uint8_t { cpu, simulated, gpu };
std::ostream& operator<<(std::ostream& out, DeviceKind kind);

/// Also fails a test that leaks the device's memory, or writes beside a block of the simulated GPU's.
class DeviceTest : public ::testing::TestWithParam<DeviceKind> {
 protected:
  void SetUp() override;
  void TearDown() override;

  [[nodiscard]] Device device() const { return device_; }
  /// Only in suites that run on the simulated GPU alone.
  [[nodiscard]] SimulatedGpu& simulated() const { return dynamic_cast<SimulatedGpu&>(device_.backend()); }
  /// Calls `work` under each of the simulated GPU's schedules, or twice on another device.
  void for_each_schedule(const std::function<void()>& work) const;

 private:
  Device device_ = Device::cpu();
  std::size_t bytes_before_ = 0;
};

/// Calls `work` with each of the GPU's panel kernels forced. The host has only one.
void for_each_panel_kind(Device device, const std::function<void()>& work);

}  // namespace felsic::test

#define FELSIC_ON_DEVICES(Suite, ...) \
  INSTANTIATE_TEST_SUITE_P(, Suite, ::testing::Values(__VA_ARGS__), ::testing::PrintToStringParamName())
#define FELSIC_ON_EVERY_DEVICE(Suite) \
  FELSIC_ON_DEVICES(Suite, DeviceKind::cpu, DeviceKind::simulated, DeviceKind::gpu)
