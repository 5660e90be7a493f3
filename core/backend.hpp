// The interface to a device: `Backend` for its memory, and `Stream` for its work. The CUDA module implements
// these too, so nothing in this header may need a symbol from the main library.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "core/tuning.hpp"
#include "felsic/error.hpp"

namespace felsic::detail {

class Backend;

/// A strided copy, as in cudaMemcpy2D: `count` runs of `run_bytes` each, whose starts are a pitch apart.
/// Either side may be host memory.
struct Transfer {
  const void* from;
  std::size_t from_pitch;
  void* to;
  std::size_t to_pitch;
  std::size_t run_bytes;
  std::size_t count;
};

/// An in-order queue of work on one device, which the public `Queue` wraps. Launches may return before the
/// work is done.
class Stream {
 public:
  explicit Stream(Backend& backend) : backend_(&backend) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream();

  [[nodiscard]] Backend& backend() const { return *backend_; }

  /// Returns when the copy, and so all earlier work, is done.
  virtual void transfer(const Transfer& transfer) = 0;
  /// Copies from the host to the device. `from` may be reused on return, though the copy may still be
  /// pending.
  virtual void send(const void* from, void* to, std::size_t bytes) {
    transfer({from, bytes, to, bytes, bytes, 1});
  }
  /// Copies from the device to the host, and waits as `transfer` does.
  virtual void fetch(const void* from, void* to, std::size_t bytes) {
    transfer({from, bytes, to, bytes, bytes, 1});
  }
  virtual void fill_zero(void* data, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  virtual void wait(Stream& other) = 0;
  /// The side stream for LU's look-ahead, which this stream owns. Its kernels never occupy `spared` of the
  /// multiprocessors, so this stream's kernels can start at once. Null if the device cannot be partitioned.
  /// Every call returns the same object, so wait for its work before asking with another `spared`.
  virtual Stream* side(Index /*spared*/) { return nullptr; }
  /// Lets other streams have the side stream's partitions. This stream must have waited for its work.
  virtual void leave_side() noexcept {}
  /// Frees memory that no other stream has used. A GPU waits for this stream alone, and may keep the memory.
  virtual void release_workspace(void* pointer, std::size_t bytes) noexcept;
  /// Expires with the stream.
  [[nodiscard]] std::weak_ptr<Stream> weak();
  virtual void* cuda_stream() { return nullptr; }
  virtual void* cublas_handle() { return nullptr; }

  /// Device memory for a small result, such as LAPACK's `info`. The next call reuses the same memory.
  template <class T>
  T* result_slot(bool zeroed = true);

 protected:
  /// For a subclass's destructor, while its `release_workspace` can still be called.
  void release_slot() noexcept {
    if (slot_ != nullptr) release_workspace(std::exchange(slot_, nullptr), slot_bytes);
  }

 private:
  static constexpr std::size_t slot_bytes = 64;

  Backend* backend_;
  void* slot_ = nullptr;
  std::shared_ptr<Stream> self_;
};

/// Makes other libraries in the process, such as PyTorch, give back the free blocks that they keep of one
/// GPU's memory. The driver counts those as used.
using PoolEmptier = void (*)(int gpu) noexcept;

/// One device.
class Backend {
 public:
  explicit Backend(const Tuning& tuning, int index = -1) : index(index), tuning(tuning) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// True if the host cannot reach this device's memory.
  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t available_memory() const = 0;
  /// Frees the workspace that is kept for reuse, which `available_memory` counts as free.
  virtual void clear_cache() {}
  /// The available memory, after other libraries' pools were emptied if it was less than `bytes`.
  double make_room_for(double bytes) {
    const auto available = static_cast<double>(available_memory());
    return available < bytes && empty_foreign_pools() ? static_cast<double>(available_memory()) : available;
  }

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Stream> adopt_stream(void* /*cuda_stream*/, void* /*cublas_handle*/) {
    throw Error(ErrorCode::invalid_argument, "only a queue of a GPU can adopt a CUDA stream");
  }
  /// A stream whose work waits for the work so far in every stream from `make_stream`.
  virtual std::unique_ptr<Stream> make_barrier_stream() { return make_stream(); }

  /// False if the device runs the host's kernels.
  [[nodiscard]] virtual bool has_own_kernels() const { return false; }
  /// For a device with its own kernels, the kernel table that its module exports under `symbol`.
  [[nodiscard]] virtual const void* kernel_table(const char* /*symbol*/) const { return nullptr; }

  /// Aligned to 256 bytes, or null if there is no room.
  void* try_allocate(std::size_t bytes) {
    void* pointer = obtain(bytes);
    if (pointer == nullptr && empty_foreign_pools()) pointer = obtain(bytes);
    if (pointer == nullptr) return nullptr;
    const std::size_t now = in_use_ += bytes;
    for (std::size_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
    }
    return pointer;
  }
  /// Waits for work that may use the memory.
  void release(void* pointer, std::size_t bytes) noexcept {
    give_back(pointer, bytes);
    count_released(bytes);
  }
  [[nodiscard]] std::size_t bytes_in_use() const { return in_use_; }
  /// The most bytes in use since the last call.
  std::size_t take_peak_bytes() { return peak_.exchange(in_use_); }

  /// CUDA's number for a GPU.
  const int index;
  /// Tests and benchmarks may change this while the device is idle.
  Tuning tuning;
  std::atomic<PoolEmptier> pool_emptier = nullptr;

 protected:
  /// Returns false if there are none. No lock may be held, since the emptier may wait for Python's.
  bool empty_foreign_pools() {
    const PoolEmptier empty = pool_emptier;
    if (empty != nullptr) empty(index);
    return empty != nullptr;
  }
  virtual void* obtain(std::size_t bytes) = 0;
  virtual void give_back(void* pointer, std::size_t bytes) noexcept = 0;
  void count_released(std::size_t bytes) noexcept { in_use_ -= bytes; }

 private:
  std::atomic<std::size_t> in_use_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

inline Stream::~Stream() {
  if (slot_ != nullptr) backend_->release(slot_, slot_bytes);
}

inline void Stream::release_workspace(void* pointer, std::size_t bytes) noexcept {
  backend_->release(pointer, bytes);
}

inline std::weak_ptr<Stream> Stream::weak() {
  if (self_ == nullptr) self_ = {this, [](Stream* /*not_owned*/) {}};
  return self_;
}

template <class T>
T* Stream::result_slot(bool zeroed) {
  static_assert(sizeof(T) <= slot_bytes);
  if (slot_ == nullptr) slot_ = backend_->try_allocate(slot_bytes);
  if (slot_ == nullptr) throw Error(ErrorCode::out_of_memory, "out of memory on the " + backend_->name());
  if (zeroed) fill_zero(slot_, sizeof(T));
  return static_cast<T*>(slot_);
}

/// What the CUDA module exports, as a C function named `felsic_cuda_module` that returns a pointer to one.
class GpuModule {
 public:
  GpuModule() = default;
  GpuModule(const GpuModule&) = delete;
  GpuModule& operator=(const GpuModule&) = delete;
  virtual ~GpuModule() = default;

  /// Both throw with the driver's reason.
  virtual int count() = 0;
  virtual Backend& open(int index) = 0;
};

}  // namespace felsic::detail
