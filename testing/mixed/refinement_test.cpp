// Which attempt and which corrector give the answer, and what happens where none can.
#include <cmath>

#include "testing/mixed/checks.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/backward_error.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

using enum FactorPrecision;

/// Whatever the precision, the report must warn: by its status, or by its flag.
template <class T>
void expect_not_passed_off(Device device, View<const T> a, View<const T> b) {
  for (const Precision precision : {Precision::mixed, Precision::double_precision}) {
    const Report report = solve_padded(a, b, {.device = device, .precision = precision}).report;
    EXPECT_TRUE(report.status == Status::singular || report.ill_conditioned)
        << name(report.status) << " with " << name(report.factor_precision) << " factors at order "
        << a.rows() << ", " << report.gmres_iterations << " of GMRES";
    EXPECT_TRUE(throws(ErrorCode::not_solved, "", [&] { check(report); }));
  }
}

using IterativeRefinement = DeviceTest;
FELSIC_ON_EVERY_DEVICE(IterativeRefinement);

TEST_P(IterativeRefinement, ModerateConditionNeedsOnlyMoreSteps) {
  in_double_precisions([&]<class T> {
    const Report report =
        expect_solved(with_condition<T>(200, 1e6), uniform<T>(200, 1, 2), mixed_on(device()));
    EXPECT_EQ(report.factor_precision, single_precision) << report.fallback;
    EXPECT_EQ(report.gmres_iterations, 0);
    EXPECT_LE(report.iterations, 10);
    EXPECT_FALSE(report.ill_conditioned);
  });
}

// GMRES ends within n iterations a solve. In a large system, the rounding errors of the preconditioner hold
// it to a digit in two or three iterations, so that chance decides whether it ends within its allowance.
TEST_P(IterativeRefinement, GmresRescuesSinglePrecisionFactors) {
  constexpr Index n = 10;
  in_double_precisions([&]<class T> {
    for (const auto& [op, rhs] : {std::pair{Op::none, 1}, {Op::adjoint, 1}, {Op::transpose, 2}}) {
      const Report report =
          expect_solved(with_condition<T>(n, 1e10), uniform<T>(n, rhs, 2), mixed_on(device()), op);
      EXPECT_EQ(report.factor_precision, single_precision) << report.fallback;
      EXPECT_GT(report.gmres_iterations, 0);
      // Two of the solves may be those that confirm the test for singularity.
      EXPECT_LE(report.gmres_iterations, (6 + rhs) * n);
      EXPECT_LE(report.iterations, 8);
      EXPECT_FALSE(report.ill_conditioned);
    }
  });
}

TEST_P(IterativeRefinement, GmresThatGetsNowhereIsGivenUpEarly) {
  const ScopedTuning tuning(device());
  tuning->mixed_from_order = 0;
  in_double_precisions([&]<class T> {
    const Report report =
        expect_solved(with_condition<T>(400, 1e12), uniform<T>(400, 1, 2), mixed_on(device()));
    EXPECT_EQ(report.factor_precision, double_precision);
    EXPECT_GT(report.gmres_iterations, 0);
    EXPECT_LE(report.gmres_iterations, 15);
  });
}

// Rounding A to single precision leaves a third of the error in one direction at each step, and the solves
// are exact. Plain refinement would take over twenty steps.
TEST_P(IterativeRefinement, OneSlowDirectionCostsFewSteps) {
  const ScopedTuning tuning(device());
  tuning->mixed_from_order = 0;
  in_double_precisions([&]<class T> {
    const auto a = Matrix<T>::from_rows({{1, 1}, {1, 1 + 0x1.4cp-23}});
    const Vector<T> b{1, number<T>(0.3, 0.7)};
    const auto [x, report] = solve_padded(a, b, mixed_on(device(), Method::lu));
    EXPECT_LE(measure_errors(a, x, b).backward, 2 * unit_roundoff<double>);
    EXPECT_EQ(report.factor_precision, single_precision) << report.fallback;
    EXPECT_EQ(report.gmres_iterations, 0);
    EXPECT_LE(report.iterations, 8);
  });
}

