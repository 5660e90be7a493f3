#include "core/cuda/cuda_stream.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <string>

namespace felsic::detail {

void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears an error that does not persist.
  throw Error(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::device,
              std::string("the GPU failed while ") + doing + ": " + cudaGetErrorString(status));
}

void check_cublas(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(status == CUBLAS_STATUS_ALLOC_FAILED ? ErrorCode::out_of_memory : ErrorCode::device,
              std::string("cuBLAS failed while ") + doing + ": " + cublasGetStatusString(status));
}

CudaStream::CudaStream(CudaBackend& gpu) : Stream(gpu), owns_stream_(true), owns_cublas_(true) {
  const CurrentGpu current(gpu.index);
  // A blocking stream, so that it keeps its order with a caller's work in the default stream.
  check_cuda(cudaStreamCreate(&stream_), "making a stream");
}

CudaStream::CudaStream(CudaBackend& gpu, cudaStream_t stream, cublasHandle_t cublas)
    : Stream(gpu), stream_(stream), cublas_(cublas), owns_stream_(false), owns_cublas_(cublas == nullptr) {
  if (cublas != nullptr) check_cublas(cublasSetStream(cublas, stream), "binding the handle to the stream");
}

CudaStream::~CudaStream() {
  const CurrentGpu current(gpu().index);
  if (owns_cublas_ && cublas_ != nullptr) {
    cudaStreamSynchronize(stream_);
    gpu().return_cublas(cublas_);
  }
  for (Area* area : {&scratch_, &counters_, &mail_}) discard(*area);
  if (owns_stream_) cudaStreamDestroy(stream_);
}

void CudaStream::transfer(const Transfer& transfer) {
  const CurrentGpu current(gpu().index);
  if (gpu().uploader.upload(transfer, gpu().properties, gpu().index, stream_)) return;
  const auto& [from, from_pitch, to, to_pitch, run_bytes, count] = transfer;
  if (count == 1 || (from_pitch == run_bytes && to_pitch == run_bytes)) {
    check_cuda(cudaMemcpyAsync(to, from, run_bytes * count, cudaMemcpyDefault, stream_), "copying");
  } else if (std::max(from_pitch, to_pitch) <= gpu().properties.memPitch) {
    check_cuda(
        cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, run_bytes, count, cudaMemcpyDefault, stream_),
        "copying");
  } else {
    for (std::size_t k = 0; k < count; ++k) {
      check_cuda(cudaMemcpyAsync(static_cast<std::byte*>(to) + k * to_pitch,
                                 static_cast<const std::byte*>(from) + k * from_pitch, run_bytes,
                                 cudaMemcpyDefault, stream_),
                 "copying");
    }
  }
  synchronize();
}

void CudaStream::fill_zero(void* data, std::size_t bytes) {
  const CurrentGpu current(gpu().index);
  if (bytes > 0) check_cuda(cudaMemsetAsync(data, 0, bytes, stream_), "clearing memory");
}

void CudaStream::synchronize() {
  const CurrentGpu current(gpu().index);
  check_cuda(cudaStreamSynchronize(stream_), "running its work");
}

void CudaStream::wait(Stream& other) {
  const CurrentGpu current(gpu().index);
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  cudaError_t status = cudaEventRecord(event, cuda(other).get());
  if (status == cudaSuccess) status = cudaStreamWaitEvent(stream_, event);
  cudaEventDestroy(event);
  check_cuda(status, "ordering two streams");
}

cublasHandle_t CudaStream::cublas() {
  if (cublas_ == nullptr) {
    cublas_ = gpu().borrow_cublas();
    check_cublas(cublasSetStream(cublas_, stream_), "binding the handle to the stream");
  }
  return cublas_;
}

Mailbox CudaStream::mailbox(std::size_t words, std::uint32_t tags) {
  if (last_tag_ > std::numeric_limits<std::uint32_t>::max() - tags) {
    fill_zero(mail_.data, mail_.bytes);
    last_tag_ = 0;
  }
  const Mailbox result{.words = static_cast<std::uint64_t*>(reserve(mail_, words * sizeof(std::uint64_t))),
                       .first_tag = last_tag_ + 1};
  last_tag_ += tags;
  return result;
}

void* CudaStream::reserve(Area& area, std::size_t bytes) {
  if (bytes <= area.bytes) return area.data;
  discard(area);
  const std::size_t generous = std::bit_ceil(std::max<std::size_t>(bytes, 256 << 10));
  area.data = gpu().try_allocate(generous);
  if (area.data == nullptr) check_cuda(cudaErrorMemoryAllocation, "allocating scratch memory");
  area.bytes = generous;
  fill_zero(area.data, generous);
  return area.data;
}

void CudaStream::discard(Area& area) noexcept {
  if (area.data != nullptr) gpu().release(area.data, area.bytes);
  area = {};
}

}  // namespace felsic::detail
