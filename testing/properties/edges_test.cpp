// Small cases at the edges of the promise, each with its right value.
#include "felsic/felsic.hpp"
#include "testing/properties/compressed.hpp"
#include "testing/properties/judge.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Dense = Matrix<double>;

class Edges : public DeviceTest {
 protected:
  [[nodiscard]] Options in(Precision precision, Accuracy accuracy = Accuracy::backward) const {
    return {.device = device(), .precision = precision, .accuracy = accuracy};
  }
};
FELSIC_ON_EVERY_DEVICE(Edges);

Csr<double> sparse(View<const double> a) { return compressed(a); }

bool trusted(const Report& report) { return report.solved() && !report.ill_conditioned; }

TEST_P(Edges, MatricesThatOnlyRoundingKeepsRegularAreFlagged) {
  // One noise vector misses about one in 400.
  const int count = GetParam() == DeviceKind::cpu ? 4000 : 100;
  for (int seed = 0; seed < count; ++seed) {
    const Index n = 2 + seed % 2;
    const Dense a = product<double>(uniform<double>(n, n - 1, seed), uniform<double>(n - 1, n, seed + count));
    const Dense b = uniform<double>(n, 1);
    for (const Precision precision : {Precision::mixed, Precision::double_precision}) {
      EXPECT_FALSE(trusted(solve<double>(a, b, in(precision)).report)) << "seed " << seed;
      EXPECT_FALSE(trusted(solve<double>(sparse(a), b, in(precision)).report)) << "sparse, seed " << seed;
    }
  }
}

TEST_P(Edges, AZeroInBIsNotExcusedByTheScales) {
  // In Aᵀ x = b the first equation is x₁ = 2 x₂, and scaling makes x₁ negligible beside x₃.
  const Dense a = Dense::from_rows({{1e-60, 0, 0}, {-2e-60, 1, 0}, {0, 0, 1e60}});
  const Vector<double> b{0, 1, 1e60};
  const Vector<double> x(3);
  EXPECT_TRUE(trusted(Solver<double>(a, in(Precision::mixed)).solve(b, x, Op::transpose)));
  EXPECT_NEAR(x[0], 2, 16 * u);
  EXPECT_NEAR(x[1], 1, 8 * u);
}

TEST_P(Edges, AResidualThatUnderflowsInTheScaledSystemIsReported) {
  const Dense a = Dense::from_rows({{1e112, 2e-99, 0}, {0, 1e-99, 2e-222}, {0, 0, 1e-222}});
  const auto [x, report] = solve<double>(a, Vector<double>{0, 0, 1}, in(Precision::double_precision));
  EXPECT_GE(report.relative_residual.value() + 8 * u, std::abs(a(0, 0) * x[0] + a(0, 1) * x[1]));
}

TEST_P(Edges, NoiseThatRepeatsByChanceGivesNoFalseBound) {
  const Dense a = Dense::from_rows({{3.8278779260313774e-29, -3.7120134853441835e-15, -6.176396852547979e-15},
                                    {-3.7120134853441835e-15, 0.42591810048544193, 0.5172893011443481},
                                    {-6.176396852547979e-15, 0.5172893011443481, 1.0998686021127513}});
  const Vector<double> b{-5.3314336063935694e-15, 0.4814718494069602, 0.9057288104831324};
  const auto [x, report] = solve<double>(sparse(a), b, in(Precision::double_precision, Accuracy::forward));
  EXPECT_LE(std::abs(x[0] / -3.439059718263097 - 1), report.forward_error_bound.value_or(1e-10));
}

TEST(EdgesOnTheCpu, ASubnormalPivotThatOpenBlasCannotDivideByIsReported) {
  Dense a = Dense::from_rows({{3e-318, 1}, {1e-318, 1}});
  Vector<double> b{1, 2};
  EXPECT_EQ(gesv<double>(Queue(), a, Vector<int>(2), b), 1);
  EXPECT_EQ(b[1], 2);
}

TEST_P(Edges, LeastSquaresFindsTheUnknownOfASmallColumn) {
  const Dense a = Dense::from_rows({{3e-50, 0}, {0, 7e50}, {0, 3e50}});
  for (const Accuracy accuracy : {Accuracy::backward, Accuracy::forward}) {
    const auto [x, report] =
        solve<double>(a, Vector<double>{6e-50, 1e50, 1e50}, in(Precision::mixed, accuracy));
    EXPECT_TRUE(report.solved()) << report.reason;
    EXPECT_NEAR(x[0], 2, 8 * u);
    EXPECT_NEAR(x[1], 10.0 / 58, 8 * u);
  }
}

TEST_P(Edges, ALeastSquaresSolutionThatUnderflowsHasNoBound) {
  const Dense a = Dense::from_rows({{1e-84}, {1e149}});
  const auto [x, report] =
      solve<double>(a, Vector<double>{1, 0}, in(Precision::double_precision, Accuracy::forward));
  EXPECT_EQ(x[0], 0) << "the solution is 1e-382";
  EXPECT_FALSE(report.forward_error_bound);
}

TEST_P(Edges, AKrylovResidualSurvivesUnderflow) {
  const Vector<double> b{0x1p-1060};
  const Vector<double> x(1);
  const Report report =
      KrylovSolver<double>(sparse(Vector<double>{0x3p-1060}), {.device = device()}).solve(b, x);
  ASSERT_TRUE(report.solved()) << report.reason;
  EXPECT_NEAR(x[0], 1.0 / 3, 1e-10);
  EXPECT_DOUBLE_EQ(report.relative_residual.value(), std::abs(std::fma(-3, x[0], 1)));
}

TEST_P(Edges, AKrylovBackwardErrorSurvivesOverflow) {
  const Vector<double> b{0x1.8p1023};
  const Vector<double> x(1);
  const Report report =
      KrylovSolver<double>(sparse(Vector<double>{0x1p1000}), {.device = device()}).solve(b, x);
  EXPECT_EQ(x[0], 0x1.8p23);
  EXPECT_EQ(report.backward_error, 0);
}

TEST_P(Edges, ATinyResidualDoesNotMeetAToleranceOfZero) {
  const Vector<double> b{1, 0};
  const Vector<double> x{1, 1e-200};
  const Report report = KrylovSolver<double>(sparse(Dense::from_rows({{1, 0}, {0, 1}})),
                                             {.device = device(), .tolerance = 0, .use_guess = true})
                            .solve(b, x);
  EXPECT_EQ(report.solved(), x[1] == 0);
  EXPECT_GE(report.relative_residual.value(), x[1]);
}

}  // namespace
}  // namespace felsic::test
