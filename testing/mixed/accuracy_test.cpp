// Systems that single-precision factors and plain refinement must solve.
#include <cmath>

#include "testing/mixed/checks.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

template <class T>
::testing::AssertionResult solves_fast(Device device, View<const T> a, View<const T> b, Op op = Op::none) {
  return took_fast_path(expect_solved(a, b, mixed_on(device), op));
}

template <class T>
::testing::AssertionResult solves_uniform_fast(Device device, Index n, Index rhs, Op op = Op::none) {
  return solves_fast(device, uniform<T>(n, n), uniform<T>(n, rhs, 2), op) << " at order " << n;
}

using BackwardAccuracy = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BackwardAccuracy);

TEST_P(BackwardAccuracy, ReachesDoublePrecisionAtEverySize) {
  in_double_precisions([&]<class T> {
    for (const Index n : {1, 2, 3, 5, 10, 15, 16, 17, 31, 32, 33, 50, 63, 64, 65, 129, 300}) {
      EXPECT_TRUE(solves_uniform_fast<T>(device(), n, 1));
    }
  });
}

TEST_P(BackwardAccuracy, TheFirstSolveHasSinglePrecision) {
  // One FP16 product in place of three would leave 1e-3, and factors in double 1e-15.
  const ScopedTuning tuning(device(), with_tiny_blocks(device().backend().tuning));
  in_double_precisions([&]<class T> {
    const Report report = expect_solved(uniform<T>(200, 200), uniform<T>(200, 1, 2), mixed_on(device()));
    ASSERT_GE(report.history.size(), 2);
    EXPECT_GT(report.history.front(), 1e-9);
    EXPECT_LT(report.history.front(), 5e-6);
  });
}

TEST_P(BackwardAccuracy, HoldsForEachLayoutAndBlocking) {
  const ScopedTuning tuning(device(), with_tiny_blocks(device().backend().tuning));
  for (const bool by_rows : {false, true}) {
    for (const Index block : {13, 16, 64}) {
      SCOPED_TRACE(::testing::Message() << "by rows " << by_rows << ", block " << block);
      tuning->factors_by_rows = by_rows;
      tuning->lu_block = block;
      in_double_precisions([&]<class T> {
        for (const Op op : every_op) EXPECT_TRUE(solves_uniform_fast<T>(device(), 101, 2, op));
      });
    }
  }
}

TEST_P(BackwardAccuracy, HoldsForManyRightHandSidesAndEachOperation) {
  in_double_precisions([&]<class T> {
    for (const Op op : every_op) {
      for (const Index rhs : {1, 2, 3, 5, 8, 16, 17, 100}) {
        EXPECT_TRUE(solves_uniform_fast<T>(device(), 90, rhs, op));
      }
    }
  });
}

TEST_P(BackwardAccuracy, HoldsForRowsAndColumnsBeyondTheRangeOfFloat) {
  constexpr Index n = 80;
  in_double_precisions([&]<class T> {
    for (const auto& [rows, columns] : {std::pair{300, 0}, {0, 300}, {200, 200}}) {
      SCOPED_TRACE(::testing::Message() << "rows to 2^" << rows << ", columns to 2^" << columns);
      for (const Op op : every_op) {
        const auto a = uniform<T>(n, n);
        const auto b = uniform<T>(n, 2, 2);
        for (Index i = 0; i < n; ++i) {
          const int row_exponent = scattered_exponent(i, rows);
          const int column_exponent = scattered_exponent(i + 5, columns);
          scale(row<T>(a, i), row_exponent);
          scale(column<T>(a, i), column_exponent);
          scale(row<T>(b, i), op == Op::none ? row_exponent : column_exponent);
        }
        EXPECT_TRUE(solves_fast(device(), a, b, op));
      }
    }
  });
}

TEST_P(BackwardAccuracy, HoldsNearOverflowAndUnderflow) {
  in_double_precisions([&]<class T> {
    for (const auto& [of_a, of_b] :
         {std::pair{1000, 1000}, {-960, -960}, {960, 0}, {-960, 0}, {0, 1000}, {0, -960}}) {
      SCOPED_TRACE(::testing::Message() << "A near 2^" << of_a << ", B near 2^" << of_b);
      const auto a = uniform<T>(50, 50);
      const auto b = uniform<T>(50, 1, 2);
      scale<T>(a, of_a);
      scale<T>(b, of_b);
      EXPECT_TRUE(solves_fast(device(), a, b));
    }
  });
}

