// Multigrid as a named preconditioner.
#include <cmath>

#include "felsic/solve.hpp"
#include "testing/multigrid/meshes.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

class Multigrid : public DeviceTest {
 protected:
  template <class T = double>
  [[nodiscard]] KrylovOptions<T> with_amg(Method method = Method::automatic) const {
    return {.device = device(),
            .precision = Precision::mixed,
            .method = method,
            .preconditioner = Preconditioner::amg,
            .tolerance = 1e-8};
  }

  /// In single precision, and with nothing to mend.
  template <class T = double>
  static Outcome expect_within(Index most, const Entries& a, const KrylovOptions<T>& options) {
    const Outcome outcome = solve_random(a, options);
    EXPECT_TRUE(converged(outcome, options.tolerance));
    EXPECT_LE(outcome.report.iterations, most);
    EXPECT_EQ(outcome.report.fallback + outcome.report.remedy, "");
    return outcome;
  }

  [[nodiscard]] Solver<double> solver_of(const Csr<double>& a, Hold hold = Hold::copy) const {
    return Solver<double>(a,
                          {.device = device(),
                           .precision = Precision::mixed,
                           .krylov = {.preconditioner = Preconditioner::amg}},
                          hold);
  }

  static Matrix<double> cycled(Solver<double>& solver, View<const double> b) {
    Matrix<double> x(b.rows(), b.columns());
    solver.apply(b, x);
    return x;
  }
};
FELSIC_ON_EVERY_DEVICE(Multigrid);

double along_the_second_axis(const std::array<int, 3>& /*point*/, int axis) { return axis == 1 ? 1 : 1e-4; }

/// From 1 to 10 to this power, on squares of five points.
Conductance patchwork(double decades) {
  return [=](const std::array<int, 3>& point, int) {
    return std::pow(10, decades * ((point[0] / 5 * 7 + point[1] / 5 * (point[0] / 5 + 3)) % 11) / 10);
  };
}

TEST_P(Multigrid, ServesEveryMethodInBothPrecisions) {
  in_double_precisions([&]<class T> {
    for (const Method method : krylov_methods) {
      Grid grid = grid_for(method);
      grid.points = {30, 25, 1};
      for (const Precision precision : both_precisions) {
        KrylovOptions<T> options = with_amg<T>(method);
        options.precision = precision;
        const Report report = expect_within(30, on_grid(grid), options).report;
        EXPECT_GE(report.levels, 2);
        EXPECT_TRUE(report.operator_complexity > 1.1 && report.operator_complexity < 2.5);
        EXPECT_EQ(report.factor_precision == FactorPrecision::single_precision,
                  precision == Precision::mixed);
      }
    }
  });
}

TEST_P(Multigrid, IterationsHardlyGrowWithTheMesh) {
  const Index few = expect_within(15, diffusion({20, 20, 1}), with_amg()).report.iterations;
  expect_within(few + 5, diffusion({160, 160, 1}), with_amg());
  expect_within(few + 5, diffusion({24, 24, 24}), with_amg());
}

TEST_P(Multigrid, NeedsNoTuningForJumpsAnisotropyNumberingUnitsOrSign) {
  const Entries plain = diffusion({60, 60, 1});
  expect_within(22, diffusion({60, 60, 1}, patchwork(6)), with_amg());
  expect_within(22, diffusion({60, 60, 1}, along_the_second_axis), with_amg());
  expect_within(22, permuted(plain), with_amg());
  expect_within(22, rescaled(plain, 30), with_amg());
  expect_within(22, times(-1e200, plain), with_amg(Method::gmres));
}

TEST_P(Multigrid, SolvesANeumannProblemWithOrWithoutItsNullSpace) {
  const Entries a = diffusion({50, 40, 1}, {}, true);
  const Matrix<double> ones = column_of(std::vector<double>(a.rows, 1));
  const Matrix<double> b(a.rows, 1);
  b[3] = 1;
  b[a.rows - 7] = -1;
  for (const bool is_given : {false, true}) {
    KrylovOptions<double> options = with_amg();
    if (is_given) options.null_space = ones;
    const Matrix<double> x(a.rows, 1);
    const Report report = KrylovSolver<double>(as_csr<double>(a, device()), options).solve(b, x);
    EXPECT_TRUE(converged({report, true_residual<double>(a, x, b)}, options.tolerance));
    EXPECT_LE(report.iterations, 18);
  }
}

TEST_P(Multigrid, ReachesAToleranceJustAboveWhatIsInconsistentInB) {
  const Entries a = diffusion({90, 80, 1}, {}, true);
  const Matrix<double> b(a.rows, 1);
  for (Index i = 0; i < a.rows; ++i) b[i] = (i < a.rows / 2 ? 1 : -1) + 2e-9;
  const Matrix<double> x(a.rows, 1);
  const Report report = KrylovSolver<double>(as_csr<double>(a, device()), with_amg(Method::cg)).solve(b, x);
  EXPECT_TRUE(converged({report, true_residual<double>(a, x, b)}, 1e-8));
}

