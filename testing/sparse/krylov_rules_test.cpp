// The decisions of the Krylov outer loop, a table for each. The numbers are written out, so that a change to
// mixed/krylov/constants.hpp fails here.
#include <gtest/gtest.h>

#include <cmath>
#include <limits>

#include "felsic/krylov.hpp"
#include "mixed/krylov/constants.hpp"
#include "mixed/krylov/default_rule.hpp"
#include "mixed/krylov/rules.hpp"
#include "mixed/krylov/succession.hpp"

namespace felsic::test {
namespace {

namespace rules = detail::krylov;
using detail::double_working;
using detail::Fault;
using detail::single_working;
using detail::WorkingPrecision;

constexpr double lost_value = std::numeric_limits<double>::quiet_NaN();

TEST(KrylovRules, NoToleranceReadsAsThePlainBound) {
  EXPECT_EQ(KrylovOptions<double>{}.tolerance, std::nextafter(1e-10, 0.0));
  EXPECT_EQ(rules::plain_tolerance, 1e-10);
}

TEST(KrylovRules, AnOperatorsRowsAreEstimated) {
  EXPECT_EQ(rules::row_probes, 4);
  EXPECT_EQ(rules::operator_terms, 16);
}

TEST(KrylovRules, WhenAMethodWanders) {
  EXPECT_FALSE(rules::is_wandering(Method::bicgstab, 70, {1e-3, 20}, 1));
  EXPECT_TRUE(rules::is_wandering(Method::bicgstab, 71, {1e-3, 20}, 1));
  EXPECT_FALSE(rules::is_wandering(Method::idr, 400, {1e-3, 200}, 1));
  EXPECT_TRUE(rules::is_wandering(Method::idr, 401, {1e-3, 200}, 1));
  // Neither solve has shown its pace yet. The second began from a good guess.
  EXPECT_FALSE(rules::is_wandering(Method::idr, 900, {0.011, 20}, 1));
  EXPECT_FALSE(rules::is_wandering(Method::idr, 900, {1e-6, 0}, 1e-6));
  for (const Method method : {Method::cg, Method::minres, Method::gmres})
    EXPECT_FALSE(rules::is_wandering(method, 900, {1e-3, 20}, 1));
}

TEST(KrylovRules, WhichNormSteers) {
  using enum rules::Steering;
  for (const auto& [method, preconditioner, spread, expected] :
       {std::tuple{Method::gmres, Preconditioner::none, 1000.0, plain},
        {Method::gmres, Preconditioner::none, 1001, scaled},
        {Method::gmres, Preconditioner::ilu0, 1e6, plain},
        {Method::bicgstab, Preconditioner::jacobi, 1e6, plain},
        {Method::gmres, Preconditioner::ilu0, 1.001e6, scaled},
        {Method::idr, Preconditioner::none, 1e30, scaled},
        {Method::gmres, Preconditioner::ilu0, HUGE_VAL, plain},
        {Method::gmres, Preconditioner::ilu0, lost_value, plain},
        {Method::gmres, Preconditioner::ic0, 1e30, plain},
        {Method::gmres, Preconditioner::own, 1e30, plain},
        {Method::cg, Preconditioner::jacobi, 1e30, plain},
        {Method::minres, Preconditioner::jacobi, 1e30, plain}}) {
    EXPECT_EQ(rules::choose_steering(method, preconditioner, spread), expected) << name(method) << spread;
  }
}

TEST(KrylovRules, WhatTheDefaultRuleAsksNext) {
  using enum rules::Steering;
  struct Row {
    const char* what;
    rules::ResidualNorms norms;
    rules::Steering steering;
    double shortfall;
    double goal;
    bool carries;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"the start", {{1, 1e-16}, {1, 1e-16}}, plain, 1e10, 1e-10, false},
           {"a near miss", {{2e-10, 1e-16}, {2e-10, 1e-16}}, plain, 2, 1e-10, false},
           {"penalty rows hide the rest", {{1e-14, 1e-16}, {0.5, 1e-16}}, plain, 5e8, 2e-24, true},
           {"and are carried", {{1e-14}, {0.5}, true}, plain, 2e9, 5e-25, false},
           {"a large row with b = 0", {{1e4, 1e4}, {1e-9, 1e-16}}, scaled, 1e14, 1e-23, true},
           {"near a high floor", {{1.024e-5, 1e-8}, {1e-5, 1e-8}}, plain, 1.024e5, 1e-10, true},
           {"not yet near it", {{1.025e-5, 1e-8}, {1e-5, 1e-8}}, plain, 1.025e5, 1e-10, false},
           {"near a harmless floor", {{1e-9, 1e-10}, {1e-9, 1e-10}}, plain, 10, 1e-10, false},
           {"a huge x", {{0.9, 1}, {0.9, 1}}, plain, 9e9, 1e-10, false},
           {"a carried one aims lower", {{1e-10}, {1e-10}, true}, plain, 4, 2.5e-11, false}}) {
    EXPECT_DOUBLE_EQ(rules::shortfall(row.norms), row.shortfall) << row.what;
    EXPECT_DOUBLE_EQ(rules::default_goal(row.norms, row.steering), row.goal) << row.what;
    EXPECT_EQ(rules::should_carry(row.norms, row.steering), row.carries) << row.what;
  }
}

