#include "mixed/refinement/singularity.hpp"

#include "mixed/refinement/usefulness.hpp"
#include "testing/mixed/rules/tables.hpp"

namespace felsic::detail {
namespace {

NullVectorTest test_after(const std::vector<double>& sizes) {
  NullVectorTest test;
  for (const double size : sizes) test.record(size);
  return test;
}

TEST(Singularity, TheVerdictOnOneDraw) {
  using enum Phase;
  struct Row {
    const char* what;
    std::vector<double> sizes;
    Phase phase;
    bool is_decisive;
    bool fell_steeply = false;
  };
  for (const Row& row : Table<Row>{{"cleared", {1, 1e-3, 1e-6}, finished, false},
                                   {"not yet", {1, 1e-3, 1.1e-6}, running, false},
                                   {"a steep first fall", {1, 1e-4}, running, false, true},
                                   {"a less steep one", {1, 1.1e-4}, running, false},
                                   {"far below the mark", {1, 1e-2, 0.9e-10}, finished, true},
                                   {"not so far", {1, 1e-2, 1.1e-10}, finished, false},
                                   {"the first step need not gain", {1, 1e9}, running, false},
                                   {"but may not run away", {1, 1e10}, stalled, false},
                                   {"a part that cannot shrink", {1, 0.1, 0.1}, stalled, false},
                                   {"NaN", {1, not_a_number}, stalled, false}}) {
    const NullVectorTest test = test_after(row.sizes);
    EXPECT_EQ(test.phase(), row.phase) << row.what;
    EXPECT_EQ(test.is_decisive(), row.is_decisive) << row.what;
    EXPECT_EQ(test.fell_steeply(), row.fell_steeply) << row.what;
  }
  EXPECT_EQ(NullVectorTest::noise, 256 * u * 1e-6);
}

TEST(Singularity, AConditionEstimateTakesThePlaceOfTheTest) {
  for (const auto& [condition, flagged] :
       {std::pair{0x1p45, false}, {0x1.01p45, true}, {not_a_number, true}}) {
    const SingularityVerdict verdict(last, condition);
    EXPECT_EQ(verdict.may_be_singular(), flagged) << condition;
    EXPECT_FALSE(verdict.needs_test());
  }
}

TEST(Singularity, TheTestRunsAgainOnlyAfterAFailureInALowPrecision) {
  for (const auto& [precision, size, again] :
       {std::tuple{low, 0.0, false}, {last, 0.0, false}, {low, 1.0, true}, {last, 1.0, false}}) {
    SingularityVerdict verdict(precision, std::nullopt);
    EXPECT_TRUE(verdict.needs_test());
    verdict.record(test_after({1, size, size}));
    EXPECT_EQ(verdict.may_be_singular(), size > 0);
    EXPECT_EQ(verdict.needs_test(), again);
  }
}

TEST(Singularity, AVerdictThatMayBeLuckIsConfirmed) {
  struct Row {
    WorkingPrecision precision;
    bool needed_krylov;
    bool is_decisive;
    int draws;
  };
  for (const Row& row : Table<Row>{{low, false, false, 1},
                                   {low, true, false, 3},
                                   {low, true, true, 1},
                                   {last, false, false, 3},
                                   {last, false, true, 1}}) {
    SingularityVerdict verdict(row.precision, std::nullopt);
    BatchProgress progress = after_three_steps({u}, row.needed_krylov ? 1 : 0);
    verdict.review_factors(progress);
    EXPECT_EQ(verdict.needs_krylov(), row.needed_krylov);
    EXPECT_EQ(verdict.draws_needed(test_after({1, 1e-2, row.is_decisive ? 0 : 1e-6})), row.draws);
    EXPECT_EQ(verdict.draws_needed(test_after({1, 1e-7})), row.precision.is_last() ? 2 : 1);
  }
}

TEST(Singularity, FactorsThatCannotShrinkZProveNoForwardAccuracy) {
  SingularityVerdict verdict(low, std::nullopt);
  // The rows are solves with the same factors, and the last has no test of its own.
  for (const auto& [test_size, stays_settled] :
       Table<std::pair<std::optional<double>, bool>>{{0, true}, {1, false}, {{}, false}}) {
    BatchProgress progress = after_forward_steps(0, test_size);
    ASSERT_TRUE(progress.columns()[0].is_settled());
    verdict.review_factors(progress);
    EXPECT_EQ(progress.columns()[0].is_settled(), stays_settled);
    EXPECT_EQ(progress.count(Phase::stalled), stays_settled ? 0 : 1);
  }
}

TEST(Singularity, AStableAnswerThatWillNotSettleFlagsTheMatrix) {
  struct Row {
    const char* what;
    BatchProgress progress;
    bool flags;
  };
  for (const Row& row : Table<Row>{{"will not settle", after_forward_steps(1e-3, {}), true},
                                   {"has settled", after_forward_steps(0, {}), false},
                                   {"was out of steps", after_forward_steps(1e-3, {}, 3), false},
                                   {"is not stable", after_three_steps({1e-9}), false}})
    EXPECT_EQ(is_stalled_but_stable(row.progress, 100), row.flags) << row.what;
}

TEST(Singularity, AnAnswerThatDwarfsItsRightHandSideFlagsTheMatrix) {
  for (const auto& [x, flags] : {std::pair{0x1p45, false}, {0x1.01p45, true}}) {
    BatchProgress progress(10);
    progress.begin_attempt(1, false);
    progress.record({{ColumnMeasures{.largest_x = x, .largest_b = 1}}, {}, {}}, {100});
    EXPECT_EQ(has_enormous_answer(progress), flags) << x;
  }
}

TEST(Singularity, WhatAStalledDrawShows) {
  struct Row {
    const char* what;
    StalledDraw z;
    bool by_krylov;
    bool is_shown;
    bool factors_suffice;
  };
  for (const Row& row : Table<Row>{{"a null vector", {1, 256 * u, 0}, false, true, true},
                                   {"not quite", {1, 257 * u, 1}, false, false, false},
                                   {"beside its terms", {1, 512 * u, 2}, false, true, true},
                                   {"found only by GMRES", {1, u, 1}, true, true, false},
                                   {"one that has grown", {1e12, 1.1e-10, 1e12}, false, true, false},
                                   {"overflow", {infinite, infinite, infinite}, false, false, false}}) {
    SingularityVerdict verdict(last, std::nullopt);
    verdict.examine(row.z, row.by_krylov);
    EXPECT_EQ(verdict.is_shown(), row.is_shown) << row.what;
    EXPECT_EQ(verdict.factors_suffice(), row.factors_suffice) << row.what;
    EXPECT_EQ(verdict.has_overflowed(), row.z.size == infinite) << row.what;
  }
}

TEST(Singularity, CorrectionsThatAreSmallAndShrinkShowDigits) {
  for (const auto& [first, second, shows] : {std::tuple{0.1, 0.05, true},
                                             {0.11, 0.0, false},
                                             {1e-6, 0.6e-6, false},
                                             {u, 10 * u, true},
                                             {u, 11 * u, false},
                                             {0.0, not_a_number, false}})
    EXPECT_EQ(corrections_show_digits(Witness::inverse, first, second, 100), shows) << first << ' ' << second;
  EXPECT_TRUE(corrections_show_digits(Witness::shifted, 1e-3, 1e-3, 100));
  EXPECT_FALSE(corrections_show_digits(Witness::shifted, 1.1e-3, 0, 100));
}

}  // namespace
}  // namespace felsic::detail
