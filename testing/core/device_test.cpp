#include "felsic/device.hpp"

#include "core/buffer.hpp"
#include "felsic/report.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"

namespace felsic::test {
namespace {

TEST(Device, BestIsTheFirstGpuOrElseTheCpu) {
  const auto gpus = Device::gpus();
  EXPECT_EQ(Device::best(), gpus.empty() ? Device::cpu() : gpus.front());
}

TEST(Device, AMissingGpuIsAnError) {
  EXPECT_TRUE(throws(ErrorCode::device, "GPU", [] { (void)Device::gpu(1000); }));
  EXPECT_TRUE(throws(ErrorCode::device, "GPU", [] { (void)Device::gpu(-1); }));
}

TEST(Device, TheCpuHasNoCudaStream) {
  EXPECT_EQ(Queue().cuda_stream(), nullptr);
  EXPECT_EQ(Queue().cublas_handle(), nullptr);
  EXPECT_TRUE(
      throws(ErrorCode::invalid_argument, "adopt", [] { (void)Queue::adopt(Device::cpu(), nullptr); }));
}

TEST(Report, CheckPassesOnlyWhatIsSolvedAndSound) {
  Report report;
  report.reason = "the reason";
  EXPECT_TRUE(throws(ErrorCode::not_solved, "the reason", [&] { check(report); }));
  report.status = Status::solved;
  EXPECT_NO_THROW(check(report));
  report.ill_conditioned = true;
  EXPECT_TRUE(throws(ErrorCode::not_solved, "singular", [&] { check(report); }));
}

using Queues = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Queues);

TEST_P(Queues, BelongToADeviceThatDescribesItself) {
  EXPECT_EQ(Queue(device()).device(), device());
  EXPECT_EQ(device().is_gpu(), GetParam() != DeviceKind::cpu);
  EXPECT_NE(device().name(), "");
  EXPECT_GT(device().available_memory(), 0);
}

TEST_P(Queues, CannotWaitForAnotherDevice) {
  SimulatedGpu other;
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "cannot wait",
                     [&] { Queue(device()).wait(Queue(other.device())); }));
}

using CudaQueues = DeviceTest;
FELSIC_ON_DEVICES(CudaQueues, DeviceKind::gpu);

TEST_P(CudaQueues, KeepTheirWorkspaceForReuse) {
  const Queue queue(device());
  const auto address_of = [&](Index bytes) { return detail::Buffer<std::byte>(queue.stream()).array(bytes); };
  const std::size_t in_use = device().backend().bytes_in_use();
  const std::byte* first = address_of(4 << 20);
  // The driver would put this in the place of a block that had been freed.
  const Vector<std::byte> other(2 << 20, device());
  EXPECT_EQ(address_of(4 << 20), first);
  EXPECT_EQ(device().backend().bytes_in_use(), in_use + other.size());
}

TEST_P(CudaQueues, AdoptAStreamAndHandleWithoutOwningThem) {
  const Queue owner(device());
  ASSERT_NE(owner.cuda_stream(), nullptr);
  ASSERT_NE(owner.cublas_handle(), nullptr);
  const Vector<double> x(2, device());
  {
    const Queue guest = Queue::adopt(device(), owner.cuda_stream(), owner.cublas_handle());
    EXPECT_EQ(guest.cuda_stream(), owner.cuda_stream());
    EXPECT_EQ(guest.cublas_handle(), owner.cublas_handle());
  }
  copy(owner, Vector<double>{1, 2}, x);
  EXPECT_TRUE(same_bits(x, Vector<double>{1, 2}));
}

}  // namespace
}  // namespace felsic::test
