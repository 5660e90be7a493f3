// gesv, getri, and LU without pivoting.
#include <algorithm>

#include "felsic/lapack.hpp"
#include "testing/dense/cases.hpp"

namespace felsic::test {
namespace {

template <class T>
void expect_gesv_solves(const Queue& queue, View<const T> a, Index rhs) {
  SCOPED_TRACE(listed(a.rows(), rhs));
  const Matrix<T> b = product(a, uniform<T>(a.rows(), rhs, 2));
  const Padded factors(a, queue.device());
  const Padded pivots(Vector<int>(a.rows()), queue.device());
  const Padded x(b, queue.device());
  ASSERT_EQ(gesv(queue, factors, pivots, x), 0);
  EXPECT_LT(lu_ratio(a, factors.on_cpu(), pivots.on_cpu()), ratio_threshold);
  EXPECT_LT(solve_ratio(a, x.on_cpu(), b), ratio_threshold);
}

/// The factors are LAPACK's, so that a fault here is `getri`'s own.
template <class T>
void expect_inverts(const Queue& queue, View<const T> a, Index info = 0) {
  SCOPED_TRACE(a.rows());
  const Matrix<T> factors = copy_of(a);
  const Vector<int> pivots(a.rows());
  ASSERT_EQ(lapack::getrf(factors, pivots), info);
  const Padded inverse(factors, queue.device());
  ASSERT_EQ(getri(queue, inverse, Padded(pivots, queue.device())), info);
  if (info == 0) {
    EXPECT_LT(inverse_ratio(a, inverse.on_cpu()), ratio_threshold);
  } else {
    EXPECT_TRUE(same_bits(inverse, factors));
  }
}

/// The first rows are small, so that pivoting would move them.
template <class T>
void expect_factors_unpivoted(const Queue& queue, Index m, Index n, int exponent = 0) {
  SCOPED_TRACE(listed(m, n, exponent));
  const Matrix<T> a = dominant<T>(m, n);
  scale(a.block(0, 0, m / 2, n), -8);
  scale<T>(a, exponent);
  const Padded factors(a, queue.device());
  ASSERT_EQ(getrf_nopiv(queue, factors), 0);
  const Vector<int> no_swaps(std::min(m, n));
  for (int k = 0; k < no_swaps.rows(); ++k) no_swaps[k] = k + 1;
  EXPECT_LT(lu_ratio(a, factors.on_cpu(), no_swaps), ratio_threshold);
  if (m != n) return;
  for (const Op op : ops) {
    const Matrix<T> b = product(a, uniform<T>(n, 1 + n % 3, 2), op);
    const Padded x(b, queue.device());
    getrs_nopiv(queue, op, factors, x);
    EXPECT_LT(solve_ratio(a, x.on_cpu(), b, op), ratio_threshold) << listed(op);
  }
}

using LuFamily = DeviceTest;
FELSIC_ON_EVERY_DEVICE(LuFamily);

TEST_P(LuFamily, GesvAndGetriTakeEveryTypeOfMatrix) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const MatrixType type : matrix_types) {
      SCOPED_TRACE(type);
      for (const Index n : small_sizes) {
        const auto a = test_matrix<T>(type, n, n);
        expect_gesv_solves(queue, a, 2);
        expect_inverts(queue, a);
      }
    }
    for (const Index rhs : {0, 1, 15}) expect_gesv_solves(queue, uniform<T>(10, 10), rhs);
  });
}

TEST_P(LuFamily, GetriInvertsAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : sizes_around_blocks) expect_inverts(queue, uniform<T>(n, n));
    });
  });
}

TEST_P(LuFamily, GesvAndGetriStopAtTheFirstZeroPivot) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index zero : {0, 16, 37, 69}) {
      const auto a = uniform<T>(70, 70);
      for (const Index j : {zero, Index{69}}) fill(column<T>(a, j), T{});
      const auto b = uniform<T>(70, 2);
      const Padded x(b, device());
      EXPECT_EQ(gesv(queue, Padded(a, device()), Vector<int>(70, device()), x), zero + 1);
      EXPECT_TRUE(same_bits(x, b));
      expect_inverts(queue, a, zero + 1);
    }
  });
}

TEST_P(LuFamily, FactorsAndSolvesWithoutPivotingInEverySmallShape) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    for (const Index m : small_sizes) {
      for (const Index n : small_sizes) expect_factors_unpivoted<T>(queue, m, n);
    }
    for (const int exponent : {small_exponent<T> + 8, -small_exponent<T>}) {
      expect_factors_unpivoted<T>(queue, 50, 50, exponent);
    }
  });
}

TEST_P(LuFamily, FactorsAndSolvesWithoutPivotingAroundEachBlockSize) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index n : sizes_around_blocks) expect_factors_unpivoted<T>(queue, n, n);
      expect_factors_unpivoted<T>(queue, 150, 65);
      expect_factors_unpivoted<T>(queue, 65, 150);
    });
  });
}

TEST_P(LuFamily, ReportsTheFirstZeroPivotWithoutPivoting) {
  const Queue queue(device());
  for_each_blocking(device(), [&] {
    in_four_precisions([&]<class T> {
      for (const Index zero : {0, 15, 16, 32, 37, 69}) {
        // The rows below would offer a pivot.
        const auto a = dominant<T>(70, 70);
        for (const Index i : {zero, Index{69}}) fill(row<T>(a, i), T{});
        EXPECT_EQ(getrf_nopiv(queue, Padded(a, device())), zero + 1);
      }
    });
  });
}

using LuFamilyLarge = DeviceTest;
FELSIC_ON_DEVICES(LuFamilyLarge, DeviceKind::gpu);

TEST_P(LuFamilyLarge, CrossesTheBlocks) {
  const Queue queue(device());
  in_four_precisions([&]<class T> {
    // Dominant off the diagonal: it needs pivots, and is conditioned well enough for the ratio to be sharp.
    const auto a = uniform<T>(1100, 1100);
    for (Index j = 0; j < 1100; ++j) a((j + 700) % 1100, j) += 1100;
    expect_inverts(queue, a);
    expect_factors_unpivoted<T>(queue, 1100, 1100);
    expect_factors_unpivoted<T>(queue, 20000, 40);
  });
}

}  // namespace
}  // namespace felsic::test