TEST(KrylovRules, WhatRoundingExplains) {
  int number = 0;
  for (const auto& [norms, expected] :
       std::initializer_list<std::pair<rules::ResidualNorms, bool>>{{{{2e-7, 1e-7}, {2e-7, 1e-7}}, true},
                                                                    {{{2.1e-7, 1e-7}, {2e-7, 1e-7}}, false},
                                                                    {{{2e-7, 1e-7}, {2.1e-7, 1e-7}}, false},
                                                                    {{{1e4, 1e4}, {1e-9, 0}}, true},
                                                                    {{{1e-3, 1}, {1e-3, 1}}, true},
                                                                    {{{1e-3, 1}, {1.1e-3, 1}}, false},
                                                                    {{{1e-3, HUGE_VAL}, {1e-9, 0}}, false},
                                                                    {{{lost_value, 1}, {1e-9, 0}}, false}}) {
    EXPECT_EQ(rules::is_within_rounding(norms), expected) << "row " << ++number;
  }
}

TEST(KrylovRules, WhatANullSpacesDefectExplains) {
  struct Row {
    double residual, terms, defect;
    bool is_explained, is_consistent, may_be_held;
  };
  for (const Row& row : {Row{3.9e-6, 10, 1e-7, true, true, true},
                         {4.1e-6, 10, 1e-7, false, false, true},
                         {0.9e-4, 1e6, 1e-7, true, true, true},
                         {1.1e-4, 1e6, 1e-7, false, false, true},
                         {1.1e-3, 1e6, 1e-7, false, false, false},
                         {1e-7, 1e9, 1e-15, true, false, true},
                         {1e-7, 10, 1e-15, false, false, false},
                         {1e-10, 10, 0, true, true, false}}) {
    const rules::WeighedResidual both{row.residual, row.terms * 0x1p-53};
    const rules::ResidualNorms norms{both, both, false, row.defect};
    EXPECT_EQ(rules::is_within_rounding(norms), row.is_explained) << row.residual << ' ' << row.terms;
    EXPECT_EQ(rules::is_consistent(norms), row.is_consistent) << row.residual << ' ' << row.terms;
    EXPECT_EQ(rules::may_be_held_by_defect(norms, rules::Steering::plain), row.may_be_held)
        << row.residual << ' ' << row.terms;
  }
}

TEST(KrylovRules, WhenCgProjects) {
  EXPECT_TRUE(rules::may_project_seldom(Method::cg, true, 9, 1e-11));
  EXPECT_FALSE(rules::may_project_seldom(Method::cg, true, 8, 1e-11));
  EXPECT_FALSE(rules::may_project_seldom(Method::cg, true, 9, 2e-11));
  EXPECT_FALSE(rules::may_project_seldom(Method::cg, false, 9, 1e-11));
  EXPECT_FALSE(rules::may_project_seldom(Method::minres, true, 9, 1e-11));
  EXPECT_FALSE(rules::should_project(31, 0.11, 1));
  EXPECT_TRUE(rules::should_project(32, 0.11, 1));
  EXPECT_TRUE(rules::should_project(1, 0.09, 1));
}

TEST(KrylovRules, WhichCurvatureIsFlat) {
  EXPECT_TRUE(rules::is_flat({.last = -1e-8, .largest = 1}));
  EXPECT_FALSE(rules::is_flat({.last = -2e-8, .largest = 1}));
}

