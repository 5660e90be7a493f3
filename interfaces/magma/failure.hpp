// Turns exceptions into MAGMA's codes, since none may cross into C.
#pragma once

#include <stdexcept>
#include <string>
#include <type_traits>

#include "magma_types.h"

namespace felsic::magma {

/// A failure whose code is known where it happens.
class Failure : public std::runtime_error {
 public:
  Failure(magma_int_t code, const std::string& message) : std::runtime_error(message), code_(code) {}

  [[nodiscard]] magma_int_t code() const noexcept { return code_; }

 private:
  magma_int_t code_;
};

/// Fails with the code -`position`.
[[noreturn]] void refuse_argument(int position);
inline void require_argument(bool legal, int position) {
  if (!legal) refuse_argument(position);
}

/// The code of the exception that is being handled. Also says why on standard error, as MAGMA does, since
/// many routines return nothing.
magma_int_t report_failure(const char* routine) noexcept;

/// Returns what `work` does, or MAGMA_SUCCESS if that is nothing, or the code of its failure.
template <class Work>
magma_int_t guarded(const char* routine, Work work) noexcept {
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return MAGMA_SUCCESS;
    } else {
      return work();
    }
  } catch (...) {
    return report_failure(routine);
  }
}

/// For routines whose result is not a code.
template <class Result, class Work>
Result guarded(const char* routine, Result on_failure, Work work) noexcept {
  guarded(routine, [&] { on_failure = static_cast<Result>(work()); });
  return on_failure;
}

}  // namespace felsic::magma
