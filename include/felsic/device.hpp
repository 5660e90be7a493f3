#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "felsic/api.h"

namespace felsic {

namespace detail {
class Backend;
class Stream;
}  // namespace detail

/// Where memory lives and work runs: the CPU or one GPU. Cheap to copy.
class FELSIC_API Device {
 public:
  static Device cpu();
  /// The first GPU that can be used. Throws `ErrorCode::device`, with the reason, if there is none.
  static Device gpu();
  /// The same for the GPU with this number in CUDA.
  static Device gpu(int index);
  /// The first GPU that can be used, or else the CPU.
  static Device best();
  /// The GPUs that can be used, in CUDA's order.
  static std::vector<Device> gpus();

  explicit Device(detail::Backend& backend) : backend_(&backend) {}

  [[nodiscard]] bool is_gpu() const;
  /// CUDA's number for a GPU, and -1 for the CPU.
  [[nodiscard]] int index() const;
  [[nodiscard]] std::string name() const;
  /// Bytes that could be allocated now.
  /// A GPU first frees the workspace that it has kept for reuse, which is at most 1/256 of its memory.
  [[nodiscard]] std::size_t available_memory() const;
  [[nodiscard]] detail::Backend& backend() const { return *backend_; }

  friend bool operator==(Device, Device) = default;

 private:
  detail::Backend* backend_;
};

/// Runs work on a device, in order. Copies of a Queue are the same queue; one thread uses it at a time.
class FELSIC_API Queue {
 public:
  explicit Queue(Device device = Device::cpu());
  /// Works in the caller's `cudaStream_t`, and with the caller's `cublasHandle_t` if one is given.
  /// Both must outlive the queue. The handle is bound to the stream, and must keep its default modes.
  static Queue adopt(Device device, void* cuda_stream, void* cublas_handle = nullptr);
  /// A queue whose work waits for the work so far in every queue that Felsic created on the device.
  static Queue after_all(Device device);

  [[nodiscard]] Device device() const;
  /// Returns when all work so far is done.
  void synchronize() const;
  /// Later work in this queue waits for the work so far in `other`, a queue of the same device.
  void wait(const Queue& other) const;
  /// The `cudaStream_t` and the `cublasHandle_t`; null on the CPU.
  [[nodiscard]] void* cuda_stream() const;
  [[nodiscard]] void* cublas_handle() const;
  [[nodiscard]] detail::Stream& stream() const { return *stream_; }

 private:
  explicit Queue(std::shared_ptr<detail::Stream> stream) : stream_(std::move(stream)) {}

  std::shared_ptr<detail::Stream> stream_;
};

/// The library's version, as "major.minor.patch".
FELSIC_API std::string version();
/// The CPU's BLAS library, its kernels and its number of threads.
FELSIC_API std::string blas_description();

}  // namespace felsic
