#include "mixed/factorization/rank_rules.hpp"
#include "mixed/refinement/least_squares_verdict.hpp"
#include "testing/mixed/rules/tables.hpp"

namespace felsic::detail {
namespace {

TEST(RankRules, TheToleranceGrowsWithTheRowsAndFallsWithRcond) {
  struct Row {
    Index rows;
    std::optional<double> rcond;
    double tolerance;
  };
  for (const Row& row : Table<Row>{{256, {}, 512 * u},
                                   {10'000, {}, 3200 * u},
                                   {9, 0.1, 512 * u},
                                   {9, 100 * u, 100 * u},
                                   {9, 0, 32 * u}})
    EXPECT_EQ(rank_tolerance(row.rows, row.rcond), row.tolerance);
}

TEST(RankRules, TheCutIsNoLowerThanNumPys) {
  EXPECT_EQ(rank_cut(9, 2), 512 * u);
  EXPECT_EQ(rank_cut(500, 2), 4000 * u);
  EXPECT_EQ(rank_cut(500, 2, 0.1), 4000 * u);
  EXPECT_EQ(rank_cut(500, 2, 1000 * u), 1000 * u);
  EXPECT_EQ(rank_cut(9, 2, 0), 32 * u);
  EXPECT_TRUE(is_near_cut(0x1p37, 0x1p-40));
  EXPECT_FALSE(is_near_cut(0x1p36, 0x1p-40));
}

TEST(RankRules, LightRowsAreJudgedByWhatScalingThemShows) {
  using enum LightRowVerdict;
  struct Row {
    const char* what;
    KeptPart left;
    KeptPart scaled;
    LightRowVerdict verdict;
  };
  for (const Row& row : Table<Row>{{"no gain", {3, 1024}, {3, 1}, irrelevant},
                                   {"a far lower condition", {3, 1025}, {3, 1}, weighted},
                                   {"a lower rank", {3, 1e9}, {2, 1}, irrelevant},
                                   {"a higher rank", {2, 1}, {3, 1024}, doubtful},
                                   {"that is magnified rounding", {2, 1}, {3, 1025}, irrelevant}})
    EXPECT_EQ(judge_light_rows(row.left, row.scaled), row.verdict) << row.what;
  EXPECT_FALSE((PlainVerdict{9, 4, 0x1p20, 900}.may_rest_on_light_rows()));
  EXPECT_TRUE((PlainVerdict{9, 4, 0x1p21, 0}.may_rest_on_light_rows()));
}

TEST(RankRules, PlainQrGivesWayByItsConditionAndItsScales) {
  EXPECT_FALSE((PlainVerdict{9, 4, 0x1p39, 900}.may_be_deficient()));
  for (const double condition : {0x1p40, infinite, not_a_number})
    EXPECT_TRUE((PlainVerdict{9, 4, condition, 0}.may_be_deficient()));
  const PlainVerdict sound{9, 4, 0x1p16, 10};
  EXPECT_TRUE(sound.may_be_cut(0x1p-32));
  EXPECT_FALSE(sound.may_be_cut(0x1p-33));
  EXPECT_FALSE(sound.may_have_lost_rows());
  EXPECT_TRUE((PlainVerdict{9, 4, 0x1p16, 11}.may_have_lost_rows()));
}

TEST(RankRules, WeightsAreFoundUnlessTheyAreSlightOrOutliers) {
  struct Row {
    const char* what;
    std::vector<int> sizes;
    Index columns;
    std::vector<int> weights;
  };
  for (const Row& row : Table<Row>{{"slight", {8, 0}, 1, {0, 0}},
                                   {"weights", {12, 3}, 1, {0, -9}},
                                   {"an outlier", {0, 0, 0, 0, -50}, 2, {0, 0, 0, 0, 0}},
                                   {"which the rank may need", {0, 0, 0, 0, -50}, 3, {0, 0, 0, 0, -50}},
                                   {"two are no outliers", {0, 0, 0, -40, -50}, 1, {0, 0, 0, -40, -40}}}) {
    std::vector<ExponentRange> ranges;
    ranges.reserve(row.sizes.size());
    for (const int size : row.sizes) ranges.push_back({size, size});
    EXPECT_EQ(weights_of(ranges, row.columns), row.weights) << row.what;
  }
}

TEST(RankRules, TheBalanceThatShowsMostIsChosen) {
  struct Row {
    const char* what;
    std::vector<KeptPart> kept;
    std::size_t index;
    bool drops_remainders;
    double condition_bound = infinite;
  };
  for (const Row& row : Table<Row>{{"light weights", {{3, 1, 19}}, 0, false},
                                   {"heavy weights", {{3, 1, 20}}, 0, true},
                                   {"a higher rank by rows", {{3, 1e9, 60}, {2, 1, 0}}, 0, true},
                                   {"a higher rank by columns", {{2, 1, 60}, {3, 1e9, 0}}, 1, false},
                                   {"a far lower condition", {{3, 1025, 60}, {3, 1, 50}}, 1, true},
                                   {"weights either way", {{3, 1024, 90}, {3, 1, 40}}, 0, true},
                                   {"units, in a deficient matrix", {{2, 1, 90}, {2, 1, 39}}, 1, true},
                                   {"more even by rows", {{2, 1, 90, 0, 10}, {2, 1, 0, 0, 19}}, 0, true},
                                   {"hardly so", {{2, 1, 90, 0, 10}, {2, 1, 0, 0, 18}}, 1, false},
                                   {"more even by columns", {{2, 1, 90, 0, 19}, {2, 1, 40, 0, 10}}, 1, true},
                                   {"units, at full rank", {{3, 1, 40}, {3, 5, 0}}, 0, false, 5},
                                   {"too slight to tell", {{3, 1, 39}, {3, 5, 0}}, 0, true}}) {
    const BalanceChoice choice = choose_balance(row.kept, 3);
    EXPECT_EQ(choice.index, row.index) << row.what;
    EXPECT_EQ(choice.drops_remainders, row.drops_remainders) << row.what;
    EXPECT_EQ(choice.condition_bound, row.condition_bound) << row.what;
  }
}

TEST(RankRules, OnlyTheWidestGapsAreNarrowed) {
  EXPECT_EQ(within_reach(std::vector{7, 3, 7, -90}, 100), (std::vector{0, -4, 0, -97}));
  EXPECT_EQ(within_reach(std::vector{7, 3, 7, -900}, 100), (std::vector{0, -4, 0, -79}));
}

TEST(RankRules, AnAnswerIsJudgedByWhatWasKept) {
  struct Row {
    const char* what;
    FactorInfo factors;
    double residual;
    Status status;
    bool has_bound;
    bool flagged;
  };
  for (const Row& row :
       Table<Row>{{"full", {.condition = 1, .rank = 3}, 0.5, Status::solved, true, false},
                  {"deficient", {.condition = 1 / (256 * u), .rank = 2}, 0.5, Status::solved, false, false},
                  {"in doubt", {.condition = 0.09 / u, .rank = 2}, 0.5, Status::solved, false, true},
                  {"of no use", {.condition = 0.1 / u, .rank = 2}, 2e-8, Status::singular, false, true},
                  {"but it fits", {.condition = 0.1 / u, .rank = 2}, 1e-8, Status::solved, false, true},
                  {"heavy rows that fit",
                   {.condition = 1, .rank = 3, .weight_ratio = 1e30},
                   64 * u,
                   Status::solved,
                   true,
                   false},
                  {"too heavy",
                   {.condition = 1, .rank = 3, .weight_ratio = 0x1p107},
                   0,
                   Status::solved,
                   false,
                   true},
                  {"that do not",
                   {.condition = 1, .rank = 3, .weight_ratio = 0x1p27},
                   1,
                   Status::solved,
                   false,
                   true}}) {
    Report report;
    report.status = Status::solved;
    report.relative_residual = row.residual;
    report.forward_error_bound = 10 * u;
    judge_least_squares(row.factors, 3, report);
    EXPECT_EQ(report.status, row.status) << row.what;
    EXPECT_EQ(report.forward_error_bound.has_value(), row.has_bound) << row.what;
    EXPECT_EQ(report.ill_conditioned, row.flagged) << row.what;
  }
  EXPECT_FALSE(heavy_residuals_swamp_sums(0x1p43, 1));
  EXPECT_TRUE(heavy_residuals_swamp_sums(0x1p44, 1));
}

TEST(RankRules, LightRowsAndTinyColumnsKeepRefinementGoing) {
  struct Row {
    const char* what;
    FactorQuality factors;
    double componentwise;
    double rowwise;
    double error;
  };
  for (const Row& row : Table<Row>{{"converged", FactorQuality::last, 256 * u, 1, u},
                                   {"one more step", FactorQuality::last, 257 * u, 0, 3 * u},
                                   {"a sensitive matrix", FactorQuality::last_and_sensitive, 0, 0, 3 * u},
                                   {"likewise in single", FactorQuality::provisional, 257 * u, 0, 3 * u},
                                   {"provisional factors", FactorQuality::provisional, 1, 1024 * u, 8 * u}}) {
    const backward::AugmentedMeasures measures{
        .top = {u, 1, 1},
        .bottom = {0, 1, 1},
        .grading = {.augmented = row.componentwise, .consistent = 1, .scales = {}},
        .squares = {},
        .rowwise = row.rowwise};
    EXPECT_EQ(measures.total(true, row.factors).backward, row.error) << row.what;
  }
  const backward::AugmentedMeasures cut{
      .top = {0, 1, 1}, .bottom = {32 * u, 1, 1}, .grading = {}, .squares = {}, .uncut_residual = 1};
  EXPECT_EQ(cut.normwise(true), 2 * u);
  const backward::AugmentedMeasures magnified{
      .top = {0, 1, 1}, .bottom = {32 * u, 1, 1}, .grading = {}, .squares = {}, .uncut_residual = u};
  EXPECT_EQ(magnified.normwise(true), u);
}

TEST(RankRules, ACorrectionMayBeAsLargeAsTheConditionNumberExplains) {
  for (const auto& [condition, most] : {std::pair{1.0, 0x1p-36}, {0x1p20, 0x1p-25}, {1e20, 0.1}}) {
    EXPECT_TRUE(has_settled(most, condition)) << condition;
    EXPECT_FALSE(has_settled(1.01 * most, condition)) << condition;
  }
  EXPECT_FALSE(has_settled(not_a_number, 1));
}

TEST(RankRules, OnlyDeficientLeastSquaresWithHeavyWeightsForgoesForwardAccuracy) {
  using enum Equation;
  for (const auto& [equation, rank, weights, forgoes] : {std::tuple{least_squares, 2, 0x1p27, true},
                                                         {least_squares, 2, 0x1p26, false},
                                                         {least_squares, 3, 0x1p27, false},
                                                         {least_norm, 2, 0x1p27, false}}) {
    EXPECT_EQ(further_steps_add_noise({.rank = rank, .weight_ratio = weights},
                                      {.equation = equation, .b_rows = {}, .x_rows = {0, 3}}),
              forgoes);
  }
}

}  // namespace
}  // namespace felsic::detail
