#include "mixed/refinement/learning.hpp"

#include <gtest/gtest.h>

namespace felsic::detail {
namespace {

CostModel dense_lu(Index order) {
  const auto n = static_cast<double>(order);
  return {.order = order,
          .factor_flops = 2 * n * n * n / 3,
          .pass_entries = n * n,
          .matrix_entries = n * n,
          .flops_per_byte = 4};
}

/// Records solves in single precision until they have paid for double, and returns how many that took.
Index solves_to_pay(const CostModel& model, Index columns, Index steps) {
  SolveLedger ledger;
  Index solves = 0;
  for (; !ledger.has_paid_for_double() && solves < 100'000; ++solves)
    ledger.record(model, single_working, columns, steps);
  return solves;
}

TEST(Learning, BuysWhenTheRentEqualsThePrice) {
  const CostModel model = dense_lu(4000);
  const double rent = 4 * step_cost(model, single_working, 1) - step_cost(model, double_working, 1);
  EXPECT_EQ(solves_to_pay(model, 1, 4), std::ceil(factoring_cost(model, double_working) / rent));
}

TEST(Learning, BuysSoonerForMoreStepsOrColumnsAndLaterForDearerFactors) {
  const Index usual = solves_to_pay(dense_lu(4000), 1, 3);
  EXPECT_GT(usual, 10);
  EXPECT_LT(solves_to_pay(dense_lu(4000), 1, 8), usual);
  EXPECT_LT(solves_to_pay(dense_lu(4000), 200, 3), usual);
  EXPECT_GT(solves_to_pay(dense_lu(16000), 1, 3), usual);
}

TEST(Learning, NeverBuysWhereSinglePrecisionNeedsOneStep) {
  EXPECT_EQ(solves_to_pay(dense_lu(1000), 1, 1), 100'000);
}

TEST(Learning, RemembersTheLastMatrixThatGotSolves) {
  const CostModel model = dense_lu(2000);
  SolveLedger ledger;
  for (int solve = 0; solve < 100; ++solve) ledger.record(model, single_working, 1, 4);
  for (int refactor = 0; refactor < 2; ++refactor) {
    ledger.turn_page();
    EXPECT_TRUE(ledger.should_begin_in_double());
    EXPECT_FALSE(ledger.has_paid_for_double());
  }
  // Solves in double precision are charged what they would have cost in single.
  for (int solve = 0; solve < 100; ++solve) ledger.record(model, double_working, 1, 1);
  ledger.turn_page();
  EXPECT_TRUE(ledger.should_begin_in_double());
  ledger.record(model, double_working, 1, 1);
  ledger.turn_page();
  EXPECT_FALSE(ledger.should_begin_in_double());
  EXPECT_FALSE(ledger.is_busy());
}

TEST(Learning, IsBusyFromTheEighthRightHandSide) {
  SolveLedger ledger;
  ledger.record(std::nullopt, double_working, 7, 2);
  EXPECT_FALSE(ledger.is_busy());
  ledger.record(std::nullopt, double_working, 1, 2);
  EXPECT_TRUE(ledger.is_busy());
  EXPECT_FALSE(ledger.has_paid_for_double());
}

}  // namespace
}  // namespace felsic::detail
