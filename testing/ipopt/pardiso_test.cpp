#include "interfaces/ipopt/pardiso.hpp"

#include <gtest/gtest.h>

#include <array>
#include <limits>
#include <vector>

namespace felsic::test {
namespace {

/// Calls the library as Ipopt does, on a matrix of order 3 with a full upper triangle.
class Pardiso : public testing::Test {
 protected:
  void SetUp() override {
    const int solver = 0;
    int error = 1;
    pardisoinit(handle_.data(), &type_, &solver, settings_.data(), real_settings_.data(), &error);
    ASSERT_EQ(error, 0);
  }
  void TearDown() override { EXPECT_EQ(call(-1), 0); }

  int call(int phase, const std::vector<double>& values = {}) {
    const std::array offsets{1, 4, 6, 7};
    const std::array indices{1, 2, 3, 2, 3, 3};
    const int one = 1;
    const int order = 3;
    int error = 1;
    pardiso(handle_.data(), &one, &one, &type_, &phase, &order, values.data(), offsets.data(), indices.data(),
            nullptr, &one, settings_.data(), &one, b_.data(), x_.data(), &error, real_settings_.data());
    return error;
  }

  int type_ = -2;
  std::array<void*, 64> handle_{};
  std::array<int, 64> settings_{};
  std::array<double, 64> real_settings_{};
  std::array<double, 3> b_{5, 7, 3};
  std::array<double, 3> x_{};
};

TEST_F(Pardiso, FollowsTheInertiaThroughASingularMatrix) {
  ASSERT_EQ(call(11), 0);
  ASSERT_EQ(call(22, {-2, 0, 1, -2, 1, 0}), 0);
  EXPECT_EQ(settings_[22], 2);
  EXPECT_EQ(call(22, {2, 0, 0, 2, 0, 0}), -4);
  ASSERT_EQ(call(22, {2, 0, 1, 2, 1, 0}), 0);
  EXPECT_EQ(settings_[21], 2);
  EXPECT_EQ(settings_[22], 1);
}

TEST_F(Pardiso, SolvesBesideBOrInItsPlace) {
  ASSERT_EQ(call(22, {2, 0, 1, 2, 1, 0}), 0);
  ASSERT_EQ(call(33), 0);
  for (int i = 0; i < 3; ++i) EXPECT_NEAR(x_[i], i + 1, 1e-14);
  settings_[5] = 1;
  ASSERT_EQ(call(33), 0);
  EXPECT_EQ(b_, x_);
}

TEST_F(Pardiso, FailsOnWhatItCannotDo) {
  EXPECT_EQ(call(33), -1);
  EXPECT_EQ(call(13), -1);
  EXPECT_EQ(call(22, {std::numeric_limits<double>::quiet_NaN(), 0, 1, 2, 1, 0}), -1);
  type_ = 11;
  EXPECT_EQ(call(22, {2, 0, 1, 2, 1, 0}), -1);
}

}  // namespace
}  // namespace felsic::test
