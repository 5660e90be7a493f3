#include "testing/support/failing_new.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <new>

namespace felsic::test {
namespace {

thread_local Index successes_left = -1;
thread_local bool failed = false;
std::atomic<Index> blocks = 0;

void* obtain(std::size_t bytes, std::size_t alignment) {
  if (successes_left >= 0 && successes_left-- == 0) {
    failed = true;
    throw std::bad_alloc();
  }
  void* block = nullptr;
  if (posix_memalign(&block, std::max(alignment, sizeof(void*)), std::max<std::size_t>(bytes, 1)) != 0)
    throw std::bad_alloc();
  ++blocks;
  return block;
}

void* try_obtain(std::size_t bytes, std::size_t alignment) noexcept {
  try {
    return obtain(bytes, alignment);
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}

void give_back(void* block) {
  if (block != nullptr) --blocks;
  std::free(block);
}

}  // namespace

FailingNew::FailingNew(Index successes) {
  successes_left = successes;
  failed = false;
}
FailingNew::~FailingNew() { successes_left = -1; }
bool FailingNew::has_failed() { return failed; }
Index FailingNew::live_blocks() { return blocks; }

}  // namespace felsic::test

using felsic::test::give_back, felsic::test::obtain, felsic::test::try_obtain;

// The forms for arrays call these.
void* operator new(std::size_t bytes) { return obtain(bytes, alignof(std::max_align_t)); }
void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return obtain(bytes, static_cast<std::size_t>(alignment));
}
void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept {
  return try_obtain(bytes, alignof(std::max_align_t));
}
void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return try_obtain(bytes, static_cast<std::size_t>(alignment));
}
void operator delete(void* block) noexcept { give_back(block); }
void operator delete(void* block, std::size_t) noexcept { give_back(block); }
void operator delete(void* block, std::align_val_t) noexcept { give_back(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { give_back(block); }