TEST_P(Multigrid, LetsCgTakeBoundaryRowsWhoseColumnsWereLeftIn) {
  Entries a = diffusion({60, 60, 1}, {}, true);
  std::erase_if(a.list, [](const Entry& entry) { return entry.row % 60 == 0 && entry.row != entry.column; });
  expect_within(30, a, with_amg(Method::cg));
}

TEST_P(Multigrid, FindsTheNodesOfATrussAndGainsFromItsRigidBodyModes) {
  const Truss beam = truss(120, 12);
  KrylovOptions<double> options = with_amg();
  options.precision = Precision::double_precision;
  options.tolerance = 1e-7;
  const Index by_translations = expect_within(90, beam.stiffness, options).report.iterations;
  const Matrix<double> modes = rigid_body_modes(beam.coordinates);
  options.near_null_space = modes;
  expect_within(by_translations / 2, beam.stiffness, options);
}

TEST_P(Multigrid, GoesOnInDoublePrecisionWhereRoundingSpoilsTheHierarchy) {
  KrylovOptions<double> options = with_amg();
  options.tolerance = default_tolerance;
  const EagerMultigrid deep(device());
  // Rounding leaves the least eigenvalue of each with either sign.
  int fallbacks = 0;
  for (int side = 40; side < 46; ++side) {
    const Report report = solve_random(shifted(diffusion({side, side, 1}, {}, true), 1e-10), options).report;
    EXPECT_TRUE(report.solved()) << report.reason;
    EXPECT_EQ(report.factor_precision == FactorPrecision::double_precision, !report.fallback.empty());
    fallbacks += report.fallback.empty() ? 0 : 1;
  }
  EXPECT_GT(fallbacks, 0);
}

TEST_P(Multigrid, ACycleIsSymmetricAndRepeatsBitForBit) {
  const Csr<double> a = as_csr<double>(permuted(diffusion({40, 40, 1})), device());
  const Matrix<double> b = uniform<double>(a.rows(), 2);
  Solver<double> first = solver_of(a);
  const Matrix<double> x = cycled(first, b);
  const auto dot = [&](Index p, Index q) {
    double sum = 0;
    for (Index i = 0; i < b.rows(); ++i) sum += b(i, p) * x(i, q);
    return sum;
  };
  EXPECT_NEAR(dot(0, 1), dot(1, 0), 1e-4 * std::sqrt(dot(0, 0) * dot(1, 1)));
  for_each_schedule([&] {
    Solver<double> again = solver_of(a);
    EXPECT_TRUE(same_bits<double>(cycled(again, b), x));
  });
}

TEST_P(Multigrid, RefactorKeepsTheAggregatesWhileTheySuit) {
  const auto of = [&](const Conductance& conductance) {
    return as_csr<double>(diffusion({40, 40, 1}, conductance), device());
  };
  const auto lent = [](const Csr<double>& a) {
    return Csr<double>(a.rows(), a.columns(), View<const int>(a.offsets()), View<const int>(a.indices()),
                       View<const double>(a.values()));
  };
  const Matrix<double> b = uniform<double>(1600, 1);
  const Matrix<double> x(1600, 1);
  // A few links grow weak, which would change fresh aggregates.
  const Csr<double> cracked =
      of([](const std::array<int, 3>& point, int) { return point[0] == 20 && point[1] < 9 ? 0.1 : 1; });
  const Csr<double> layered = of(along_the_second_axis);
  Solver<double> fresh = solver_of(cracked);
  for (const Hold hold : {Hold::copy, Hold::borrow}) {
    const Csr<double> plain = of({});
    Solver<double> solver = solver_of(lent(plain), hold);
    solver.refactor(lent(cracked), hold);
    EXPECT_FALSE(same_bits<double>(cycled(solver, b), cycled(fresh, b)));
    EXPECT_LE(solver.solve(b, x).iterations, 22);
    solver.refactor(lent(layered), hold);
    EXPECT_LE(solver.solve(b, x).iterations, 25);
  }
}

TEST_P(Multigrid, RefusesANearNullSpaceThatCannotServe) {
  const Csr<double> a = as_csr<double>(diffusion({5, 4, 1}), device());
  const auto refuses = [&](std::string_view words, const Matrix<double>& columns) {
    return throws(ErrorCode::invalid_argument, words,
                  [&] { Solver<double>(a, {.krylov = {.near_null_space = View<const double>(columns)}}); });
  };
  EXPECT_TRUE(refuses("must have the 20 rows of A", uniform<double>(19, 1)));
  EXPECT_TRUE(refuses("from 1 to 12", uniform<double>(20, 13)));
  EXPECT_TRUE(refuses("near_null_space is zero", Matrix<double>(20, 2)));
  EXPECT_TRUE(refuses("near_null_space", column_of(std::vector<double>(20, NAN))));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "2 or 3 columns",
                     [] { (void)rigid_body_modes(Matrix<double>(3, 4)); }));
}

}  // namespace
}  // namespace felsic::test
