#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <cstddef>
#include <functional>
#include <string_view>

#include "felsic/error.hpp"
#include "felsic/matrix.hpp"

namespace felsic::test {

/// `work` throws an `Error` with this code, and with `words` in its message.
::testing::AssertionResult throws(ErrorCode code, std::string_view words, const std::function<void()>& work);

/// The two matrices, each on any device, have the same size and the same bits.
template <class T>
::testing::AssertionResult same_bits(View<const T> actual, View<const T> expected);

/// Likewise, but an element may be off by the threshold of test ratios times u `scale`. A NaN must keep its
/// bits.
template <Scalar T>
::testing::AssertionResult near(View<const T> actual, View<const T> expected, double scale);

/// Calls `test.operator()<T>()` for double and its complex form.
template <class Test>
void in_double_precisions(const Test& test) {
  {
    SCOPED_TRACE("double");
    test.template operator()<double>();
  }
  SCOPED_TRACE("complex double");
  test.template operator()<std::complex<double>>();
}

template <class Test>
void in_four_precisions(const Test& test) {
  in_double_precisions(test);
  {
    SCOPED_TRACE("float");
    test.template operator()<float>();
  }
  SCOPED_TRACE("complex float");
  test.template operator()<std::complex<float>>();
}

}  // namespace felsic::test
