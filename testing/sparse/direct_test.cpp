// Sparse direct solves that should succeed.
#include "sparse/formats/assembly.hpp"
#include "sparse/multifrontal/schedule.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

using detail::unlimited;

/// In four precisions, in fronts, and on the CPU also as the structure suggests.
void expect_sound(const Entries& a, Method method, Device device, Index columns = 1,
                  std::span<const Op> ops = all_ops) {
  in_double_precisions([&]<class T> {
    for (const Precision precision : both_precisions) {
      for (const Ordering ordering : std::span(with_and_without_fronts).first(device.is_gpu() ? 1 : 2)) {
        Solver<T> solver(as_csr<T>(a, device),
                         ordered_by(ordering, {.device = device, .precision = precision}));
        for (const Op op : ops)
          EXPECT_TRUE(has_sound_factors(expect_answers(solver, a, op, columns), method, precision));
      }
    }
  });
}

using Direct = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Direct);

TEST_P(Direct, FactorsAPositiveDefiniteMatrixByCholesky) {
  expect_sound(on_grid({.points = {9, 8, 7}}), Method::cholesky, device());
  expect_sound(permuted(on_grid()), Method::cholesky, device());
}

TEST_P(Direct, FactorsAnyOtherByLu) {
  expect_sound(on_grid({.points = {9, 8, 7}, .drift = 2}), Method::lu, device());
  expect_sound(with_random_values(on_grid({.points = {6, 5, 4}})), Method::lu, device());
}

TEST_P(Direct, SolvesSaddlePointsAndIndefiniteMatricesWithPositiveDiagonals) {
  const Grid solid{.points = {9, 8, 8}};
  expect_sound(saddle_point(on_grid(solid)), Method::ldlt, device());
  expect_sound(on_grid({.points = solid.points, .shift = -1.4}), Method::ldlt, device());
}

TEST_P(Direct, ANearlyHermitianMatrixIsTransposedTruly) {
  Entries a = on_grid({.points = {6, 5, 1}});
  for (Entry& entry : a.list) entry.value *= entry.row > entry.column ? 1 + 9e-14 : 1;
  expect_sound(a, Method::cholesky, device());
}

TEST_P(Direct, EntriesThatCancelledToRoundingErrorsAreSymmetric) {
  Entries a = on_grid({.points = {6, 5, 1}});
  a.list.insert(a.list.end(), {{0, 17, 1e-16}, {17, 0, -2e-16}, {3, 25, 1e-16}});
  expect_sound(a, Method::cholesky, device());
}

TEST_P(Direct, KeepsToADiagonalThatConvectionOutweighs) {
  Entries a = on_grid({.points = {40, 40, 1}});
  for (Entry& entry : a.list)
    entry.value = entry.row == entry.column ? 4.1 : entry.row > entry.column ? -11 : 9;
  for (const Ordering ordering : with_and_without_fronts) {
    Solver<double> solver(as_csr<double>(a, device()), ordered_by(ordering, mixed_on(device())));
    EXPECT_TRUE(has_sound_factors(expect_answers(solver, a), Method::lu, Precision::mixed));
  }
}

TEST_P(Direct, SolvesForestsChainsAndTinyMatrices) {
  for (const Entries& a :
       {diagonal({0.3}), diagonal({0.1, 3.3, 7.7}), block_diagonal(50, 7), on_grid({.points = {300, 1, 1}})})
    expect_sound(a, Method::cholesky, device());
  expect_sound({2, 2, {{0, 1, 0.3}, {1, 0, 0.7}}}, Method::lu, device());
  const Solution<double> nothing =
      solve(as_csr<double>({}, device()), Matrix<double>(0, 2), mixed_on(device()));
  EXPECT_TRUE(nothing.report.solved());
}

TEST_P(Direct, EachWayThroughAFrontGivesSoundFactors) {
  // Sides that fill a tile and a part of another.
  for (const bool skewed : {false, true}) {
    for (const auto& [order, product] : {std::pair{unlimited, unlimited}, {unlimited, Index{0}}, {0, 0}}) {
      SCOPED_TRACE(::testing::Message() << "front_order " << order << ", front_product " << product);
      const ScopedTuning tuning(device());
      tuning->front_order = order;
      tuning->front_product = product;
      tuning->front_pivots = unlimited;
      tuning->update_panel = 48;
      expect_sound(cliques(3, 70, 141, skewed), skewed ? Method::lu : Method::cholesky, device());
    }
  }
}