TEST_P(BackwardAccuracy, EachColumnIsJudgedOnItsOwnScale) {
  in_double_precisions([&]<class T> {
    for (const Index rhs : {4, 20}) {
      const auto b = uniform<T>(60, rhs, 2);
      scale(column<T>(b, 0), 500);
      scale(column<T>(b, 1), -500);
      fill(column<T>(b, 2), T{});
      EXPECT_TRUE(solves_fast(device(), uniform<T>(60, 60), b));
    }
  });
}

TEST_P(BackwardAccuracy, AZeroRightHandSideGivesZero) {
  in_double_precisions([&]<class T> {
    const auto [x, report] = solve_padded(uniform<T>(40, 40), Vector<T>(40), mixed_on(device()));
    EXPECT_TRUE(took_fast_path(report));
    EXPECT_EQ(report.backward_error, 0);
    EXPECT_EQ(report.relative_residual, 0);
    for (Index i = 0; i < 40; ++i) EXPECT_EQ(x[i], T{});
  });
}

TEST_P(BackwardAccuracy, HoldsForAUnitVector) {
  in_double_precisions([&]<class T> {
    const Vector<T> b(60);
    b[30] = 1;
    EXPECT_TRUE(solves_fast(device(), uniform<T>(60, 60), b));
    for (const MatrixType type : {MatrixType::diagonal, MatrixType::upper, MatrixType::lower}) {
      SCOPED_TRACE(type);
      EXPECT_TRUE(solves_fast(device(), test_matrix<T>(type, 60, 60), b));
    }
  });
}

TEST_P(BackwardAccuracy, ExactZerosInTheAnswerDoNotForceAFallback) {
  // Where b and all of a row's terms should be 0, rounding leaves a componentwise error of 1.
  constexpr Index n = 60;
  const Matrix<double> a(n, n);
  const auto entries = uniform<double>(n, 3);
  for (Index i = 0; i < n; ++i) {
    a(i, i) = 3 + entries(i, 0);
    a(i, (i + 1) % n) = entries(i, 1);
    a((i + 1) % n, i) = entries(i, 2);
  }
  const auto [x, report] = solve_padded(a, column<double>(a, 7), mixed_on(device()));
  EXPECT_TRUE(took_fast_path(report));
  for (Index i = 0; i < n; ++i) EXPECT_NEAR(x[i], i == 7 ? 1 : 0, 1e-15) << i;
}

TEST_P(BackwardAccuracy, AnEmptySystemIsSolved) {
  for (const auto& [n, rhs] : {std::pair{0, 1}, {0, 0}, {5, 0}}) {
    EXPECT_TRUE(
        solve_padded(uniform<double>(n, n), Matrix<double>(n, rhs), mixed_on(device())).report.solved());
  }
}

/// A large uniform matrix is now and then so ill-conditioned that it needs twice the usual steps.
template <class T>
::testing::AssertionResult solves_large_fast(Device device, Index n, Index rhs, Op op = Op::none) {
  return solves_fast(device, with_condition<T>(n, 1e2), uniform<T>(n, rhs, 2), op) << " at order " << n;
}

using AccuracyLarge = DeviceTest;
FELSIC_ON_DEVICES(AccuracyLarge, DeviceKind::gpu);

TEST_P(AccuracyLarge, HoldsWithTheGpusOwnBlocks) {
  in_double_precisions([&]<class T> {
    for (const Op op : every_op) EXPECT_TRUE(solves_large_fast<T>(device(), 1501, 3, op));
    EXPECT_TRUE(solves_large_fast<T>(device(), 1501, 40));
    EXPECT_TRUE(solves_large_fast<T>(device(), 2500, 1));
  });
}

TEST_P(AccuracyLarge, HoldsWithSplitProductsAtTheirOwnDepth) {
  const detail::Tuning& tuning = device().backend().tuning;
  const Index n = 4 * tuning.lu_least_block + 8 * tuning.split_depth + 101;
  in_double_precisions([&]<class T> { EXPECT_TRUE(solves_large_fast<T>(device(), n, 1)); });
}

TEST_P(AccuracyLarge, ComplexFactorsInDoubleHaveDoublePrecision) {
  using T = std::complex<double>;
  constexpr Index n = 3001;
  for (const Matrix<T>& a : {uniform<T>(n, n), shifted_hermitian<T>(n, 2)}) {
    const Report report = expect_solved<T>(a, uniform<T>(n, 1, 2),
                                           {.device = device(), .precision = Precision::double_precision});
    EXPECT_LT(report.history.front(), 1e-13);
  }
}

TEST_P(AccuracyLarge, HoldsWithEachPanelKind) {
  for_each_panel_kind(device(), [&] {
    in_double_precisions([&]<class T> { EXPECT_TRUE(solves_large_fast<T>(device(), 1501, 1)); });
  });
}

}  // namespace
}  // namespace felsic::test
