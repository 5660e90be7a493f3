#include "core/gpus.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <optional>

#include "core/text.hpp"

namespace felsic {
namespace {

std::atomic<detail::PoolEmptier> pool_emptier = nullptr;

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

Device open_gpu(detail::GpuModule& module, int index) {
  detail::Backend& gpu = module.open(index);
  gpu.pool_emptier = pool_emptier.load();
  return Device(gpu);
}

std::optional<Device> open_if_usable(detail::GpuModule& module, int index) {
  try {
    return open_gpu(module, index);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace

std::vector<Device> detail::usable_gpus(GpuModule& module) {
  std::vector<Device> found;
  for (int index = 0; index < module.count(); ++index) {
    if (const auto gpu = open_if_usable(module, index)) found.push_back(*gpu);
  }
  return found;
}

Device detail::first_usable_gpu(GpuModule& module) {
  for (int index = 0; index < module.count(); ++index) {
    if (const auto gpu = open_if_usable(module, index)) return *gpu;
  }
  return open_gpu(module, 0);
}

void detail::set_pool_emptier(PoolEmptier emptier) { pool_emptier = emptier; }

Device Device::gpu() { return detail::first_usable_gpu(gpu_module()); }

Device Device::gpu(int index) { return open_gpu(gpu_module(), index); }

Device Device::best() {
  try {
    return gpu();
  } catch (const Error&) {
    return cpu();
  }
}

std::vector<Device> Device::gpus() {
  try {
    return detail::usable_gpus(gpu_module());
  } catch (const Error&) {
    return {};
  }
}

}  // namespace felsic
