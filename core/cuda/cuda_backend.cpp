#include <dlfcn.h>

#include <cstdlib>
#include <map>
#include <string>

#include "core/card_tuning.hpp"
#include "core/cuda/cuda_stream.hpp"
#include "core/cuda/graph_memory.hpp"
#include "core/green_contexts.hpp"

namespace felsic::detail {
namespace {

cudaDeviceProp properties_of(int index) {
  cudaDeviceProp properties{};
  check_cuda(cudaGetDeviceProperties(&properties, index), "describing itself");
  return properties;
}

Tuning tuning_of(int index) {
  int ratio = 0;
  check_cuda(cudaDeviceGetAttribute(&ratio, cudaDevAttrSingleToDoublePrecisionPerfRatio, index),
             "describing itself");
  return tuning_for_card(gpu_tuning, ratio);
}

/// The cache keeps at most 1 / this of the card's memory, which other libraries will hardly miss.
constexpr std::size_t cached_share = 256;

void* this_module() {
  Dl_info file{};
  dladdr(reinterpret_cast<void*>(&this_module), &file);
  return dlopen(file.dli_fname, RTLD_NOW | RTLD_NOLOAD);
}

/// Adds an item to a pool, or returns false if the pool cannot grow. Destructors call this, so it must not
/// throw.
template <class T>
bool try_keep(std::vector<T>& idle, T item) noexcept {
  try {
    idle.push_back(std::move(item));
    return true;
  } catch (const std::bad_alloc&) {
    return false;
  }
}

class CudaModule final : public GpuModule {
 public:
  int count() override {
    int count = 0;
    if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
      cudaGetLastError();
      int driver = 0;
      cudaDriverGetVersion(&driver);
      throw Error(ErrorCode::device,
                  std::string("no GPU can be used: ") +
                      (driver == 0 ? "no NVIDIA driver is installed" : cudaGetErrorString(status)));
    }
    return count;
  }

  Backend& open(int index) override {
    if (const int present = count(); index < 0 || index >= present) {
      throw Error(ErrorCode::device, "there is no GPU " + std::to_string(index) + ": this machine has " +
                                         std::to_string(present));
    }
    const std::scoped_lock lock(mutex_);
    return gpus_.try_emplace(index, index).first->second;
  }

 private:
  std::mutex mutex_;
  std::map<int, CudaBackend> gpus_;
};

}  // namespace

CudaBackend::CudaBackend(int index)
    : Backend(tuning_of(index), index),
      properties(properties_of(index)),
      cache_(properties.totalGlobalMem / cached_share) {
  if (properties.major < 8) {
    throw Error(ErrorCode::device, std::string("the ") + properties.name + " cannot be used: Felsic needs " +
                                       "compute capability 8.0 or later");
  }
}

std::size_t CudaBackend::available_memory() const { return free_memory() + cache_.bytes(); }

void CudaBackend::clear_cache() {
  GraphMemory::reclaim();
  const CurrentGpu current(index);
  const RelaxedCapture relaxed;
  cache_.clear();
}

void CudaBackend::make_room_for_driver() {
  if ((cache_.bytes() == 0 && pool_emptier == nullptr) || free_memory() >= ample_free_bytes) return;
  clear_cache();
  if (free_memory() < ample_free_bytes) empty_foreign_pools();
}

std::size_t CudaBackend::free_memory() const {
  GraphMemory::reclaim();
  const CurrentGpu current(index);
  // A kernel's first launch asks, and may be captured.
  const RelaxedCapture relaxed;
  std::size_t available = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&available, &total), "counting its memory");
  return available;
}

std::unique_ptr<Stream> CudaBackend::make_stream() { return std::make_unique<CudaStream>(*this); }

std::unique_ptr<Stream> CudaBackend::adopt_stream(void* cuda_stream, void* cublas_handle) {
  return std::make_unique<CudaStream>(*this, static_cast<cudaStream_t>(cuda_stream),
                                      static_cast<cublasHandle_t>(cublas_handle));
}

std::unique_ptr<Stream> CudaBackend::make_barrier_stream() {
  auto barrier = std::make_unique<CudaStream>(*this, cudaStreamLegacy, nullptr);
  barrier->refuse_capture("a call that takes no queue");
  return barrier;
}

const void* CudaBackend::kernel_table(const char* symbol) const {
  static void* const module = this_module();
  void* entry = dlsym(module, symbol);
  if (entry == nullptr) throw Error(ErrorCode::device, std::string("the GPU module lacks ") + symbol);
  return reinterpret_cast<const void* (*)()>(entry)();
}

template <class T>
T CudaBackend::take(std::vector<T>& idle) {
  const std::scoped_lock lock(mutex_);
  if (idle.empty()) return {};
  T item = std::move(idle.back());
  idle.pop_back();
  return item;
}

cublasHandle_t CudaBackend::borrow_cublas() {
  cublasHandle_t handle = take(idle_handles_);
  if (handle != nullptr) return handle;
  make_room_for_driver();
  const CurrentGpu current(index);
  check_cublas(cublasCreate(&handle), "starting");
  return handle;
}

