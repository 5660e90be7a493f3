// The answer meets its report, or the report says that it failed. docs/testing.md says how to run more
// cases.
#include <array>
#include <cstdlib>
#include <iostream>
#include <map>
#include <numeric>
#include <vector>

#include "testing/properties/trials.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

using detail::text;

/// In the order of `Verdict`.
constexpr std::array headings{"solved",   "flagged",       "failed",     "refused",
                              "needless", "false success", "other fault"};
using Counts = std::array<Index, headings.size()>;

void print_row(std::string_view solver, const Counts& counts) {
  std::cout << text("{:<18}{:>14}", solver, std::reduce(counts.begin(), counts.end()));
  for (const Index count : counts) std::cout << text("{:>14}", count);
  std::cout << '\n';
}

Index from_environment(const char* variable, Index otherwise) {
  const char* value = std::getenv(variable);
  return value != nullptr ? std::stoll(value) : otherwise;
}

/// Runs so many cases, unless the environment asks for others, and prints the counts of their verdicts.
void run_cases(Setting setting, Index usual_cases) {
  const Index cases = from_environment("FELSIC_TEST_CASES", usual_cases);
  const Index first = from_environment("FELSIC_TEST_SEED", 0);
  setting.largest = from_environment("FELSIC_TEST_ORDER", setting.largest);
  setting.verbose = cases == 1;
  std::map<std::string, Counts> by_solver;
  Counts all{};
  for (Index seed = first; seed < first + cases; ++seed) {
    Dice dice(seed);
    const Finding finding = run_trial(dice, setting);
    for (Counts* counts : {&all, &by_solver[finding.solver]}) ++counts->at(static_cast<int>(finding.verdict));
    EXPECT_FALSE(finding.is_fault()) << "FELSIC_TEST_SEED=" << seed << " FELSIC_TEST_CASES=1: " << finding.why
                                     << "\nThe case: " << dice.record();
    if (finding.verdict == Verdict::needless_failure && cases != usual_cases)
      std::cout << text("seed {}: {}\n", seed, finding.why);
  }
  std::cout << text("{:<18}{:>14}", setting.device.name(), "cases");
  for (const char* heading : headings) std::cout << text("{:>14}", heading);
  std::cout << '\n';
  for (const auto& [solver, counts] : by_solver) print_row(solver, counts);
  print_row("all", all);
}

using Properties = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Properties);

TEST_P(Properties, EveryReportIsTrue) {
  run_cases({.device = device(), .largest = 100}, GetParam() == DeviceKind::cpu ? 3000 : 500);
}

TEST_P(Properties, SingularGrowingAndDecayingSystemsAreSolvedOrRefused) {
  run_cases({.device = device(), .largest = 150, .hard = true}, GetParam() == DeviceKind::cpu ? 1000 : 200);
}

TEST_P(Properties, TriangularBandedAndReducibleSystemsHaveTrueReports) {
  run_cases({.device = device(), .largest = 200, .structured = true},
            GetParam() == DeviceKind::cpu ? 1000 : 200);
}

TEST_P(Properties, MultigridHasTrueReports) {
  const EagerMultigrid eager(device());
  run_cases({.device = device(), .largest = 150, .multigrid = true},
            GetParam() == DeviceKind::cpu ? 1500 : 200);
}

// Each is one of about 100,000: a tolerance that rounding seems to meet, a correction that scales hide, or
// iterates that go round in a cycle.
TEST_P(Properties, RareCasesHaveTrueReports) {
  std::uint64_t next_draws = 0;
  for (const Index seed : {40046620, 40049691, 40091979, 41021915, 41073739, 41097795, 42036116, 45017204,
                           45037669, 46098366, 49018631, 49033834, 62091708, 63123695, 81046921}) {
    Dice dice(seed);
    const Finding finding = run_trial(dice, {.device = device(), .largest = 100, .verbose = false});
    EXPECT_FALSE(finding.is_fault()) << "seed " << seed << ": " << finding.why;
    next_draws ^= dice.bits();
  }
  EXPECT_EQ(next_draws, 5290807972772778127U)
      << "the generator has changed, so these seeds no longer give their cases";
}

TEST_P(Properties, FarApartScalesGiveNoFalseSuccess) {
  struct Row {
    const char* what;
    std::vector<Index> seeds;
    /// A part of each case's record.
    const char* sign;
    bool hard = false;
  };
  for (const Row& row : std::initializer_list<Row>{
           {"the least norm drops a small entry of a heavy row", {2066616, 4105342, 6011539}, "A wild"},
           {"or a remainder that is data", {3041912, 6070254}, "A dependent"},
           {"a deficient matrix has two balances", {5060661, 6035237, 6095607}, "wide false"},
           {"dependent heavy rows disagree", {55594, 2029525, 3198914}, "A dependent columns"},
           {"single precision neglects a light row with a zero in b",
            {3163243, 4070008, 4098549, 5167459},
            "mixed true"},
           {"an excused row hides an error", {4151865, 5041794, 6131482}, "A wild"},
           {"a shift leaves more of b than x = 0 does", {7176963}, "A dependent"},
           {"the first draw of z is lucky", {5058757}, "A Laplacian", true}}) {
    for (const Index seed : row.seeds) {
      Dice dice(seed);
      const Finding finding =
          run_trial(dice, {.device = device(), .largest = row.hard ? 150 : 100, .hard = row.hard});
      EXPECT_FALSE(finding.is_fault()) << row.what << ", seed " << seed << ": " << finding.why;
      EXPECT_NE(dice.record().find(row.sign), std::string::npos) << seed << " no longer gives its case";
    }
  }
}

// X is right in these reducible systems, whose entries are so far apart that the reference needs a
// transversal.
TEST_P(Properties, RightAnswersToWildSystemsAreAccepted) {
  for (const Index seed : {8001030, 8013273, 8029796, 9003333, 9102773, 9120187}) {
    Dice dice(seed);
    const Finding finding = run_trial(dice, {.device = device(), .largest = 200, .structured = true});
    EXPECT_FALSE(finding.is_fault()) << "seed " << seed << ": " << finding.why;
    EXPECT_NE(dice.record().find("A wild"), std::string::npos) << seed << " no longer gives its case";
  }
}

// The scaled b spans more than double's range allows, so some of the caller's largest elements are rounded
// up.
TEST_P(Properties, ASubnormalBDoesNotFlatterTheResidual) {
  Dice dice(9229356);
  const Finding finding = run_trial(dice, {.device = device(), .largest = 200, .structured = true});
  EXPECT_FALSE(finding.is_fault()) << finding.why;
  EXPECT_NE(dice.record().find("spread 997"), std::string::npos) << "the seed no longer gives its case";
}

// The corrections of these are tiny though X is wrong: GMRES has lost one by cancellation, or the units of x
// hide the error.
TEST_P(Properties, MisleadingCorrectionsProveNoAccuracy) {
  for (const Index seed : {1161613, 3012135, 3025884, 3059207, 3193166}) {
    Dice dice(seed);
    const Finding finding = run_trial(dice, {.device = device(), .largest = 100});
    EXPECT_FALSE(finding.is_fault()) << "seed " << seed << ": " << finding.why;
    EXPECT_NE(dice.record().find("forward true"), std::string::npos) << seed << " no longer gives its case";
  }
}

}  // namespace
}  // namespace felsic::test
