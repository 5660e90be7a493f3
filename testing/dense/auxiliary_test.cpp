// The auxiliary routines that move, set and scale elements.
#include "felsic/auxiliary.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

template <class T>
void expect_copies_and_sets(const Queue& queue, Index m, Index n) {
  const auto a = uniform<T>(m, n);
  const Matrix<T> untouched = poison<T>(m, n);
  const Matrix<T> set(m, n);
  fill<T>(set, number<T>(2, -3));
  for (Index k = 0; k < std::min(m, n); ++k) set(k, k) = number<T>(5, 7);
  for (const Part part : every_part) {
    SCOPED_TRACE(listed(m, n, part));
    const Padded b(untouched, queue.device());
    lacpy(queue, part, Padded(a, queue.device()), b);
    EXPECT_TRUE(same_bits(b, merged(part, a, untouched)));
    laset(queue, part, number<T>(2, -3), number<T>(5, 7), b);
    EXPECT_TRUE(same_bits(b, merged(part, set, untouched)));
  }
}

template <class T>
void expect_adds(const Queue& queue, Index m, Index n) {
  SCOPED_TRACE(listed(m, n));
  const auto a = uniform<T>(m, n);
  const Padded device_a(a, queue.device());
  const Padded b(poison<T>(m, n), queue.device());
  const T alpha = number<T>(0.7, -0.9);
  const T beta = number<T>(-1.3, 1.1);
  geadd(queue, alpha, device_a, 0, b);
  EXPECT_TRUE(near(b, combined(alpha, a, 0, a), 1));
  const auto c = uniform<T>(m, n, 2);
  copy(queue, c, b);
  geadd(queue, alpha, device_a, beta, b);
  EXPECT_TRUE(near(b, combined(alpha, a, beta, c), 1));
}

template <class T>
void expect_scales(const Queue& queue, View<const T> a, Real<T> from, Real<T> to) {
  for (const Part part : every_part) {
    const Matrix<T> expected = merged(part, a, poison<T>(a.rows(), a.columns()));
    const Padded actual(expected, queue.device());
    lascl(queue, part, from, to, actual);
    lapack::lascl(part, from, to, expected);
    const Matrix<T> scaled = merged(part, expected, Matrix<T>(a.rows(), a.columns()));
    EXPECT_TRUE(near(actual, expected, lapack_norm(Norm::max, scaled) / 4))
        << listed(a.rows(), a.columns(), from, to, part);
  }
}

template <class T>
void expect_swaps(const Queue& queue, Index m, Index n, Index first_row, Index count) {
  // Unlike those of getrf, these pivots point up as well as down.
  const Vector<int> pivots(count);
  for (Index k = 0; k < count; ++k) pivots[k] = static_cast<int>(1 + (k * k * 7 + m - 1) % m);
  for (const Direct direct : directs) {
    const auto expected = uniform<T>(m, n);
    const Padded a(expected, queue.device());
    laswp(queue, a, Padded(pivots, queue.device()), direct, first_row);
    for (Index step = 0; step < count; ++step) {
      const Index k = direct == Direct::forward ? step : count - 1 - step;
      for (Index j = 0; j < n; ++j) std::swap(expected(first_row + k, j), expected(pivots[k] - 1, j));
    }
    EXPECT_TRUE(same_bits(a, expected)) << listed(m, n, first_row, count, direct);
  }
}

template <class T>
void expect_transposes(const Queue& queue, Index m, Index n) {
  const auto a = uniform<T>(m, n);
  for (const Op op : ops) {
    SCOPED_TRACE(listed(m, n, op));
    const Matrix<T> expected = applied(op, a);
    const Padded source(a, queue.device());
    const Padded b(poison<T>(expected.rows(), expected.columns()), queue.device());
    transpose(queue, source, b, op);
    EXPECT_TRUE(same_bits(b, expected));
    if (m != n) continue;
    transpose(queue, source, source, op);
    EXPECT_TRUE(same_bits(source, expected)) << "in place";
  }
}

