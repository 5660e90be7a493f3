// Allocation, and transfers between the host and the device.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <map>
#include <mutex>

#include "core/capture.hpp"
#include "felsic/matrix.hpp"
#include "felsic_magma/runtime.h"
#include "interfaces/magma/context.hpp"
#include "interfaces/magma/failure.hpp"
#include "interfaces/magma/services.hpp"

using namespace felsic;
using namespace felsic::magma;

namespace {

/// A back end must be told the size of what it gets back, and magma_free is given only the pointer.
class DeviceMemory {
 public:
  static DeviceMemory& all() {
    // Never destroyed, since a caller's static object may free memory after it would be.
    static auto* const memory = new DeviceMemory;
    return *memory;
  }

  void* allocate(std::size_t bytes) {
    detail::Backend& backend = current_device().backend();
    detail::Allocation memory(backend.try_allocate(bytes), {.backend = &backend, .bytes = bytes});
    const std::scoped_lock lock(mutex_);
    if (memory != nullptr) owners_[memory.get()] = memory.get_deleter();
    return memory.release();
  }

  bool free(void* pointer) {
    std::unique_lock lock(mutex_);
    const auto owner = owners_.extract(pointer);
    lock.unlock();
    if (owner.empty()) return services().free_foreign(pointer);
    owner.mapped()(pointer);
    return true;
  }

  /// Whether the pointer is anywhere within an allocation.
  bool contains(const void* pointer) {
    const std::scoped_lock lock(mutex_);
    const auto next = owners_.upper_bound(pointer);
    if (next == owners_.begin()) return false;
    const auto& [start, release] = *std::prev(next);
    return reinterpret_cast<std::uintptr_t>(pointer) - reinterpret_cast<std::uintptr_t>(start) <
           release.bytes;
  }

 private:
  std::mutex mutex_;
  std::map<const void*, detail::Release> owners_;
};

enum class Memory : std::uint8_t { device, host, pinned };

void* obtain(Memory kind, std::size_t bytes) {
  if (kind == Memory::device) return DeviceMemory::all().allocate(bytes);
  return kind == Memory::host ? allocate_on_host(bytes) : services().allocate_pinned(bytes);
}

template <class T>
magma_int_t allocate_array(const char* routine, Memory kind, T** pointer, std::size_t count,
                           std::size_t size) {
  return guarded(routine, [&] {
    require_argument(pointer != nullptr, 1);
    *pointer = nullptr;
    if (count <= std::numeric_limits<std::ptrdiff_t>::max() / size) {
      *pointer = static_cast<T*>(obtain(kind, std::max<std::size_t>(count * size, 1)));
    }
    if (*pointer != nullptr) return MAGMA_SUCCESS;
    return kind == Memory::device ? MAGMA_ERR_DEVICE_ALLOC : MAGMA_ERR_HOST_ALLOC;
  });
}

/// One side of a transfer. `step` is a leading dimension or an increment.
template <class Void>
struct Strided {
  Void* data;
  magma_int_t step;
};

/// `count` runs of `length` elements each. `from` is the routine's argument `position`, and three more
/// follow.
void transfer_runs(Index length, Index count, std::size_t size, Strided<const void> from, Strided<void> to,
                   int position, magma_queue_t queue, bool wait) {
  if (wait) detail::refuse_capture(queue_of(queue), "a copy");
  if (length > 0 && count > 0) {
    require_argument(from.data != nullptr, position);
    require_argument(from.step >= length, position + 1);
    require_argument(to.data != nullptr, position + 2);
    require_argument(to.step >= length, position + 3);
    services().start(queue_of(queue).stream(), {from.data, from.step * size, to.data, to.step * size,
                                                length * size, static_cast<std::size_t>(count)});
  }
  if (wait) queue_of(queue).synchronize();
}

// `sized` says that the element's size is one of the routine's arguments.
void transfer_matrix(const char* routine, magma_int_t m, magma_int_t n, magma_int_t size, bool sized,
                     Strided<const void> from, Strided<void> to, magma_queue_t queue, bool wait) {
  guarded(routine, [&] {
    require_argument(m >= 0, 1);
    require_argument(n >= 0, 2);
    require_argument(size > 0, 3);
    transfer_runs(m, n, size, from, to, sized ? 4 : 3, queue, wait);
  });
}

void transfer_vector(const char* routine, magma_int_t n, magma_int_t size, bool sized,
                     Strided<const void> from, Strided<void> to, magma_queue_t queue, bool wait) {
  guarded(routine, [&] {
    require_argument(n >= 0, 1);
    require_argument(size > 0, 2);
    if (from.step == 1 && to.step == 1) {
      transfer_runs(n, 1, size, {from.data, n}, {to.data, n}, sized ? 3 : 2, queue, wait);
    } else {
      transfer_runs(1, n, size, from, to, sized ? 3 : 2, queue, wait);
    }
  });
}

constexpr bool waits(const char* suffix) { return *suffix == '\0'; }

}  // namespace

