#include "core/gpus.hpp"

#include <optional>

#include "core/modules.hpp"

namespace felsic {
namespace {

std::atomic<detail::PoolEmptier> pool_emptier = nullptr;

// CUDA support is a module that is loaded on first use. Linking the CUDA libraries would cost every process
// 100 ms and 247 MB, and would keep Felsic from starting on machines without them.
detail::GpuModule& gpu_module() {
  static auto& loaded = detail::load_module<detail::GpuModule>(
      {.file = "libfelsic_cuda.so", .entry = "felsic_cuda_module", .library = "CUDA"}, ErrorCode::device,
      "no GPU can be used");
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
