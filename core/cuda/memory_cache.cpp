#include "core/cuda/memory_cache.hpp"

#include <cuda_runtime.h>

#include <algorithm>

namespace felsic::detail {

bool MemoryCache::keep(void* pointer, std::size_t bytes) noexcept {
  if (bytes > most_bytes_) return false;
  const std::scoped_lock lock(mutex_);
  if (blocks_.size() == most_blocks) free(blocks_.begin());
  while (bytes_ + bytes > most_bytes_) free(std::ranges::max_element(blocks_, {}, &Kept::bytes));
  blocks_.push_back({pointer, bytes});
  bytes_ += bytes;
  return true;
}

void* MemoryCache::take(std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find(blocks_, bytes, &Kept::bytes);
  if (found == blocks_.end()) return nullptr;
  void* pointer = found->pointer;
  bytes_ -= bytes;
  blocks_.erase(found);
  return pointer;
}

bool MemoryCache::clear() {
  const std::scoped_lock lock(mutex_);
  const bool had_blocks = !blocks_.empty();
  while (!blocks_.empty()) free(blocks_.end() - 1);
  return had_blocks;
}

std::size_t MemoryCache::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

void MemoryCache::free(std::vector<Kept>::iterator block) {
  cudaFree(block->pointer);
  bytes_ -= block->bytes;
  blocks_.erase(block);
}

}  // namespace felsic::detail
