// larfg, larft and larfb, each against LAPACK's.
#include <cmath>
#include <limits>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

template <class T>
void expect_lapacks_reflector(const Queue& queue, View<const T> x) {
  const Index n = x.rows();
  SCOPED_TRACE(n);
  const Padded actual(x, queue.device());
  const Padded tau(poison<T>(1, 1), queue.device());
  larfg(queue, actual, tau);
  const Matrix<T> expected = copy_of(x);
  const T expected_tau = lapack::larfg(expected);
  EXPECT_TRUE(near(tau, Vector<T>{expected_tau}, 1));
  // The least scale allows for the spacing of subnormal numbers.
  const double beta_scale = std::abs(expected[0]) + std::numeric_limits<Real<T>>::min();
  EXPECT_TRUE(near(actual.block(0, 0, 1, 1), expected.block(0, 0, 1, 1), beta_scale));
  const View<T> v = expected.block(1, 0, n - 1, 1);
  EXPECT_TRUE(near(actual.block(1, 0, n - 1, 1), v, lapack_norm(Norm::max, v)));
}

/// V, with the triangle of ones and zeros replaced by `triangle_of(uplo, square)`.
template <class T, class Triangle>
Matrix<T> reflectors(Direct direct, StoreV storev, Index order, Index k, const Triangle& triangle_of) {
  const auto v = uniform<T>(order, k);
  const bool forward = direct == Direct::forward;
  const View<T> square = v.block(forward ? 0 : order - k, 0, k, k);
  copy(Queue(), triangle_of(forward ? Uplo::lower : Uplo::upper, square, Diag::unit), square);
  return applied(storev == StoreV::columnwise ? Op::none : Op::transpose, v);
}

/// k reflectors of this order, on a C whose other size is `width`.
template <class T>
void expect_block_reflector(const Queue& queue, Direct direct, StoreV storev, Index order, Index k,
                            Index width) {
  SCOPED_TRACE(listed(order, k, width, direct, storev));
  const Matrix<T> v = reflectors<T>(direct, storev, order, k, triangle<T>);
  const Matrix<T> stored_v = reflectors<T>(direct, storev, order, k, stored_triangle<T>);
  // Near 1 / ‖v‖², so that H has about norm 1. A zero stands for H = I.
  const auto tau = uniform<T>(k, 1, 2);
  for (Index j = 0; j < k; ++j) tau[j] = j == 3 ? T{} : (tau[j] + T(2)) / T(order + 2);
  const Uplo uplo = direct == Direct::forward ? Uplo::upper : Uplo::lower;
  const Matrix<T> t(k, k);
  if (k > 0) lapack::larft(direct, storev, v, tau, t);

  const Padded device_v(stored_v, queue.device());
  const Padded device_t(poison<T>(k, k), queue.device());
  larft(queue, direct, storev, device_v, Padded(tau, queue.device()), device_t);
  EXPECT_TRUE(near(device_t, stored_triangle(uplo, t), lapack_norm(Norm::max, t)));

  copy(queue, stored_triangle(uplo, t), device_t);
  for (const Side side : sides) {
    for (const Op op : unitary_ops<T>) {
      const auto expected = side == Side::left ? uniform<T>(order, width, 3) : uniform<T>(width, order, 3);
      const Padded c(expected, queue.device());
      larfb(queue, side, op, direct, storev, device_v, device_t, c);
      if (k > 0) lapack::larfb(side, op, direct, storev, v, t, expected);
      EXPECT_TRUE(near(c, expected, 1)) << listed(side, op);
    }
  }
  EXPECT_TRUE(same_bits(device_v, stored_v));
  EXPECT_TRUE(same_bits(device_t, stored_triangle(uplo, t)));
}

template <class T>
void expect_block_reflectors(const Queue& queue, Index order, Index k, Index width) {
  for (const Direct direct : directs) {
    for (const StoreV storev : storevs) expect_block_reflector<T>(queue, direct, storev, order, k, width);
  }
}

using Reflectors = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Reflectors);

TEST_P(Reflectors, LarfgGivesLapacksAtEveryScale) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    using Limits = std::numeric_limits<Real<T>>;
    for (const int exponent : {0, small_exponent<T>, Limits::min_exponent - 8, Limits::max_exponent - 8}) {
      SCOPED_TRACE(exponent);
      for (const Index n : {1, 2, 3, 5, 10, 50, 1025}) {
        const auto x = uniform<T>(n, 1, n);
        scale<T>(x, exponent);
        expect_lapacks_reflector(queue, x);
      }
    }
  });
}

TEST_P(Reflectors, LarfgGivesLapacksWithZeros) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const T alpha : {T(0), T(2), T(-2), number<T>(0, 3), number<T>(-1, 1)}) {
      SCOPED_TRACE(alpha);
      expect_lapacks_reflector(queue, Vector<T>{alpha, 0, 0});
      expect_lapacks_reflector(queue, Vector<T>{alpha, 0, 1});
      // Its square underflows, but it is not zero.
      expect_lapacks_reflector(queue, Vector<T>{alpha, std::ldexp(Real<T>{1}, small_exponent<T>)});
    }
    const Padded tau(poison<T>(1, 1), device());
    larfg(queue, Vector<T>(0, device()), tau);
    EXPECT_EQ(tau.on_cpu()[0], T{});
  });
}

TEST_P(Reflectors, LarftAndLarfbGiveLapacksInEveryCombination) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const auto [order, k] : {Size{0, 0}, {3, 0}, {1, 1}, {2, 1}, {2, 2}, {5, 3}, {10, 10}, {50, 5}}) {
      expect_block_reflectors<T>(queue, order, k, 7);
    }
    for (const Index width : {0, 1, 50}) expect_block_reflectors<T>(queue, 10, 5, width);
  });
}

TEST_P(Reflectors, LarftAndLarfbGiveLapacksAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index k : {16, 33, 65}) expect_block_reflectors<T>(queue, k + 21, k, 9);
    });
  });
}

using ReflectorsLarge = DeviceTest;
FELSIC_ON_DEVICES(ReflectorsLarge, DeviceKind::gpu);

TEST_P(ReflectorsLarge, AreLongOrMany) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // Whole numbers, whose squares LAPACK sums without error.
    const Vector<T> x(1000003);
    for (Index i = 0; i < x.rows(); i += 3) x[i] = i % 2 == 0 ? 1 : -2;
    x[x.rows() - 1] = 1000;
    expect_lapacks_reflector(queue, x);
    expect_block_reflectors<T>(queue, 400, 270, 20);
  });
}

}  // namespace
}  // namespace felsic::test
