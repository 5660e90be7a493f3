#include <algorithm>
#include <bit>
#include <vector>

#include "felsic/matrix.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"

namespace felsic::test {
namespace {

/// Large enough that a real GPU is still at it when the next call comes.
constexpr Index busy_order = 2000;

void start_zeroing(const Queue& queue, View<double> a) {
  queue.stream().fill_zero(a.data(), a.size() * sizeof(double));
}

using Copy = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Copy);

TEST_P(Copy, GoesInEveryDirectionAndTouchesNothingElse) {
  const Queue queue(device());
  for (const Index rows : {0, 1, 5, 300}) {
    for (const Index columns : {0, 1, 7}) {
      const auto values = uniform<std::complex<float>>(rows, columns);
      const Matrix<std::complex<float>> zeros(rows, columns);
      const Padded source(values, Device::cpu());
      const Padded uploaded(zeros, device());
      const Padded duplicated(zeros, device());
      const Padded downloaded(zeros, Device::cpu());
      copy(queue, source, uploaded);
      copy(queue, uploaded, duplicated);
      copy(queue, duplicated, downloaded);
      EXPECT_TRUE(same_bits(downloaded, values)) << rows << " x " << columns;
    }
  }
}

TEST_P(Copy, RefusesAnotherSize) {
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "2 x 3",
                     [&] { copy(Queue(device()), Matrix<double>(2, 3), Matrix<double>(3, 2, device())); }));
}

TEST_P(Copy, FollowsTheQueuesItWaitsFor) {
  const auto values = uniform<double>(busy_order, busy_order);
  const Matrix<double> zeros(1, busy_order);
  for_each_schedule([&] {
    const Matrix<double> a = values.to(device());
    const Matrix<double> last_row = uniform<double>(1, busy_order);
    const Queue first(device());
    const Queue second(device());
    start_zeroing(first, a);
    second.wait(first);
    copy(second, row<double>(a, busy_order - 1), last_row);
    EXPECT_TRUE(same_bits(last_row, zeros));
  });
}

TEST_P(Copy, ToFollowsEveryQueueEvenOneThatIsGone) {
  const Matrix<double> a = uniform<double>(busy_order, busy_order).to(device());
  start_zeroing(Queue(device()), a);
  EXPECT_TRUE(same_bits(column<double>(a, busy_order - 1), Matrix<double>(busy_order, 1)));
}

using GpuCopy = DeviceTest;
FELSIC_ON_DEVICES(GpuCopy, DeviceKind::simulated, DeviceKind::gpu);

TEST_P(GpuCopy, NeedsAQueueOfThatGpu) {
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "cannot copy memory",
                     [&] { copy(Queue(), Matrix<double>(1, 1), Matrix<double>(1, 1, device())); }));
}

TEST_P(GpuCopy, WhatIsSentMayBeOverwrittenAtOnce) {
  // More in all than a stream keeps pinned.
  constexpr int runs = 40;
  constexpr int length = 999;
  const Queue queue(device());
  const Matrix<int> sent(length, runs, device());
  Matrix<int> expected(length, runs);
  for (int j = 0; j < runs; ++j) {
    std::vector<int> values(length, j + 1);
    queue.stream().send(values.data(), sent.data() + j * sent.ld(), length * sizeof(int));
    std::ranges::fill(values, -1);
    fill(column<int>(expected, j), j + 1);
  }
  EXPECT_TRUE(same_bits(sent, expected));
}

using CopyLarge = DeviceTest;
FELSIC_ON_DEVICES(CopyLarge, DeviceKind::gpu);

TEST_P(CopyLarge, ReachesAGpuWholeInShortColumnsAndInLongOnes) {
  for (const auto& [rows, columns] :
       {std::pair<Index, Index>{3001, 2003}, {3, 1'500'001}, {700'001, 9}, {5'000'011, 1}}) {
    const auto values = uniform<double>(rows, columns);
    EXPECT_TRUE(same_bits(values.to(device()), values)) << rows << " x " << columns;
    const Padded source(values, Device::cpu());
    const Padded uploaded(Matrix<double>(rows, columns), device());
    // CUDA's handle for a stream that is another in each thread.
    void* const per_thread = std::bit_cast<void*>(std::uintptr_t{2});
    copy(Queue::adopt(device(), per_thread), source, uploaded);
    EXPECT_TRUE(same_bits(uploaded, values)) << rows << " x " << columns << ", padded";
  }
}

}  // namespace
}  // namespace felsic::test
