#include "testing/support/assertions.hpp"

#include <algorithm>
#include <span>

namespace felsic::test {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

AssertionResult throws(ErrorCode code, std::string_view words, const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.code() == code && std::string_view(error.what()).find(words) != std::string_view::npos) {
      return AssertionSuccess();
    }
    return AssertionFailure() << "wanted code " << static_cast<int>(code) << " and \"" << words
                              << "\", got code " << static_cast<int>(error.code()) << " and \""
                              << error.what() << '"';
  }
  return AssertionFailure() << "nothing was thrown";
}

template <class T>
AssertionResult same_bits(View<const T> actual, View<const T> expected) {
  if (actual.rows() != expected.rows() || actual.columns() != expected.columns()) {
    return AssertionFailure() << "the size is " << actual.rows() << " x " << actual.columns() << ", not "
                              << expected.rows() << " x " << expected.columns();
  }
  const Matrix<T> left = actual.to(Device::cpu());
  const Matrix<T> right = expected.to(Device::cpu());
  const auto bits = [](const T& value) { return std::as_bytes(std::span(&value, 1)); };
  for (Index j = 0; j < left.columns(); ++j) {
    for (Index i = 0; i < left.rows(); ++i) {
      if (std::ranges::equal(bits(left(i, j)), bits(right(i, j)))) continue;
      return AssertionFailure() << "(" << i << ", " << j << ") is " << left(i, j) << ", not " << right(i, j);
    }
  }
  return AssertionSuccess();
}

template AssertionResult same_bits(View<const int>, View<const int>);
template AssertionResult same_bits(View<const float>, View<const float>);
template AssertionResult same_bits(View<const double>, View<const double>);
template AssertionResult same_bits(View<const std::complex<float>>, View<const std::complex<float>>);
template AssertionResult same_bits(View<const std::complex<double>>, View<const std::complex<double>>);

}  // namespace felsic::test
