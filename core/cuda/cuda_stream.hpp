#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <unordered_set>
#include <vector>

#include "core/backend.hpp"
#include "core/cuda/partitions.hpp"
#include "core/cuda/uploader.hpp"

namespace felsic::detail {

/// Throw `ErrorCode::device` or `ErrorCode::out_of_memory`, with the driver's reason.
void check_cuda(cudaError_t status, const char* doing);
void check_cublas(cublasStatus_t status, const char* doing);

/// Makes a GPU the thread's current one, and then gives the caller's back.
class CurrentGpu {
 public:
  explicit CurrentGpu(int index) noexcept : wanted_(index) {
    cudaGetDevice(&previous_);
    if (previous_ != wanted_) cudaSetDevice(wanted_);
  }
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;
  ~CurrentGpu() {
    if (previous_ != wanted_) cudaSetDevice(previous_);
  }

 private:
  int wanted_;
  int previous_ = 0;
};

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index);

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return properties.name; }
  [[nodiscard]] std::size_t available_memory() const override;
  std::unique_ptr<Stream> make_stream() override;
  std::unique_ptr<Stream> adopt_stream(void* cuda_stream, void* cublas_handle) override;
  std::unique_ptr<Stream> make_barrier_stream() override;
  [[nodiscard]] bool has_own_kernels() const override { return true; }
  [[nodiscard]] const void* kernel_table(const char* symbol) const override;

  /// Handles are kept for the next stream, since making one takes longer than a small solve.
  cublasHandle_t borrow_cublas();
  void return_cublas(cublasHandle_t handle);
  /// Likewise pinned memory, through which small copies are quicker and need not be waited for. Null if there
  /// is none.
  static constexpr std::size_t page_bytes = 64 << 10;
  std::byte* borrow_page();
  void return_page(std::byte* page);
  /// Call it before anything that may load the kernel. CUDA loads one on its first use, and if the GPU is
  /// full then, the kernel stays broken for the whole process. This throws `ErrorCode::out_of_memory` first.
  template <class Kernel>
  void require_room_for(Kernel* kernel) {
    require_room_once(reinterpret_cast<const void*>(kernel));
  }

  const int index;
  const cudaDeviceProp properties;
  Uploader uploader;
  Partitions partitions;

 protected:
  void* obtain(std::size_t bytes) override;
  void give_back(void* pointer, std::size_t bytes) noexcept override;

 private:
  void require_room_once(const void* kernel);

  std::mutex mutex_;
  std::unordered_set<const void*> admitted_kernels_;
  std::vector<cublasHandle_t> idle_handles_;
  std::vector<std::byte*> idle_pages_;
};

/// Words that thread blocks of one launch send each other. The upper half of a word is a tag that no earlier
/// launch used, so a reader knows a fresh word without a flag or a fence, and nothing needs clearing.
struct Mailbox {
  std::uint64_t* words;
  std::uint32_t first_tag;
};

class CudaStream final : public Stream {
 public:
  /// Owns a new stream.
  explicit CudaStream(CudaBackend& gpu);
  /// Borrows the stream, and the handle unless it is null.
  CudaStream(CudaBackend& gpu, cudaStream_t stream, cublasHandle_t cublas);
  ~CudaStream() override;

  void transfer(const Transfer& transfer) override;
  void send(const void* from, void* to, std::size_t bytes) override;
  void fetch(const void* from, void* to, std::size_t bytes) override;
  void fill_zero(void* data, std::size_t bytes) override;
  void synchronize() override;
  void wait(Stream& other) override;
  Stream* side(Index spared) override;
  void* cuda_stream() override { return stream_; }
  void* cublas_handle() override { return cublas(); }

  [[nodiscard]] CudaBackend& gpu() const { return static_cast<CudaBackend&>(backend()); }
  [[nodiscard]] int multiprocessors() const {
    return confined_to_.value_or(gpu().properties.multiProcessorCount);
  }
  [[nodiscard]] cudaStream_t get() const { return stream_; }
  cublasHandle_t cublas();
  /// The GPU must be the current one.
  bool starts_kernels_early();

  /// Memory for one launch. It serves the next as well.
  void* scratch(std::size_t bytes) { return reserve(scratch_, bytes); }
  /// Zeros, which the launch must leave as zeros.
  unsigned* counters(std::size_t count) {
    return static_cast<unsigned*>(reserve(counters_, count * sizeof(unsigned)));
  }
  Mailbox mailbox(std::size_t words, std::uint32_t tags);

 private:
  struct Area {
    void* data = nullptr;
    std::size_t bytes = 0;
  };
  /// A new area is all zeros.
  void* reserve(Area& area, std::size_t bytes);
  void discard(Area& area) noexcept;
  /// Takes over a stream in place of its own.
  void move_to(Partitions::Confined confined);
  void bind_cublas();
  /// Pinned memory that is good until the stream is next waited for. Null if so much is not left.
  std::byte* pinned(std::size_t bytes);

  cudaStream_t stream_ = nullptr;
  cublasHandle_t cublas_ = nullptr;
  bool owns_stream_;
  bool owns_cublas_;
  std::optional<int> confined_to_;
  std::optional<bool> kernels_can_wait_;
  std::unique_ptr<CudaStream> side_;
  Index spared_ = 0;
  std::byte* page_ = nullptr;
  std::size_t page_used_ = 0;
  Area scratch_;
  Area counters_;
  Area mail_;
  std::uint32_t last_tag_ = 0;
};

inline CudaStream& cuda(Stream& stream) { return static_cast<CudaStream&>(stream); }

}  // namespace felsic::detail
