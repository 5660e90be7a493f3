#pragma once

#include <gtest/gtest.h>

#include <complex>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "felsic/error.hpp"
#include "felsic/matrix.hpp"

namespace felsic::test {

template <class T>
using Rows = std::vector<std::vector<T>>;

/// In a form that GoogleTest compares and prints.
template <class T>
Rows<T> rows_of(View<const T> a) {
  Rows<T> rows(a.rows(), std::vector<T>(a.columns()));
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.columns(); ++j) rows[i][j] = a(i, j);
  }
  return rows;
}

inline void expect_refusal(const std::function<void()>& action, std::string_view message_start,
                           ErrorCode code = ErrorCode::bad_file) {
  try {
    action();
    ADD_FAILURE() << "accepted, in place of " << message_start;
  } catch (const Error& error) {
    EXPECT_TRUE(std::string_view(error.what()).starts_with(message_start))
        << "expected: " << message_start << "\n     got: " << error.what();
    EXPECT_EQ(error.code(), code) << error.what();
  }
}

}  // namespace felsic::test
