#include "testing/resources/attempt.hpp"

namespace felsic::test {

std::exception_ptr attempt(const Driver& driver, Caller& caller) {
  try {
    driver.run(caller);
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

::testing::AssertionResult ended_cleanly(const Driver& driver, const Caller& caller,
                                         const std::exception_ptr& thrown) {
  if (thrown == nullptr) return driver.answered(caller);
  const auto failure = [&] { return ::testing::AssertionFailure() << driver.name << ": "; };
  try {
    std::rethrow_exception(thrown);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::out_of_memory) return failure() << "another error: " << error.what();
  } catch (const BrokenPromise& promise) {
    return failure() << promise.what;
  } catch (const std::bad_alloc&) {  // NOLINT(bugprone-empty-catch): a driver that may not throw it says so
  }
  return caller.has_b() ? ::testing::AssertionSuccess() : failure() << "it failed after overwriting B";
}

}  // namespace felsic::test
