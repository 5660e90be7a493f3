// geqrf, and the routines that use its Q.
#include <algorithm>
#include <cmath>
#include <limits>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

/// On the CPU.
template <class T>
struct Qr {
  Matrix<T> factors;
  Matrix<T> tau;

  /// The first k reflectors, with poison in place of R.
  [[nodiscard]] Matrix<T> reflectors(Index k) const {
    return stored_triangle(Uplo::lower, factors.block(0, 0, factors.rows(), k), Diag::unit);
  }
};

template <class T>
Qr<T> lapack_qr(View<const T> a) {
  Qr<T> qr{.factors = copy_of(a), .tau = Vector<T>(std::min(a.rows(), a.columns()))};
  lapack::geqrf(qr.factors, qr.tau);
  return qr;
}

template <class T>
Qr<T> expect_qr(const Queue& queue, View<const T> a) {
  const Padded factors(a, queue.device());
  const Padded tau(poison<T>(std::min(a.rows(), a.columns()), 1), queue.device());
  geqrf(queue, factors, tau);
  Qr<T> qr{.factors = factors.on_cpu(), .tau = tau.on_cpu()};
  EXPECT_LT(qr_ratio(a, qr.factors, qr.tau), ratio_threshold) << listed(a.rows(), a.columns());
  return qr;
}

template <class T>
void expect_lapacks_qr(const Queue& queue, Index m, Index n) {
  SCOPED_TRACE(listed(m, n));
  // The leading columns are well conditioned, or else rounding would move the factors.
  const auto a = uniform<T>(m, n);
  for (Index k = 0; k < std::min(m, n); ++k) a(k, k) += Real<T>((k % 3 == 0 ? -2 : 2) * std::sqrt(m));
  const Qr<T> qr = expect_qr(queue, a);
  const Qr<T> expected = lapack_qr(a);
  EXPECT_TRUE(near(qr.factors, expected.factors, 3 * std::sqrt(m)));
  EXPECT_TRUE(near(qr.tau, expected.tau, 1));
}

/// With the first k reflectors, on a C whose other size is `width`.
template <class T>
void expect_applies_q(const Queue& queue, const Qr<T>& qr, Index k, Index width) {
  const Index m = qr.factors.rows();
  const View<const T> first_tau = qr.tau.block(0, 0, k, 1);
  const Padded a(qr.reflectors(k), queue.device());
  const Padded tau(first_tau, queue.device());
  for (const Side side : sides) {
    for (const Op op : unitary_ops<T>) {
      const auto expected = side == Side::left ? uniform<T>(m, width, 2) : uniform<T>(width, m, 2);
      const Padded c(expected, queue.device());
      unmqr(queue, side, op, a, tau, c);
      lapack::unmqr(side, op, qr.factors, first_tau, expected);
      EXPECT_TRUE(near(c, expected, 1 + std::sqrt(k))) << listed(m, k, width, side, op);
    }
  }
  EXPECT_TRUE(same_bits(a, qr.reflectors(k)));
}

/// The first n columns of the Q of the first k reflectors.
template <class T>
void expect_forms_q(const Queue& queue, const Qr<T>& qr, Index k, Index n) {
  const Index m = qr.factors.rows();
  const View<const T> first_tau = qr.tau.block(0, 0, k, 1);
  const Matrix<T> expected = poison<T>(m, n);
  copy(Queue(), qr.reflectors(k), expected.block(0, 0, m, k));
  const Padded q(expected, queue.device());
  ungqr(queue, q, Padded(first_tau, queue.device()));
  lapack::ungqr(expected, first_tau);
  EXPECT_TRUE(near(q, expected, 1)) << listed(m, n, k);
}

using Geqrf = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Geqrf);

TEST_P(Geqrf, FactorsEveryTypeOfMatrix) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      for (const auto [m, n] : small_shapes) expect_qr(queue, test_matrix<T>(type, m, n));
    }
  });
}

TEST_P(Geqrf, GivesLapacksFactorsInEverySmallShape) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index m : small_sizes) {
      for (const Index n : small_sizes) expect_lapacks_qr<T>(queue, m, n);
    }
  });
}

TEST_P(Geqrf, GivesLapacksFactorsAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : sizes_around_blocks) {
        expect_lapacks_qr<T>(queue, n, n);
        expect_lapacks_qr<T>(queue, n + 21, n);
        expect_lapacks_qr<T>(queue, n, n + 21);
      }
    });
  });
}

TEST_P(Geqrf, GivesAZeroColumnNoReflector) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      const auto a = uniform<T>(90, 70);
      const auto zeros = {0, 15, 16, 37, 69};
      for (const Index j : zeros) fill(column<T>(a, j), T{});
      const Qr<T> qr = expect_qr(queue, a);
      for (const Index j : zeros) EXPECT_TRUE(qr.tau[j] == T{} && qr.factors(j, j) == T{}) << j;
    });
  });
}

