#include "core/cuda/graph_memory.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <utility>

#include "core/cuda/cuda_stream.hpp"

namespace felsic::detail {
namespace {

/// A lock-free list, since CUDA's callback must not block.
std::atomic<GraphMemory*> retired_graphs = nullptr;

}  // namespace

GraphMemory& GraphMemory::attach(Backend& gpu, cudaGraph_t graph) {
  std::unique_ptr<GraphMemory> made(new GraphMemory(gpu));
  cudaUserObject_t object = nullptr;
  check_cuda(cudaUserObjectCreate(&object, made.get(), retire, 1, cudaUserObjectNoDestructorSync),
             "making a graph's workspace");
  GraphMemory& memory = *made.release();
  const cudaError_t status = cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove);
  if (status != cudaSuccess) cudaUserObjectRelease(object);
  check_cuda(status, "giving a graph its workspace");
  return memory;
}

void GraphMemory::retire(void* memory) noexcept {
  auto* self = static_cast<GraphMemory*>(memory);
  self->next_retired_ = retired_graphs;
  while (!retired_graphs.compare_exchange_weak(self->next_retired_, self)) {
  }
}

void GraphMemory::reclaim() noexcept {
  for (GraphMemory* memory = retired_graphs.exchange(nullptr); memory != nullptr;)
    delete std::exchange(memory, memory->next_retired_);
}

GraphMemory::~GraphMemory() {
  const CurrentGpu current(gpu_->index, std::nothrow);
  const RelaxedCapture relaxed;
  for (const Area& area : on_device_) gpu_->release(area.data, area.bytes);
  for (void* copy : pinned_) cudaFreeHost(copy);
}

void* GraphMemory::allocate(std::size_t bytes) {
  const CurrentGpu current(gpu_->index);
  const RelaxedCapture relaxed;
  on_device_.reserve(std::bit_ceil(on_device_.size() + 1));
  void* data = gpu_->try_allocate(bytes);
  if (data == nullptr) check_cuda(cudaErrorMemoryAllocation, "allocating a graph's workspace");
  on_device_.push_back({.data = data, .bytes = bytes});
  return data;
}

const void* GraphMemory::snapshot(const void* from, std::size_t bytes) {
  reclaim();
  const RelaxedCapture relaxed;
  pinned_.reserve(std::bit_ceil(pinned_.size() + 1));
  void* copy = nullptr;
  check_cuda(cudaMallocHost(&copy, bytes), "pinning a graph's data");
  pinned_.push_back(copy);
  return std::memcpy(copy, from, bytes);
}

GraphMemory::Area GraphMemory::at_least(Area area, std::size_t bytes) {
  if (bytes <= area.bytes) return area;
  const std::size_t generous = std::bit_ceil(std::max<std::size_t>(bytes, 256));
  return {.data = allocate(generous), .bytes = generous};
}

void* GraphMemory::scratch(std::size_t bytes) {
  scratch_ = at_least(scratch_, bytes);
  return scratch_.data;
}

void* GraphMemory::counters(Stream& stream, std::size_t bytes) {
  const Area area = at_least(counters_, bytes);
  if (area.data != counters_.data) stream.fill_zero(area.data, area.bytes);
  counters_ = area;
  return area.data;
}

void* GraphMemory::mailbox(Stream& stream, std::size_t bytes) {
  mail_ = at_least(mail_, bytes);
  stream.fill_zero(mail_.data, bytes);
  return mail_.data;
}

}  // namespace felsic::detail