TEST_P(Direct, SubtreesInSmallGroupsShareTheirWorkspace) {
  const ScopedTuning tuning(device());
  tuning->front_group = 2000;
  expect_sound(on_grid({.points = {8, 8, 8}}), Method::cholesky, device());
  expect_sound(on_grid({.points = {8, 8, 8}, .drift = 1}), Method::lu, device());
}

TEST_P(Direct, SolvesForManyRightHandSides) {
  const ScopedTuning tuning(device());
  tuning->front_order = 20;
  for (const Index columns : {4, 70}) {
    expect_sound(on_grid({.points = {5, 5, 4}}), Method::cholesky, device(), columns);
    expect_sound(with_random_values(on_grid({.points = {5, 5, 4}})), Method::lu, device(), columns);
  }
}

TEST(Plan, CutsItsLevelsWhereTheirBlocksRivalTheFactors) {
  const Csr<double> a = as_csr<double>(on_grid({.points = {24, 24, 24}}), Device::cpu());
  const detail::AssemblyTree tree =
      detail::build_tree(detail::rows_of(a), detail::identity_order(a.rows()), Ordering::dissection);
  detail::Tuning tuning = detail::gpu_tuning;
  const detail::Plan whole(tree, detail::FrontKind::cholesky, tuning, false);
  tuning.front_workspace = 0;
  const detail::Plan cut(tree, detail::FrontKind::cholesky, tuning, false);
  EXPECT_GT(whole.contribution_elements, whole.factor_elements / 3 * 2);
  EXPECT_LT(cut.contribution_elements, whole.contribution_elements / 4 * 3);
}

// On a GPU the fronts have several panels and strips, and each number of columns has its own kernel or
// groups.
TEST_P(Direct, FrontsOfSeveralStripsSolveForAnyNumberOfColumns) {
  const ScopedTuning tuning(device());
  tuning->front_order = tuning->front_pivots = unlimited;
  const std::array ops{Op::none, Op::adjoint};
  for (const Index columns : {1, 2, 7, 37}) {
    for (const bool skewed : {false, true})
      expect_sound(cliques(2, 135, 45, skewed), skewed ? Method::lu : Method::cholesky, device(), columns,
                   ops);
  }
}

TEST_P(Direct, ResidentFrontsOfAnyOrderGiveSoundFactors) {
  const ScopedTuning tuning(device());
  tuning->front_order = unlimited;
  for (const Index order : {0, 9, 64}) {
    tuning->resident_order = order;
    tuning->subtree_entries = 0;
    expect_sound(on_grid({.points = {7, 6, 5}}), Method::cholesky, device());
    expect_sound(with_random_values(on_grid({.points = {7, 6, 5}})), Method::lu, device());
  }
}

TEST_P(Direct, SubtreesOfAnySizeSolveForAnyNumberOfColumns) {
  const ScopedTuning tuning(device());
  for (const Index entries : {0, 2000}) {
    tuning->subtree_entries = entries;
    for (const Index columns : {1, 2, 3, 33}) {
      expect_sound(on_grid({.points = {6, 5, 4}}), Method::cholesky, device(), columns);
      expect_sound(with_random_values(on_grid({.points = {6, 5, 4}})), Method::lu, device(), columns);
      expect_sound(block_diagonal(50, 7), Method::cholesky, device(), columns);
    }
  }
}

TEST_P(Direct, ScalingDoesNoHarm) {
  for (const double factor : {1e-290, 1e290}) {
    expect_sound(times(factor, on_grid({.points = {6, 6, 1}})), Method::cholesky, device());
    expect_sound(times(factor, on_grid({.points = {6, 6, 1}, .drift = 1})), Method::lu, device());
  }
  Entries graded = on_grid({.drift = 1});
  for (Entry& entry : graded.list) entry.value *= std::ldexp(1, 20 * (entry.row % 9));
  for (const Ordering ordering : with_and_without_fronts) {
    Solver<double> solver(as_csr<double>(graded, device()), ordered_by(ordering, mixed_on(device())));
    EXPECT_TRUE(took_fast_path(expect_answers(solver, graded)));
  }
}

