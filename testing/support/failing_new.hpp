// Linking failing_new.cpp replaces the program's `operator new`, through which all of the library's own
// memory on the CPU comes.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <vector>

#include "felsic/types.hpp"

namespace felsic::test {

/// While it lives, the allocation after so many `successes` fails, whichever thread asks for it.
class FailingNew {
 public:
  enum class Lasting : std::uint8_t { once, from_then_on };

  /// While one lives, allocations neither fail nor count as successes. It needs no failing_new.cpp.
  struct Pause {
    Pause() { ++count; }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() { --count; }

    static inline std::atomic<int> count = 0;
  };

  explicit FailingNew(Index successes, Lasting lasting = Lasting::once);
  FailingNew(const FailingNew&) = delete;
  FailingNew& operator=(const FailingNew&) = delete;
  ~FailingNew();

  [[nodiscard]] static bool has_failed();
  /// Of all threads, whether or not one of these lives.
  [[nodiscard]] static Index live_blocks();
  /// For each allocation of `work`, a hash of the calls that led to it.
  static std::vector<std::size_t> trace(const std::function<void()>& work);
  /// As `realloc`, for a block from `operator new`.
  static void* reallocate(void* block, std::size_t bytes);
};

}  // namespace felsic::test