TEST(KrylovRules, WhenTheCorrectionsShowASingularMatrix) {
  for (const auto& [residual, change, expected] : {std::tuple{1e-8, 1e-3, false},
                                                   {1e-8, 1.1e-3, true},
                                                   {1e-5, 0.09, false},
                                                   {1e-5, 0.11, true},
                                                   {1e-8, lost_value, true}}) {
    EXPECT_EQ(rules::seems_singular({.scaled = {residual, 1e-7}}, change), expected)
        << residual << ' ' << change;
  }
}

TEST(KrylovRules, TheRestartReductionFollowsTheUnitRoundoff) {
  for (const auto& [roundoff, expected] : {std::pair{0x1p-24, 1e-4}, {0x1p-11, 1e-2}, {0x1p-53, 1e-8}}) {
    WorkingPrecision precision = single_working;
    precision.unit_roundoff = roundoff;
    EXPECT_EQ(rules::restart_reduction(precision), expected);
  }
}

TEST(KrylovRules, TheTargetOfACycle) {
  struct Row {
    const char* what;
    double residual;
    double tolerance;
    int failed_cycles;
    Method method;
    WorkingPrecision precision;
    double expected;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"just below the tolerance", 1, 1e-10, 0, Method::gmres, double_working, 0.95 * 1e-10},
           {"a quarter of a near miss", 2e-10, 1e-10, 0, Method::gmres, double_working, 2e-10 / 4},
           {"after one failure", 1, 1e-10, 1, Method::cg, double_working, 0.95 * 1e-10 / 10},
           {"after two", 1, 1e-10, 2, Method::cg, double_working, 0.95 * 1e-10 / 100},
           {"no more than double precision can give", 0.5, 0, 0, Method::idr, double_working, 0x1p-54},
           {"a restart in single precision", 0.5, 1e-10, 0, Method::minres, single_working, 0.5 * 1e-4},
           {"the last cycle in single", 1e-8, 1e-10, 0, Method::gmres, single_working, 0.95 * 1e-10},
           {"CG does not restart", 1, 1e-10, 0, Method::cg, single_working, 0.95 * 1e-10},
           {"and is bounded by double precision", 1, 0, 0, Method::cg, single_working, 0x1p-53}}) {
    EXPECT_EQ(rules::cycle_target(row.residual, row.tolerance, row.failed_cycles, row.method, row.precision),
              row.expected)
        << row.what;
  }
}

TEST(KrylovRules, WhetherACycleGained) {
  struct Row {
    double after;
    bool met_target;
    Fault fault;
    bool expected;
  };
  for (const Row& row : std::initializer_list<Row>{{0.49, true, Fault::none, true},
                                                   {0.5, true, Fault::none, false},
                                                   {0.9989, false, Fault::none, true},
                                                   {0.999, false, Fault::none, false},
                                                   {0.49, false, Fault::breakdown, true},
                                                   {0.5, false, Fault::breakdown, false},
                                                   {0.6, false, Fault::indefinite, false},
                                                   {lost_value, false, Fault::none, false}}) {
    EXPECT_EQ(rules::cycle_gained(1, row.after, row.met_target, row.fault), row.expected) << row.after;
  }
}

TEST(KrylovRules, WhatFollowsACycle) {
  using enum rules::AfterCycle;
  struct Row {
    rules::CycleVerdict verdict;
    int failed_cycles;
    WorkingPrecision precision;
    bool may_use_minres;
    rules::AfterCycle expected;
  };
  int number = 0;
  for (const Row& row : std::initializer_list<Row>{
           {{true, Fault::none, false}, 0, single_working, false, restart},
           {{true, Fault::none, false}, 2, double_working, false, restart},
           {{true, Fault::breakdown, false}, 0, double_working, false, restart},
           {{true, Fault::none, true}, 0, single_working, false, raise_precision},
           {{false, Fault::none, false}, 0, single_working, false, raise_precision},
           {{false, Fault::breakdown, false}, 0, single_working, false, raise_precision},
           {{true, Fault::indefinite, false}, 0, single_working, true, raise_precision},
           {{true, Fault::indefinite, false}, 0, double_working, true, switch_to_minres},
           {{true, Fault::indefinite, false}, 0, double_working, false, report_breakdown},
           {{false, Fault::breakdown, false}, 0, double_working, true, report_breakdown},
           {{true, Fault::none, false, true}, 0, single_working, false, raise_precision},
           {{true, Fault::none, false, true}, 0, double_working, false, replace_preconditioner},
           {{false, Fault::none, false}, 0, double_working, true, lower_target},
           {{false, Fault::none, false}, 1, double_working, true, lower_target},
           {{false, Fault::none, false}, 2, double_working, true, report_stagnation}}) {
    EXPECT_EQ(rules::after_cycle(row.verdict, row.failed_cycles, row.precision, row.may_use_minres),
              row.expected)
        << "row " << ++number;
  }
}

