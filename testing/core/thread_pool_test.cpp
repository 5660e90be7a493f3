#include "core/host/thread_pool.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>
#include <latch>
#include <string>
#include <thread>
#include <vector>

#include "core/progress.hpp"
#include "felsic/blas.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/matrices.hpp"

extern "C" void openblas_set_num_threads(int threads);

namespace felsic::test {
namespace {

using detail::Monitor;
using detail::run_tasks;

class Pool : public ::testing::Test {
 protected:
  static constexpr int threads = 4;

  void SetUp() override {
    openblas_set_num_threads(threads);
    if (detail::thread_count() != threads) GTEST_SKIP() << "this BLAS has no threads";
  }
  void TearDown() override { openblas_set_num_threads(usual_); }

  /// Runs `work` once on each of `count` threads, the caller's included. It hangs if there are fewer.
  static void on_each_thread(const std::function<void()>& work, int count = threads) {
    std::latch all_here(count);
    run_tasks(count, [&](Index) {
      all_here.arrive_and_wait();
      work();
    });
  }

 private:
  int usual_ = detail::thread_count();
};

Index count_leaves(int depth) {
  if (depth == 0) return 1;
  std::atomic<Index> sum = 0;
  run_tasks(3, [&](Index) { sum += count_leaves(depth - 1); });
  return sum;
}

TEST_F(Pool, RunsEachTaskOnce) {
  for (const Index count : {0, 1, 2, 1000}) {
    std::vector<int> runs(count, 0);
    run_tasks(count, [&](Index k) { ++runs[k]; });
    EXPECT_EQ(runs, std::vector<int>(count, 1));
  }
}

TEST_F(Pool, NestsForSeveralCallersAtOnce) {
  std::vector<std::jthread> callers(3);
  for (std::jthread& caller : callers) caller = std::jthread([] { EXPECT_EQ(count_leaves(6), 729); });
}

TEST_F(Pool, RethrowsTheExceptionOfTheLowestTaskOnceAllHaveEnded) {
  std::latch all_here(threads);
  std::atomic<int> ended = 0;
  const auto failing = [&](Index k) {
    all_here.arrive_and_wait();
    while (ended != threads - 1 - k) std::this_thread::yield();
    ++ended;
    run_tasks(2, [&](Index inner) { throw Error(ErrorCode::io, std::to_string(10 * k + inner) + "!"); });
  };
  try {
    run_tasks(100, failing);
    ADD_FAILURE() << "nothing was thrown";
  } catch (const Error& error) {
    EXPECT_STREQ(error.what(), "0!");
  }
  EXPECT_EQ(ended, threads);
  EXPECT_EQ(count_leaves(3), 27);
}

TEST_F(Pool, ServesAChildThatWasForkedWhileAnotherThreadUsedIt) {
  const std::jthread busy([](const std::stop_token& stop) {
    while (!stop.stop_requested()) count_leaves(4);
  });
  for (int round = 0; round < 10; ++round) {
    const pid_t child = fork();
    if (child == 0) {
      on_each_thread([] {});
      _exit(count_leaves(4) == 81 ? 0 : 1);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
  }
}

// OpenBLAS ends its threads before a fork, and a product that was using them would wait for ever.
TEST_F(Pool, AForkLetsAnotherThreadsProductsFinish) {
  constexpr Index n = 300;
  const Matrix<double> a = uniform<double>(n, n);
  const Matrix<double> expected(n, n);
  const auto square_into = [&](View<double> c) { gemm<double>(Queue(), Op::none, Op::none, 1, a, a, 0, c); };
  square_into(expected);
  const Matrix<double> c(n, n);
  const std::jthread busy([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      square_into(c);
      EXPECT_TRUE(same_bits<double>(c, expected));
    }
  });
  for (int round = 0; round < 20; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const pid_t child = fork();
    if (child == 0) _exit(0);
    ASSERT_EQ(waitpid(child, nullptr, 0), child);
  }
}

TEST_F(Pool, RoundsAsTheCallerDoes) {
  for (const int mode : {FE_UPWARD, FE_TOWARDZERO, FE_TONEAREST}) {
    std::fesetround(mode);
    on_each_thread([&] { EXPECT_EQ(std::fegetround(), mode); });
  }
}

// The outer caller has nothing else to do, so it helps with the inner job.
TEST_F(Pool, RoundsAsANestedCallerDoesAndThenAsBefore) {
  const auto outer = std::this_thread::get_id();
  std::atomic<bool> is_taken = false;
  on_each_thread([&] {
    if (std::this_thread::get_id() == outer || is_taken.exchange(true)) return;
    std::fesetround(FE_DOWNWARD);
    on_each_thread([] { EXPECT_EQ(std::fegetround(), FE_DOWNWARD); });
    std::fesetround(FE_TONEAREST);
  });
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST_F(Pool, LeavesSignalsToTheProgramsThreads) {
  const auto caller = std::this_thread::get_id();
  const auto blocks = [](int signal) {
    sigset_t blocked;
    pthread_sigmask(SIG_SETMASK, nullptr, &blocked);
    return sigismember(&blocked, signal) == 1;
  };
  const bool blocked_before = blocks(SIGINT);
  on_each_thread([&] {
    if (std::this_thread::get_id() == caller) return;
    for (const int signal : {SIGINT, SIGTERM, SIGALRM, SIGCHLD, SIGUSR1})
      EXPECT_TRUE(blocks(signal)) << signal;
    EXPECT_FALSE(blocks(SIGSEGV));
  });
  EXPECT_EQ(blocks(SIGINT), blocked_before);
}

TEST_F(Pool, FollowsTheNumberOfTheBlasThreads) {
  for (const int count : {threads, 2, 1, threads + 1}) {
    openblas_set_num_threads(count);
    on_each_thread([] {}, count);
    std::atomic<int> running = 0;
    run_tasks(200, [&](Index) {
      EXPECT_LE(++running, count);
      std::this_thread::yield();
      --running;
    });
  }
}

TEST_F(Pool, RunsTheCallbackOnTheWaitingCallerAndStopsItsTasks) {
  const auto caller = std::this_thread::get_id();
  const ProgressCallback stop = [&](Activity, double) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
    return false;
  };
  // Another caller's jobs wake the waiting one all the time.
  const std::jthread busy([](const std::stop_token& token) {
    while (!token.stop_requested()) run_tasks(2, [](Index) {});
  });
  const Monitor monitor(stop);
  EXPECT_TRUE(throws(ErrorCode::interrupted, "progress", [&] {
    on_each_thread([&] {
      for (; std::this_thread::get_id() != caller; std::this_thread::yield()) Monitor::checkpoint();
    });
  }));
}

}  // namespace
}  // namespace felsic::test
