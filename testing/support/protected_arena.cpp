#include "testing/support/protected_arena.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <new>

namespace felsic::test {
namespace {

constexpr std::size_t alignment = 256;
constexpr std::size_t guard_bytes = alignment;
constexpr std::byte guard_value{0xFE};
constexpr std::byte poison_byte{0xFF};

std::size_t end_of_guard(std::size_t offset, std::size_t bytes) {
  return (offset + bytes + guard_bytes + alignment - 1) / alignment * alignment;
}

std::byte* reserve(std::size_t bytes) {
  void* start = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  return static_cast<std::byte*>(start);
}

}  // namespace

ProtectedArena::ProtectedArena(std::size_t capacity) : capacity_(capacity), start_(reserve(capacity)) {}

ProtectedArena::~ProtectedArena() { munmap(start_, capacity_); }

void* ProtectedArena::allocate(std::size_t bytes) {
  std::size_t offset = guard_bytes;
  for (const auto& [taken, taken_bytes] : blocks_) {
    if (end_of_guard(offset, bytes) + guard_bytes <= taken) break;
    offset = end_of_guard(taken, taken_bytes) + guard_bytes;
  }
  if (end_of_guard(offset, bytes) > capacity_) return nullptr;
  blocks_.emplace(offset, bytes);

  const Access access(*this);
  std::byte* block = start_ + offset;
  std::fill_n(block - guard_bytes, guard_bytes, guard_value);
  std::fill_n(block, bytes, poison_byte);
  std::fill_n(block + bytes, guard_bytes, guard_value);
  return block;
}

bool ProtectedArena::release(void* block) {
  const Access access(*this);
  const auto* first = static_cast<std::byte*>(block);
  const std::size_t bytes = blocks_.extract(first - start_).mapped();
  const auto intact = [](const std::byte* guard) {
    return std::all_of(guard, guard + guard_bytes, [](std::byte value) { return value == guard_value; });
  };
  return intact(first - guard_bytes) && intact(first + bytes);
}

// The kernel visits every page that it is given, so give it only those up to the last block.
ProtectedArena::Access::Access(const ProtectedArena& arena) : start_(arena.start_), bytes_(0) {
  if (arena.blocks_.empty()) return;
  const auto& [offset, bytes] = *arena.blocks_.rbegin();
  bytes_ = end_of_guard(offset, bytes);
  if (mprotect(start_, bytes_, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
}

ProtectedArena::Access::~Access() { mprotect(start_, bytes_, PROT_NONE); }

}  // namespace felsic::test
