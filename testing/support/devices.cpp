#include "testing/support/devices.hpp"

#include <malloc.h>

#include <cstdlib>
#include <limits>
#include <ostream>
#include <string_view>
#include <utility>

#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

bool gpu_is_demanded() {
  const char* value = std::getenv("FELSIC_TEST_GPU");
  return value != nullptr && std::string_view(value) == "1";
}

/// The judges of large matrices make many temporaries, and fresh pages for each cost more than the
/// arithmetic.
void reuse_freed_memory() {
  mallopt(M_MMAP_MAX, 0);
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
}

}  // namespace

std::ostream& operator<<(std::ostream& out, DeviceKind kind) {
  switch (kind) {
    case DeviceKind::cpu: return out << "cpu";
    case DeviceKind::simulated: return out << "simulated";
    case DeviceKind::gpu: break;
  }
  return out << "gpu";
}

void DeviceTest::SetUp() {
  if (GetParam() == DeviceKind::simulated) {
    static SimulatedGpu shared;
    device_ = shared.device();
  }
  if (GetParam() == DeviceKind::gpu) {
    try {
      device_ = Device::gpu();
    } catch (const Error& error) {
      if (gpu_is_demanded()) FAIL() << "FELSIC_TEST_GPU is 1, but " << error.what();
      GTEST_SKIP() << error.what();
    }
    reuse_freed_memory();
  }
  bytes_before_ = device_.backend().bytes_in_use();
}

void DeviceTest::TearDown() {
  EXPECT_EQ(device_.backend().bytes_in_use(), bytes_before_) << "memory was leaked";
  if (GetParam() == DeviceKind::simulated) {
    EXPECT_EQ(simulated().take_overruns(), 0) << "a kernel wrote outside its arrays";
  }
}

void DeviceTest::for_each_schedule(const std::function<void()>& work) const {
  if (GetParam() == DeviceKind::simulated) {
    simulated().for_each_schedule(work);
  } else {
    work();
    work();
  }
}

void for_each_panel_kind(Device device, const std::function<void()>& work) {
  using enum detail::PanelKind;
  const ScopedTuning tuning(device);
  for (const auto& [kind, name] :
       {std::pair{fastest, "fastest"}, {portable, "portable"}, {column, "column"}}) {
    SCOPED_TRACE(::testing::Message() << name << " panel");
    tuning->panel_kind = kind;
    work();
  }
}

}  // namespace felsic::test
