// The judges of the other tests must be able to say no.
#include <gtest/gtest-spi.h>

#include <cmath>
#include <limits>

#include "testing/support/algebra.hpp"
#include "testing/support/backward_error.hpp"
#include "testing/support/lapack.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/padded.hpp"
#include "testing/support/ratios.hpp"

namespace felsic::test {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();

TEST(Support, BackwardErrorSeesWhatDoublePrecisionRoundsAway) {
  const auto a = Matrix<double>::from_rows({{0x1p-60, 1}, {0, 1}});
  const Vector<double> ones{1, 1};
  EXPECT_DOUBLE_EQ(measure_errors(a, ones, ones).backward, 0x1p-61);
  EXPECT_DOUBLE_EQ(measure_errors(a, ones, ones).relative_residual, 0x1p-60 / std::sqrt(2));
  EXPECT_TRUE(std::isnan(measure_errors(a, Vector<double>{nan, 1}, ones).backward));
}

TEST(Support, BackwardErrorTellsTheOperationsApart) {
  using Complex = std::complex<double>;
  const auto a = uniform<Complex>(20, 20);
  const auto x = uniform<Complex>(20, 2, 2);
  for (const Op made : {Op::none, Op::transpose, Op::adjoint}) {
    for (const Op judged : {Op::none, Op::transpose, Op::adjoint}) {
      EXPECT_EQ(measure_errors(a, x, product(a, x, made), judged).backward < 1e-15, made == judged);
    }
  }
}

TEST(Support, RatiosPassLapackAndFailASmallError) {
  in_four_precisions([]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      const auto a = test_matrix<T>(type, 10, 10);
      const auto b = product(a, uniform<T>(10, 1, 2));
      const auto factors = a.to(Device::cpu());
      const auto x = b.to(Device::cpu());
      const Vector<int> pivots(10);
      ASSERT_EQ(lapack::gesv(factors, pivots, x), 0);
      EXPECT_LT(lu_ratio(a, factors, pivots), ratio_threshold);
      EXPECT_LT(solve_ratio(a, x, b), ratio_threshold);
      if (type != MatrixType::uniform) continue;
      for (const double error : {1e4 * unit_roundoff<T>, nan}) {
        factors(9, 9) += Real<T>(error);
        x[9] += Real<T>(error);
        EXPECT_GT(lu_ratio(a, factors, pivots), ratio_threshold);
        EXPECT_GT(solve_ratio(a, x, b), ratio_threshold);
      }
    }
  });
}

TEST(Support, FactorRatiosPassLapackAndFailASmallErrorWholeOrProbed) {
  in_four_precisions([]<class T> {
    for (const Index n : {10, 200}) {
      const auto a = positive_definite<T>(MatrixType::lower, n);
      const auto cholesky = a.to(Device::cpu());
      const auto qr = a.to(Device::cpu());
      const auto inverse = identity<T>(n);
      const Vector<T> tau(n);
      ASSERT_EQ(lapack::potrf(Uplo::lower, cholesky), 0);
      ASSERT_EQ(lapack::gesv(a.to(Device::cpu()), Vector<int>(n), inverse), 0);
      lapack::geqrf(qr, tau);
      for (const double error : {0.0, 1e4 * n * unit_roundoff<T>, nan}) {
        for (const View<T> result : {View<T>(cholesky), View<T>(qr), View<T>(inverse)}) {
          result(0, 0) *= Real<T>(1 + error);
        }
        EXPECT_EQ(cholesky_ratio(Uplo::lower, a, cholesky) < ratio_threshold, error == 0) << n;
        EXPECT_EQ(qr_ratio(a, qr, tau) < ratio_threshold, error == 0) << n;
        EXPECT_EQ(inverse_ratio(a, inverse) < ratio_threshold, error == 0) << n;
      }
    }
  });
}

TEST(Support, NearAllowsRoundingButNoNewOrUpdatedNan) {
  const Vector<double> one{1.0};
  EXPECT_TRUE(near(Vector<double>{1 + 0x1p-49}, one, 1));
  EXPECT_FALSE(near(Vector<double>{1 + 0x1p-48}, one, 1));
  EXPECT_FALSE(near(Vector<double>{nan}, one, 1));
  const Matrix<double> untouched = poison<double>(1, 1);
  EXPECT_TRUE(near(untouched, untouched, 1));
  EXPECT_FALSE(near(combined(1, untouched, 1, one), untouched, 1));
}

TEST(Support, PaddingNoticesAWriteOutside) {
  EXPECT_NONFATAL_FAILURE(Padded(Matrix<double>(2, 2), Device::cpu())(2, 1) = 0, "canary");
}

TEST(Support, SameBitsIsStricterThanEquality) {
  EXPECT_FALSE(same_bits(Vector<double>{0.0}, Vector<double>{-0.0}));
  EXPECT_TRUE(same_bits(Vector<double>{nan}, Vector<double>{nan}));
}

}  // namespace
}  // namespace felsic::test
