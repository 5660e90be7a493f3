#include <cmath>
#include <limits>

#include "felsic/auxiliary.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

template <class T>
void expect_norm(double actual, double expected, Index terms) {
  EXPECT_NEAR(actual, expected, 4 * (1 + std::sqrt(terms)) * unit_roundoff<T> * expected);
}

template <class T>
void expect_lapacks_norms(const Queue& queue, View<const T> a) {
  const Padded device_a(a, queue.device());
  const auto wide = converted<std::complex<double>>(a);
  for (const Norm norm : norms) {
    SCOPED_TRACE(listed(a.rows(), a.columns(), norm));
    expect_norm<T>(lange(queue, norm, device_a), lapack::zlange(norm, wide), a.rows() + a.columns());
  }
  if (a.rows() != a.columns()) return;
  for (const Uplo uplo : uplos) {
    const Padded stored(stored_hermitian(uplo, a), queue.device());
    const auto whole = hermitian(uplo, wide);
    for (const Norm norm : norms) {
      SCOPED_TRACE(listed(a.rows(), uplo, norm));
      expect_norm<T>(lanhe(queue, norm, uplo, stored), lapack::zlange(norm, whole), 2 * a.rows());
    }
  }
}

using Norms = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Norms);

TEST_P(Norms, AreLapacksForEveryTypeOfMatrix) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      for (const auto [m, n] : small_shapes) expect_lapacks_norms(queue, test_matrix<T>(type, m, n));
    }
    for (const Index n : sizes_around_blocks) expect_lapacks_norms(queue, uniform<T>(n, n));
    expect_lapacks_norms(queue, Matrix<T>(5, 5));
  });
}

TEST_P(Norms, ReachBothEndsOfTheRange) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    using Limits = std::numeric_limits<Real<T>>;
    for (const Real<T> unit : {Limits::denorm_min(), std::ldexp(Real<T>{1}, Limits::max_exponent - 3)}) {
      const auto a = Vector<T>{3 * unit, 0, -4 * unit}.to(device());
      EXPECT_EQ(lange(queue, Norm::max, a), 4 * unit);
      EXPECT_EQ(lange(queue, Norm::one, a), 7 * unit);
      expect_norm<T>(lange(queue, Norm::frobenius, a), 5 * unit, 1);
    }
  });
}

TEST_P(Norms, KeepNanAndInfinityWhereverTheyLie) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    using Limits = std::numeric_limits<Real<T>>;
    for (const auto [i, j] : {Size{0, 0}, {37, 2}, {69, 68}, {69, 69}}) {
      const auto a = uniform<T>(70, 70);
      a(i, j) = a(50, 10) = -Limits::infinity();
      const auto infinite = a.to(device());
      a(i, j) = Limits::quiet_NaN();
      const auto with_nan = a.to(device());
      for (const Norm norm : norms) {
        SCOPED_TRACE(listed(i, j, norm));
        EXPECT_EQ(lange(queue, norm, infinite), Limits::infinity());
        EXPECT_EQ(lanhe(queue, norm, Uplo::lower, infinite), Limits::infinity());
        EXPECT_TRUE(std::isnan(lange(queue, norm, with_nan)));
        EXPECT_TRUE(std::isnan(lanhe(queue, norm, Uplo::lower, with_nan)));
      }
    }
  });
}

using NormsLarge = DeviceTest;
FELSIC_ON_DEVICES(NormsLarge, DeviceKind::gpu);

TEST_P(NormsLarge, ReachTheLastElement) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [m, n] : {Size{600, 600}, {300007, 1}, {2, 100003}}) {
      const auto a = uniform<T>(m, n);
      a(m - 1, n - 1) = 1000;
      expect_lapacks_norms(queue, a);
    }
  });
}

}  // namespace
}  // namespace felsic::test
