// Multigrid where it was not asked for: as the automatic preconditioner, and in the place of factors.
#include <cmath>

#include "felsic/solve.hpp"
#include "mixed/factorization/multigrid_cg.hpp"
#include "sparse/ordering/flop_guess.hpp"
#include "testing/multigrid/meshes.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/backward_error.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

constexpr double u = 0x1p-53;

class Unasked : public DeviceTest {
 protected:
  /// X overwrites B, and is held to the promise of a direct method.
  template <class T = double>
  Report solved_once(const Entries& a, const Matrix<T>& b, Options options = {}, Op op = Op::none) const {
    const EagerMultigrid eager(device());
    options.device = device();
    options.one_shot = true;
    const Matrix<T> x = b.to(Device::cpu());
    Report report = Solver<T>(as_csr<T>(a, Device::cpu()), options).solve(x, x, op);
    EXPECT_TRUE(report.solved()) << report.reason;
    if (!report.ill_conditioned) {
      EXPECT_LE(measure_errors<T>(as_dense<T>(a), x, b, op).backward, 4 * u);
    }
    return report;
  }
};
FELSIC_ON_EVERY_DEVICE(Unasked);

Matrix<double> dipole(Index rows) {
  Matrix<double> b(rows, 1);
  b[0] = 1;
  b[rows - 1] = -1;
  return b;
}

TEST_P(Unasked, TheAutomaticPreconditionerIsMultigridWhereThatSuits) {
  const auto chosen = [&](const Entries& a) {
    const KrylovOptions<double> options{.device = device(), .max_iterations = 40};
    return solve_random(a, options).report.preconditioner;
  };
  const Entries plain = diffusion({20, 20, 1});
  EXPECT_EQ(chosen(plain), Preconditioner::jacobi) << "it is small";
  const EagerMultigrid eager(device());
  EXPECT_EQ(chosen(plain), Preconditioner::amg);
  EXPECT_EQ(chosen(times(-1, plain)), Preconditioner::amg);
  EXPECT_EQ(chosen(truss(20, 10).stiffness), Preconditioner::amg);
  EXPECT_EQ(chosen(shifted(plain, 1)), Preconditioner::jacobi) << "it is well-conditioned";
  EXPECT_EQ(chosen(shifted(plain, -0.1)), Preconditioner::jacobi) << "it is a wave equation";
  Entries with_a_lone_node = plain;
  with_a_lone_node.rows = ++with_a_lone_node.columns;
  EXPECT_EQ(KrylovSolver<double>(as_csr<double>(with_a_lone_node, device()))
                .solve(Matrix<double>(401, 1), Matrix<double>(401, 1))
                .preconditioner,
            Preconditioner::amg);
  Entries uneven = plain;
  for (Entry& entry : uneven.list) entry.value *= std::pow(10, entry.row % 3);
  EXPECT_EQ(chosen(uneven), Preconditioner::ilu0) << "its rows are scaled apart";
}

TEST_P(Unasked, ADenseRowKeepsMultigridOffAGpu) {
  const EagerMultigrid eager(device());
  Entries a = diffusion({17, 17, 17});
  for (int i = 1; i < a.rows; ++i)
    a.list.insert(a.list.end(), {{0, 0, 1e-3}, {0, i, -1e-3}, {i, 0, -1e-3}, {i, i, 1e-3}});
  const Report iterated = solve_random(a, KrylovOptions<double>{.device = device()}).report;
  EXPECT_TRUE(iterated.solved());
  EXPECT_EQ(iterated.preconditioner, device().is_gpu() ? Preconditioner::jacobi : Preconditioner::amg);
  EXPECT_EQ(solved_once(a, uniform<double>(a.rows, 1), {}).method,
            device().is_gpu() ? Method::cholesky : Method::cg);
  EXPECT_TRUE(
      solve_random(a, KrylovOptions<double>{.device = device(), .preconditioner = Preconditioner::amg})
          .report.solved());
}

