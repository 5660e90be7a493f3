// Linking failing_new.cpp replaces the program's `operator new`, through which all of the library's own
// memory on the CPU comes.
#pragma once

#include "felsic/types.hpp"

namespace felsic::test {

/// While it lives, this thread's allocation after so many `successes` fails, and no other.
class FailingNew {
 public:
  explicit FailingNew(Index successes);
  FailingNew(const FailingNew&) = delete;
  FailingNew& operator=(const FailingNew&) = delete;
  ~FailingNew();

  [[nodiscard]] static bool has_failed();
  /// Of all threads, whether or not one of these lives.
  [[nodiscard]] static Index live_blocks();
};

}  // namespace felsic::test
