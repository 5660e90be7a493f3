// The simulated GPU must catch the faults that it exists to catch.
#include "testing/support/simulated_gpu.hpp"

#include <cmath>
#include <set>

#include "core/host/host_stream.hpp"
#include "testing/support/assertions.hpp"

namespace felsic::test {
namespace {

struct Waits {
  bool before_reading;
  bool before_overwriting;
};

/// One queue writes 1 and later 2; another reads in between. Returns what it read under each schedule.
std::set<int> values_read(Waits waits) {
  SimulatedGpu gpu;
  std::set<int> seen;
  gpu.for_each_schedule([&] {
    const Vector<int> memory(2, gpu.device());
    const View<int> cells = memory;
    const Queue writer(gpu.device());
    const Queue reader(gpu.device());
    detail::run_on_host(writer.stream(), [cells] { cells[0] = 1; });
    if (waits.before_reading) reader.wait(writer);
    detail::run_on_host(reader.stream(), [cells] { cells[1] = cells[0]; });
    if (waits.before_overwriting) writer.wait(reader);
    detail::run_on_host(writer.stream(), [cells] { cells[0] = 2; });
    reader.synchronize();
    seen.insert(memory.to(Device::cpu())[1]);
  });
  return seen;
}

TEST(SimulatedGpu, ACorrectProgramHasOneResult) {
  EXPECT_EQ(values_read({.before_reading = true, .before_overwriting = true}), std::set{1});
}

TEST(SimulatedGpu, ExposesAReadThatComesTooSoon) {
  EXPECT_TRUE(values_read({.before_reading = false, .before_overwriting = true}).contains(0));
}

TEST(SimulatedGpu, ExposesAWriteThatComesTooSoon) {
  EXPECT_TRUE(values_read({.before_reading = true, .before_overwriting = false}).contains(2));
}

TEST(SimulatedGpu, DefersWorkUntilMemoryIsReleased) {
  SimulatedGpu gpu;
  bool ran = false;
  {
    const Vector<int> memory(1, gpu.device());
    detail::run_on_host(Queue(gpu.device()).stream(), [&] { ran = true; });
    EXPECT_FALSE(ran);
  }
  EXPECT_TRUE(ran);
}

TEST(SimulatedGpu, FreshMemoryHoldsNan) {
  SimulatedGpu gpu;
  EXPECT_TRUE(std::isnan(Matrix<double>::uninitialized(1, 1, gpu.device()).to(Device::cpu())[0]));
}

TEST(SimulatedGpu, NoticesAWriteBesideABlock) {
  SimulatedGpu gpu;
  for (const Index index : {-1, 0, 2, 3}) {
    {
      const Vector<int> memory(3, gpu.device());
      detail::run_on_host(Queue(gpu.device()).stream(), [cell = memory.data() + index] { *cell = 0; });
    }
    EXPECT_EQ(gpu.take_overruns(), index < 0 || index > 2 ? 1 : 0) << index;
  }
}

TEST(SimulatedGpu, FailsTheChosenAllocationOnly) {
  SimulatedGpu gpu;
  const auto allocate = [&] { (void)Vector<int>(1, gpu.device()); };
  gpu.fail_allocation_after(1);
  allocate();
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "simulated GPU", allocate));
  allocate();
  EXPECT_TRUE(gpu.take_allocation_failure());
  EXPECT_EQ(gpu.bytes_in_use(), 0);
}

TEST(SimulatedGpu, ReusesReleasedMemoryAndRunsOut) {
  constexpr Index bytes = 1 << 16;
  SimulatedGpu gpu(bytes);
  const auto take_half = [&] { return Vector<std::byte>(bytes / 2, gpu.device()); };
  (void)take_half();
  const auto held = take_half();
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "32.0 KiB", take_half));
}

TEST(SimulatedGpuDeathTest, TheHostCannotReachItsMemory) {
  // OpenBLAS has started threads, after which a bare fork is not safe.
  ::testing::GTEST_FLAG(death_test_style) = "threadsafe";
  SimulatedGpu gpu;
  const Vector<int> memory(1, gpu.device());
  EXPECT_DEATH(*static_cast<volatile int*>(memory.data()) = 1, "");
}

}  // namespace
}  // namespace felsic::test
