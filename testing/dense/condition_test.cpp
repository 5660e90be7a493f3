#include <limits>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// LAPACK's own tests allow a factor of 30 either way.
constexpr double most_overestimate = 10;

template <class T>
Matrix<T> lapack_inverse(View<const T> a) {
  Matrix<T> inverse = identity<T>(a.rows());
  EXPECT_EQ(lapack::gesv(copy_of(a), Vector<int>(a.rows()), inverse), 0);
  return inverse;
}

template <class T>
void expect_rcond(double estimate, Norm norm, View<const T> a, View<const T> inverse, MatrixType type) {
  const double rcond = a.rows() == 0 ? 1 : 1 / lapack_norm(norm, a) / lapack_norm(norm, inverse);
  // At a condition of 0.1 / u the inverse has only one correct digit.
  EXPECT_GT(estimate / rcond, type == MatrixType::ill_conditioned ? 0.5 : 0.99) << listed(a.rows(), norm);
  EXPECT_LT(estimate / rcond, most_overestimate) << listed(a.rows(), norm);
}

template <class T>
void expect_estimates(const Queue& queue, MatrixType type, Index n) {
  SCOPED_TRACE(type);
  const auto a = test_matrix<T>(type, n, n);
  const Matrix<T> inverse = lapack_inverse(a);
  const Matrix<T> lu = copy_of(a);
  ASSERT_EQ(lapack::getrf(lu, Vector<int>(n)), 0);
  const Padded factors(lu, queue.device());
  for (const Norm norm : {Norm::one, Norm::infinity}) {
    expect_rcond(gecon(queue, norm, factors, lapack_norm(norm, a)), norm, a, inverse, type);
  }
  EXPECT_TRUE(same_bits(factors, lu));

  const auto h = positive_definite<T>(type, n);
  const Matrix<T> h_inverse = lapack_inverse(h);
  for (const Uplo uplo : uplos) {
    SCOPED_TRACE(listed(uplo));
    const Matrix<T> factor = copy_of(h);
    ASSERT_EQ(lapack::potrf(uplo, factor), 0);
    const Padded stored(stored_triangle(uplo, factor), queue.device());
    expect_rcond(pocon(queue, uplo, stored, lapack_norm(Norm::one, h)), Norm::one, h, h_inverse, type);
  }
}

using Condition = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Condition);

TEST_P(Condition, IsEstimatedForEveryTypeOfMatrix) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      for (const Index n : small_sizes) expect_estimates<T>(queue, type, n);
    }
    expect_estimates<T>(queue, MatrixType::half_conditioned, 129);
  });
}

TEST_P(Condition, TellsTheOneNormFromTheInfinityNorm) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // U = I less ones along its first row, so the inverse is I plus them.
    const Matrix<T> u = identity<T>(50);
    fill(u.block(0, 1, 1, 49), T(-1));
    const Padded factors(u, device());
    EXPECT_NEAR(gecon(queue, Norm::one, factors, 2), 1.0 / (2 * 2), 1e-6);
    EXPECT_NEAR(gecon(queue, Norm::infinity, factors, 50), 1.0 / (50 * 50), 1e-9);
  });
}

TEST_P(Condition, IsInfiniteForASingularOrZeroMatrixAndNeverFiniteForNan) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const auto factors = dominant<T>(20, 20);
    EXPECT_EQ(gecon(queue, Norm::one, factors.to(device()), 0), 0);
    EXPECT_EQ(pocon(queue, Uplo::upper, factors.to(device()), 0), 0);
    factors(7, 7) = 0;
    EXPECT_EQ(gecon(queue, Norm::one, factors.to(device()), 1), 0);
    EXPECT_EQ(pocon(queue, Uplo::upper, factors.to(device()), 1), 0);
    factors(7, 7) = std::numeric_limits<Real<T>>::quiet_NaN();
    EXPECT_FALSE(gecon(queue, Norm::one, factors.to(device()), 1) > 0);
    EXPECT_FALSE(pocon(queue, Uplo::upper, factors.to(device()), 1) > 0);
  });
}

TEST_P(Condition, IsFoundWhereTheInverseAloneWouldOverflow) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    constexpr Real<T> least = std::numeric_limits<Real<T>>::min();
    const auto u = Matrix<T>::from_rows({{least, -63 * least}, {0, least}});
    EXPECT_NEAR(gecon(queue, Norm::one, u.to(device()), 64 * least), 1.0 / (64 * 64), 1e-9);
  });
}

}  // namespace
}  // namespace felsic::test
