#include "testing/support/assertions.hpp"

#include <cstring>

#include "testing/support/algebra.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {

using ::testing::AssertionFailure;
using ::testing::AssertionResult;
using ::testing::AssertionSuccess;

namespace {

bool same_bytes(const void* x, const void* y, std::size_t bytes) { return std::memcmp(x, y, bytes) == 0; }

/// Each pair of elements has the same bits or is `close`.
template <class T, class Close>
AssertionResult agree(View<const T> actual, View<const T> expected, const Close& close) {
  if (actual.rows() != expected.rows() || actual.columns() != expected.columns()) {
    return AssertionFailure() << "the size is " << actual.rows() << " x " << actual.columns() << ", not "
                              << expected.rows() << " x " << expected.columns();
  }
  if (actual.memory_location().is_gpu()) return agree<T>(actual.to(Device::cpu()), expected, close);
  if (expected.memory_location().is_gpu()) return agree<T>(actual, expected.to(Device::cpu()), close);
  for (Index j = 0; j < actual.columns(); ++j) {
    for (Index i = 0; i < actual.rows(); ++i) {
      const T& x = actual(i, j);
      const T& y = expected(i, j);
      if (same_bytes(&x, &y, sizeof(T)) || close(x, y)) continue;
      return AssertionFailure() << "(" << i << ", " << j << ") is " << x << ", not " << y;
    }
  }
  return AssertionSuccess();
}

}  // namespace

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
  return agree(actual, expected, [](T, T) { return false; });
}

template <Scalar T>
AssertionResult near(View<const T> actual, View<const T> expected, double scale) {
  const double limit = ratio_threshold * unit_roundoff<T> * scale;
  return agree(actual, expected, [limit](T x, T y) { return x == y || modulus(x - y) < limit; });
}

template AssertionResult same_bits(View<const int>, View<const int>);
#define FELSIC_INSTANTIATE(T)                                       \
  template AssertionResult same_bits(View<const T>, View<const T>); \
  template AssertionResult near(View<const T>, View<const T>, double);
FELSIC_INSTANTIATE(float)
FELSIC_INSTANTIATE(double)
FELSIC_INSTANTIATE(std::complex<float>)
FELSIC_INSTANTIATE(std::complex<double>)

}  // namespace felsic::test
