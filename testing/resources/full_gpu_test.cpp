// Takes all of a GPU's memory and gives it back in steps, so nothing else may use the GPU meanwhile.
#include <algorithm>
#include <bit>
#include <set>

#include "core/stopwatch.hpp"
#include "testing/resources/attempt.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr std::size_t gpu_grain = 2 << 20;

/// Large enough for the threaded upload, the side stream and the split products.
constexpr Sizes large_sizes{2304, {.points = {18, 18, 18}}, {.points = {60, 60, 60}, .shift = 4}, 4000};

/// Holds a device's memory in blocks that grow, so that the first steps are fine and the last free plenty.
class Ballast {
 public:
  /// `grain` is the least that the device's allocator takes from its memory.
  Ballast(Device device, std::size_t grain) : backend_(&device.backend()), grain_(grain) {}

  /// Takes all that is free.
  void fill() {
    std::vector<detail::Allocation> taken;
    const auto take = [&](std::size_t bytes) {
      void* block = backend_->try_allocate(bytes);
      if (block != nullptr) taken.emplace_back(block, detail::Release{backend_, bytes});
      return block != nullptr;
    };
    for (std::size_t grains = 0, step = 1; take(step * grain_); step = 1 + grains / 5) grains += step;
    for (std::size_t bytes = std::bit_floor(backend_->available_memory() | grain_); bytes >= 256;) {
      if (!take(bytes)) bytes /= 2;
    }
    std::ranges::move(taken, std::back_inserter(blocks_));
    std::ranges::sort(blocks_, std::greater(), size_of);
  }

  /// Releases the smallest blocks: a grain's worth, or a fifth of what is free. False if none was left.
  bool release_step() {
    if (blocks_.empty()) return false;
    const std::size_t wanted = std::max(grain_, backend_->available_memory() / 5);
    for (std::size_t released = 0; released < wanted && !blocks_.empty(); blocks_.pop_back())
      released += size_of(blocks_.back());
    return true;
  }

 private:
  static std::size_t size_of(const detail::Allocation& block) { return block.get_deleter().bytes; }

  detail::Backend* backend_;
  std::size_t grain_;
  std::vector<detail::Allocation> blocks_;
};

class FullGpu : public DeviceTest {
 protected:
  /// Returns whether the driver answered. Prints each kind of refusal once.
  bool try_once(const Driver& driver, Caller& caller) {
    const double free = static_cast<double>(caller.device.available_memory()) / mebibyte;
    const std::exception_ptr thrown = attempt(driver, caller);
    const std::string printed = QuietStderr::take();
    EXPECT_TRUE(ended_cleanly(driver, caller, thrown)) << "with " << free << " MiB free. " << printed;
    try {
      if (thrown != nullptr) std::rethrow_exception(thrown);
      note("%6.1f s, %9.3f MiB free: %s answered\n", free, driver.name);
    } catch (const Error& error) {
      ++refusals;
      std::string kind = error.what();
      std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
      if (kinds_.insert(kind).second)
        note("%6.1f s, %9.3f MiB free: %s\n", free, driver.name + ": " + error.what());
    } catch (...) {
      ADD_FAILURE() << driver.name << " threw no Error, with " << free << " MiB free";
    }
    return thrown == nullptr;
  }

  /// All drivers try at each step, each time anew. So handles, streams and kernels are first made in want.
  void start_cold(const Drivers& drivers, Device gpu, Ballast& ballast) {
    std::vector<const Driver*> waiting;
    for (const Driver& driver : drivers) waiting.push_back(&driver);
    ballast.fill();
    do {
      std::erase_if(waiting, [&](const Driver* driver) {
        const std::size_t before = gpu.backend().bytes_in_use();
        bool answered = false;
        {
          Caller caller(*driver->problem, gpu);
          answered = try_once(*driver, caller);
        }
        EXPECT_EQ(gpu.backend().bytes_in_use(), before) << driver->name << " leaks";
        return answered;
      });
    } while (!waiting.empty() && ballast.release_step());
    for (const Driver* driver : waiting) ADD_FAILURE() << driver->name << " never answered";
  }

  /// Each driver in turn tries at each step, with the queue and the solver that have just failed.
  void recover(const Drivers& drivers, Device gpu, Ballast& ballast) {
    for (const Driver& driver : drivers) {
      const Index earlier = refusals;
      const std::size_t checksum = driver.problem->checksum();
      Caller caller(*driver.problem, gpu);
      ballast.fill();
      while (!try_once(driver, caller))
        ASSERT_TRUE(ballast.release_step()) << driver.name << " never answered";
      EXPECT_GT(refusals, earlier) << driver.name << " needed no memory";
      EXPECT_EQ(driver.problem->checksum(), checksum) << driver.name;
    }
  }

  Index refusals = 0;

 private:
  void note(const char* format, double free, const std::string& what) const {
    if (GetParam() != DeviceKind::gpu) return;
    std::printf(format, watch_.seconds(), free, what.c_str());
    std::fflush(stdout);
  }

  QuietStderr stderr_;
  detail::Stopwatch watch_;
  std::set<std::string> kinds_;
};
FELSIC_ON_DEVICES(FullGpu, DeviceKind::simulated, DeviceKind::gpu);

TEST_P(FullGpu, GivesARightAnswerOrACleanErrorAtEachStep) {
  const bool real = GetParam() == DeviceKind::gpu;
  SimulatedGpu small(2 << 20);
  const Device gpu = real ? device() : small.device();
  {
    const Drivers drivers(gpu, real ? large_sizes : small_sizes);
    Ballast ballast(gpu, real ? gpu_grain : 2 << 10);
    start_cold(drivers, gpu, ballast);
    std::printf("%td refusals from a cold start, in %td drivers\n", std::exchange(refusals, 0),
                drivers.size());
    recover(drivers, gpu, ballast);
    std::printf("%td refusals before they recovered\n", refusals);
  }
  EXPECT_EQ(gpu.backend().bytes_in_use(), 0);
}

using FullGpuChoice = DeviceTest;
FELSIC_ON_DEVICES(FullGpuChoice, DeviceKind::gpu);

TEST_P(FullGpuChoice, IsTheCpuOnlyWhileTheGpuIsFull) {
  const Shared dense = problem_of(benign(large_sizes.dense_order, large_sizes.dense_order));
  const Shared sparse = problem_of(on_grid({.points = {40, 40, 40}, .drift = 1}));
  const auto expect_solved_on = [&](Device expected) {
    for (const Shared& problem : {dense, sparse}) {
      const auto [x, report] =
          problem->sparse ? solve(*problem->sparse, problem->b) : solve<double>(problem->dense, problem->b);
      EXPECT_TRUE(report.solved() && report.device == expected) << report.reason << report.device_reason;
      EXPECT_LE(problem->misfit(x, problem->b), 1e-13);
    }
  };
  {
    Ballast ballast(device(), gpu_grain);
    ballast.fill();
    expect_solved_on(Device::cpu());
  }
  expect_solved_on(device());
}

}  // namespace
}  // namespace felsic::test