TEST_P(IterativeRefinement, AMatrixWellShortOfSingularIsNotFlagged) {
  in_double_precisions([&]<class T> {
    const Report report =
        expect_solved(with_condition<T>(200, 1e12), uniform<T>(200, 1, 2), mixed_on(device()));
    EXPECT_EQ(report.factor_precision, double_precision);
    EXPECT_FALSE(report.ill_conditioned);
  });
}

TEST_P(IterativeRefinement, FallsBackToDoubleAndSaysWhy) {
  in_double_precisions([&]<class T> {
    for (const Op op : {Op::none, Op::adjoint}) {
      const Report report =
          expect_solved(with_condition<T>(300, 1e14), uniform<T>(300, 2, 2), mixed_on(device()), op);
      EXPECT_EQ(report.factor_precision, double_precision);
      EXPECT_NE(report.fallback, "");
    }
  });
}

TEST_P(IterativeRefinement, AMatrixThatIsSingularOnlyInSinglePrecisionIsSolved) {
  const auto a = Matrix<double>::from_rows({{1, 1}, {1, 1 + 0x1p-30}});
  const Report report = expect_solved(a, Vector<double>{1, 2}, mixed_on(device()));
  EXPECT_FALSE(report.ill_conditioned);
}

/// Its last column doubles at each step of elimination.
Matrix<double> wilkinson(Index n) {
  Matrix<double> a(n, n);
  for (Index j = 0; j < n; ++j) fill(a.block(j, j, n - j, 1), -1.0);
  for (Index i = 0; i < n; ++i) a(i, i) = a(i, n - 1) = 1;
  return a;
}

TEST_P(IterativeRefinement, FactorsThatOverflowSinglePrecisionFallBack) {
  const auto a = wilkinson(140);
  // With this b, x is exact.
  const Report report = expect_solved(a, column<double>(a, 0), mixed_on(device()));
  EXPECT_EQ(report.factor_precision, double_precision);
  EXPECT_NE(report.fallback, "");
}

TEST_P(IterativeRefinement, AnLuByRequestWhoseFactorsGrowPointsToQr) {
  const auto a = wilkinson(300);
  const auto b = uniform<double>(a.rows(), 1);
  const Report report = solve(a, b, {.device = device(), .method = Method::lu}).report;
  EXPECT_EQ(report.status, Status::not_converged);
  EXPECT_NE(report.reason.find("the method qr"), std::string::npos) << report.reason;
  EXPECT_TRUE(solve(a, b, {.device = device(), .method = Method::qr}).report.solved());
}

TEST_P(IterativeRefinement, DoublePrecisionIsRefinedTooAndIsNoFallback) {
  in_double_precisions([&]<class T> {
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const Report report = expect_solved(uniform<T>(150, 150), uniform<T>(150, 3, 2),
                                          {.device = device(), .precision = Precision::double_precision}, op);
      EXPECT_EQ(report.factor_precision, double_precision);
      EXPECT_EQ(report.fallback, "");
      EXPECT_LE(report.iterations, 3);
      EXPECT_FALSE(report.ill_conditioned);
    }
  });
}

TEST_P(IterativeRefinement, AutomaticIsMixedOnlyForALargeMatrixWithFewRightHandSides) {
  const ScopedTuning tuning(device());
  tuning->mixed_from_order = 64;
  tuning->mixed_rows_per_rhs = 16;
  const auto chosen = [&](Index n, Index rhs) {
    const Report report =
        solve(uniform<double>(n, n), uniform<double>(n, rhs, 2), {.device = device()}).report;
    EXPECT_EQ(report.fallback, "");
    return report.factor_precision;
  };
  EXPECT_EQ(chosen(63, 1), double_precision);
  EXPECT_EQ(chosen(64, 4), single_precision);
  EXPECT_EQ(chosen(64, 5), double_precision);
  const Report told = expect_solved(uniform<double>(64, 64), uniform<double>(64, 1, 2),
                                    {.device = device(), .expected_rhs = 5});
  EXPECT_EQ(told.factor_precision, double_precision);
}