TEST_P(Unasked, AnAutomaticMultigridThatStallsGivesWay) {
  const EagerMultigrid eager(device());
  const KrylovOptions<double> options{.device = device(), .method = Method::gmres, .max_iterations = 1500};
  // Most rows are those of diffusion, but the others make A strongly indefinite.
  Entries a = diffusion({30, 30, 1});
  for (Entry& entry : a.list) entry.value *= entry.row == entry.column && entry.row < a.rows / 4 ? 0.23 : 1;
  const Report report = solve_random(a, options).report;
  EXPECT_TRUE(report.remedy.starts_with("with the preconditioner amg the method")) << report.remedy;
}

/// Upwind differences of a flow that circles the middle of a square, with little diffusion.
Entries vortex(int side) {
  Entries a{side * side, side * side, {}};
  for (int i = 0; i < a.rows; ++i) {
    const int x = i % side;
    const int y = i / side;
    const double east = 1000.0 * (2 * y + 1 - side) / side;
    const double north = 1000.0 * (side - 2 * x - 1) / side;
    for (const auto& [dx, dy] : {std::pair{1, 0}, {-1, 0}, {0, 1}, {0, -1}}) {
      const double weight = 1 + std::max(0.0, -dx * east - dy * north);
      a.list.push_back({i, i, weight});
      if (std::min(x + dx, y + dy) >= 0 && std::max(x + dx, y + dy) < side)
        a.list.push_back({i, i + dx + dy * side, -weight});
    }
  }
  return a;
}

TEST_P(Unasked, MultigridFollowsAnIncompleteLuThatStalls) {
  const EagerMultigrid eager(device());
  const Report report =
      solve_random(vortex(100),
                   KrylovOptions<double>{.device = device(), .max_iterations = 600, .restart = 8})
          .report;
  EXPECT_TRUE(report.solved() && report.preconditioner == Preconditioner::amg)
      << report.remedy << report.reason;
  EXPECT_TRUE(report.remedy.starts_with("with the preconditioner ilu0")) << report.remedy;
}

TEST_P(Unasked, OneSolveIsRefinedWithMultigridToADirectMethodsPromise) {
  in_double_precisions([&]<class T> {
    const Entries a = rescaled(on_grid({.points = {9, 8, 7}}), 1e3);
    for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
      const Report report = solved_once<T>(a, uniform<T>(a.rows, 2), {}, op);
      EXPECT_TRUE(report.method == Method::cg && report.preconditioner == Preconditioner::amg)
          << report.remedy;
      EXPECT_TRUE(!report.ill_conditioned && !report.ending && report.levels >= 2);
    }
  });
}

TEST_P(Unasked, PenaltyRowsNeedNoFactors) {
  Entries a = diffusion({8, 8, 8}, {}, true);
  const Matrix<double> b = uniform<double>(a.rows, 1);
  for (int i = 0; i < a.rows; i += 8) {
    a.list.push_back({i, i, 1e30});
    b[i] = 0;
  }
  const Report report = solved_once(a, b);
  EXPECT_EQ(report.method, Method::cg) << report.remedy;
}

TEST_P(Unasked, ASingularMatrixIsFlaggedUnlessItsNullSpaceIsGiven) {
  const Entries a = diffusion({8, 8, 8}, {}, true);
  const Report flagged = solved_once(a, dipole(a.rows));
  EXPECT_TRUE(flagged.ill_conditioned);
  EXPECT_TRUE(flagged.remedy.starts_with("multigrid gave way")) << flagged.remedy;
  const Matrix<double> ones = column_of(std::vector<double>(a.rows, 1));
  const Report deflated = solved_once(a, dipole(a.rows), {.null_space = View<const double>(ones)});
  EXPECT_TRUE(deflated.method == Method::cg && !deflated.ill_conditioned) << deflated.remedy;
}

