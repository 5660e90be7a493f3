// What a kind of device provides. The CUDA module implements this too, so nothing here may need a symbol
// from the library.
#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <string>

#include "core/tuning.hpp"
#include "felsic/error.hpp"

namespace felsic::detail {

class Backend;

/// `count` runs of `run_bytes` each, a pitch apart. Either side may be host memory.
struct Transfer {
  const void* from;
  std::size_t from_pitch;
  void* to;
  std::size_t to_pitch;
  std::size_t run_bytes;
  std::size_t count;
};

/// The inside of a `Queue`. Kernels return at once, and run in order.
class Stream {
 public:
  explicit Stream(Backend& backend) : backend_(&backend) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream();

  [[nodiscard]] Backend& backend() const { return *backend_; }

  /// Returns when the copy, and so all earlier work, is done.
  virtual void transfer(const Transfer& transfer) = 0;
  /// From host memory, which may be reused at once, though the copy may not have run yet.
  virtual void send(const void* from, void* to, std::size_t bytes) {
    transfer({from, bytes, to, bytes, bytes, 1});
  }
  /// `transfer` to host memory.
  virtual void fetch(const void* from, void* to, std::size_t bytes) {
    transfer({from, bytes, to, bytes, bytes, 1});
  }
  virtual void fill_zero(void* data, std::size_t bytes) = 0;
  virtual void synchronize() = 0;
  virtual void wait(Stream& other) = 0;
  /// A second stream, which this one owns. However long its kernels are, they leave this one `spared`
  /// multiprocessors. Null if the device cannot be shared so. It is always the same object, and this stream
  /// must have waited for its work before asking for another number.
  virtual Stream* side(Index /*spared*/) { return nullptr; }
  virtual void* cuda_stream() { return nullptr; }
  virtual void* cublas_handle() { return nullptr; }

  /// Device memory for a small result. It is good until the next call.
  template <class T>
  T* result_slot(bool zeroed = true);

 private:
  static constexpr std::size_t slot_bytes = 64;

  Backend* backend_;
  void* slot_ = nullptr;
};

/// One device.
class Backend {
 public:
  explicit Backend(const Tuning& tuning) : tuning(tuning) {}
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;
  virtual ~Backend() = default;

  /// True if the host cannot reach this device's memory.
  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::size_t available_memory() const = 0;

  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Stream> adopt_stream(void* /*cuda_stream*/, void* /*cublas_handle*/) {
    throw Error(ErrorCode::invalid_argument, "only a queue of a GPU can adopt a CUDA stream");
  }
  /// A stream whose work waits for the work so far in every stream from `make_stream`.
  virtual std::unique_ptr<Stream> make_barrier_stream() { return make_stream(); }

  [[nodiscard]] virtual bool has_own_kernels() const { return false; }
  /// Then, the table that an area exports under `symbol`.
  [[nodiscard]] virtual const void* kernel_table(const char* /*symbol*/) const { return nullptr; }

  /// Aligned to 256 bytes, or null if there is no room.
  void* try_allocate(std::size_t bytes) {
    void* pointer = obtain(bytes);
    if (pointer == nullptr) return nullptr;
    const std::size_t now = in_use_ += bytes;
    for (std::size_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
    }
    return pointer;
  }
  /// Waits for work that may use the memory.
  void release(void* pointer, std::size_t bytes) noexcept {
    give_back(pointer, bytes);
    in_use_ -= bytes;
  }
  [[nodiscard]] std::size_t bytes_in_use() const { return in_use_; }
  /// The most bytes in use since the last call.
  std::size_t take_peak_bytes() { return peak_.exchange(in_use_); }

  /// Tests and benchmarks may change this while the device is idle.
  Tuning tuning;

 protected:
  virtual void* obtain(std::size_t bytes) = 0;
  virtual void give_back(void* pointer, std::size_t bytes) noexcept = 0;

 private:
  std::atomic<std::size_t> in_use_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

inline Stream::~Stream() {
  if (slot_ != nullptr) backend_->release(slot_, slot_bytes);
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
