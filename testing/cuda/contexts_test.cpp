// What Felsic does to CUDA's contexts.
#include <cuda.h>
#include <dlfcn.h>

#include <cstdlib>
#include <future>

#include "felsic/felsic.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

CUcontext current_context() {
  void* get = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "cuCtxGetCurrent");
  CUcontext context = nullptr;
  EXPECT_EQ(reinterpret_cast<decltype(cuCtxGetCurrent)*>(get)(&context), CUDA_SUCCESS);
  return context;
}

class Contexts : public DeviceTest {
 protected:
  /// Large enough for the look-ahead, and for an upload on several threads.
  static constexpr Index n = 2100;

  [[nodiscard]] Matrix<double> answer() const {
    auto [x, report] = solve<double>(uniform<double>(n, n), uniform<double>(n, 1),
                                     {.device = device(), .precision = Precision::mixed});
    EXPECT_TRUE(report.solved());
    return x.to(Device::cpu());
  }
};
FELSIC_ON_DEVICES(Contexts, DeviceKind::gpu);

// A call to CUDA that is outside every `GpuScope` would leave GPU 0's context current, whichever GPU it was
// meant for.
TEST_P(Contexts, NoneIsLeftOnAThreadThatHadNone) {
  std::async(std::launch::async, [&] {
    EXPECT_GT(device().available_memory(), 0);
    EXPECT_EQ(current_context(), nullptr);
    EXPECT_NE(Queue(device()).cublas_handle(), nullptr);
    EXPECT_EQ(current_context(), nullptr);
    EXPECT_EQ(answer().rows(), n);
    EXPECT_EQ(current_context(), nullptr);
    const Csr<double> sparse = to_csr<double>(positive_definite<double>(MatrixType::uniform, 200));
    for (const Method method : {Method::cholesky, Method::lu, Method::cg}) {
      (void)solve<double>(sparse, uniform<double>(200, 1), {.device = device(), .method = method});
      EXPECT_EQ(current_context(), nullptr) << name(method);
    }
  }).get();
}

TEST_P(Contexts, ThreadsThatLookAheadAtOnceGetTheSameBits) {
  const Matrix<double> alone = answer();
  std::array<std::future<Matrix<double>>, 12> together;
  for (auto& one : together) one = std::async(std::launch::async, [&] { return answer(); });
  for (auto& one : together) EXPECT_TRUE(same_bits(one.get(), alone));
}

TEST_P(Contexts, GreenOnesCanBeSwitchedOff) {
  const auto has_side_stream = [&](const char* setting) {
    setenv("FELSIC_GREEN_CONTEXTS", setting, 1);
    return Queue(device()).stream().side(16) != nullptr;
  };
  EXPECT_EQ(has_side_stream("on"), CUDA_VERSION >= 12050);
  EXPECT_FALSE(has_side_stream("off"));
  EXPECT_EQ(answer().rows(), n);
  unsetenv("FELSIC_GREEN_CONTEXTS");
}

}  // namespace
}  // namespace felsic::test
