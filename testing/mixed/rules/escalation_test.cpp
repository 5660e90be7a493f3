#include "mixed/refinement/escalation.hpp"

#include "testing/mixed/rules/tables.hpp"

namespace felsic::detail {
namespace {

struct Move {
  const char* what;
  Attempt from;
  Outcome::Kind outcome;
  Candidates left;
  std::optional<Attempt> to;
};

void expect_moves(Table<Move> moves) {
  for (const Move& move : moves) {
    const Outcome outcome{.kind = move.outcome};
    EXPECT_EQ(next_attempt(move.from, outcome, move.left), move.to) << move.what;
  }
}

using enum Outcome::Kind;
constexpr Attempt low_lu{Method::lu, low};
constexpr Attempt last_lu{Method::lu, last};
constexpr Attempt low_cholesky{Method::cholesky, low};
constexpr Attempt last_cholesky{Method::cholesky, last};
constexpr Attempt shifted_cholesky{Method::cholesky, last, PivotStrategy::shifted};
constexpr Attempt low_matched{Method::lu, low, PivotStrategy::maximum_matching};
constexpr Attempt last_matched{Method::lu, last, PivotStrategy::maximum_matching};
constexpr Attempt by_umfpack{Method::lu, last, PivotStrategy::strict, Engine::suitesparse_lu};
constexpr Attempt by_spqr{Method::qr, last, PivotStrategy::standard, Engine::suitesparse_qr};
constexpr Candidates everything{Method::lu, true, Engine::suitesparse_lu, true, Engine::suitesparse_qr};
constexpr Candidates only_strict{.strict_engine = Engine::suitesparse_lu};

TEST(Escalation, SuccessASingularMatrixAndTheLimitOnStepsAreFinal) {
  expect_moves({{"success", low_cholesky, success, everything, {}},
                {"the limit", low_lu, out_of_steps, everything, {}},
                {"a singular matrix", last_matched, singular, everything, {}}});
}

TEST(Escalation, ADefectIsReportedInTheLastPrecisionAndByTheSameMethod) {
  expect_moves({{"in the low precision", low_cholesky, defect, everything, last_cholesky},
                {"in the last", last_cholesky, defect, everything, {}}});
}

TEST(Escalation, ABreakdownTriesTheGeneralMethodBeforeAHigherPrecision) {
  expect_moves({{"Cholesky by choice", low_cholesky, breakdown, everything, low_lu},
                {"the same in the last precision", last_cholesky, breakdown, everything, last_lu},
                {"Cholesky by request", low_cholesky, breakdown, only_strict, last_cholesky},
                {"and its failure is final", last_cholesky, breakdown, only_strict, {}},
                {"LU", low_lu, breakdown, everything, last_lu},
                {"LU by request", last_lu, breakdown, only_strict, {}},
                {"QR", {Method::qr, low}, breakdown, {}, Attempt{Method::qr, last}}});
}

TEST(Escalation, ABreakdownByRoundingTriesAHigherPrecisionFirst) {
  expect_moves({{"in the low precision", low_cholesky, breakdown_by_rounding, everything, last_cholesky},
                {"in the last", last_cholesky, breakdown_by_rounding, everything, shifted_cholesky},
                {"an X of no use", last_cholesky, unsatisfied, everything, shifted_cholesky},
                {"only once", shifted_cholesky, unsatisfied, everything, {}},
                {"with the shift", shifted_cholesky, breakdown_by_rounding, everything, last_lu},
                {"with no shift to try", last_cholesky, breakdown_by_rounding, {Method::lu}, last_lu},
                {"by request", last_cholesky, breakdown_by_rounding, only_strict, {}}});
}

TEST(Escalation, LuFollowsACholeskyThatStallsInTheLastPrecision) {
  expect_moves({{"an answer", last_cholesky, answer_stalled, {Method::lu}, last_lu},
                {"the test alone", last_cholesky, test_stalled, {Method::lu}, last_lu}});
}

TEST(Escalation, AStallTriesAMaximumMatchingBeforeAHigherPrecision) {
  expect_moves({{"an answer", low_lu, answer_stalled, everything, low_matched},
                {"the test", last_lu, test_stalled, everything, last_matched},
                {"a singular matrix", last_lu, singular, everything, last_matched},
                {"only once", low_matched, answer_stalled, everything, last_matched},
                {"with no matching to find", low_lu, test_stalled, only_strict, last_lu},
                {"Cholesky keeps its method", low_cholesky, answer_stalled, {Method::lu}, last_cholesky}});
}

TEST(Escalation, DelayedPivotsAndThenAStricterThresholdFollowAnUnstableLdlt) {
  const Attempt last_ldlt{Method::ldlt, last};
  const Attempt delayed{Method::ldlt, last, PivotStrategy::standard, Engine::delayed_pivots};
  const Attempt strict{Method::ldlt, last, PivotStrategy::strict, Engine::delayed_pivots};
  const Candidates left{.delayed_pivots = true};
  expect_moves({{"in the low precision", {Method::ldlt, low}, answer_stalled, left, last_ldlt},
                {"in the last", last_ldlt, answer_stalled, left, delayed},
                {"an X of no use", last_ldlt, unsatisfied, left, delayed},
                {"no matching", delayed, answer_stalled, {.maximum_matching = true}, strict},
                {"only once", strict, answer_stalled, left, {}},
                {"LU has its own engine", delayed, answer_stalled, everything, last_lu}});
}

TEST(Escalation, LdltFollowsOnlyACholeskyThatShowsAnIndefiniteMatrix) {
  const Candidates left{.general_method = Method::lu, .ldlt = true};
  expect_moves({{"a breakdown", low_cholesky, breakdown, left, Attempt{Method::ldlt, low}},
                {"a stall", last_cholesky, answer_stalled, left, last_lu},
                {"by request", last_cholesky, breakdown, {.ldlt = true}, {}}});
}

TEST(Escalation, LuFollowsLdltOnlyInTheLastPrecision) {
  const Attempt last_ldlt{Method::ldlt, last};
  expect_moves({{"in the low precision", {Method::ldlt, low}, breakdown, {Method::lu}, last_ldlt},
                {"a breakdown", last_ldlt, breakdown, {Method::lu}, Attempt{Method::lu, last}},
                {"a stall", last_ldlt, answer_stalled, {Method::lu}, Attempt{Method::lu, last}}});
}

TEST(Escalation, StrictPivotingFollowsAnUnstableLu) {
  const Attempt by_mumps{Method::lu, last, PivotStrategy::standard, Engine::mumps};
  const Attempt strict_mumps{Method::lu, last, PivotStrategy::strict, Engine::mumps};
  expect_moves({{"an answer stalled", last_lu, answer_stalled, only_strict, by_umfpack},
                {"after a matching", last_matched, answer_stalled, everything, by_umfpack},
                {"the test stalled", last_lu, test_stalled, only_strict, by_umfpack},
                {"only once", by_umfpack, answer_stalled, only_strict, {}},
                {"Cholesky is stable", last_cholesky, answer_stalled, only_strict, {}},
                {"a dense matrix has none", last_lu, answer_stalled, {Method::lu}, {}},
                {"MUMPS", by_mumps, answer_stalled, {.strict_engine = Engine::mumps}, strict_mumps}});
}

TEST(Escalation, QrIsTheLastResortOfAnUnstableLu) {
  const Candidates dense{.general_method = Method::lu, .qr_engine = Engine::felsic};
  const Attempt last_qr{Method::qr, last};
  expect_moves({{"an answer stalled", last_lu, answer_stalled, dense, last_qr},
                {"the test stalled", last_lu, test_stalled, dense, last_qr},
                {"but not where LU was stable", last_lu, answer_imprecise, dense, {}},
                {"after strict pivoting", by_umfpack, answer_stalled, everything, by_spqr},
                {"after a zero pivot", by_umfpack, breakdown, everything, by_spqr},
                {"nothing follows a stall", by_spqr, answer_stalled, everything, {}},
                {"or a breakdown", by_spqr, breakdown, everything, {}}});
}

TEST(Escalation, OnlyATinyPivotLaysTheBlameOnRounding) {
  using enum Breakdown::Cause;
  const auto cause = [](std::vector<double> diagonal, const WorkingPrecision& precision) {
    return cause_by_pivots(least_pivot_of<double>(diagonal), precision);
  };
  EXPECT_EQ(cause({1, 0.5, -0x0.fp-8}, low), rounding);
  EXPECT_EQ(cause({1, 0.5, -0x1.1p-8}, low), unknown);
  EXPECT_EQ(cause({1, 0x1p-6, -3}, low), rounding) << "the root of a tiny pivot came before";
  EXPECT_EQ(cause({1, -3, 0}, low), unknown) << "what follows the failure is not read";
  EXPECT_EQ(cause({1, -4e-6}, last), rounding);
  EXPECT_EQ(cause({1, -5e-6}, last), unknown);
}

/// The most attempts that any run of outcomes can lead to, counting this one, and at most `limit`.
int longest_chain(const Attempt& attempt, int limit) {
  int longest = 0;
  for (const Outcome::Kind kind : {breakdown, breakdown_by_rounding, defect, answer_stalled, answer_imprecise,
                                   test_stalled, singular, unsatisfied}) {
    const auto next = next_attempt(attempt, {.kind = kind}, everything);
    if (next && limit > 1) longest = larger(longest, longest_chain(*next, limit - 1));
  }
  return 1 + longest;
}

TEST(Escalation, EveryChainEnds) { EXPECT_EQ(longest_chain(low_cholesky, 9), 7); }

TEST(Escalation, AConditionEstimateCanRejectLowPrecisionFactors) {
  struct Row {
    WorkingPrecision precision;
    std::optional<double> condition;
    bool rejected;
  };
  WorkingPrecision half = low;
  half.unit_roundoff = 0x1p-11;
  for (const Row& row : Table<Row>{{low, {}, false},
                                   {low, 1e6, false},
                                   {low, 1.000001e6, true},
                                   {low, not_a_number, true},
                                   {last, 1e300, false},
                                   {half, 122, false},
                                   {half, 123, true}}) {
    EXPECT_EQ(too_ill_conditioned(row.precision, row.condition).has_value(), row.rejected)
        << row.condition.value_or(0);
  }
}

TEST(Escalation, TheOutcomeOfRefinement) {
  struct Row {
    BatchProgress progress;
    Outcome::Kind kind;
    const char* reason;
  };
  for (const Row& row : Table<Row>{{after_three_steps({u, 9 * u}, 0.0), success, ""},
                                   {after_three_steps({u, 1e-9}, 0.0), answer_stalled,
                                    "refinement stalled at a backward error of 1.0e-09"},
                                   {after_three_steps({not_a_number}), answer_stalled,
                                    "the factors or the answer overflow single precision"},
                                   {after_three_steps({u}, 1.0), test_stalled,
                                    "the matrix is too ill-conditioned for single precision"},
                                   {after_three_steps({1e-9}, {}, 3), out_of_steps, ""}}) {
    const Outcome outcome = outcome_of(row.progress, 100, low_lu);
    EXPECT_EQ(outcome.kind, row.kind) << row.reason;
    EXPECT_EQ(outcome.reason, row.reason);
  }
}

}  // namespace
}  // namespace felsic::detail
