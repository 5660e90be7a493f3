#include "testing/support/failing_new.hpp"

#include <execinfo.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <limits>
#include <memory>
#include <mutex>
#include <new>
#include <string_view>

namespace felsic::test {
namespace {

constexpr Index never = std::numeric_limits<Index>::max();

std::atomic<Index> successes_left = never;
std::atomic<bool> keeps_failing = false;
std::atomic<bool> failed = false;
std::atomic<Index> blocks = 0;

/// Has room for all that it is to hold, or else is null.
std::atomic<std::vector<std::size_t>*> traces = nullptr;
std::mutex traces_mutex;

void record_callers(std::vector<std::size_t>& list) {
  std::array<void*, 64> callers{};
  const std::size_t bytes = backtrace(callers.data(), callers.size()) * sizeof(void*);
  const std::scoped_lock lock(traces_mutex);
  if (list.size() == list.capacity()) std::abort();
  list.push_back(std::hash<std::string_view>()({reinterpret_cast<char*>(callers.data()), bytes}));
}

bool must_fail() {
  if (FailingNew::Pause::count > 0) return false;
  if (auto* list = traces.load()) record_callers(*list);
  const Index left = successes_left--;
  if (left > 0 || (left < 0 && !keeps_failing)) return false;
  return failed = true;
}

void* obtain(std::size_t bytes, std::size_t alignment) {
  if (must_fail()) throw std::bad_alloc();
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

FailingNew::FailingNew(Index successes, Lasting lasting) {
  keeps_failing = lasting == Lasting::from_then_on;
  successes_left = successes;
  failed = false;
}
FailingNew::~FailingNew() { successes_left = never; }
bool FailingNew::has_failed() { return failed; }
Index FailingNew::live_blocks() { return blocks; }

std::vector<std::size_t> FailingNew::trace(const std::function<void()>& work) {
  std::vector<std::size_t> list;
  list.reserve(1 << 20);
  const auto stop = [](void*) { traces = nullptr; };
  const std::unique_ptr<void, decltype(stop)> tracing(traces = &list, stop);
  work();
  return list;
}

void* FailingNew::reallocate(void* block, std::size_t bytes) {
  return must_fail() ? nullptr : std::realloc(block, bytes);
}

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
