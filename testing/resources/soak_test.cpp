// Memory stays flat over ten thousand solves.
#include <malloc.h>

#include "testing/resources/driver.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/failing_new.hpp"

namespace felsic::test {
namespace {

struct Usage {
  /// Of `malloc`, so that C libraries count. 0 under a sanitizer, which has a heap of its own.
  Index heap_bytes;
  Index blocks;
  Index device_bytes;
  /// As a GPU's driver sees it, so that streams and handles count.
  Index free_on_gpu;
};

/// glibc keeps up to seven freed blocks of each small size for a thread, and counts them as in use.
void fill_cache_of_malloc() {
  for (std::size_t bytes = 24; bytes <= 1032; bytes += 16) {
    std::array<void*, 16> blocks{};
    for (void*& block : blocks) block = std::malloc(bytes);
    for (void* block : blocks) std::free(block);
  }
}

Usage usage_of(Device device) {
  const auto free_on_gpu = static_cast<Index>(device.is_gpu() ? device.available_memory() : 0);
  fill_cache_of_malloc();
  const auto heap = mallinfo2();
  return {static_cast<Index>(heap.uordblks + heap.hblkhd), FailingNew::live_blocks(),
          static_cast<Index>(device.backend().bytes_in_use()), free_on_gpu};
}

class Soak : public DeviceTest {
 protected:
  /// Runs the drivers in rotation. `caller_of(k)` gives the caller for the k-th.
  void expect_flat(const Drivers& drivers, const std::function<std::shared_ptr<Caller>(Index)>& caller_of) {
    // The simulated GPU protects its pages anew for each kernel, which is slow.
    const Index wanted = GetParam() == DeviceKind::simulated ? 300 : 10'000;
    Index solves = 0;
    const auto rotate = [&](bool with_slow) {
      for (Index k = 0; k < drivers.size(); ++k) {
        if (drivers[k].kind == Driver::Kind::slow && !with_slow) continue;
        const auto caller = caller_of(k);
        caller->restore_b();
        drivers[k].run(*caller);
        EXPECT_TRUE(drivers[k].answered(*caller)) << "in solve " << solves;
        ++solves;
      }
    };
    for (int warm_up = 0; warm_up < 3; ++warm_up) rotate(true);
    const Usage before = usage_of(device());
    solves = 0;
    for (Index round = 0; solves < wanted && !HasFailure(); ++round) rotate(round % 20 == 0);
    const Usage after = usage_of(device());
    std::printf(
        "%td solves on the %s: heap %td -> %td bytes, blocks %td -> %td, device %td -> %td bytes, "
        "free on the GPU %td -> %td\n",
        solves, device().name().c_str(), before.heap_bytes, after.heap_bytes, before.blocks, after.blocks,
        before.device_bytes, after.device_bytes, before.free_on_gpu, after.free_on_gpu);
    EXPECT_EQ(after.device_bytes, before.device_bytes);
    EXPECT_LE(after.blocks, before.blocks);
    EXPECT_GE(after.free_on_gpu, before.free_on_gpu);
    // A live block may have slack, which depends on where it was found.
    EXPECT_LE(after.heap_bytes, before.heap_bytes + 4096);
  }
};
FELSIC_ON_EVERY_DEVICE(Soak);

TEST_P(Soak, WithTheSameSolversAndQueues) {
  const Drivers drivers(device());
  std::vector<std::shared_ptr<Caller>> callers;
  for (const Driver& driver : drivers) callers.push_back(std::make_shared<Caller>(*driver.problem, device()));
  expect_flat(drivers, [&](Index k) { return callers[k]; });
}

TEST_P(Soak, WithANewSolverAndQueueEachTime) {
  const Drivers drivers(device());
  expect_flat(drivers, [&](Index k) { return std::make_shared<Caller>(*drivers[k].problem, device()); });
}

}  // namespace
}  // namespace felsic::test
