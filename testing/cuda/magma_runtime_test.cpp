// MAGMA's runtime beside the program's own calls to CUDA.
#include <cuda_runtime.h>
#include <cusparse.h>
#include <dlfcn.h>

#include <atomic>
#include <chrono>
#include <string>
#include <thread>

#include "magma_v2.h"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

/// A queue over a non-blocking stream, with which CUDA's default stream keeps no order.
class MagmaBesideCuda : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped() || HasFailure()) return;
    ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
    magma_queue_create_from_cuda(0, stream, nullptr, nullptr, &queue);
    ASSERT_NE(queue, nullptr);
  }

  void TearDown() override {
    if (stream == nullptr) return;
    released = true;
    cudaStreamSynchronize(stream);
    magma_queue_destroy(queue);
    cudaStreamDestroy(stream);
    magma_finalize();
    DeviceTest::TearDown();
  }

  /// Keeps the stream busy until `released` is set. The time limit turns a wrong wait into a failure, not a
  /// hang.
  void hold_stream(std::chrono::milliseconds limit) {
    deadline = std::chrono::steady_clock::now() + limit;
    const auto hold = [](void* argument) {
      auto& test = *static_cast<MagmaBesideCuda*>(argument);
      while (!test.released && std::chrono::steady_clock::now() < test.deadline) std::this_thread::yield();
      test.finished = true;
    };
    ASSERT_EQ(cudaLaunchHostFunc(stream, hold, this), cudaSuccess);
  }

  cudaStream_t stream = nullptr;
  magma_queue_t queue = nullptr;
  std::chrono::steady_clock::time_point deadline;
  std::atomic<bool> released = false;
  std::atomic<bool> finished = false;
};

}  // namespace

FELSIC_ON_DEVICES(MagmaBesideCuda, DeviceKind::gpu);

TEST_P(MagmaBesideCuda, QueriesDoNotWait) {
  magma_event_t event = nullptr;
  magma_event_create(&event);
  hold_stream(std::chrono::seconds(10));
  magma_event_record(event, queue);
  EXPECT_EQ(magma_queue_query(queue), FELSIC_MAGMA_NOT_READY);
  EXPECT_EQ(magma_event_query(event), FELSIC_MAGMA_NOT_READY);
  released = true;
  magma_queue_sync(queue);
  EXPECT_EQ(magma_queue_query(queue), MAGMA_SUCCESS);
  EXPECT_EQ(magma_event_query(event), MAGMA_SUCCESS);
  magma_event_destroy(event);
}

TEST_P(MagmaBesideCuda, DeviceSyncWaitsForANonBlockingStream) {
  // The first call makes the default queues, which could itself outlast the hold.
  magma_device_sync();
  hold_stream(std::chrono::milliseconds(200));
  magma_device_sync();
  EXPECT_TRUE(finished);
}

TEST_P(MagmaBesideCuda, KnowsMemoryFromCuda) {
  void *on_device = nullptr, *managed = nullptr;
  ASSERT_EQ(cudaMalloc(&on_device, 8), cudaSuccess);
  ASSERT_EQ(cudaMallocManaged(&managed, 8), cudaSuccess);
  EXPECT_EQ(magma_is_devptr(on_device), 1);
  EXPECT_EQ(magma_is_devptr(managed), 0);
  cudaFree(on_device);
  cudaFree(managed);
}

TEST_P(MagmaBesideCuda, BindsTheCallersCusparseHandle) {
  magma_queue_t lender = nullptr, borrower = nullptr;
  magma_queue_create(0, &lender);
  auto* const handle = magma_queue_get_cusparse_handle(lender);
  ASSERT_NE(handle, nullptr);
  magma_queue_create_from_cuda(0, stream, nullptr, handle, &borrower);
  // cuSPARSE is not linked, so that this program starts where there is none.
  void* library = dlopen(("libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR)).c_str(), RTLD_NOW);
  auto* const get_stream =
      reinterpret_cast<decltype(cusparseGetStream)*>(dlsym(library, "cusparseGetStream"));
  cudaStream_t bound = nullptr;
  EXPECT_EQ(get_stream(handle, &bound), CUSPARSE_STATUS_SUCCESS);
  EXPECT_EQ(bound, stream);
  magma_queue_destroy(borrower);
  magma_queue_destroy(lender);
}

TEST_P(MagmaBesideCuda, MakesTheAdoptedQueuesDeviceCurrent) {
  if (Device::gpus().size() < 2) GTEST_SKIP() << "there is only one GPU";
  magma_setdevice(1);
  magma_queue_t adopted = nullptr;
  magma_queue_create_from_cuda(0, stream, nullptr, nullptr, &adopted);
  int current = -1;
  cudaGetDevice(&current);
  EXPECT_EQ(current, 0);
  magma_queue_destroy(adopted);
}

}  // namespace felsic::test
