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

TEST_P(Edges, ASingularMatrixIsFlaggedThoughZGrowsAndThenCancels) {
  const Dense a = Dense::from_rows(
      {{-6.045382419291385e-24, -1.190023805732564e-24, -9.590114667277708e-18, 67981966.89443278},
       {-1.209076483858277e-23, 8.330166640127948e-24, 1.1508137600733249e-17, 0},
       {7.556728024114231e-24, -4.760095222930256e-24, 5.754068800366624e-18, 135963933.78886557},
       {-6.045382419291385e-24, 4.165083320063974e-24, 5.754068800366624e-18, 0}});
  EXPECT_FALSE(trusted(solve<double>(a, Vector<double>{3, 8, -11, 4}, in(Precision::mixed)).report));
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

TEST_P(Edges, NoiseThatGmresMissesGivesNoFalseBound) {
  const Dense a = Dense::from_rows(
      {{-1.3777281089566604e+53, 1.7738183123079017e+32, -2.904548036779718e+83, 8.268709803313117e+130,
        -2.1389269171115023e-25, -1.2528819234855293e-138, -2.1692462287654555e-95, -5.031306508600669e+89},
       {-2.9918102036809147e+143, 1.4194801104031007e+101, -2.8376276397529624e+60, 9.684703893778978e-47,
        9.320972881642712e-98, -2.9985769886428417e+62, -4.273123302675213e+80, 5.443825255590138e-82},
       {6.925332887683961e-39, -8.562941308800188e+91, -2.6600790732451715e+88, 6.29596920753093e-67,
        -2.7693142714521767e+53, -2.2319084878712923e+130, -3.320803187984771e-53, -1.133222642323569e-53},
       {-2.481739493713189e-84, -5.707616494917204e-14, -0.013903251345851771, 3.981041722620022e+106,
        8.690695234300408e+79, 4.548323107440408e-52, -1.5741635211151167e+135, -2.7149258883966183e+109},
       {1.2799031115870018e+78, 1.9195442830895857e+44, -2.585306391617167e-94, 1.1770591571212625e-79,
        3.1071908061387214e-122, -4.363051355895015e+146, 215527.10877127846, -6.897099576048231e+56},
       {2.1547753590433492e-107, 6.278428997683258e-113, 5.481488146195416e-140, -1.0316574632883606e-131,
        9.31109659944362e-146, -2.095008909729843e-27, -2.9968355920189817e+31, -6.339164062084026e+34},
       {4.148217666547454e-94, 1.5500255579034718e+47, 4.4009350218452246e+138, -4815586709860895.0,
        -1.8439251032554883e-95, -8.777699661334698e-58, 1.4126516621779455e-122, 8.76688061005452e+75},
       {-0.04069627206775073, 5.21072724628715e-101, 2.1529279117408419e+108, 7376.202339711836,
        -1.813783718463256e-75, -5.369857766968696e+77, 1.6199371924507608e+132, 1.5965139442424493e+141}});
  const Vector<double> b{8.268709803313117e+130,   2.9918102036809147e+143, 2.2319084878712923e+130,
                         -1.5741635211151167e+135, 4.363051355895015e+146,  -2.9968355920189817e+31,
                         1.5500255579034718e+47,   1.6199371924507608e+132};
  const auto [x, report] = solve<double>(sparse(a), b, in(Precision::mixed, Accuracy::forward));
  EXPECT_LE(std::abs(x[4] / -4.5808092624254725e+26 - 1), report.forward_error_bound.value_or(0.1));
}

// No scale in range brings the fourth column near 1, so only QR's own balance finds A regular.
TEST_P(Edges, QrThatNeedsItsOwnScalesGivesNoFalseBound) {
  const Dense a =
      Dense::from_rows({{-1.134636107924739e-248, 9.337717359437896e-41, 1.3358483161686154e+81, 0, 0},
                        {9.848018008674736e-249, -8.107487122504369e-41, -1.159435692818994e+81, 0, 0},
                        {-8.093957118181248e-249, 6.662646966971095e-41, 9.52927026762986e+80, 0, 0},
                        {2.137326481827857e-249, -1.7582109976579931e-41, -2.5163711194110315e+80,
                         1.834495186667745e-214, -1.8622314946581428e+256},
                        {-2.736125558956177e-248, 2.2520716478510412e-40, 3.2213319222624024e+81,
                         -2.3443407499073033e-213, 2.385294407260369e+257}});
  const Vector<double> b{3.3154252762224116e-301, -2.8777967472597653e-301, 2.3651710556577562e-301,
                         -6.795650255972682e-302, 8.701611144564087e-301};
  const auto [x, report] = solve<double>(sparse(a), b, in(Precision::double_precision, Accuracy::forward));
  // The largest unknown is the first, -1.01e-53, and the fourth is 1.53e-89.
  EXPECT_TRUE(!report.solved() || std::abs(x[3]) <= 1.01e-53 * report.forward_error_bound.value_or(0.1))
      << x[3];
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
  for (const Precision precision : {Precision::mixed, Precision::double_precision}) {
    const auto [x, report] = solve<double>(a, Vector<double>{1, 0}, in(precision, Accuracy::forward));
    EXPECT_EQ(x[0], 0) << "the solution is 1e-382";
    EXPECT_FALSE(report.forward_error_bound);
  }
}

TEST_P(Edges, AComplexSolutionWhoseModulusOverflowsMeetsItsBound) {
  using Z = std::complex<double>;
  const auto a = Matrix<Z>::from_rows({{0x1p-30 * 3001, 0x1p-30 * 2002}, {0x1p-30 * 1001, 0x1p-30 * 1002}});
  const Z exact(0x1.9p1023, 0x1.9p1023);
  const Vector<Z> b{exact * a(0, 0) - exact * a(0, 1), exact * a(1, 0) - exact * a(1, 1)};
  for (const Method method : {Method::lu, Method::qr}) {
    Options options = in(Precision::mixed, Accuracy::forward);
    options.method = method;
    const auto [x, report] = solve<Z>(a, b, options);
    ASSERT_TRUE(trusted(report)) << report.reason;
    EXPECT_LE(std::abs(x[0].real() / exact.real() - 1), report.forward_error_bound.value());
    EXPECT_LE(std::abs(x[1].imag() / exact.imag() + 1), report.forward_error_bound.value());
  }
}

TEST_P(Edges, AToleranceIsJudgedExactlyForManyRightHandSides) {
  // 3 × (1/3) rounds to 1, so a residual in double is zero.
  const Dense a = Dense::from_rows({{3}});
  const Dense b(1, 40);
  for (Index j = 0; j < b.columns(); ++j) b(0, j) = 1;
  Options options = in(Precision::mixed);
  options.tolerance = 1e-20;
  const auto [x, report] = solve<double>(a, b, options);
  EXPECT_EQ(report.status, Status::not_converged);
  EXPECT_DOUBLE_EQ(report.relative_residual.value(), std::abs(std::fma(-3, x(0, 0), 1)));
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

TEST_P(Edges, AResidualThatUnderflowsDoesNotMeetAToleranceOfZero) {
  const Vector<double> b{0x1p-1000, 0};
  const Vector<double> x{1, 1e-200};
  const Report report = KrylovSolver<double>(sparse(Dense::from_rows({{0x1p-1000, 0}, {0, 0x1p-1000}})),
                                             {.device = device(), .tolerance = 0, .use_guess = true})
                            .solve(b, x);
  EXPECT_EQ(report.solved(), x[1] == 0);
  EXPECT_GE(report.relative_residual.value(), x[1]);
}

}  // namespace
}  // namespace felsic::test
