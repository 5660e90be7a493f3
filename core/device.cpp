#include "felsic/device.hpp"

#include <dlfcn.h>

#include <filesystem>

#include "core/backend.hpp"
#include "core/host/host_backend.hpp"
#include "core/require.hpp"

namespace felsic {
namespace {

// CUDA support is a module that is loaded on first use. Linking the CUDA libraries would cost every process
// 100 ms and 247 MB, and would keep Felsic from starting on machines without them.
detail::GpuModule& load_gpu_module() {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(&load_gpu_module), &library);
  const auto path = std::filesystem::path(library.dli_fname).replace_filename("libfelsic_cuda.so");
  if (!std::filesystem::exists(path)) {
    throw Error(ErrorCode::device,
                detail::text("no GPU can be used: Felsic was built without CUDA (no {})", path.string()));
  }
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, "felsic_cuda_module") : nullptr;
  if (entry == nullptr) throw Error(ErrorCode::device, detail::text("no GPU can be used: {}", dlerror()));
  return *reinterpret_cast<detail::GpuModule* (*)()>(entry)();
}

detail::GpuModule& gpu_module() {
  static detail::GpuModule& loaded = load_gpu_module();
  return loaded;
}

}  // namespace

Device Device::cpu() { return Device(detail::host_backend()); }

Device Device::gpu(int index) { return Device(gpu_module().open(index)); }

Device Device::best() {
  try {
    return gpu();
  } catch (const Error&) {
    return cpu();
  }
}

std::vector<Device> Device::gpus() {
  std::vector<Device> found;
  try {
    for (int index = 0; index < gpu_module().count(); ++index) found.push_back(gpu(index));
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): `gpu` gives the reason to those who want it
  }
  return found;
}

bool Device::is_gpu() const { return backend_->is_gpu(); }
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