TEST_P(Geqrf, FactorsColumnsOfEveryScaleAtOnceAndRepeatedOnes) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const auto a = uniform<T>(90, 40);
    copy(Queue(), a.block(0, 0, 90, 5), a.block(0, 10, 90, 5));
    const auto exponent = [](Index j) { return static_cast<int>(j % 3 - 1) * small_exponent<T>; };
    const Matrix<T> scaled = copy_of(a);
    for (Index j = 0; j < 40; ++j) scale(column<T>(scaled, j), exponent(j));
    // The ratio sees only the largest columns until R is scaled back.
    const Qr<T> qr = expect_qr(queue, scaled);
    for (Index j = 0; j < 40; ++j) scale(qr.factors.block(0, j, j + 1, 1), -exponent(j));
    EXPECT_LT(qr_ratio(a, qr.factors, qr.tau), ratio_threshold);
  });
}

TEST_P(Geqrf, KeepsQUnitaryWhereTheLowerRowsHaveSquaresThatUnderflow) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // From wholly lost squares to ones that are subnormal, and so have few digits.
    constexpr int half_range = std::numeric_limits<Real<T>>::min_exponent / 2;
    for (const int exponent : {small_exponent<T>, half_range - 20, half_range - 9}) {
      SCOPED_TRACE(exponent);
      const auto a = uniform<T>(50, 10);
      scale(a.block(1, 0, 49, 10), exponent);
      const Qr<T> qr = expect_qr(queue, a);
      const Qr<T> expected = lapack_qr(a);
      EXPECT_TRUE(
          near(qr.factors.block(9, 9, 1, 1), expected.factors.block(9, 9, 1, 1), std::ldexp(50, exponent)));
    }
  });
}

using MatrixQ = DeviceTest;
FELSIC_ON_EVERY_DEVICE(MatrixQ);

TEST_P(MatrixQ, IsAppliedAndFormedInEverySmallSize) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index m : small_sizes) {
      const Qr<T> qr = lapack_qr(uniform<T>(m, m));
      for (const Index k : {Index{0}, m / 2, m}) {
        for (const Index width : {0, 1, 7}) expect_applies_q(queue, qr, k, width);
        for (const Index n : {k, (k + m) / 2, m}) expect_forms_q(queue, qr, k, n);
      }
    }
  });
}

TEST_P(MatrixQ, IsAppliedAndFormedAroundEachBlockSize) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const Qr<T> qr = lapack_qr(uniform<T>(140, 129));
    for_each_blocking(device(), [&] {
      for (const Index k : sizes_around_blocks) {
        expect_applies_q(queue, qr, k, 9);
        expect_forms_q(queue, qr, k, k + k % 2 * 11);
      }
    });
  });
}

TEST_P(MatrixQ, HasItsRealNamesAndIgnoresColumnsBeyondTau) {
  const Queue queue(device());
  const Qr<double> qr = lapack_qr(uniform<double>(10, 10));
  const auto tau = qr.tau.block(0, 0, 4, 1).to(device());
  const Padded applied_to_identity(identity<double>(10), device());
  const Padded formed(qr.factors, device());
  ormqr(queue, Side::left, Op::none, formed, tau, applied_to_identity);
  orgqr(queue, formed, tau);
  lapack::ungqr(qr.factors, copy_of(tau));
  EXPECT_TRUE(near(applied_to_identity, qr.factors, 1));
  EXPECT_TRUE(near(formed, qr.factors, 1));
}

using QrPanels = DeviceTest;
FELSIC_ON_DEVICES(QrPanels, DeviceKind::gpu);

TEST_P(QrPanels, NeedNotFitInSharedMemory) {
  in_four_precisions([&]<class T> {
    for (const Index bytes : {4'000, 1'000'000})
      expect_qr(Queue(device()), uniform<T>(bytes / sizeof(T), 32));
  });
}

using QrLarge = DeviceTest;
FELSIC_ON_DEVICES(QrLarge, DeviceKind::gpu);

TEST_P(QrLarge, CrossesTheBlocks) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    constexpr Index n = std::floating_point<T> ? 2100 : 1100;
    expect_qr(queue, uniform<T>(n + 101, n));
    const Qr<T> qr = expect_qr(queue, uniform<T>(1050, 1300));
    expect_applies_q(queue, qr, 1050, 5);
    expect_forms_q(queue, qr, 1030, 1040);
  });
}

TEST_P(QrLarge, FactorsTallPanels) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index m : {4097, 16385})
      for_each_panel_kind(device(), [&] { expect_qr(queue, uniform<T>(m, 40)); });
    const auto a = uniform<T>(300000, 40);
    // A kernel that drops the last row would miss much of the norm.
    a(a.rows() - 1, 0) = 500;
    expect_qr(queue, a);
  });
}

}  // namespace
}  // namespace felsic::test
