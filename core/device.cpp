#include "felsic/device.hpp"

#include "core/backend.hpp"
#include "core/host/host_backend.hpp"
#include "core/require.hpp"

namespace felsic {

Device Device::cpu() { return Device(detail::host_backend()); }

bool Device::is_gpu() const { return backend_->is_gpu(); }
int Device::index() const { return backend_->index; }
std::string Device::name() const { return backend_->name(); }
std::size_t Device::available_memory() const {
  backend_->clear_cache();
  return backend_->available_memory();
}

Queue::Queue(Device device) : stream_(device.backend().make_stream()) {}

Queue Queue::adopt(Device device, void* cuda_stream, void* cublas_handle) {
  return Queue(device.backend().adopt_stream(cuda_stream, cublas_handle));
}

Queue Queue::after_all(Device device) { return Queue(device.backend().make_barrier_stream()); }

Device Queue::device() const { return Device(stream_->backend()); }
void Queue::synchronize() const { stream_->synchronize(); }
void* Queue::cuda_stream() const { return stream_->cuda_stream(); }
void* Queue::cublas_handle() const { return stream_->cublas_handle(); }

void Queue::wait(const Queue& other) const {
  detail::require(other.device() == device(), "a queue of {} cannot wait for a queue of {}", device().name(),
                  other.device().name());
  stream_->wait(*other.stream_);
}

std::string version() { return FELSIC_VERSION; }

}  // namespace felsic
