#include "mixed/factorization/foresight.hpp"

#include <functional>

#include "testing/mixed/rules/tables.hpp"

namespace felsic::detail {
namespace {

/// u √n is 2⁻¹⁷ at this order.
constexpr Index order = 16384;
constexpr double errors = 0x1p-17;

TEST(Foresight, LuIsHopelessIfItsPivotsWouldFallIntoTheRounding) {
  struct Row {
    const char* what;
    Index share;
    std::function<double(double)> pivot;
    bool is_hopeless;
  };
  const auto graded = [](double condition) {
    return [=](double k) { return std::pow(condition, -k / order); };
  };
  for (const Row& row : Table<Row>{
           {"random: they grow", 4, [](double k) { return std::sqrt(k) / 2; }, false},
           {"cubic radial basis", 16, [](double k) { return 0.15 / k; }, true},
           {"an integral equation of the first kind", 16, [](double k) { return 1 / std::sqrt(k); }, false},
           {"the same, further on", 4, [](double k) { return 1 / std::sqrt(k); }, false},
           {"a kernel that levels off at its nugget", 4, [](double k) { return 1e-2 + 1 / (k * k); }, false},
           {"a step between two blocks", 2, [](double k) { return k < 6000 ? 1 : 1e-2; }, false},
           {"a few zeros", 4, [](double k) { return std::fmod(k, 100) == 0 ? 0.0 : 1.0; }, false},
           {"steeply graded, but too soon to say", 16, graded(1e12), false},
           {"steeply graded", 4, graded(1e6), true},
           {"graded, and worth another look", 4, graded(1e5), false},
           {"that look", 2, graded(1e5), true},
           {"mildly graded", 2, graded(1e3), false},
           {"overflow is left to refinement", 4, [](double) { return std::nan(""); }, false}}) {
    std::vector<double> pivots;
    for (Index k = 1; k <= order / row.share; ++k) pivots.push_back(row.pivot(static_cast<double>(k)));
    EXPECT_EQ(trend_of_lu_pivots(pivots, order).is_hopeless, row.is_hopeless) << row.what;
  }
}

TEST(Foresight, TheLeadOfCholeskyDoublesWhileThatGains) {
  struct Row {
    const char* what;
    Lead lead;
    AfterLead next;
  };
  using enum AfterLead;
  for (const Row& row : Table<Row>{{"little is left", {1024, 1e-6, 6e-5, 1e-3}, single_suffices},
                                   {"more is left", {1024, 1e-6, 7e-5, 1e-3}, double_the_lead},
                                   {"an eighth of the columns", {2048, 1e-6, 7e-5, 1e-3}, give_up},
                                   {"sorted points", {1024, 1e-6, 0.9, 0.95}, give_up},
                                   {"L can just be rounded", {1024, 4e-7, 4e-7, 1e-3}, single_suffices},
                                   {"L cannot", {1024, 3e-7, 3e-7, 1e-3}, give_up}})
    EXPECT_EQ(after_lead(row.lead, order), row.next) << row.what;
  EXPECT_TRUE(single_suits_pivot(101 * errors, order));
  EXPECT_FALSE(single_suits_pivot(99 * errors, order));
  EXPECT_FALSE(survives_rounding(4e-7, 8 * order));
  std::vector<double> pivots(order, 17 * errors);
  std::fill_n(pivots.begin(), 15, 15 * errors);
  EXPECT_FALSE(has_many_small_pivots(pivots));
  pivots.back() = 15 * errors;
  EXPECT_TRUE(has_many_small_pivots(pivots));
  EXPECT_EQ(sampled_columns(7), 0);
  EXPECT_EQ(sampled_columns(1000), 64);
  EXPECT_EQ(sampled_columns(order), 1024);
}

TEST(Foresight, HalfPrecisionSuitsColumnsThatAreShortBesideThePivots) {
  EXPECT_TRUE(half_suits_columns(4, 1));
  EXPECT_FALSE(half_suits_columns(4.1, 1));
  EXPECT_TRUE(half_suits_columns(6e-4, 1e-6));
  EXPECT_FALSE(half_suits_columns(7e-4, 1e-6));
  EXPECT_FALSE(half_suits_columns(std::nan(""), 1));
}

}  // namespace
}  // namespace felsic::detail
