// Each allocation of each driver fails in turn.
#include <SuiteSparse_config.h>

#include <cstring>
#include <filesystem>
#include <set>

#include "testing/resources/attempt.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/failing_new.hpp"

namespace felsic::test {
namespace {

/// While it lives, SuiteSparse's allocations fail and are counted as those of `operator new` are.
class SuiteSparseOnNew {
 public:
  SuiteSparseOnNew() { hook(try_allocate, allocate_zeros, FailingNew::reallocate, release); }
  SuiteSparseOnNew(const SuiteSparseOnNew&) = delete;
  SuiteSparseOnNew& operator=(const SuiteSparseOnNew&) = delete;
  ~SuiteSparseOnNew() { hook(std::malloc, std::calloc, std::realloc, std::free); }

 private:
  static void* try_allocate(std::size_t bytes) { return operator new(bytes, std::nothrow); }
  static void release(void* block) { operator delete(block); }
  static void* allocate_zeros(std::size_t count, std::size_t size) {
    void* block = try_allocate(count * size);
    return block != nullptr ? std::memset(block, 0, count * size) : nullptr;
  }

  static void hook(void* (*allocate)(std::size_t), void* (*zeros)(std::size_t, std::size_t),
                   void* (*resize)(void*, std::size_t), void (*free)(void*)) {
#if SUITESPARSE_MAIN_VERSION >= 7
    SuiteSparse_config_malloc_func_set(allocate);
    SuiteSparse_config_calloc_func_set(zeros);
    SuiteSparse_config_realloc_func_set(resize);
    SuiteSparse_config_free_func_set(free);
#else
    SuiteSparse_config.malloc_func = allocate;
    SuiteSparse_config.calloc_func = zeros;
    SuiteSparse_config.realloc_func = resize;
    SuiteSparse_config.free_func = free;
#endif
  }
};

/// Blocks of the CPU's, bytes of the device's, and open files.
std::array<Index, 3> holdings(Device device) {
  // The simulated GPU runs its last work when memory is released, and drops old streams when it makes one.
  (void)Vector<int>(1, device);
  (void)Queue(device);
  const Index files = std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
  return {FailingNew::live_blocks(), static_cast<Index>(device.backend().bytes_in_use()), files};
}

/// Whether to try even those allocations that only repeat an earlier one, which takes minutes.
bool is_thorough() { return std::getenv("FELSIC_TEST_THOROUGH") != nullptr; }

class Exhaustion : public DeviceTest {
 protected:
  /// `fail_each` returns how many allocations it has failed.
  void in_each_driver(const std::function<Index(const Driver&)>& fail_each) const {
    const SuiteSparseOnNew hooks;
    QuietStderr quiet;
    const Drivers drivers(device());
    Index failures = 0;
    for (const Driver& driver : drivers) {
      SCOPED_TRACE(driver.name);
      const Index own = fail_each(driver);
      EXPECT_GT(own, 0);
      failures += own;
    }
    std::printf("%td allocations failed, in %td drivers\n", failures, drivers.size());
  }

  [[nodiscard]] Matrix<double> undisturbed_answer(const Driver& driver) const {
    Caller caller(*driver.problem, device());
    driver.run(caller);
    return caller.x().to(Device::cpu());
  }

  /// The error is clean, the input is intact, and nothing leaks. If X is `expected`, the next call gives it.
  ::testing::AssertionResult survives(const Driver& driver,
                                      const std::function<std::exception_ptr(Caller&)>& sabotaged,
                                      const Matrix<double>* expected) const {
    const Problem& problem = *driver.problem;
    const std::size_t checksum = problem.checksum();
    const auto before = holdings(device());
    {
      Caller caller(problem, device());
      if (auto clean = ended_cleanly(driver, caller, sabotaged(caller)); !clean) return clean;
      if (problem.checksum() != checksum) return ::testing::AssertionFailure() << "the input has changed";
      if (expected != nullptr) {
        if (auto again = answers_again(driver, caller, *expected); !again)
          return again << ", in the next call";
      }
    }
    const auto after = holdings(device());
    if (after == before) return ::testing::AssertionSuccess();
    return ::testing::AssertionFailure() << "a leak: " << ::testing::PrintToString(std::pair(before, after));
  }