TEST_P(IterativeRefinement, AZeroRowOrColumnIsSingularAndGivesNan) {
  in_double_precisions([&]<class T> {
    for (const auto line : {row<T>, column<T>}) {
      const auto a = uniform<T>(50, 50);
      fill(line(a, 20), T{});
      const auto [x, report] = solve_padded(a, uniform<T>(50, 2, 2), mixed_on(device()));
      EXPECT_EQ(report.status, Status::singular);
      EXPECT_TRUE(report.reason.ends_with(" 21 is zero")) << report.reason;
      for (Index i = 0; i < x.size(); ++i) EXPECT_TRUE(std::isnan(std::real(x[i]))) << i;
    }
  });
}

TEST_P(IterativeRefinement, SingularMatricesAreNeverPassedOff) {
  in_double_precisions([&]<class T> {
    for (const Index n : {3, 40, 150}) {
      const auto repeated_row = uniform<T>(n, n);
      copy(Queue(), row<T>(repeated_row, 0), row<T>(repeated_row, n - 1));
      const auto one_rank_short = product(uniform<T>(n, n - 1, 3), uniform<T>(n - 1, n, 4));
      const auto half_rank = product(uniform<T>(n, n / 2, 3), uniform<T>(n / 2, n, 4));
      for (const auto& [a, kind] : {std::pair<View<const T>, const char*>{repeated_row, "a repeated row"},
                                    {one_rank_short, "one rank short"},
                                    {half_rank, "half rank"}}) {
        SCOPED_TRACE(kind);
        expect_not_passed_off(device(), a, product(a, uniform<T>(n, 1, 2)));
        expect_not_passed_off(device(), a, uniform<T>(n, 1, 2));
        expect_not_passed_off(device(), a, Vector<T>(n));
      }
    }
  });
}

TEST_P(IterativeRefinement, AConditionNumberThatLeavesNoDigitIsFlagged) {
  in_double_precisions([&]<class T> {
    for (const Index n : {20, 30, 50, 200}) {
      expect_not_passed_off<T>(device(), with_condition<T>(n, 1e30), uniform<T>(n, 1, 2));
    }
  });
}

TEST_P(IterativeRefinement, AnAnswerBeyondTheRangeOfDoubleIsNotSolved) {
  const auto a = uniform<double>(20, 20);
  const auto b = uniform<double>(20, 1, 2);
  scale<double>(a, -600);
  scale<double>(b, 600);
  EXPECT_FALSE(solve_padded(a, b, mixed_on(device())).report.solved());
}

TEST_P(IterativeRefinement, ALooseToleranceEndsRefinementEarly) {
  const auto a = uniform<double>(100, 100);
  const auto b = uniform<double>(100, 2, 2);
  Options options = mixed_on(device());
  const Report full = expect_solved(a, b, options);
  options.tolerance = 1e-2;
  const auto [x, early] = solve_padded(a, b, options);
  EXPECT_TRUE(took_fast_path(early));
  EXPECT_LT(early.iterations, full.iterations);
  const Errors errors = measure_errors(a, x, b);
  EXPECT_LE(errors.relative_residual, 1e-2);
  EXPECT_NEAR(early.relative_residual.value() / errors.relative_residual, 1, 1e-3);
  EXPECT_NEAR(early.backward_error.value() / errors.backward, 1, 1e-3);
}

TEST_P(IterativeRefinement, AToleranceOutOfReachIsNotConvergedButGivesTheBestAnswer) {
  const auto a = uniform<double>(100, 100);
  const auto b = uniform<double>(100, 1, 2);
  Options options = mixed_on(device());
  options.tolerance = 1e-25;
  const auto [x, report] = solve_padded(a, b, options);
  EXPECT_EQ(report.status, Status::not_converged);
  EXPECT_NE(report.reason, "");
  EXPECT_LE(measure_errors(a, x, b).backward, 10 * unit_roundoff<double>);
}

TEST_P(IterativeRefinement, MaxIterationsIsObeyedAndTheReportStaysTrue) {
  const auto a = with_condition<double>(100, 1e6);
  const auto b = uniform<double>(100, 1, 2);
  Options options = mixed_on(device());
  for (const Index most : {1, 2}) {
    options.max_iterations = most;
    const auto [x, report] = solve_padded(a, b, options);
    EXPECT_EQ(report.status, Status::not_converged);
    EXPECT_EQ(report.iterations, most);
    EXPECT_NEAR(report.backward_error.value() / measure_errors(a, x, b).backward, 1, 1e-3);
  }
}

}  // namespace
}  // namespace felsic::test