TEST_P(Direct, ReachesForwardAccuracy) {
  // With a matrix of integers, b = A x is exact for an x of integers, and the answer for 3 A is x / 3.
  Entries a = on_grid({.points = {12, 11, 1}, .drift = 1});
  for (Entry& entry : a.list) entry.value = entry.row == entry.column ? 4 : -1 - entry.row % 2 * 0.25;
  const auto integers = small_integers<double>(a.rows, 1);
  const auto b = reference_product<double>(1, a, integers, 0, integers);
  Options options = in_fronts(mixed_on(device()));
  options.accuracy = Accuracy::forward;
  const auto [x, report] = solve(as_csr<double>(times(3, a), device()), b, options);
  EXPECT_TRUE(has_sound_factors(report, Method::lu, Precision::mixed));
  long double error = 0;
  double size = 0;
  for (Index i = 0; i < x.rows(); ++i) {
    error = std::max(error, std::abs(x[i] - integers[i] / 3.0L));
    size = std::max(size, std::abs(x[i]));
  }
  EXPECT_LE(error / size, report.forward_error_bound.value_or(0));
  EXPECT_LE(report.forward_error_bound.value_or(1), 1e-14);
}

TEST_P(Direct, ResultsRepeatBitForBit) {
  const auto a = as_csr<double>(with_random_values(on_grid({.points = {7, 7, 7}})), device());
  const auto b = uniform<double>(a.rows(), 3);
  for (const Ordering ordering : with_and_without_fronts) {
    const Options options = ordered_by(ordering, mixed_on(device()));
    const auto first = solve(a, b, options);
    for_each_schedule([&] {
      const auto again = solve(a, b, options);
      EXPECT_TRUE(same_bits<double>(again.x, first.x));
      EXPECT_EQ(again.report.history, first.report.history);
    });
  }
}

TEST_P(Direct, GoesOnInDoubleWhereSingleIsNotEnough) {
  // Many eigenvalues lie below single precision.
  Entries a{.rows = 400, .columns = 400, .list = {}};
  for (int i = 0; i < a.rows; ++i)
    a.list.insert(a.list.end(), {{i, i, 1 + 1e-12 * (1 + i * i % 997)}, {i, i ^ 1, 1}});
  for (const Ordering ordering : with_and_without_fronts) {
    Solver<double> solver(as_csr<double>(a, device()), ordered_by(ordering, mixed_on(device(), Method::lu)));
    const Report report = expect_answers(solver, a);
    EXPECT_EQ(report.factor_precision, FactorPrecision::double_precision);
    EXPECT_NE(report.fallback, "");
    EXPECT_EQ(report.engine, "felsic");
  }
}

TEST_P(Direct, EndsWithSuiteSparseWherePivotingWithinFrontsIsNotEnough) {
  const Entries a = shooting(400);
  in_double_precisions([&]<class T> {
    Solver<T> solver(as_csr<T>(a, device()), in_fronts(mixed_on(device())));
    for (const Op op : all_ops) {
      const Report report = expect_answers(solver, a, op);
      EXPECT_EQ(report.engine, detail::suitesparse::lu_name());
      EXPECT_EQ(report.factor_precision, FactorPrecision::double_precision);
      EXPECT_NE(report.remedy.find(report.engine), std::string::npos);
    }
  });
}