template <class T>
void expect_symmetrizes(const Queue& queue, Index n) {
  const auto a = uniform<T>(n, n);
  for (const Uplo uplo : uplos) {
    const Padded actual(stored_hermitian(uplo, a), queue.device());
    symmetrize(queue, uplo, actual);
    EXPECT_TRUE(near(actual, hermitian(uplo, a), 0)) << listed(n, uplo);
  }
}

template <class Test>
void for_each_shape(const Test& test) {
  for (const auto [m, n] : small_shapes) test(m, n);
  for (const auto [m, n] : {Size{31, 33}, {32, 32}, {65, 65}, {257, 63}, {64, 129}}) test(m, n);
}

using Auxiliary = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Auxiliary);

TEST_P(Auxiliary, LacpyAndLasetTouchOnlyTheirPart) {
  const Queue queue(device());
  in_four_precisions(
      [&]<class T> { for_each_shape([&](Index m, Index n) { expect_copies_and_sets<T>(queue, m, n); }); });
}

TEST_P(Auxiliary, GeaddAddsAndDoesNotReadBIfBetaIsZero) {
  const Queue queue(device());
  in_four_precisions(
      [&]<class T> { for_each_shape([&](Index m, Index n) { expect_adds<T>(queue, m, n); }); });
}

TEST_P(Auxiliary, LasclScalesAsLapackDoes) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for_each_shape([&](Index m, Index n) { expect_scales(queue, uniform<T>(m, n), 3, -7); });
    expect_scales(queue, uniform<T>(5, 5), 3, 0);
  });
}

TEST_P(Auxiliary, LasclScalesByAQuotientOutOfRange) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    const Real<T> tiny = std::ldexp(Real<T>{3}, small_exponent<T>);
    const Real<T> huge = std::numeric_limits<Real<T>>::max() / 7;
    expect_scales(queue, test_matrix<T>(MatrixType::near_underflow, 10, 5), tiny, huge);
    expect_scales(queue, test_matrix<T>(MatrixType::near_overflow, 10, 5), 1 / tiny, tiny);
  });
}

TEST_P(Auxiliary, LaswpSwapsInBothDirectionsFromAnyRow) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for_each_shape([&](Index m, Index n) {
      expect_swaps<T>(queue, m, n, 0, m);
      expect_swaps<T>(queue, m, n, m / 3, m / 2);
    });
  });
}

TEST_P(Auxiliary, TransposesBesideAndInPlace) {
  const Queue queue(device());
  in_four_precisions(
      [&]<class T> { for_each_shape([&](Index m, Index n) { expect_transposes<T>(queue, m, n); }); });
}

TEST_P(Auxiliary, SymmetrizesFromEitherTriangle) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index n : small_sizes) expect_symmetrizes<T>(queue, n);
    for (const Index n : sizes_around_blocks) expect_symmetrizes<T>(queue, n);
  });
}

TEST_P(Auxiliary, TakesWholeAlignedMatrices) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // Padded ones never reach a path for wide loads or for one contiguous run.
    for (const auto [m, n] : {Size{256, 12}, {33, 7}}) {
      const auto a = uniform<T>(m, n);
      const auto device_a = a.to(device());
      const Matrix<T> b(m, n, device());
      lacpy(queue, Part::whole, device_a, b);
      geadd(queue, 2, device_a, 1, b);
      lascl(queue, Part::whole, 2, 1, b);
      EXPECT_TRUE(near(b, combined(1.5, a, 0, a), 1)) << listed(m, n);
    }
  });
}

using AuxiliaryLarge = DeviceTest;
FELSIC_ON_DEVICES(AuxiliaryLarge, DeviceKind::gpu);

TEST_P(AuxiliaryLarge, ReachesEveryElement) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // More columns than a grid's second dimension can count.
    for (const auto [m, n] : {Size{515, 515}, {100003, 2}, {2, 100003}}) {
      expect_copies_and_sets<T>(queue, m, n);
      expect_adds<T>(queue, m, n);
      expect_transposes<T>(queue, m, n);
    }
    expect_symmetrizes<T>(queue, 515);
    expect_swaps<T>(queue, 3000, 40, 100, 2500);
  });
}

}  // namespace
}  // namespace felsic::test