  /// The allocations on the CPU that are worth failing: the first that each chain of calls makes.
  [[nodiscard]] std::vector<Index> distinct_allocations(const Driver& driver) const {
    Caller caller(*driver.problem, device());
    const auto chains = FailingNew::trace([&] { driver.run(caller); });
    std::set<std::size_t> seen;
    std::vector<Index> numbers;
    for (Index k = 0; k < std::ssize(chains); ++k) {
      if (seen.insert(chains[k]).second || is_thorough()) numbers.push_back(k);
    }
    return numbers;
  }

  /// Fails one in so many of them, unless it is to be thorough.
  void fail_on_cpu(FailingNew::Lasting lasting, Index one_in) const {
    in_each_driver([&](const Driver& driver) {
      const Matrix<double> expected = undisturbed_answer(driver);
      const std::vector<Index> numbers = distinct_allocations(driver);
      Index failures = 0;
      for (Index k = std::ssize(numbers) - 1; k >= 0; k -= is_thorough() ? 1 : one_in) {
        const auto sabotaged = [&](Caller& caller) {
          const FailingNew failing(numbers[k], lasting);
          return attempt(driver, caller);
        };
        const bool once = lasting == FailingNew::Lasting::once;
        const auto survived = survives(driver, sabotaged, once ? &expected : nullptr);
        failures += FailingNew::has_failed() ? 1 : 0;
        EXPECT_TRUE(survived) << "at allocation " << numbers[k];
        if (!survived) break;
      }
      return failures;
    });
  }

 private:
  static ::testing::AssertionResult answers_again(const Driver& driver, Caller& caller,
                                                  View<const double> expected) {
    caller.restore_b();
    const std::exception_ptr thrown = attempt(driver, caller);
    if (auto clean = ended_cleanly(driver, caller, thrown); !clean) return clean;
    if (thrown != nullptr) return ::testing::AssertionFailure() << "memory ran out";
    // A sparse solver may rightly take another way the second time.
    return driver.problem->sparse ? ::testing::AssertionSuccess() : same_bits<double>(caller.x(), expected);
  }
};

// NVIDIA's libraries share `operator new`, so the real GPU is left to full_gpu_test.cpp.
FELSIC_ON_DEVICES(Exhaustion, DeviceKind::cpu, DeviceKind::simulated);

TEST_P(Exhaustion, EachDriverTakesTheRouteThatItIsMeantFor) {
  for (const Driver& driver : Drivers(device())) {
    Caller caller(*driver.problem, device());
    driver.run(caller);
    const auto& report = caller.report;
    EXPECT_EQ(report ? std::string(name(report->factor_precision)) + ' ' + report->engine : "", driver.route)
        << driver.name;
  }
}

TEST_P(Exhaustion, OneAllocationOnTheCpuFails) {
  fail_on_cpu(FailingNew::Lasting::once, device().is_gpu() ? 101 : 1);
}

// So neither a message nor a destructor may need memory.
TEST_P(Exhaustion, AllLaterAllocationsOnTheCpuFail) {
  fail_on_cpu(FailingNew::Lasting::from_then_on, device().is_gpu() ? 97 : 5);
}

class GpuExhaustion : public Exhaustion {};
FELSIC_ON_DEVICES(GpuExhaustion, DeviceKind::simulated);

TEST_P(GpuExhaustion, OneAllocationFails) {
  in_each_driver([&](const Driver& driver) {
    const Matrix<double> expected = undisturbed_answer(driver);
    for (Index successes = 0;; ++successes) {
      bool failed = false;
      const auto sabotaged = [&](Caller& caller) {
        simulated().fail_allocation_after(successes);
        std::exception_ptr thrown = attempt(driver, caller);
        failed = simulated().take_allocation_failure();
        return thrown;
      };
      const auto survived = survives(driver, sabotaged, &expected);
      EXPECT_TRUE(survived) << "at allocation " << successes;
      if (!survived || !failed) return successes;
    }
  });
}

}  // namespace
}  // namespace felsic::test