TEST_P(Direct, RectanglesGetTheAnswersThatDenseQrGives) {
  Entries tall = on_grid({.points = {7, 6, 1}, .drift = 1});
  for (int j = 0; j + 5 < tall.columns; j += 2, ++tall.rows)
    tall.list.insert(tall.list.end(), {{tall.rows, j, {1e3, 2}}, {tall.rows, j + 5, -0.3}});
  Entries wide{tall.columns, tall.rows, {}};
  for (const auto& [row, column, value] : tall.list) wide.list.push_back({column, row, value});
  if (!detail::suitesparse::has_qr()) {
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, "FELSIC_GPL=OFF",
                       [&] { Solver<double>(as_csr<double>(tall, device())); }));
    return;
  }
  for (const Entries& empty : {Entries{3, 0, {}}, Entries{0, 3, {}}})
    EXPECT_TRUE(solve(as_csr<double>(empty, device()), uniform<double>(empty.rows, 1)).report.solved());
  in_double_precisions([&]<class T> {
    for (const Entries& a : {tall, wide}) {
      Solver<T> sparse(as_csr<T>(a, device()), {.device = device()});
      Solver<T> dense(as_dense<T>(a));
      for (const Op op : all_ops) {
        const auto b = uniform<T>(op == Op::none ? a.rows : a.columns, 2);
        const Matrix<T> x(op == Op::none ? a.columns : a.rows, 2);
        const Matrix<T> expected(x.rows(), 2);
        const Report report = sparse.solve(b, x, op);
        check(report);
        check(dense.solve(b, expected, op));
        EXPECT_TRUE(near<T>(x, expected, 100));
        EXPECT_EQ(report.engine, "spqr");
      }
    }
  });
}

using DirectKernels = DeviceTest;
FELSIC_ON_DEVICES(DirectKernels, DeviceKind::gpu);

// Few enough solves for a sanitizer.
TEST_P(DirectKernels, TakeThousandsOfTinyFrontsOrAFewOfSeveralTiles) {
  const std::array one_op{Op::none};
  expect_sound(block_diagonal(9000, 3), Method::cholesky, device(), 1, one_op);
  expect_sound(cliques(2, 35, 70, false), Method::cholesky, device(), 1, one_op);
  expect_sound(cliques(2, 35, 70, true), Method::lu, device(), 1, one_op);
}

using DirectLarge = DeviceTest;
FELSIC_ON_DEVICES(DirectLarge, DeviceKind::cpu, DeviceKind::gpu);

TEST_P(DirectLarge, DissectsACubeAndTakesTheFastPath) {
  const int side = device().is_gpu() ? 48 : 26;
  in_double_precisions([&]<class T> {
    for (const double drift : {0, 1}) {
      const Entries a = on_grid({.points = {side, side, side}, .drift = drift});
      const auto b = uniform<T>(a.rows, 1);
      const auto [x, report] = solve(as_csr<T>(a, device()), b, {.device = device()});
      EXPECT_TRUE(took_fast_path(report));
      EXPECT_TRUE(has_sound_factors(report, drift == 0 ? Method::cholesky : Method::lu, Precision::mixed));
      EXPECT_LE(true_residual<T>(a, x, b), 1e-14);
      EXPECT_EQ(report.ordering, "dissection");
    }
  });
}

TEST_P(DirectLarge, SolvesThousandsOfTinyFrontsInOneLevel) {
  for (const double drift : {0, 1}) {
    const Entries one = on_grid({.points = {9, 5, 1}, .drift = drift});
    Entries a;
    for (int copy = 0; copy < 2100; ++copy, a.columns = a.rows += one.rows) {
      for (const auto& [row, column, value] : one.list)
        a.list.push_back({a.rows + row, a.rows + column, value});
    }
    for (const Precision precision : {Precision::mixed, Precision::double_precision}) {
      in_double_precisions([&]<class T> {
        const auto b = uniform<T>(a.rows, 1);
        const auto [x, report] =
            solve(as_csr<T>(a, device()), b, in_fronts({.device = device(), .precision = precision}));
        EXPECT_TRUE(has_sound_factors(report, drift == 0 ? Method::cholesky : Method::lu, precision));
        EXPECT_LE(true_residual<T>(a, x, b), 1e-14);
      });
    }
  }
}

TEST_P(DirectLarge, BatchesFrontsWithMorePivotsThanThreads) {
  const ScopedTuning tuning(device());
  tuning->front_order = tuning->front_pivots = tuning->front_product = unlimited;
  expect_sound(cliques(2, 290, 30, false), Method::cholesky, device());
  expect_sound(cliques(2, 290, 30, true), Method::lu, device());
}

}  // namespace
}  // namespace felsic::test
