#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>

#include <cstdint>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <unordered_set>
#include <vector>

#include "core/backend.hpp"
#include "core/cuda/current_gpu.hpp"
#include "core/cuda/memory_cache.hpp"
#include "core/cuda/partitions.hpp"
#include "core/cuda/uploader.hpp"

namespace felsic::detail {

class GraphMemory;

/// Throw `ErrorCode::device` or `ErrorCode::out_of_memory`, with the driver's reason; or
/// `ErrorCode::invalid_argument` for a call that a graph capture forbids.
void check_cuda(cudaError_t status, const char* doing);
void check_cublas(cublasStatus_t status, const char* doing);

/// More than cuBLAS takes for a handle, or for the code of its largest group of kernels.
inline constexpr std::size_t ample_free_bytes = 256 << 20;

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int index);

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return properties.name; }
  [[nodiscard]] std::size_t available_memory() const override;
  void clear_cache() override;
  std::unique_ptr<Stream> make_stream() override;
  std::unique_ptr<Stream> adopt_stream(void* cuda_stream, void* cublas_handle) override;
  std::unique_ptr<Stream> make_barrier_stream() override;
  [[nodiscard]] bool has_own_kernels() const override { return true; }
  [[nodiscard]] const void* kernel_table(const char* symbol) const override;

  /// As `release`, for memory that no work refers to. It may stay in the cache.
  void release_idle(void* pointer, std::size_t bytes) noexcept;
  /// cuBLAS handles are pooled, since creating one takes longer than a small solve.
  cublasHandle_t borrow_cublas();
  void return_cublas(cublasHandle_t handle);
  /// So are streams. One must be idle to be returned.
  cudaStream_t borrow_stream();
  void return_stream(cudaStream_t stream) noexcept;
  /// So are partitions, since a green context takes long to make, and serves one thread at a time. Null where
  /// `allows_green_contexts` says no.
  std::unique_ptr<Partitions> borrow_partitions();
  void return_partitions(std::unique_ptr<Partitions> partitions) noexcept;
  /// Pages of pinned host memory are pooled too. Small copies through them are faster, and can be
  /// asynchronous. `borrow_page` returns null if no memory can be pinned.
  static constexpr std::size_t page_bytes = 64 << 10;
  std::byte* borrow_page();
  void return_page(std::byte* page);
  /// Throws `ErrorCode::out_of_memory` unless there is room to load the kernel. Call this before the kernel's
  /// first use: CUDA loads kernels lazily, and one that fails to load stays broken for the whole process.
  template <class Kernel>
  void require_room_for(Kernel* kernel) {
    require_room_once(reinterpret_cast<const void*>(kernel));
  }
  /// As the function of that name in shared_memory.cuh. It asks the driver only once for each kernel.
  void allow_most_shared_memory(const void* kernel);

  const cudaDeviceProp properties;
  Uploader uploader;

 protected:
  void* obtain(std::size_t bytes) override;
  void give_back(void* pointer, std::size_t bytes) noexcept override;

 private:
  void require_room_once(const void* kernel);
  [[nodiscard]] std::size_t free_memory() const;
  /// The driver and cuBLAS need memory of their own, and cannot take it from the cache or from another
  /// library's pool.
  void make_room_for_driver();
  /// An item of a pool, or an empty one.
  template <class T>
  T take(std::vector<T>& idle);
  [[nodiscard]] bool has_seen(const std::unordered_set<const void*>& kernels, const void* kernel);

  std::mutex mutex_;
  std::unordered_set<const void*> admitted_kernels_;
  std::unordered_set<const void*> roomy_kernels_;
  std::vector<cublasHandle_t> idle_handles_;
  std::vector<cudaStream_t> idle_streams_;
  std::vector<std::byte*> idle_pages_;
  std::vector<std::unique_ptr<Partitions>> idle_partitions_;
  MemoryCache cache_;
};

/// Global memory through which the thread blocks of one launch send each other 32-bit words; see `post` and
/// `collect`. Each 64-bit slot holds a word and a tag that no earlier launch used. A reader can thus tell a
/// fresh word without a separate flag or a fence, and the slots need no clearing between launches. In a
/// graph, whose tags are frozen, they are cleared instead.
struct Mailbox {
  std::uint64_t* words;
  std::uint32_t first_tag;
};

/// While the stream is being captured in a CUDA graph, its workspace and what it sends belong to that graph,
/// it has no side stream, and whatever would wait for it throws. So a kernel replays rightly if it takes its
/// workspace from here, and its arguments depend on nothing but those of the call.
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
  void leave_side() noexcept override;
  void release_workspace(void* pointer, std::size_t bytes) noexcept override;
  void* cuda_stream() override { return stream_; }
  void* cublas_handle() override { return cublas(); }

  [[nodiscard]] CudaBackend& gpu() const { return static_cast<CudaBackend&>(backend()); }
  [[nodiscard]] int multiprocessors() const {
    return confined_to_.value_or(gpu().properties.multiProcessorCount);
  }
  [[nodiscard]] cudaStream_t get() const { return stream_; }
  cublasHandle_t cublas();
  /// Whether launches may use programmatic dependent launch; see `await_previous_kernel`. The stream's GPU
  /// must be the current one.
  bool starts_kernels_early();

  /// Scratch memory for one launch. The next call reuses it.
  void* scratch(std::size_t bytes);
  /// Counters that start at zero. The kernel must return them to zero, as a wrapping `atomicInc` does.
  unsigned* counters(std::size_t count);
  /// For the next launch alone.
  Mailbox mailbox(std::size_t words, std::uint32_t tags);

  /// As the functions of core/capture.hpp with these names.
  [[nodiscard]] bool is_capturing() const;
  void refuse_capture(std::string_view call) const;
  /// The memory of the graph that this stream is capturing.
  GraphMemory& graph_memory();

 private:
  struct Area {
    void* data = nullptr;
    std::size_t bytes = 0;
  };
  /// Grows an area to at least `bytes`. Newly allocated memory is filled with zeros.
  void* reserve(Area& area, std::size_t bytes);
  void discard(Area& area) noexcept;
  /// Replaces this object's CUDA stream by one that is confined to a partition, and owns that.
  void move_to(Partitions::Confined confined);
  void bind_cublas();
  /// Part of this stream's pinned page, valid until the next `synchronize`. Null if too little of the page is
  /// left.
  std::byte* pinned(std::size_t bytes);

  cudaStream_t stream_ = nullptr;
  cublasHandle_t cublas_ = nullptr;
  bool owns_stream_;
  bool owns_cublas_;
  std::optional<int> confined_to_;
  std::optional<bool> kernels_can_wait_;
  std::unique_ptr<CudaStream> side_;
  /// Held from `side` to `leave_side`.
  std::unique_ptr<Partitions> partitions_;
  /// Of a side stream: the stream that owns it, and has waited for its work in earlier partitions.
  CudaStream* main_ = nullptr;
  Index spared_ = 0;
  std::byte* page_ = nullptr;
  std::size_t page_used_ = 0;
  Area scratch_;
  Area counters_;
  Area mail_;
  std::uint32_t last_tag_ = 0;
  /// Valid only while the capture with this number goes on.
  GraphMemory* graph_memory_ = nullptr;
  unsigned long long capture_id_ = 0;
};

inline CudaStream& cuda(Stream& stream) { return static_cast<CudaStream&>(stream); }

}  // namespace felsic::detail
