#include "mixed/refinement/backward_error.hpp"

#include <array>

#include "testing/mixed/rules/tables.hpp"

namespace felsic::detail {
namespace {

/// One unscaled row of a system of order 4, with ‖x‖∞ = 2 and ‖b‖∞ near 1. The row's sum is 8 when the
/// columns are scaled, and `callers_sum` when they are not.
struct OneRow {
  Largest x{.scaled = 2, .callers = 2};
  std::array<double, 2> sums{8, 8};
  int zero = 0;

  [[nodiscard]] BackwardErrorContext context(bool underflows = false) const {
    return {4, &x, column_major(sums.data(), 1, 2, 1), {&zero, 1, &zero}, &zero, underflows};
  }
};

TEST(BackwardError, IsComponentwiseAndAtMostOne) {
  const OneRow row;
  for (const auto& [r, d, error] : {std::tuple{1.0, 8.0, 0.125}, {0, 8, 0}, {9, 8, 1}})
    EXPECT_EQ(backward::row_measures(row.context(), 0, 0, 1, r, d, d).backward, error);
  EXPECT_TRUE(std::isnan(backward::row_measures(row.context(), 0, 0, 1, 1, infinite, infinite).backward));
}

TEST(BackwardError, IsNormwiseWhereBIsNegligibleAndTheTermsVanish) {
  constexpr double vanishing = 1000 * 4 * u * 16;
  struct Row {
    const char* what;
    double b;
    double terms;
    double denominator;
    double callers_sum = 8;
  };
  for (const Row& row : Table<Row>{{"b is zero", 0, vanishing, vanishing + 16},
                                   {"the terms do not vanish", 0, 1.01 * vanishing, 1.01 * vanishing},
                                   {"b is negligible", 0x1p-970, 0x1p-900, 16},
                                   {"b is not", 0x1p-969, 0x1p-900, 0x1p-900},
                                   {"the caller's norms give less", 0, 0, 2, 1}}) {
    const OneRow one{.sums = {8, row.callers_sum}};
    EXPECT_EQ(backward::denominator(one.context(), 0, 0, row.b, row.terms), row.denominator) << row.what;
  }
}

TEST(BackwardError, TermsThatMayBeUnderstatedAreExcusedOnlyWithAMargin) {
  const OneRow row{.sums = {0x1p-500, 0x1p-500}};
  constexpr double vanishing = 1000 * 4 * u * 0x1p-499;
  EXPECT_EQ(backward::denominator(row.context(), 0, 0, 0, 0.7 * vanishing), 0.7 * vanishing);
  EXPECT_GT(backward::denominator(row.context(), 0, 0, 0, 0.6 * vanishing), 0x1p-499);
}

TEST(BackwardError, ARowThatTheScalingHasEmptiedIsNoRowOfZeros) {
  const OneRow row{.sums = {0, 0}};
  EXPECT_EQ(backward::row_measures(row.context(false), 0, 0, 0, 0, 0, 0).backward, 0);
  EXPECT_EQ(backward::row_measures(row.context(true), 0, 0, 0, 0, 0, 0).backward, 1);
}

TEST(BackwardError, ASubnormalBCountsAsNoMoreThanItWasBeforeScaling) {
  EXPECT_EQ(backward::square_of_b(3, 1), 36);
  EXPECT_EQ(backward::square_of_b(0x1p-1022, 1022), 1);
  EXPECT_EQ(backward::square_of_b(5 * 0x1p-1074, 1074), 9);
  EXPECT_EQ(backward::square_of_b(0x1p-1074, 1074), 0);
}

TEST(BackwardError, AllowsForUnderflow) {
  struct Row {
    double x;
    bool underflows;
    double terms;
    double least_doubles;
  };
  for (const Row& row : Table<Row>{{2, false, 0x1p-900, 0},
                                   {2, false, 0x1p-901, 4},
                                   {2, true, 1, 8},
                                   {0.5, true, 1, 4},
                                   {0, true, 0, 0}}) {
    const OneRow one{.x = {row.x, row.x}};
    EXPECT_EQ(backward::hidden_by_underflow(one.context(row.underflows), 0, row.terms),
              row.least_doubles * 0x1p-1074);
  }
}

TEST(BackwardError, TheRelativeResidualNeverErrsLow) {
  struct Row {
    const char* what;
    double r;
    double terms;
    double square;
  };
  for (const Row& row : Table<Row>{{"plain", 0.5, 1, 0.25},
                                   {"zero", 0, 0x1p40, 0},
                                   {"terms that dwarf b", 0, 0x1p41, 0x1p-126},
                                   {"a square that underflows", 0x1p-600, 1, 0x1p-1074}})
    EXPECT_EQ(backward::relative_square(4, row.r, row.terms, 0), row.square) << row.what;
}

TEST(BackwardError, OfAnAugmentedSystem) {
  struct Row {
    const char* what;
    backward::HalfNorms top;
    backward::HalfNorms bottom;
    bool least_norm;
    double error;
  };
  for (const Row& row :
       Table<Row>{{"the first equation", {1, 8, 8}, {0, 8, 1}, false, 0.125},
                  {"r is not orthogonal", {0, 8, 4}, {1, 4, 1}, false, 0.25},
                  {"but is negligible", {0, 8, 0x1p-50}, {0x1p-50, 0x1p-50, 1}, false, 0x1p-53},
                  {"the terms of Mᴴ r vanish", {0, 8, 4}, {0x1p-60, 0x1p-60, 1}, false, 0x1p-62},
                  {"least norm has no excuse", {0, 8, 0x1p-50}, {0x1p-50, 0x1p-50, 1}, true, 1}}) {
    const backward::AugmentedMeasures measures{row.top, row.bottom, {}, {}};
    EXPECT_EQ(measures.total(row.least_norm).backward, row.error) << row.what;
  }
}

TEST(BackwardError, ATinyColumnMustGetHalfOfItsDigits) {
  struct Row {
    const char* what;
    backward::Grading grading;
    double error;
  };
  for (const Row& row : Table<Row>{{"columns of one size", {1, 1, {0, 0}, 0}, 0x1p-26 * u},
                                   {"a column 2⁴⁰ smaller", {1, 1, {0, 40}, 0}, 0x1p14 * u},
                                   {"whose unknown is as much larger", {1, 1, {0, 40}, 40}, 0x1p-26 * u},
                                   {"a componentwise error that is small", {u, 1, {0, 40}, 0}, 0x1p-26 * u},
                                   {"a consistent system", {1, u, {0, 40}, 0}, 0x1p-26 * u}})
    EXPECT_EQ(row.grading.error(u, 1), row.error) << row.what;
}

}  // namespace
}  // namespace felsic::detail
