// What `Precision::automatic` learns from the solves that a matrix gets.
#include "testing/factors/either_form.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

constexpr Index order = 96;
constexpr Index many = 30;

Matrix<double> a() { return dominant<double>(order, order); }

/// The report of the last of so many solves, each of which is checked.
Report solve_often(Solver<double>& solver, Index solves) {
  const Matrix<double> matrix = a();
  Report report;
  for (Index k = 0; k < solves; ++k) {
    const auto b = uniform<double>(order, 1, 100 + k);
    const Matrix<double> x(order, 1);
    report = solver.solve(b, x);
    EXPECT_TRUE(truly_solved<double>(report, matrix, x, b));
  }
  return report;
}

/// Makes `Precision::automatic` begin in single precision for a small dense matrix.
class ManySolves : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (IsSkipped()) return;
    tuning_ = std::make_unique<ScopedTuning>(device());
    (*tuning_)->mixed_from_order = (*tuning_)->mixed_rows_per_rhs = 1;
  }

 private:
  std::unique_ptr<ScopedTuning> tuning_;
};
FELSIC_ON_EVERY_DEVICE(ManySolves);

TEST_P(ManySolves, EndInDoublePrecisionAndOneStep) {
  Solver<double> solver(a(), {.device = device()});
  EXPECT_TRUE(took_fast_path(solve_often(solver, 1)));
  const Report late = solve_often(solver, many);
  EXPECT_EQ(late.factor_precision, FactorPrecision::double_precision);
  EXPECT_NE(late.fallback.find("refinement had cost as much"), std::string::npos) << late.fallback;
  EXPECT_FALSE(late.single_broke_down);
  EXPECT_EQ(late.iterations, 1);
}

TEST_P(ManySolves, AreRememberedAcrossRefactorUntilTheyCease) {
  Solver<double> solver(a(), {.device = device()});
  (void)solve_often(solver, many);
  solver.refactor(a());
  const Report first = solve_often(solver, 1);
  EXPECT_EQ(first.factor_precision, FactorPrecision::double_precision);
  EXPECT_NE(first.fallback.find("the last matrix got 30"), std::string::npos) << first.fallback;
  solver.refactor(a());
  EXPECT_TRUE(took_fast_path(solve_often(solver, 1)));
}

TEST_P(ManySolves, ADeterminantIsRememberedLikewise) {
  Solver<double> solver(a(), {.device = device()});
  const double expected = solver.slogdet().log_modulus;
  solver.refactor(a());
  EXPECT_EQ(solve_often(solver, 1).fallback, "the last matrix needed factors in double precision");
  EXPECT_EQ(solver.slogdet(FactorChoice::present).log_modulus, expected);
  solver.refactor(a());
  EXPECT_TRUE(took_fast_path(solve_often(solver, 1)));
}

TEST_P(ManySolves, LeaveANamedPrecisionAlone) {
  Solver<double> solver(a(), mixed_on(device()));
  EXPECT_TRUE(took_fast_path(solve_often(solver, many)));
}

using ManySolvesInLittleMemory = ManySolves;
FELSIC_ON_DEVICES(ManySolvesInLittleMemory, DeviceKind::simulated);

TEST_P(ManySolvesInLittleMemory, GoOnInSinglePrecisionIfTheAllocationFails) {
  Solver<double> solver(a(), {.device = device()});
  (void)solve_often(solver, 1);
  // A later solve allocates nothing, so the failure waits for the new factors.
  simulated().fail_allocation_after(0);
  EXPECT_TRUE(took_fast_path(solve_often(solver, many)));
  EXPECT_TRUE(simulated().take_allocation_failure());
}

TEST_P(ManySolvesInLittleMemory, KeepFactorsThatFit) {
  Solver<double> solver(a(), {.device = device()});
  const Report first = solve_often(solver, 1);
  const Index spare = order * order * sizeof(float);
  const Index free = static_cast<Index>(device().available_memory());
  const auto ballast = Matrix<float>::uninitialized((free - spare) / Index{sizeof(float)}, 1, device());
  const Report late = solve_often(solver, many);
  EXPECT_TRUE(took_fast_path(late));
  EXPECT_EQ(late.seconds.factor, first.seconds.factor) << "it factored again";
}

}  // namespace
}  // namespace felsic::test