TEST(KrylovRules, WhenLowPrecisionIsTooSlow) {
  struct Row {
    const char* what;
    Index iteration;
    rules::LowestEstimate lowest;
    Index limit;
    bool expected;
  };
  for (const Row& row :
       std::initializer_list<Row>{{"a plateau of 1000", 1010, {0.1, 10}, 100000, false},
                                  {"a longer one", 1011, {0.1, 10}, 100000, true},
                                  {"one as long as what came before", 6000, {0.1, 3000}, 100000, false},
                                  {"a longer one, late", 6001, {0.1, 3000}, 100000, true},
                                  {"half the digits at half time", 500, {9e-6, 500}, 1000, false},
                                  {"fewer at half time", 500, {2e-5, 500}, 1000, true},
                                  {"before half time", 499, {0.1, 499}, 1000, false},
                                  {"after half time", 501, {0.1, 501}, 1000, false},
                                  {"the earliest review", 100, {0.1, 100}, 200, true},
                                  {"too early for one", 99, {0.1, 99}, 198, false}}) {
    EXPECT_EQ(rules::is_too_slow(row.iteration, row.lowest, row.limit, 1e-10), row.expected) << row.what;
  }
}

TEST(KrylovRules, WhenCgEstimatesTheConditionNumber) {
  for (const auto& [iteration, estimate, expected] : {std::tuple{31, 1.0, true},
                                                      {33, 1, false},
                                                      {34, 1, true},
                                                      {1056, 1, false},
                                                      {1088, 1, true},
                                                      {8, 1.1e-8, true},
                                                      {8, 0.9e-8, false}}) {
    EXPECT_EQ(rules::should_estimate_condition(iteration, estimate, 1e-10), expected) << iteration;
  }
}

TEST(KrylovRules, TheConditionNumberThatSinglePrecisionBears) {
  for (const auto& [order, preconditioner, expected] : {std::tuple{1000, Preconditioner::jacobi, 167772.16},
                                                        {1000, Preconditioner::ic0, 16777.216},
                                                        {1000000, Preconditioner::none, 1.6e7}}) {
    EXPECT_DOUBLE_EQ(rules::condition_limit(order, preconditioner, single_working), expected);
  }
  // Poisson's equation with m points on a side has a condition number of 0.405 m².
  for (const Index side : {64, 256, 1024, 4096})
    EXPECT_GT(rules::condition_limit(side * side, Preconditioner::none, single_working), 10 * side * side);
}

TEST(KrylovRules, TheLanczosMatrixKnowsItsConditionNumber) {
  // CG's coefficients for the matrix tridiag(-1, 2, -1) of order 100, whose condition number is 4134.
  for (const double sign : {1, -1}) {
    detail::LanczosMatrix lanczos;
    for (int k = 1; k <= 100; ++k) lanczos.append(sign * k / (k + 1), std::pow((k - 1.0) / k, 2));
    EXPECT_TRUE(lanczos.condition_exceeds(4130));
    EXPECT_FALSE(lanczos.condition_exceeds(4140));
  }
}

TEST(KrylovRules, HowOftenAPreconditionerIsReviewed) {
  for (const auto& [method, limit, expected] : {std::tuple{Method::gmres, 100000, 5000},
                                                {Method::bicgstab, 1000, 100},
                                                {Method::minres, 1000, 200},
                                                {Method::cg, 1000, 0}}) {
    EXPECT_EQ(rules::review_period(method, limit).value_or(0), expected) << name(method);
  }
}

TEST(KrylovRules, WhenAPreconditionerHasStalled) {
  struct Row {
    const char* what;
    rules::Review review;
    bool expected;
  };
  for (const Row& row :
       std::initializer_list<Row>{{"twice its rate would do", {100, 10, 9e9, 500, true}, false},
                                  {"it would not", {100, 10, 2e10, 500, true}, true},
                                  {"no gain", {100, 1, 10, 300, true}, true},
                                  {"too late to try others", {100, 1, 10, 299, true}, false},
                                  {"never too late to go back", {100, 1, 10, 50, false}, true},
                                  {"a tolerance of 0", {100, 1e5, HUGE_VAL, 900, true}, false}}) {
    EXPECT_EQ(rules::is_stalled(row.review), row.expected) << row.what;
  }
}

