// Running a driver where memory may run out.
#pragma once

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
  QuietStderr() : kept_(std::exchange(stderr, std::fopen("/dev/null", "w"))) {}
  QuietStderr(const QuietStderr&) = delete;
  QuietStderr& operator=(const QuietStderr&) = delete;
  ~QuietStderr() { std::fclose(std::exchange(stderr, kept_)); }

 private:
  std::FILE* kept_;
};

}  // namespace felsic::test
