// Machines with several GPUs, simulated.
#include "core/gpus.hpp"

#include <set>

#include "core/gpu_scope.hpp"
#include "core/green_contexts.hpp"
#include "felsic/solve.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

/// A null card is one that is too old.
class Cards final : public detail::GpuModule {
 public:
  Cards(std::initializer_list<SimulatedGpu*> cards) : cards_(cards) {}

  int count() override { return static_cast<int>(cards_.size()); }
  detail::Backend& open(int index) override {
    if (cards_.at(index) == nullptr)
      throw Error(ErrorCode::device, "card " + std::to_string(index) + " is too old");
    return *cards_[index];
  }

 private:
  std::vector<SimulatedGpu*> cards_;
};

TEST(Gpus, AnOldCardHidesNoLaterOne) {
  SimulatedGpu first;
  SimulatedGpu second;
  Cards cards{nullptr, &first, nullptr, &second};
  EXPECT_EQ(detail::usable_gpus(cards), (std::vector{first.device(), second.device()}));
  EXPECT_EQ(detail::first_usable_gpu(cards), first.device());

  Cards old{nullptr, nullptr};
  EXPECT_TRUE(detail::usable_gpus(old).empty());
  EXPECT_TRUE(throws(ErrorCode::device, "card 0 is too old", [&] { (void)detail::first_usable_gpu(old); }));
}

TEST(Gpus, ASolveStaysOnTheGpuThatHoldsItsMatrix) {
  SimulatedGpu idle;
  SimulatedGpu used;
  const Matrix<double> a = dominant<double>(50, 50).to(used.device());
  const Matrix<double> b = uniform<double>(50, 2).to(used.device());
  const auto [x, report] = solve<double>(a, b);
  EXPECT_TRUE(report.solved());
  EXPECT_EQ(x.memory_location(), used.device());
  EXPECT_EQ(idle.take_peak_bytes(), 0);
}

/// What another library keeps of the GPU's memory, and would give back.
std::optional<Vector<std::byte>> foreign_pool;

TEST(Gpus, AnotherLibrarysPoolIsEmptiedOnlyWhenMemoryIsShort) {
  constexpr Index megabyte = 1 << 20;
  SimulatedGpu gpu(16 * megabyte);
  gpu.pool_emptier = [](int /*gpu*/) noexcept { foreign_pool.reset(); };

  foreign_pool.emplace(12 * megabyte, gpu.device());
  EXPECT_GE(gpu.make_room_for(megabyte), megabyte);
  EXPECT_EQ(Vector<std::byte>(megabyte, gpu.device()).size(), megabyte);
  EXPECT_TRUE(foreign_pool.has_value());
  EXPECT_GE(gpu.make_room_for(8 * megabyte), 8 * megabyte);

  foreign_pool.emplace(12 * megabyte, gpu.device());
  EXPECT_EQ(Vector<std::byte>(8 * megabyte, gpu.device()).size(), 8 * megabyte);
  EXPECT_FALSE(foreign_pool.has_value());
}

/// One thread's view of a driver. A context is the address of its GPU's number.
struct SimulatedDriver {
  using Context = const int*;
  static constexpr std::array primary{0, 1};
  static inline Context current = nullptr;
  static inline std::set<int> started;

  static Context current_context() { return current; }
  static int current_gpu() { return *current; }
  static void start(int gpu) { started.insert(gpu); }
  static Context primary_context(int gpu) { return &primary[gpu]; }
  static void make_current(Context context) { current = context; }
};

TEST(GpuScope, StartsOnlyItsOwnGpuAndRestoresTheCallersContext) {
  using Driver = SimulatedDriver;
  const int own_on_first = 0;
  const int own_on_second = 1;
  for (const Driver::Context callers : {Driver::Context(), &own_on_first, &own_on_second}) {
    Driver::current = callers;
    {
      const detail::GpuScope<Driver> outer(1);
      {
        const detail::GpuScope<Driver> inner(1);
      }
      EXPECT_EQ(Driver::current, callers == &own_on_second ? callers : &Driver::primary[1]);
    }
    EXPECT_EQ(Driver::current, callers);
  }
  Driver::current = nullptr;
  EXPECT_EQ(Driver::started, std::set{1});
}

TEST(GreenContexts, AreUsedWhereSupportedOrTestedUnlessTheUserChooses) {
  using detail::allows_green_contexts;
  EXPECT_TRUE(allows_green_contexts("", {13, 1}, {9, 0}));
  EXPECT_FALSE(allows_green_contexts("", {13, 1}, {8, 0}));
  EXPECT_FALSE(allows_green_contexts("auto", {12, 6}, {9, 0}));
  EXPECT_TRUE(allows_green_contexts("auto", {14, 0}, {8, 6}));
  EXPECT_TRUE(allows_green_contexts("on", {12, 6}, {8, 0}));
  EXPECT_FALSE(allows_green_contexts("off", {14, 0}, {9, 0}));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "auto, on or off",
                     [] { (void)allows_green_contexts("1", {}, {}); }));
}

}  // namespace
}  // namespace felsic::test
