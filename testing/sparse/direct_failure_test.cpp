// Sparse matrices that cannot be factored, and factors that do not fit.
#include "sparse/suitesparse/adapter.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

Report report_on(const Entries& a, const Options& options) {
  return solve(as_csr<double>(a, *options.device), uniform<double>(a.rows, 1), options).report;
}

using DirectFailure = DeviceTest;
FELSIC_ON_EVERY_DEVICE(DirectFailure);

TEST_P(DirectFailure, NamesAStructurallySingularMatrix) {
  const auto expect_named = [&](const Entries& a, const std::string& cause) {
    for (const Ordering ordering : with_and_without_fronts) {
      const Report report = report_on(a, ordered_by(ordering, mixed_on(device())));
      EXPECT_EQ(report.status, Status::singular);
      EXPECT_EQ(report.reason, "the matrix is structurally singular: " + cause);
    }
  };
  expect_named({2, 2, {}}, "row 1 is zero");
  expect_named({2, 2, {{0, 0, 1}, {1, 0, 1}, {1, 1, 0}}}, "column 2 is zero");
  expect_named({3, 3, {{0, 0, 1}, {1, 0, 2}, {2, 1, 1}, {2, 2, 1}}},
               "2 rows, row 2 among them, have all their nonzeros in 1 of the columns");
}

TEST_P(DirectFailure, NeverPassesASingularMatrixUnflagged) {
  // Each row adds up to zero, so that b = 0 and b = A x have answers.
  Entries a = on_grid();
  std::erase_if(a.list, [](const Entry& entry) { return entry.row == entry.column; });
  for (const Entry& entry : std::vector(a.list))
    a.list.push_back({entry.row, entry.row, -entry.value.real()});
  const auto x = uniform<double>(a.rows, 1);
  for (const Precision precision : both_precisions) {
    for (const double factor : {0, 1}) {
      const auto b = reference_product<double>(factor, a, x, 0, x);
      for (const Ordering ordering : with_and_without_fronts) {
        const Options options = ordered_by(ordering, {.device = device(), .precision = precision});
        EXPECT_TRUE(solve(as_csr<double>(a, device()), b, options).report.ill_conditioned);
      }
    }
  }
  const Report exactly = report_on({2, 2, {{0, 0, 1}, {0, 1, 2}, {1, 0, 2}, {1, 1, 4}}}, mixed_on(device()));
  EXPECT_EQ(exactly.status, Status::singular);
}

// The matching's scales make a chain well-conditioned. The same matrix is harmless if x is graded likewise.
TEST_P(DirectFailure, FlagsAnAnswerThatAChainLeavesWithoutARightDigit) {
  for (const auto& [order, growth] : {std::pair{60, 2.0}, {200, 2.0}, {12, 100.0}}) {
    Entries a = diagonal(std::vector<double>(order, 1));
    for (int i = 1; i < order; ++i) a.list.push_back({i - 1, i, -growth});
    const auto x = uniform<double>(order, 1);
    const Vector<double> last_unit(order);
    last_unit[order - 1] = 1;
    for (const Precision precision : both_precisions) {
      for (const Ordering ordering : with_and_without_fronts) {
        Solver<double> solver(as_csr<double>(a, device()),
                              ordered_by(ordering, {.device = device(), .precision = precision}));
        const Vector<double> found(order);
        EXPECT_TRUE(solver.solve(reference_product<double>(1, a, x, 0, x), found).ill_conditioned) << order;
        const Report graded = solver.solve(last_unit, found);
        EXPECT_TRUE(graded.solved() && !graded.ill_conditioned) << order;
        EXPECT_NEAR(found[0] / std::pow(growth, order - 1), 1, 1e-13);
        // The test that the graded answer passed is kept. It must not vouch for another b, at any scale.
        for (const double scale : {1e-200, 1.0, 1e200}) {
          EXPECT_FALSE(solver.solve(last_unit, found).ill_conditioned) << order;
          EXPECT_TRUE(solver.solve(reference_product<double>(scale, a, x, 0, x), found).ill_conditioned)
              << order;
        }
      }
    }
  }
}

TEST_P(DirectFailure, CholeskyRefusesWhatItCannotFactor) {
  const Options options = mixed_on(device(), Method::cholesky);
  for (const Entries& a :
       {on_grid({.shift = -1}), times(-1, on_grid()), on_grid({.points = {8, 8, 8}, .shift = -0.7})}) {
    for (const Ordering ordering : with_and_without_fronts)
      EXPECT_EQ(report_on(a, ordered_by(ordering, options)).status, Status::not_positive_definite);
  }
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "row 2, column 1",
                     [&] { (void)report_on({2, 2, {{0, 0, 1}, {1, 0, 0.5}, {1, 1, 1}}}, options); }));
  EXPECT_TRUE(
      throws(ErrorCode::invalid_argument, "square", [&] { (void)report_on({2, 1, {{0, 0, 1}}}, options); }));
}

TEST_P(DirectFailure, ARankDeficientRectangleIsNoFailure) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  EXPECT_EQ(report_on({3, 2, {{0, 0, 1}, {1, 0, 1}}}, {.device = device()}).rank, 1);
  Entries a{.rows = 9, .columns = 3, .list = {}};
  for (int i = 0; i < a.rows; ++i)
    a.list.insert(a.list.end(), {{i, 0, 0.1 * i}, {i, 1, 0.7}, {i, 2, 0.1 * i + 0.7}});
  const Report report = report_on(a, {.device = device()});
  EXPECT_TRUE(report.solved() && !report.ill_conditioned) << report.reason;
  EXPECT_EQ(report.rank, 2);
}

TEST(DirectMemory, FactorsThatDoNotFitAreRefusedWithTheFigureOrMoveToTheCpu) {
  SimulatedGpu small(6 << 20);
  const Entries a = on_grid({.points = {16, 16, 16}, .drift = 1});
  const auto matrix = as_csr<double>(a, small.device());
  const auto b = uniform<double>(a.rows, 1);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "the factors in single precision need",
                     [&] { Solver<double>(matrix, mixed_on(small.device(), Method::lu)); }));
  const auto [x, report] = solve(matrix, b, {.precision = Precision::mixed});
  EXPECT_TRUE(took_fast_path(report));
  EXPECT_LE(true_residual<double>(a, x, b), 1e-14);
  EXPECT_TRUE(report.remedy.ends_with("so they are on the CPU")) << report.remedy;
}

}  // namespace
}  // namespace felsic::test
