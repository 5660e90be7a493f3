// Eight threads work at once, each with its own queues, on input that they share.
#include <latch>
#include <thread>

#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/dissection/dissection.hpp"
#include "testing/resources/driver.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

constexpr Index thread_count = 8;

/// What `work(thread)` returns on each of the threads, which start together.
template <class Work>
auto at_once(const Work& work) {
  std::array<decltype(work(0)), thread_count> results;
  std::latch start(thread_count);
  std::vector<std::jthread> threads(thread_count);
  for (Index thread = 0; thread < thread_count; ++thread) {
    threads[thread] = std::jthread([&, thread] {
      start.arrive_and_wait();
      results.at(thread) = work(thread);
    });
  }
  threads.clear();
  return results;
}

/// Each driver's X, from running them in rotation from the `first`.
std::vector<Matrix<double>> answers_of(const Drivers& drivers, Device device, Index first) {
  std::vector<Matrix<double>> answers(drivers.size());
  for (Index step = 0; step < drivers.size(); ++step) {
    const Index k = (first + step) % drivers.size();
    Caller caller(*drivers[k].problem, device);
    try {
      drivers[k].run(caller);
    } catch (const Error& error) {
      ADD_FAILURE() << drivers[k].name << ": " << error.what();
    }
    EXPECT_TRUE(drivers[k].answered(caller));
    answers[k] = caller.x().to(Device::cpu());
  }
  return answers;
}

using Threads = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Threads);

TEST_P(Threads, GetTheSameBitsAsOneAlone) {
  const Drivers drivers(device());
  // The threads come first, so that they race for whatever is made on first use.
  const auto in_step = at_once([&](Index) { return answers_of(drivers, device(), 0); });
  const auto staggered = at_once([&](Index thread) { return answers_of(drivers, device(), 5 * thread); });
  const auto alone = answers_of(drivers, device(), 0);
  for (const auto* results : {&in_step, &staggered}) {
    for (const auto& answers : *results) {
      for (Index k = 0; k < drivers.size(); ++k)
        EXPECT_TRUE(same_bits<double>(answers[k], alone[k])) << drivers[k].name;
    }
  }
}

// The drivers' matrices are too small to be dissected, which is work for the one pool of threads.
TEST(ThreadsInDissection, GetTheSameOrderAsOneAlone) {
  const auto a = as_csr<double>(on_grid({.points = {14, 14, 14}}), Device::cpu());
  const auto graph = detail::graph_of(detail::rows_of(a), detail::identity_order(a.rows()));
  const auto order = [&](Index) { return detail::nested_dissection(graph).order; };
  const auto alone = order(0);
  for (const auto& found : at_once(order)) EXPECT_TRUE(found == alone);
}

TEST(ThreadsInC, EachHaveTheirOwnLastError) {
  std::latch all_failed(thread_count);
  const auto messages = at_once([&](Index thread) {
    const felsic_matrix a = felsic_dense(FELSIC_REAL, -100 - thread, 1, nullptr, 1);
    felsic_solver* solver = nullptr;
    EXPECT_EQ(felsic_create(&solver, &a, nullptr), FELSIC_INVALID_ARGUMENT);
    all_failed.arrive_and_wait();
    return std::string(felsic_last_error());
  });
  for (Index thread = 0; thread < thread_count; ++thread)
    EXPECT_NE(messages.at(thread).find(std::to_string(-100 - thread)), std::string::npos)
        << messages.at(thread);
}

}  // namespace
}  // namespace felsic::test
