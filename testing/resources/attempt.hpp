// Running a driver where memory may run out.
#pragma once

#include <array>
#include <cstdio>
#include <exception>

#include "testing/resources/driver.hpp"

namespace felsic::test {

/// Returns what the driver threw, or null.
std::exception_ptr attempt(const Driver& driver, Caller& caller);

/// The driver either answered rightly, or said that memory ran out and left B as it was.
::testing::AssertionResult ended_cleanly(const Driver& driver, const Caller& caller,
                                         const std::exception_ptr& thrown);

/// MAGMA's interface prints each failure. This hides the C stream alone, so that a sanitizer is still heard.
class QuietStderr {
 public:
  QuietStderr() : kept_(std::exchange(stderr, sink_)) { std::fseek(sink_, 0, SEEK_SET); }
  QuietStderr(const QuietStderr&) = delete;
  QuietStderr& operator=(const QuietStderr&) = delete;
  ~QuietStderr() { stderr = kept_; }

  /// What was printed since the last call, as far as there was room.
  static std::string take() {
    std::fflush(stderr);
    std::string printed(text_.data(), std::ftell(stderr));
    std::fseek(stderr, 0, SEEK_SET);
    return printed;
  }

 private:
  inline static std::array<char, 1024> text_{};
  /// Never closed, since the CUDA driver keeps the stream that it saw when it started.
  inline static std::FILE* const sink_ = fmemopen(text_.data(), text_.size(), "w");
  std::FILE* kept_;
};

}  // namespace felsic::test