TEST(KrylovRules, WhenAPreconditionerIsBlamed) {
  for (const auto& [residual, backward_error, expected] :
       {std::tuple{2e-14, 2e-14, true}, {1e-14, 1, false}, {1e-6, 1e-14, false}}) {
    EXPECT_EQ(rules::may_blame_preconditioner(residual, backward_error), expected) << residual;
  }
}

TEST(KrylovRules, WhichPreconditionerComesNext) {
  using enum Preconditioner;
  struct Row {
    Method method;
    std::vector<rules::TriedPreconditioner> tried;
    std::optional<Preconditioner> expected;
  };
  int number = 0;
  for (const Row& row :
       std::initializer_list<Row>{{Method::gmres, {{ilu0, 1}}, jacobi},
                                  {Method::idr, {{ilu0, 0}, {jacobi, 2}}, none},
                                  {Method::bicgstab, {{none, 1}}, ilu0},
                                  {Method::gmres, {{ilu0, 3}, {jacobi, 2}, {none, 1}}, ilu0},
                                  {Method::gmres, {{ilu0, 1}, {jacobi, 1}, {none, 1}}, ilu0},
                                  {Method::gmres, {{ilu0, 0}, {jacobi, 1}, {none, 2}}, none},
                                  {Method::gmres, {{ilu0, 0}, {jacobi, 0}, {none, 0}}, std::nullopt},
                                  {Method::minres, {{jacobi, 1}}, none},
                                  {Method::cg, {{jacobi, 0}, {none, 0}}, std::nullopt}}) {
    EXPECT_EQ(rules::next_preconditioner(row.method, row.tried), row.expected) << "row " << ++number;
  }
  const std::vector<rules::TriedPreconditioner> tried{{ilu0, 1}, {amg, 1}};
  EXPECT_EQ(rules::next_preconditioner(Method::gmres, std::span(tried).first(1), true), amg);
  EXPECT_EQ(rules::next_preconditioner(Method::gmres, tried, true), jacobi);
}

TEST(KrylovRules, WhenToReplaceTheResidual) {
  for (const auto& [method, estimate, expected] : {std::tuple{Method::cg, 0.099, true},
                                                   {Method::cg, 0.1, false},
                                                   {Method::minres, 0.01, false},
                                                   {Method::bicgstab, 0.01, false},
                                                   {Method::gmres, 0.01, false},
                                                   {Method::idr, 0.01, false}}) {
    EXPECT_EQ(rules::should_replace_residual(method, estimate, 1), expected) << name(method) << estimate;
  }
}

TEST(KrylovRules, WhenTheResidualHasDrifted) {
  for (const auto& [true_residual, expected] :
       {std::pair{0.01, false}, {2, false}, {2.01, true}, {lost_value, true}}) {
    EXPECT_EQ(rules::has_drifted(1, true_residual), expected) << true_residual;
  }
}

TEST(KrylovRules, TheDefaultLimitOnIterations) {
  for (const auto& [order, expected] :
       {std::pair{0, 1000}, {100, 1000}, {101, 1010}, {9999, 99990}, {2000000000, 100000}}) {
    EXPECT_EQ(rules::default_iteration_limit(order), expected);
  }
}

TEST(KrylovRules, TheScalingOfB) {
  for (const auto& [exponent, expected] :
       {std::pair{0, 0}, {-600, 0}, {-601, 1}, {-1023, 423}, {900, 0}, {901, -1}, {1023, -123}}) {
    EXPECT_EQ(rules::residual_scale_up(exponent), std::ldexp(1.0, expected)) << exponent;
  }
}

TEST(KrylovRules, WhenCgNegatesTheMatrix) {
  for (const auto& [positive, negative, expected] :
       {std::tuple{0, 5, true}, {1, 4, false}, {5, 0, false}, {0, 0, false}})
    EXPECT_EQ(rules::is_negative({positive, negative}), expected) << positive << ' ' << negative;
}

TEST(KrylovRules, TheScalingOfA) {
  for (const auto& [exponent, expected] :
       {std::pair{10, 0}, {-10, 0}, {11, -11}, {-11, 11}, {1023, -1022}, {-1023, 1022}}) {
    EXPECT_EQ(rules::matrix_scale(exponent), std::ldexp(1.0, expected)) << exponent;
  }
}

}  // namespace
}  // namespace felsic::test