magma_int_t magma_is_devptr(const void* pointer) {
  return guarded(__func__, -1, [&] {
    return DeviceMemory::all().contains(pointer) || services().is_foreign_device_memory(pointer);
  });
}

magma_int_t magma_malloc(magma_ptr* pointer, size_t bytes) {
  return allocate_array(__func__, Memory::device, pointer, bytes, 1);
}
magma_int_t magma_malloc_cpu(void** pointer, size_t bytes) {
  return allocate_array(__func__, Memory::host, pointer, bytes, 1);
}
magma_int_t magma_malloc_pinned(void** pointer, size_t bytes) {
  return allocate_array(__func__, Memory::pinned, pointer, bytes, 1);
}

magma_int_t magma_free(magma_ptr pointer) {
  return guarded(__func__, [&] {
    return pointer == nullptr || DeviceMemory::all().free(pointer) ? MAGMA_SUCCESS : MAGMA_ERR_INVALID_PTR;
  });
}

magma_int_t magma_free_cpu(void* pointer) {
  std::free(pointer);
  return MAGMA_SUCCESS;
}

magma_int_t magma_free_pinned(void* pointer) {
  return guarded(__func__, [&] {
    return pointer == nullptr || services().free_pinned(pointer) ? MAGMA_SUCCESS : MAGMA_ERR_INVALID_PTR;
  });
}

magma_int_t magma_memset_async(void* pointer, int value, size_t bytes, magma_queue_t queue) {
  return guarded(__func__, [&] {
    require_argument(pointer != nullptr || bytes == 0, 1);
    if (bytes > 0) services().fill(queue_of(queue).stream(), pointer, value, bytes);
  });
}

magma_int_t magma_memset(void* pointer, int value, size_t bytes) {
  magma_int_t code = guarded(__func__, [] { detail::refuse_capture(queue_of(nullptr), "this call"); });
  if (code == MAGMA_SUCCESS) code = magma_memset_async(pointer, value, bytes, nullptr);
  return code != MAGMA_SUCCESS ? code : guarded(__func__, [] { queue_of(nullptr).synchronize(); });
}

// The device tells from the addresses which way a transfer goes, so set, get and copy are the same.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FELSIC_DEFINE_BYTE_TRANSFER(p, T, verb, async)                                                   \
  void magma_##verb##vector##async(magma_int_t n, magma_int_t size, const T* from, magma_int_t from_inc, \
                                   T* to, magma_int_t to_inc, magma_queue_t queue) {                     \
    transfer_vector(__func__, n, size, true, {from, from_inc}, {to, to_inc}, queue, waits(#async));      \
  }                                                                                                      \
  void magma_##verb##matrix##async(magma_int_t m, magma_int_t n, magma_int_t size, const T* from,        \
                                   magma_int_t from_ld, T* to, magma_int_t to_ld, magma_queue_t queue) { \
    transfer_matrix(__func__, m, n, size, true, {from, from_ld}, {to, to_ld}, queue, waits(#async));     \
  }
FELSIC_MAGMA_TRANSFERS(FELSIC_DEFINE_BYTE_TRANSFER, , void)

#define FELSIC_DEFINE_TRANSFER(prefix, T, verb, async)                                                      \
  void prefix##verb##vector##async(magma_int_t n, const T* from, magma_int_t from_inc, T* to,               \
                                   magma_int_t to_inc, magma_queue_t queue) {                               \
    transfer_vector(__func__, n, sizeof(T), false, {from, from_inc}, {to, to_inc}, queue, waits(#async));   \
  }                                                                                                         \
  void prefix##verb##matrix##async(magma_int_t m, magma_int_t n, const T* from, magma_int_t from_ld, T* to, \
                                   magma_int_t to_ld, magma_queue_t queue) {                                \
    transfer_matrix(__func__, m, n, sizeof(T), false, {from, from_ld}, {to, to_ld}, queue, waits(#async));  \
  }

#define FELSIC_DEFINE_MEMORY(p, T)                                          \
  magma_int_t magma_##p##malloc(T** pointer, size_t n) {                    \
    return allocate_array(__func__, Memory::device, pointer, n, sizeof(T)); \
  }                                                                         \
  magma_int_t magma_##p##malloc_cpu(T** pointer, size_t n) {                \
    return allocate_array(__func__, Memory::host, pointer, n, sizeof(T));   \
  }                                                                         \
  magma_int_t magma_##p##malloc_pinned(T** pointer, size_t n) {             \
    return allocate_array(__func__, Memory::pinned, pointer, n, sizeof(T)); \
  }                                                                         \
  FELSIC_MAGMA_TRANSFERS(FELSIC_DEFINE_TRANSFER, magma_##p, T)
FELSIC_MAGMA_ELEMENTS(FELSIC_DEFINE_MEMORY)
// NOLINTEND(bugprone-macro-parentheses)
