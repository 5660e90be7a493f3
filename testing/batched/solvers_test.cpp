#include <limits>

#include "testing/batched/tiles.hpp"

namespace felsic::test {
namespace {

/// Around the sizes of a GPU's teams and panels.
constexpr std::array<Index, 15> orders{0, 1, 2, 3, 4, 5, 8, 9, 16, 17, 31, 32, 33, 64, 70};

/// Calls `test.operator()<T>(setting, n)`. The storages take turns.
template <class Test>
void for_each_order(Device device, const Test& test) {
  in_four_precisions([&]<class T> {
    for (const Index n : orders) {
      const Setting setting{.queue = Queue(device), .storage = storages[n % 3]};
      SCOPED_TRACE(listed(n, setting.storage));
      test.template operator()<T>(setting, n);
    }
  });
}

void expect_zeros(View<const int> info) { EXPECT_EQ(values_of(info), std::vector<int>(info.rows())); }

/// Each matrix differs from the others, and needs no pivoting.
template <class T>
Matrix<T> heavy_diagonal(Index n, Index k) {
  return combined<T>(1, dominant<T>(n, n), 0.25, uniform<T>(n, n, k + 1));
}

template <class T>
void expect_lu(const Tiles<T>& a, const Tiles<int>& pivots, Index k) {
  EXPECT_LT(lu_ratio(a.before(k), a.now(k), pivots.now(k)), ratio_threshold) << k;
  EXPECT_LE(largest_multiplier(a.now(k)), std::floating_point<T> ? 1 : 1.4143) << k;
}

template <class T>
void expect_solution(View<const T> a, const Tiles<T>& b, Index k, Op op = Op::none) {
  EXPECT_LT(solve_ratio(a, b.now(k), b.before(k), op), ratio_threshold) << listed(k, op);
}

template <class T>
void expect_gesv(const Setting& setting, Index n, Index rhs) {
  const auto a = setting.random<T>(n, n, 1);
  const auto b = setting.random<T>(n, rhs, 2);
  const auto pivots = setting.pivots(n);
  const auto info = setting.info();
  batched::gesv(setting.queue, a, pivots, b, info);
  expect_zeros(info);
  for (Index k = 0; k < setting.count; ++k) {
    expect_lu(a, pivots, k);
    expect_solution(a.before(k), b, k);
  }
}

template <class T>
void expect_getrf(const Setting& setting, Size size) {
  const auto a = setting.random<T>(size.rows, size.columns, 1);
  const auto pivots = setting.pivots(std::min(size.rows, size.columns));
  const auto info = setting.info();
  batched::getrf(setting.queue, a, pivots, info);
  expect_zeros(info);
  for (Index k = 0; k < setting.count; ++k) expect_lu(a, pivots, k);
}

template <class T>
void expect_cholesky(const Setting& setting, Uplo uplo, Index n, Index rhs) {
  const auto whole = [&](Index k) {
    return hermitian<T>(uplo, product<T>(heavy_diagonal<T>(n, k), heavy_diagonal<T>(n, k), Op::adjoint));
  };
  for (const bool fused : {true, false}) {
    SCOPED_TRACE(listed(uplo, rhs, fused));
    const auto a = setting.tiles<T>([&](Index k) { return stored_hermitian<T>(uplo, whole(k)); });
    const auto b = setting.random<T>(n, rhs, 2);
    const auto info = setting.info();
    if (fused) {
      batched::posv(setting.queue, uplo, a, b, info);
    } else {
      batched::potrf(setting.queue, uplo, a, info);
      batched::potrs(setting.queue, uplo, a, b);
    }
    expect_zeros(info);
    for (Index k = 0; k < setting.count; ++k) {
      const Matrix<T> factor = a.now(k);
      const Matrix<T> original = whole(k);
      EXPECT_LT(cholesky_ratio<T>(uplo, original, factor), ratio_threshold) << k;
      EXPECT_TRUE(same_bits<T>(factor, stored_triangle<T>(uplo, factor))) << "the other triangle changed";
      expect_solution<T>(original, b, k);
    }
  }
}

using BatchedSolvers = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BatchedSolvers);

TEST_P(BatchedSolvers, GesvLeavesFactorsAndSolutions) {
  for_each_order(device(), []<class T>(const Setting& setting, Index n) {
    for (const Index rhs : {0, 1, 3, 40}) expect_gesv<T>(setting, n, rhs);
  });
}

TEST_P(BatchedSolvers, GetrfTakesRectangles) {
  in_four_precisions([&]<class T> {
    for (const Size size : small_shapes) {
      SCOPED_TRACE(listed(size.rows, size.columns));
      expect_getrf<T>({.queue = Queue(device()), .storage = Storage::listed}, size);
    }
  });
}

TEST_P(BatchedSolvers, GetrfChoosesLapacksPivotsForEveryTypeOfMatrix) {
  const Setting setting{.queue = Queue(device()), .count = matrix_types.size()};
  for (const Index n : {3, 10, 50}) {
    const auto a = setting.tiles<double>([&](Index k) { return test_matrix<double>(matrix_types[k], n, n); });
    const auto pivots = setting.pivots(n);
    batched::getrf(setting.queue, a, pivots, setting.info());
    for (Index k = 0; k < setting.count; ++k) {
      expect_lu(a, pivots, k);
      // There rounding decides.
      if (matrix_types[k] == MatrixType::ill_conditioned) continue;
      const Vector<int> expected(n);
      lapack::getrf<double>(copy_of(a.before(k)), expected);
      EXPECT_EQ(values_of(pivots.now(k)), values_of(expected)) << listed(n, matrix_types[k]);
    }
  }
}

TEST_P(BatchedSolvers, GetrsAndGetriUseTheFactors) {
  for_each_order(device(), []<class T>(const Setting& setting, Index n) {
    const auto a = setting.random<T>(n, n, 1);
    const auto pivots = setting.pivots(n);
    batched::getrf(setting.queue, a, pivots, setting.info());
    for (const Op op : ops) {
      const auto b = setting.random<T>(n, n % 2 == 0 ? 2 : 35, 2);
      batched::getrs(setting.queue, op, a, pivots, b);
      for (Index k = 0; k < setting.count; ++k) expect_solution(a.before(k), b, k, op);
    }
    const auto inverse = setting.poisoned<T>(n, n);
    const auto info = setting.info();
    batched::getri(setting.queue, a, pivots, inverse, info);
    expect_zeros(info);
    for (Index k = 0; k < setting.count; ++k)
      EXPECT_LT(solve_ratio<T>(a.before(k), inverse.now(k), identity<T>(n)), ratio_threshold) << k;
  });
}

TEST_P(BatchedSolvers, WithoutPivotingNoRowMoves) {
  for_each_order(device(), []<class T>(const Setting& setting, Index n) {
    const auto make = [&](Index k) {
      Matrix<T> a = heavy_diagonal<T>(n, k);
      if (n > 1) a(1, 0) = a(0, 0) * Real<T>(1.25);
      return a;
    };
    const Vector<int> unmoved(n);
    for (int i = 0; i < n; ++i) unmoved[i] = i + 1;
    const auto factored = setting.tiles<T>(make);
    const auto solved = setting.tiles<T>(make);
    const auto b = setting.random<T>(n, 2, 2);
    const auto info = setting.info();
    batched::getrf_nopiv(setting.queue, factored, info);
    expect_zeros(info);
    batched::gesv_nopiv(setting.queue, solved, b, info);
    expect_zeros(info);
    for (Index k = 0; k < setting.count; ++k) {
      EXPECT_LT(lu_ratio<T>(factored.before(k), factored.now(k), unmoved), ratio_threshold) << k;
      expect_solution(solved.before(k), b, k);
    }
  });
}

TEST_P(BatchedSolvers, CholeskyUsesOneTriangle) {
  for_each_order(device(), []<class T>(const Setting& setting, Index n) {
    for (const Uplo uplo : uplos) expect_cholesky<T>(setting, uplo, n, n % 2 == 0 ? 1 : 35);
  });
}

TEST_P(BatchedSolvers, ASingularOrNanMatrixLeavesItsNeighboursAlone) {
  for_each_order(device(), []<class T>(const Setting& setting, Index n) {
    if (n == 0) return;
    const int zero = static_cast<int>(n / 2);
    const auto make = [&](Index k) {
      Matrix<T> a = hermitian<T>(Uplo::lower, positive_definite<T>(MatrixType::uniform, n));
      if (k == 1) fill(row<T>(a, zero), T(0));
      if (k == 1) fill(column<T>(a, zero), T(0));
      if (k == 3) a(zero, zero) = std::numeric_limits<Real<T>>::quiet_NaN();
      return a;
    };
    for (const bool by_lu : {true, false}) {
      SCOPED_TRACE(by_lu ? "gesv" : "posv");
      const auto a = setting.tiles<T>(make);
      const auto b = setting.random<T>(n, n % 2 == 0 ? 35 : 1, 2);
      const auto pivots = setting.pivots(n);
      const auto info = setting.info();
      if (by_lu) batched::gesv(setting.queue, a, pivots, b, info);
      if (!by_lu) batched::posv(setting.queue, Uplo::lower, a, b, info);
      EXPECT_EQ(values_of(info), (std::vector{0, zero + 1, 0, by_lu ? 0 : zero + 1, 0}));
      for (const Index k : {0, 2, 4}) expect_solution(a.before(k), b, k);
      for (const Index k : {1, 3}) EXPECT_TRUE(all_nan<T>(b.now(k))) << k;
      if (!by_lu) continue;
      const auto inverse = setting.random<T>(n, n, 3);
      batched::getri(setting.queue, a, pivots, inverse, info);
      EXPECT_EQ(values_of(info), (std::vector{0, zero + 1, 0, 0, 0}));
      EXPECT_TRUE(all_nan<T>(inverse.now(1)));
    }
  });
}

TEST_P(BatchedSolvers, MatricesMayHaveMoreRowsThanABlockHasThreads) {
  const Setting setting{.queue = Queue(device()), .count = 2};
  in_four_precisions([&]<class T> { expect_getrf<T>(setting, {.rows = 530, .columns = 40}); });
}

using BatchedLarge = DeviceTest;
FELSIC_ON_DEVICES(BatchedLarge, DeviceKind::cpu, DeviceKind::gpu);

TEST_P(BatchedLarge, SolvesSystemsOfHundredsOfRows) {
  const Setting setting{.queue = Queue(device()), .storage = Storage::listed, .count = 2};
  in_four_precisions([&]<class T> {
    for (const Index n : {100, 256, 512, 600}) {
      SCOPED_TRACE(n);
      expect_gesv<T>(setting, n, n == 256 ? 300 : 1);
      expect_cholesky<T>(setting, n == 256 ? Uplo::upper : Uplo::lower, n, 1);
    }
  });
}

TEST_P(BatchedLarge, SolvesAMillionSystems) {
  constexpr Index count = 1'000'000;
  constexpr Index n = 3;
  const Queue queue(device());
  const Matrix<double> a = uniform<double>(n, n * count);
  const Matrix<double> b = uniform<double>(n, count, 2);
  const Matrix<double> factors = a.to(device());
  const Matrix<double> x = b.to(device());
  const Matrix<double> residuals = b.to(device());
  const Matrix<int> pivots(n, count, device());
  const Vector<int> info(count, device());
  const auto batch = []<class T>(View<T> all, Index columns) {
    return Batch<T>(all.block(0, 0, n, columns), n * columns, count);
  };
  batched::gesv(queue, batch(factors, n), batch(pivots, 1), batch(x, 1), info);
  expect_zeros(info);
  copy(queue, a, factors);
  batched::gemv(queue, Op::none, -1, batch(factors, n), batch(x, 1), 1, batch(residuals, 1));
  const Matrix<double> solutions = x.to(Device::cpu());
  const Matrix<double> left = residuals.to(Device::cpu());
  Index passed = 0;
  for (Index k = 0; k < count; ++k) {
    const double ratio =
        solve_ratio<double>(a.block(0, k * n, n, n), column<double>(solutions, k), column<double>(b, k));
    const double size = std::abs(solutions(0, k)) + std::abs(solutions(1, k)) + std::abs(solutions(2, k));
    passed += ratio < ratio_threshold && std::abs(left(0, k)) < 1e-14 * size ? 1 : 0;
  }
  EXPECT_EQ(passed, count);
}

}  // namespace
}  // namespace felsic::test
