// What MAGMA's runtime needs of a device beyond `Backend`. The CUDA module implements this too, so nothing
// here may need a symbol from the libraries.
#pragma once

#include "core/backend.hpp"

namespace felsic::magma {

class Services {
 public:
  Services() = default;
  Services(const Services&) = delete;
  Services& operator=(const Services&) = delete;
  virtual ~Services() = default;

  /// The calling thread's device, which on a GPU is CUDA's own current one.
  [[nodiscard]] virtual int current() const = 0;
  virtual void make_current(int device) const = 0;
  [[nodiscard]] virtual int architecture(detail::Backend& device) const = 0;
  /// Waits for every stream of the current device, the caller's non-blocking ones among them.
  virtual void synchronize_device() const = 0;

  /// Null if there is no room.
  [[nodiscard]] virtual void* allocate_pinned(std::size_t bytes) const = 0;
  virtual bool free_pinned(void* pointer) const = 0;
  /// For device memory that the caller got elsewhere, as from cudaMalloc.
  virtual bool free_foreign(void* pointer) const = 0;
  [[nodiscard]] virtual bool is_foreign_device_memory(const void* pointer) const = 0;

  /// Both may return before their work is done.
  virtual void start(detail::Stream& stream, const detail::Transfer& transfer) const = 0;
  virtual void fill(detail::Stream& stream, void* data, int byte, std::size_t bytes) const = 0;

  [[nodiscard]] virtual void* create_event(bool timed) const = 0;
  virtual void destroy_event(void* event) const = 0;
  virtual void record(void* event, detail::Stream& stream) const = 0;
  virtual void synchronize(void* event) const = 0;
  virtual void wait(detail::Stream& stream, void* event) const = 0;
  /// Whether the work before the event, or all of the stream's, is done. A GPU does not wait for it.
  [[nodiscard]] virtual bool has_happened(void* event) const = 0;
  [[nodiscard]] virtual bool is_idle(detail::Stream& stream) const = 0;

  /// A cuSPARSE handle that is bound to the stream; null where there is no such thing.
  [[nodiscard]] virtual std::shared_ptr<void> create_cusparse(detail::Stream& stream) const = 0;
  virtual void bind_cusparse(void* handle, detail::Stream& stream) const = 0;
};

}  // namespace felsic::magma