void CudaBackend::return_cublas(cublasHandle_t handle) {
  // Reset the modes, which a caller may have changed through `Queue::cublas_handle`.
  cublasSetPointerMode(handle, CUBLAS_POINTER_MODE_HOST);
  cublasSetMathMode(handle, CUBLAS_DEFAULT_MATH);
  const std::scoped_lock lock(mutex_);
  if (!try_keep(idle_handles_, handle)) cublasDestroy(handle);
}

cudaStream_t CudaBackend::borrow_stream() {
  cudaStream_t stream = take(idle_streams_);
  if (stream != nullptr) return stream;
  make_room_for_driver();
  const CurrentGpu current(index);
  // A blocking stream, so that it keeps its order with a caller's work in the default stream.
  check_cuda(cudaStreamCreate(&stream), "making a stream");
  return stream;
}

void CudaBackend::return_stream(cudaStream_t stream) noexcept {
  // Every call in the default stream looks at each blocking stream, so only a few are kept.
  constexpr std::size_t most = 4;
  const std::scoped_lock lock(mutex_);
  if (idle_streams_.size() >= most || !try_keep(idle_streams_, stream)) cudaStreamDestroy(stream);
}

std::unique_ptr<Partitions> CudaBackend::borrow_partitions() {
  const char* setting = std::getenv("FELSIC_GREEN_CONTEXTS");
  Version cublas;
  cublasGetProperty(MAJOR_VERSION, &cublas.first);
  cublasGetProperty(MINOR_VERSION, &cublas.second);
  if (!allows_green_contexts(setting != nullptr ? setting : "", cublas, {properties.major, properties.minor}))
    return nullptr;
  std::unique_ptr<Partitions> idle = take(idle_partitions_);
  return idle != nullptr ? std::move(idle) : std::make_unique<Partitions>();
}

void CudaBackend::return_partitions(std::unique_ptr<Partitions> partitions) noexcept {
  const std::scoped_lock lock(mutex_);
  try_keep(idle_partitions_, std::move(partitions));
}

std::byte* CudaBackend::borrow_page() {
  void* page = take(idle_pages_);
  if (page != nullptr) return static_cast<std::byte*>(page);
  const CurrentGpu current(index);
  if (cudaMallocHost(&page, page_bytes) == cudaSuccess) return static_cast<std::byte*>(page);
  cudaGetLastError();
  return nullptr;
}

void CudaBackend::return_page(std::byte* page) {
  const std::scoped_lock lock(mutex_);
  if (!try_keep(idle_pages_, page)) cudaFreeHost(page);
}

bool CudaBackend::has_seen(const std::unordered_set<const void*>& kernels, const void* kernel) {
  const std::scoped_lock lock(mutex_);
  return kernels.contains(kernel);
}

void CudaBackend::require_room_once(const void* kernel) {
  // Several times the device code of the largest source file, which is the most that loading one kernel can
  // need.
  constexpr std::size_t room = 16 << 20;
  if (has_seen(admitted_kernels_, kernel)) return;
  if (free_memory() < ample_free_bytes) {
    make_room_for_driver();
    if (free_memory() < room) check_cuda(cudaErrorMemoryAllocation, "loading a kernel");
  }
  const std::scoped_lock lock(mutex_);
  admitted_kernels_.insert(kernel);
}

void CudaBackend::allow_most_shared_memory(const void* kernel) {
  require_room_once(kernel);
  const std::scoped_lock lock(mutex_);
  if (roomy_kernels_.contains(kernel)) return;
  const CurrentGpu current(index);
  cudaFuncAttributes attributes{};
  check_cuda(cudaFuncGetAttributes(&attributes, kernel), "loading a kernel");
  const auto most = static_cast<int>(properties.sharedMemPerBlockOptin - attributes.sharedSizeBytes);
  check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most),
             "reserving shared memory");
  roomy_kernels_.insert(kernel);
}

void* CudaBackend::obtain(std::size_t bytes) {
  GraphMemory::reclaim();
  if (void* kept = cache_.take(bytes)) return kept;
  if (cache_.bytes() > 0) make_room_for_driver();
  const CurrentGpu current(index);
  void* pointer = nullptr;
  cudaError_t status = cudaMalloc(&pointer, bytes);
  if (status == cudaErrorMemoryAllocation && cache_.clear()) {
    cudaGetLastError();
    status = cudaMalloc(&pointer, bytes);
  }
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    return nullptr;
  }
  check_cuda(status, "allocating memory");
  return pointer;
}

void CudaBackend::release_idle(void* pointer, std::size_t bytes) noexcept {
  const CurrentGpu current(index, std::nothrow);
  const RelaxedCapture relaxed;
  if (!cache_.keep(pointer, bytes)) give_back(pointer, bytes);
  count_released(bytes);
}

void CudaBackend::give_back(void* pointer, std::size_t /*bytes*/) noexcept {
  const CurrentGpu current(index, std::nothrow);
  // The graph may refer to this memory, so a capture is left to fail. The memory is freed all the same.
  if (cudaFree(pointer) != cudaErrorStreamCaptureUnsupported) return;
  cudaGetLastError();
  const RelaxedCapture relaxed;
  cudaFree(pointer);
}

}  // namespace felsic::detail

extern "C" __attribute__((visibility("default"))) felsic::detail::GpuModule* felsic_cuda_module() {
  // Never destroyed, since a caller's static matrix may be released after this module's statics are gone.
  static auto* const module = new felsic::detail::CudaModule;
  return module;
}