TEST_P(Unasked, FactorsTakeOverForAnIndefiniteMatrixOrSmallComponents) {
  const Entries plain = diffusion({8, 8, 8});
  const Report indefinite = solved_once(shifted(plain, -1.3), uniform<double>(plain.rows, 1));
  EXPECT_EQ(indefinite.method, Method::ldlt);
  EXPECT_TRUE(indefinite.remedy.starts_with("multigrid gave way")) << indefinite.remedy;
  // x falls by hundreds of decades from its source.
  const Matrix<double> source(300, 1);
  source[0] = 1;
  for (const Precision precision : both_precisions)
    EXPECT_EQ(solved_once(shifted(diffusion({100, 3, 1}), 100), source, {.precision = precision}).method,
              Method::cholesky);
}

TEST_P(Unasked, ANamedChoiceOrACallOnTheFactorsGetsFactors) {
  const Entries a = diffusion({6, 6, 6});
  const Matrix<double> b = uniform<double>(a.rows, 1);
  for (const Options& options : {Options{.method = Method::cholesky}, Options{.accuracy = Accuracy::forward},
                                 Options{.ordering = Ordering::amd}})
    EXPECT_EQ(solved_once(a, b, options).method, Method::cholesky);
  const EagerMultigrid eager(device());
  const Csr<double> matrix = as_csr<double>(a, Device::cpu());
  EXPECT_EQ(Solver<double>(matrix, {.device = device(), .one_shot = true}).slogdet().log_modulus,
            Solver<double>(matrix, {.device = device()}).slogdet().log_modulus);
}

TEST(UnaskedMemory, FactorsThatFitNowhereGiveWayToMultigridAtFullAccuracy) {
  SimulatedGpu small(5 << 20);
  const EagerMultigrid eager(small.device());
  const Entries a = diffusion({18, 18, 18});
  const Matrix<double> b = uniform<double>(a.rows, 1);
  const Matrix<double> x(a.rows, 1);
  Solver<double> solver(as_csr<double>(a, Device::cpu()), {.device = small.device()});
  const Report report = solver.solve(b, x);
  EXPECT_TRUE(report.remedy.starts_with("iterated in place of factoring")) << report.remedy;
  EXPECT_TRUE(report.solved() && report.backward_error <= 2 * u);
  EXPECT_LE(true_residual<double>(a, x, b), 1e-14);
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "needs factors", [&] { (void)solver.rcond(); }));
}

TEST(Pace, IsJudgedByTheLaterIterations) {
  const auto kept_for = [](double first_fall, double rate) {
    detail::Pace pace(5);
    int iterations = 0;
    for (double left = first_fall; iterations < 100 && pace.record(left *= rate);) ++iterations;
    return iterations;
  };
  EXPECT_EQ(kept_for(1, 0.6), 100);
  EXPECT_EQ(kept_for(1, 0.7), 9);
  EXPECT_EQ(kept_for(1e-6, 0.9), 9);
  EXPECT_EQ(kept_for(NAN, 1), 0);
}

TEST(FlopGuess, TellsASolidFromAPlateAndAChain) {
  const auto guess = [](const Entries& a, double least = 0) {
    return detail::guess_flops(detail::rows_of(as_csr<double>(a, Device::cpu())),
                               [&](double /*low*/, double high) { return high >= least; });
  };
  // The middle diagonal plane of a cube has three quarters of a face's points.
  const double cube = guess(permuted(diffusion({16, 16, 16})));
  EXPECT_NEAR(std::cbrt(cube / 6), 0.75 * 256, 10);
  EXPECT_LT(guess(diffusion({64, 64, 1})), cube / 20);
  EXPECT_LT(guess(diffusion({64, 64, 1}), cube), guess(diffusion({64, 64, 1})) / 8)
      << "it stops at a glimpse";
  EXPECT_EQ(guess(diffusion({4096, 1, 1})), 0);
}

}  // namespace
}  // namespace felsic::test
