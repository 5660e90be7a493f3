#include "core/cuda/cuda_stream.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <limits>
#include <string>
#include <utility>

#include "core/cuda/graph_memory.hpp"
#include "core/cuda/start_transfer.hpp"
#include "core/number.hpp"

namespace felsic::detail {
namespace {

/// Whether lack of memory may explain a failure. False for a GPU that has faulted, since every query then
/// fails.
bool current_gpu_is_nearly_full() {
  const RelaxedCapture relaxed;
  std::size_t available = 0;
  std::size_t total = 0;
  const cudaError_t status = cudaMemGetInfo(&available, &total);
  cudaGetLastError();
  return status == cudaSuccess ? available < ample_free_bytes : status == cudaErrorMemoryAllocation;
}

bool is_about_capture(cudaError_t status) {
  return status == cudaErrorStreamCaptureUnsupported || status == cudaErrorStreamCaptureInvalidated ||
         status == cudaErrorStreamCaptureMerge || status == cudaErrorStreamCaptureIsolation ||
         status == cudaErrorStreamCaptureImplicit || status == cudaErrorCapturedEvent;
}

}  // namespace

void check_cuda(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Clears an error that does not persist.
  if (is_about_capture(status)) {
    throw Error(ErrorCode::invalid_argument, std::string("CUDA graph capture kept the GPU from ") + doing +
                                                 ": " + cudaGetErrorString(status));
  }
  throw Error(status == cudaErrorMemoryAllocation ? ErrorCode::out_of_memory : ErrorCode::device,
              std::string("the GPU failed while ") + doing + ": " + cudaGetErrorString(status));
}

void check_cublas(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const std::string cause =
      std::string("cuBLAS failed while ") + doing + ": " + cublasGetStatusString(status);
  // When cuBLAS lacks the memory to start or to load a kernel, it reports "not initialized" or "execution
  // failed". So the free memory is checked too.
  if (status == CUBLAS_STATUS_ALLOC_FAILED ||
      (status != CUBLAS_STATUS_INVALID_VALUE && current_gpu_is_nearly_full()))
    throw Error(ErrorCode::out_of_memory, "out of memory on the GPU: " + cause);
  throw Error(ErrorCode::device, cause);
}

CudaStream::CudaStream(CudaBackend& gpu)
    : Stream(gpu), stream_(gpu.borrow_stream()), owns_stream_(true), owns_cublas_(true) {}

CudaStream::CudaStream(CudaBackend& gpu, cudaStream_t stream, cublasHandle_t cublas)
    : Stream(gpu), stream_(stream), cublas_(cublas), owns_stream_(false), owns_cublas_(cublas == nullptr) {
  // This starts the GPU, which the destructor could not do without throwing.
  const CurrentGpu current(gpu.index);
  if (cublas != nullptr) check_cublas(cublasSetStream(cublas, stream), "binding the handle to the stream");
}

CudaStream::~CudaStream() {
  const CurrentGpu current(gpu().index, std::nothrow);
  // No graph refers to what is freed here, so a capture may go on.
  const RelaxedCapture relaxed;
  leave_side();
  side_.reset();
  const bool has_own_cublas = owns_cublas_ && cublas_ != nullptr;
  if ((page_used_ > 0 || has_own_cublas) && !is_capturing()) {
    cudaStreamSynchronize(stream_);
    page_used_ = 0;
  }
  // A capturing stream cannot be waited for, but freeing its page waits for the copies from before.
  if (page_used_ > 0) cudaFreeHost(std::exchange(page_, nullptr));
  if (page_ != nullptr) gpu().return_page(page_);
  if (has_own_cublas) gpu().return_cublas(cublas_);
  for (Area* area : {&scratch_, &counters_, &mail_}) discard(*area);
  release_slot();
  if (!owns_stream_) return;
  if (!confined_to_ && !is_capturing() && cudaStreamQuery(stream_) == cudaSuccess)
    gpu().return_stream(stream_);
  else
    cudaStreamDestroy(stream_);
}

void CudaStream::transfer(const Transfer& transfer) {
  refuse_capture("a copy");
  const CurrentGpu current(gpu().index);
  if (gpu().uploader.upload(transfer, gpu().properties, gpu().index, stream_)) return;
  start_transfer(*this, transfer);
  synchronize();
}

std::byte* CudaStream::pinned(std::size_t bytes) {
  if (bytes > CudaBackend::page_bytes - page_used_) return nullptr;
  if (page_ == nullptr) page_ = gpu().borrow_page();
  if (page_ == nullptr) return nullptr;
  return page_ + std::exchange(page_used_, page_used_ + round_up(static_cast<Index>(bytes), 256));
}

void CudaStream::send(const void* from, void* to, std::size_t bytes) {
  if (bytes == 0) return;
  const CurrentGpu current(gpu().index);
  const void* copy = nullptr;
  if (is_capturing())
    copy = graph_memory().snapshot(from, bytes);
  else if (std::byte* part = pinned(bytes))
    copy = std::memcpy(part, from, bytes);
  else
    return Stream::send(from, to, bytes);
  check_cuda(cudaMemcpyAsync(to, copy, bytes, cudaMemcpyDefault, stream_), "copying");
}

void CudaStream::fetch(const void* from, void* to, std::size_t bytes) {
  refuse_capture("a download");
  std::byte* copy = pinned(bytes);
  Stream::fetch(from, copy != nullptr ? copy : to, bytes);
  if (copy != nullptr) std::memcpy(to, copy, bytes);
}

void CudaStream::fill_zero(void* data, std::size_t bytes) {
  const CurrentGpu current(gpu().index);
  if (bytes > 0) check_cuda(cudaMemsetAsync(data, 0, bytes, stream_), "clearing memory");
}

void CudaStream::synchronize() {
  refuse_capture("synchronizing a queue");
  const CurrentGpu current(gpu().index);
  check_cuda(cudaStreamSynchronize(stream_), "running its work");
  page_used_ = 0;
}

void CudaStream::wait(Stream& other) {
  if (is_capturing() && !cuda(other).is_capturing()) {
    throw Error(ErrorCode::invalid_argument,
                "during CUDA graph capture a queue cannot wait for one that is outside the graph");
  }
  const CurrentGpu current(gpu().index);
  cudaEvent_t event = nullptr;
  check_cuda(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "making an event");
  cudaError_t status = cudaEventRecord(event, cuda(other).get());
  if (status == cudaSuccess) status = cudaStreamWaitEvent(stream_, event);
  cudaEventDestroy(event);
  check_cuda(status, "ordering two streams");
}

Stream* CudaStream::side(Index spared) {
  // A graph would refer to the side stream's partition, and draw that stream into the capture.
  if (is_capturing()) return nullptr;
  if (side_ != nullptr && spared == spared_) return side_.get();
  if (partitions_ == nullptr) partitions_ = gpu().borrow_partitions();
  if (partitions_ == nullptr) return nullptr;
  const CurrentGpu current(gpu().index);
  if (side_ == nullptr) side_ = std::make_unique<CudaStream>(gpu(), stream_, nullptr);
  side_->main_ = this;
  spared_ = 0;
  const Partitions::Confined confined = partitions_->make_stream(gpu().index, spared);
  if (confined.stream == nullptr) return nullptr;
  side_->move_to(confined);
  spared_ = spared;
  return side_.get();
}

void CudaStream::leave_side() noexcept {
  if (partitions_ == nullptr) return;
  const CurrentGpu current(gpu().index, std::nothrow);
  // The side stream's workspace is freed later, which then waits for this stream in its place.
  if (side_ != nullptr && std::exchange(side_->owns_stream_, false))
    cudaStreamDestroy(std::exchange(side_->stream_, stream_));
  spared_ = 0;
  gpu().return_partitions(std::move(partitions_));
}

void CudaStream::move_to(Partitions::Confined confined) {
  cudaStream_t old = std::exchange(stream_, confined.stream);
  if (std::exchange(owns_stream_, true)) cudaStreamDestroy(old);
  confined_to_ = confined.multiprocessors;
  if (cublas_ != nullptr) bind_cublas();
}

cublasHandle_t CudaStream::cublas() {
  if (cublas_ == nullptr) {
    // A new handle allocates. Under capture cuBLAS puts its workspace in the graph, as allocation nodes.
    const CurrentGpu current(gpu().index);
    const RelaxedCapture relaxed;
    cublas_ = gpu().borrow_cublas();
    bind_cublas();
  }
  return cublas_;
}

void CudaStream::bind_cublas() {
  check_cublas(cublasSetStream(cublas_, stream_), "binding the handle to the stream");
  // On a partition, give cuBLAS an even count of multiprocessors that is not a multiple of four. Otherwise it
  // picks clusters of four blocks, which leave a tenth of the partition idle.
  check_cublas(cublasSetSmCountTarget(cublas_, confined_to_ ? (*confined_to_ - 2) | 2 : 0),
               "sizing its kernels");
}

void* CudaStream::scratch(std::size_t bytes) {
  return is_capturing() ? graph_memory().scratch(bytes) : reserve(scratch_, bytes);
}

unsigned* CudaStream::counters(std::size_t count) {
  const std::size_t bytes = count * sizeof(unsigned);
  return static_cast<unsigned*>(is_capturing() ? graph_memory().counters(*this, bytes)
                                               : reserve(counters_, bytes));
}

Mailbox CudaStream::mailbox(std::size_t words, std::uint32_t tags) {
  const std::size_t bytes = words * sizeof(std::uint64_t);
  if (is_capturing())
    return {.words = static_cast<std::uint64_t*>(graph_memory().mailbox(*this, bytes)), .first_tag = 1};
  if (last_tag_ > std::numeric_limits<std::uint32_t>::max() - tags) {
    fill_zero(mail_.data, mail_.bytes);
    last_tag_ = 0;
  }
  const Mailbox result{.words = static_cast<std::uint64_t*>(reserve(mail_, bytes)),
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
  try {
    fill_zero(area.data, generous);
  } catch (...) {
    // An area that was not cleared must not be kept, since the next launch would assume that it holds zeros.
    discard(area);
    throw;
  }
  return area.data;
}

void CudaStream::release_workspace(void* pointer, std::size_t bytes) noexcept {
  const CurrentGpu current(gpu().index, std::nothrow);
  const auto comes_to_rest = [](const CudaStream* one) {
    return one == nullptr || (!one->is_capturing() && cudaStreamSynchronize(one->stream_) == cudaSuccess);
  };
  if (comes_to_rest(this) && comes_to_rest(main_)) return gpu().release_idle(pointer, bytes);
  cudaGetLastError();
  gpu().release(pointer, bytes);
}

void CudaStream::discard(Area& area) noexcept {
  if (area.data != nullptr) release_workspace(area.data, area.bytes);
  area = {};
}

}  // namespace felsic::detail
