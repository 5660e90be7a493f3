#include "interfaces/magma/services.hpp"

#include <cusparse.h>
#include <dlfcn.h>

#include <string>

#include "core/cuda/start_transfer.hpp"

namespace felsic::magma {
namespace {

using detail::check_cuda;
using detail::cuda;
using detail::CurrentGpu;
using detail::Stream;

bool succeeded(cudaError_t status) {
  if (status != cudaSuccess) cudaGetLastError();
  return status == cudaSuccess;
}

/// For the result of a query. CUDA does not record cudaErrorNotReady as the thread's last error.
bool is_done(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  check_cuda(status, "running its work");
  return true;
}

/// Opened on demand, since only a caller that asks for a handle needs its 150 MB.
template <class Function>
Function* from_cusparse(const char* symbol) {
  static const std::string file = "libcusparse.so." + std::to_string(CUSPARSE_VER_MAJOR);
  static void* const library = dlopen(file.c_str(), RTLD_NOW);
  void* function = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (function == nullptr) throw Error(ErrorCode::device, file + " cannot be opened");
  return reinterpret_cast<Function*>(function);
}

class CudaServices final : public Services {
 public:
  [[nodiscard]] int current() const override {
    int device = 0;
    check_cuda(cudaGetDevice(&device), "naming the current device");
    return device;
  }
  void make_current(int device) const override { check_cuda(cudaSetDevice(device), "becoming current"); }
  [[nodiscard]] int architecture(detail::Backend& device) const override {
    const cudaDeviceProp& properties = static_cast<detail::CudaBackend&>(device).properties;
    return 100 * properties.major + 10 * properties.minor;
  }
  void synchronize_device() const override { check_cuda(cudaDeviceSynchronize(), "running its work"); }

  [[nodiscard]] void* allocate_pinned(std::size_t bytes) const override {
    void* pointer = nullptr;
    return succeeded(cudaHostAlloc(&pointer, bytes, cudaHostAllocPortable)) ? pointer : nullptr;
  }
  bool free_pinned(void* pointer) const override { return succeeded(cudaFreeHost(pointer)); }
  bool free_foreign(void* pointer) const override { return succeeded(cudaFree(pointer)); }
  [[nodiscard]] bool is_foreign_device_memory(const void* pointer) const override {
    cudaPointerAttributes attributes{};
    return succeeded(cudaPointerGetAttributes(&attributes, pointer)) &&
           attributes.type == cudaMemoryTypeDevice;
  }

  void start(Stream& stream, const detail::Transfer& transfer) const override {
    detail::start_transfer(cuda(stream), transfer);
  }
  void fill(Stream& stream, void* data, int byte, std::size_t bytes) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    check_cuda(cudaMemsetAsync(data, byte, bytes, cuda(stream).get()), "filling memory");
  }

  [[nodiscard]] void* create_event(bool timed) const override {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreateWithFlags(&event, timed ? cudaEventDefault : cudaEventDisableTiming),
               "making an event");
    return event;
  }
  void destroy_event(void* event) const override {
    check_cuda(cudaEventDestroy(static_cast<cudaEvent_t>(event)), "destroying an event");
  }
  void record(void* event, Stream& stream) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    check_cuda(cudaEventRecord(static_cast<cudaEvent_t>(event), cuda(stream).get()), "recording an event");
  }
  void synchronize(void* event) const override {
    check_cuda(cudaEventSynchronize(static_cast<cudaEvent_t>(event)), "running its work");
  }
  void wait(Stream& stream, void* event) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    check_cuda(cudaStreamWaitEvent(cuda(stream).get(), static_cast<cudaEvent_t>(event)),
               "waiting for an event");
  }
  [[nodiscard]] bool has_happened(void* event) const override {
    return is_done(cudaEventQuery(static_cast<cudaEvent_t>(event)));
  }
  [[nodiscard]] bool is_idle(Stream& stream) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    return is_done(cudaStreamQuery(cuda(stream).get()));
  }

  [[nodiscard]] std::shared_ptr<void> create_cusparse(Stream& stream) const override {
    const CurrentGpu current(cuda(stream).gpu().index);
    const auto destroy = from_cusparse<decltype(cusparseDestroy)>("cusparseDestroy");
    cusparseHandle_t handle = nullptr;
    if (from_cusparse<decltype(cusparseCreate)>("cusparseCreate")(&handle) != CUSPARSE_STATUS_SUCCESS) {
      throw Error(ErrorCode::device, "cuSPARSE failed while starting");
    }
    std::shared_ptr<void> owner(handle, destroy);
    bind_cusparse(handle, stream);
    return owner;
  }
  void bind_cusparse(void* handle, Stream& stream) const override {
    const auto set_stream = from_cusparse<decltype(cusparseSetStream)>("cusparseSetStream");
    if (set_stream(static_cast<cusparseHandle_t>(handle), cuda(stream).get()) != CUSPARSE_STATUS_SUCCESS) {
      throw Error(ErrorCode::device, "cuSPARSE failed while binding the handle to the stream");
    }
  }
};

}  // namespace
}  // namespace felsic::magma

extern "C" __attribute__((visibility("default"))) const void* felsic_magma_services() {
  // Never destroyed, since a caller's static object may free memory after it would be.
  static const felsic::magma::Services* const services = new felsic::magma::CudaServices;
  return services;
}
