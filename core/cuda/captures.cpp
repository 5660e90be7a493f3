// How a stream notices CUDA's graph capture, and refuses it.
#include <string>

#include "core/capture.hpp"
#include "core/cuda/cuda_stream.hpp"
#include "core/cuda/graph_memory.hpp"

namespace felsic::detail {
namespace {

class CudaCaptures final : public Captures {
 public:
  [[nodiscard]] bool is_capturing(Stream& stream) const override { return cuda(stream).is_capturing(); }

  void refuse(Stream& stream, std::string_view call) const override {
    cuda(stream).refuse_capture(call);
    if (cuda(stream).get() != cudaStreamLegacy) return;
    // The default stream stands for calls that take no queue. Nothing shows them a capture in a non-blocking
    // stream but the failure of a call that it forbids, so one is made before they change anything.
    const CurrentGpu current(cuda(stream).gpu().index);
    const cudaError_t status = cudaStreamQuery(cudaStreamLegacy);
    cudaGetLastError();
    if (status != cudaErrorNotReady) check_cuda(status, "running its work");
  }

  [[nodiscard]] void* allocate(Stream& stream, std::size_t bytes) const override {
    return cuda(stream).graph_memory().allocate(bytes);
  }
};

}  // namespace

bool CudaStream::is_capturing() const {
  const CurrentGpu current(gpu().index, std::nothrow);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  const cudaError_t status = cudaStreamIsCapturing(stream_, &capture);
  if (status == cudaSuccess) return capture != cudaStreamCaptureStatusNone;
  // Any other failure is the device's, which the stream's next call reports.
  cudaGetLastError();
  return status == cudaErrorStreamCaptureImplicit;
}

void CudaStream::refuse_capture(std::string_view call) const {
  if (!is_capturing()) return;
  throw Error(ErrorCode::invalid_argument,
              std::string(call) + " waits for the GPU, and so cannot be used during CUDA graph capture");
}

GraphMemory& CudaStream::graph_memory() {
  const CurrentGpu current(gpu().index);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  unsigned long long id = 0;
  cudaGraph_t graph = nullptr;
  check_cuda(cudaStreamGetCaptureInfo(stream_, &capture, &id, &graph), "finding its graph");
  if (capture != cudaStreamCaptureStatusActive)
    check_cuda(cudaErrorStreamCaptureInvalidated, "finding its graph");
  if (graph_memory_ == nullptr || id != capture_id_) {
    graph_memory_ = &GraphMemory::attach(gpu(), graph);
    capture_id_ = id;
  }
  return *graph_memory_;
}

}  // namespace felsic::detail

extern "C" __attribute__((visibility("default"))) const void* felsic_captures() {
  // Never destroyed, since the destructor of a caller's static object may still solve a system.
  static const felsic::detail::Captures* const captures = new felsic::detail::CudaCaptures;
  return captures;
}
