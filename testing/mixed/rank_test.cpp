// Least squares with dependent columns, weighted rows and tiny columns, dense and sparse.
#include <algorithm>
#include <array>
#include <numeric>

#include "sparse/suitesparse/adapter.hpp"
#include "testing/mixed/checks.hpp"
#include "testing/mixed/least_squares_checks.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/properties/compressed.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_tuning.hpp"

namespace felsic::test {
namespace {

using Dense = Matrix<double>;

template <class T>
Matrix<T> of_rank(Index rows, Index columns, Index rank) {
  return product(uniform<T>(rows, rank, 3), uniform<T>(rank, columns, 4));
}

/// ‖X - wanted‖ / ‖wanted‖, by their largest elements.
template <class T>
double relative_distance(const Matrix<T>& x, const Matrix<T>& wanted) {
  double apart = 0;
  double size = 0;
  for (Index i = 0; i < x.size(); ++i) {
    if (!(std::abs(x[i] - wanted[i]) <= apart)) apart = std::abs(x[i] - wanted[i]);
    size = std::max(size, std::abs(wanted[i]));
  }
  return apart == 0 ? 0 : apart / size;
}

template <class T>
void expect_answer(const Solution<T>& found, const Matrix<T>& wanted, Index rank, double tolerance) {
  ASSERT_TRUE(found.report.solved()) << found.report.reason;
  EXPECT_EQ(found.report.rank, rank);
  EXPECT_FALSE(found.report.ill_conditioned);
  EXPECT_LE(relative_distance(found.x, wanted), tolerance);
}

class Rank : public DeviceTest {
 protected:
  /// Solves with A dense, in each precision, and sparse.
  template <class T>
  void expect_everywhere(const Matrix<T>& a, const Matrix<T>& b, const Matrix<T>& wanted, Index rank,
                         double tolerance, std::optional<double> rcond = std::nullopt, Op op = Op::none) {
    SCOPED_TRACE(::testing::Message() << a.rows() << " x " << a.columns() << ", op " << static_cast<int>(op));
    Options options = mixed_on(device(), Method::qr);
    options.rcond = rcond;
    expect_answer(solve_padded<T>(a, b, options, op), wanted, rank, tolerance);
    options.precision = Precision::double_precision;
    expect_answer(solve_padded<T>(a, b, options, op), wanted, rank, tolerance);
    if (!detail::suitesparse::has_qr()) return;
    SCOPED_TRACE("sparse");
    Solution<T> found{Matrix<T>(wanted.rows(), wanted.columns()), {}};
    found.report = Solver<T>(compressed<T>(a), options).solve(b, found.x, op);
    expect_answer(found, wanted, rank, tolerance);
  }

  template <class T>
  void expect_as_lapack(const Matrix<T>& a, Index rank, double tolerance,
                        std::optional<double> rcond = std::nullopt) {
    // Felsic always cuts what is mere rounding, and LAPACK must be told to.
    const double cut = std::max(rcond.value_or(0), 1e-12);
    for (const Op op : every_op) {
      const auto b = uniform<T>(op == Op::none ? a.rows() : a.columns(), 3, 2);
      expect_everywhere(a, b, truncated_solution<T>(operated<T>(a, op), b, cut), rank, tolerance, rcond, op);
    }
  }
};
FELSIC_ON_EVERY_DEVICE(Rank);

TEST_P(Rank, DependentColumnsGiveTheLeastNormAtEveryShape) {
  in_double_precisions([&]<class T> {
    for (const auto& [rows, columns, rank] :
         {std::array<Index, 3>{5, 2, 1}, {30, 12, 7}, {12, 30, 11}, {20, 20, 19}, {40, 9, 9}})
      expect_as_lapack(of_rank<T>(rows, columns, rank), rank, 1e-10);
    expect_as_lapack(Matrix<T>(6, 4), 0, 0);
  });
}

TEST_P(Rank, HoldsOverSeveralBlocksUnderEverySchedule) {
  const ScopedTuning tuning(device(), with_tiny_blocks(device().backend().tuning));
  const auto a = of_rank<double>(110, 70, 45);
  const auto b = uniform<double>(110, 20, 2);
  const auto first = solve_padded(a, b, mixed_on(device()));
  expect_answer(first, truncated_solution<double>(a, b, 1e-12), 45, 1e-11);
  for_each_schedule([&] { EXPECT_TRUE(same_bits(solve_padded(a, b, mixed_on(device())).x, first.x)); });
}

// With the units s of the intercept and 1 of the dummies, the means μ give it s Σμ / (1 + 3 s²).
TEST_P(Rank, TheLeastNormIsInTheCallersUnits) {
  for (const double s : {1.0, 0x1p-40, 0x1p40}) {
    const Dense a(12, 6);
    const Dense b(12, 1);
    for (Index i = 0; i < 12; ++i) {
      a(i, 0) = s;
      a(i, 1 + i % 3) = 1;
      // A tiny column that is orthogonal to the others. The last column is zero.
      a(i, 4) = i < 6 ? 0x1p-70 : -0x1p-70;
      b[i] = static_cast<double>(1 + i % 3) + (i < 6 ? 0.25 : -0.25);
    }
    const double intercept = 6 * s / (1 + 3 * s * s);
    const std::array<double, 6> wanted{
        intercept, 1 - s * intercept, 2 - s * intercept, 3 - s * intercept, 0x1p68, 0};
    const auto expect_each = [&](const Solution<double>& found) {
      EXPECT_EQ(found.report.rank, 4);
      for (Index j = 0; j < 6; ++j)
        EXPECT_NEAR(found.x[j], wanted[j], 1e-13 * (j == 0 || j > 3 ? wanted[j] : 1)) << j << " at " << s;
    };
    expect_each(solve_padded(a, b, {.device = device()}));
    if (detail::suitesparse::has_qr()) expect_each(solve(compressed<double>(a), b, {.device = device()}));
  }
}

TEST_P(Rank, ColumnsInAnyUnitsKeepTheirFullRank) {
  const auto a = uniform<double>(30, 8);
  const auto b = uniform<double>(30, 1, 2);
  const auto wanted = truncated_solution<double>(a, b, 1e-12);
  for (Index j = 0; j < 8; ++j) {
    scale(column<double>(a, j), scattered_exponent(j, 200));
    scale(row<double>(wanted, j), -scattered_exponent(j, 200));
  }
  expect_everywhere(a, b, wanted, 8, 1e-13);
}

TEST_P(Rank, ATinyColumnWhoseUnknownIsZeroDoesNotStall) {
  const auto a = Dense::from_rows(
      {{-2e-14, -2e-3}, {0, 3e-3}, {0, 0}, {0, 0}, {-2e-14, 2e-3}, {0, 3e-3}, {1e-14, 0}, {3e-14, 0}});
  const auto b = Dense::from_rows({{0}, {-3}, {-3}, {3}, {0}, {0}, {0}, {0}});
  expect_everywhere(a, b, Dense::from_rows({{0}, {-9e3 / 26}}), 2, 0x1p-26);
}

TEST_P(Rank, ANullVectorThatThePivotsMissIsFound) {
  // Kahan's matrix, whose columns all have the same length at every step of QR.
  constexpr Index n = 100;
  const Dense a(n, n);
  for (Index i = 0; i < n; ++i) {
    for (Index j = i; j < n; ++j)
      a(i, j) = std::pow(0.9, i) * (i == j ? 1 : -std::sqrt(0.19)) * std::pow(1 - 1e-9, j);
  }
  expect_as_lapack(a, n - 1, 1e-8);
}

TEST_P(Rank, ARowThatIsOnlyRoundingAddsNoRank) {
  // One temperature in two scales, centred. The middle row should be zero.
  const Dense a(21, 2);
  for (Index i = 0; i < 21; ++i) {
    a(i, 0) = static_cast<double>(i - 10);
    a(i, 1) = i == 10 ? 7e-15 : 1.8 * a(i, 0);
  }
  expect_as_lapack(a, 1, 1e-13);
}

TEST_P(Rank, RcondCutsAsTheSingularValuesDo) {
  in_double_precisions([&]<class T> {
    // The singular values fall by a factor of 10 each, from 1.
    const Matrix<T> a(30, 12);
    copy<T>(Queue(), with_condition<T>(12, 1e11), a.block(9, 0, 12, 12));
    for (const auto& [rcond, rank] : {std::pair{0.3, 1}, {3e-4, 4}, {3e-8, 8}})
      expect_as_lapack(a, rank, 1e-6, rcond);
    expect_as_lapack(uniform<T>(9, 4), 4, 1e-13, 0.0);
    expect_as_lapack(of_rank<T>(9, 4, 2), 2, 1e-13, 0.0);
    expect_everywhere(uniform<T>(9, 4), uniform<T>(9, 1), Matrix<T>(4, 1), 0, 0, 1.0);
  });
  // The units count, as they do not by default.
  expect_as_lapack(Dense::from_rows({{1, 1e-9}, {1, -1e-9}, {1, 2e-9}}), 1, 1e-13, 1e-6);
}

TEST_P(Rank, RcondIsCheckedAndChoosesQr) {
  constexpr ErrorCode misuse = ErrorCode::invalid_argument;
  const auto a = of_rank<double>(5, 5, 3);
  const auto with = [&](double rcond, Method method) {
    Options options{.device = device(), .method = method};
    options.rcond = rcond;
    return solve(a, uniform<double>(5, 1), options).report;
  };
  EXPECT_EQ(with(1e-10, Method::automatic).rank, 3);
  for (const double rcond : {-1e-3, std::nan(""), std::numeric_limits<double>::infinity()})
    EXPECT_TRUE(throws(misuse, "must be finite and 0 or more", [&] { (void)with(rcond, Method::qr); }));
  for (const Method method : {Method::lu, Method::cholesky, Method::gmres})
    EXPECT_TRUE(throws(misuse, "rcond is only for the method qr", [&] { (void)with(0.1, method); }));
  EXPECT_FALSE(solve(uniform<double>(5, 5), uniform<double>(5, 1), {.device = device()}).report.rank);
}

TEST_P(Rank, ASmallRcondLeavesSinglePrecisionAlone) {
  Options options = mixed_on(device());
  options.rcond = 1e-12;
  const Report report = solve(uniform<double>(60, 20), uniform<double>(60, 1, 2), options).report;
  EXPECT_TRUE(took_fast_path(report));
  EXPECT_EQ(report.rank, 20);
}

TEST_P(Rank, FollowsNewValuesAndGivesNoForwardBoundUnlessFull) {
  const auto b = uniform<double>(20, 1, 2);
  Solver<double> solver(Dense(20, 8), {.device = device(), .accuracy = Accuracy::forward});
  for (const Index rank : {3, 8, 7, 8}) {
    const auto a = of_rank<double>(20, 8, rank);
    solver.refactor(a);
    Solution<double> found{Dense(8, 1), {}};
    found.report = solver.solve(b, found.x);
    expect_answer(found, truncated_solution<double>(a, b, 1e-12), rank, 1e-11);
    EXPECT_EQ(found.report.forward_error_bound.has_value(), rank == 8);
  }
}

// Powell and Reid's problem, and one whose heavy rows miss a column. x is all ones.
TEST_P(Rank, WeightedRowsGiveOneAnswerInEveryOrder) {
  for (const double w : {0x1p20, 0x1p40, 0x1p54, 0x1p100}) {
    for (const auto& rows : {Dense::from_rows({{0, 2, 1}, {w, w, 0}, {w, 0, w}, {0, 1, 1}}),
                             Dense::from_rows({{1, 2, 1}, {w, 3 * w, 0}, {w, -w, 0}, {3, 1, 1}})}) {
      std::array<Index, 4> order{0, 1, 2, 3};
      for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
        const Dense a(4, 3);
        for (Index i = 0; i < 4; ++i) copy<double>(Queue(), row<double>(rows, order[i]), row<double>(a, i));
        const auto ones = Dense::from_rows({{1}, {1}, {1}});
        expect_everywhere(a, product<double>(a, ones), ones, 3, 1e-12);
      }
    }
  }
}

// The heavy rows ask for x₁ + 3 x₂ = 3 and = 5, so that is 4. The light ones then fit exactly.
TEST_P(Rank, HeavyRowsMayRepeatAndDisagree) {
  for (const double w : {0x1p30, 0x1p54, 0x1p100}) {
    const auto a = Dense::from_rows({{1, -1, 2}, {w, 3 * w, 0}, {2, 1, -1}, {w, 3 * w, 0}, {1, 1, 1}});
    expect_everywhere(a, Dense::from_rows({{2}, {3 * w}, {2}, {5 * w}, {3}}),
                      Dense::from_rows({{1}, {1}, {1}}), 3, 1e-12);
  }
}

// The rows are multiples of h = (3, 5, 7) and of l = (1, -1, 2), and x = h + l. The heavy ones disagree.
TEST_P(Rank, DependentHeavyRowsLeaveTheLightOnesTheirDigits) {
  for (const double w : {0x1p12, 0x1p15, 0x1p30, 0x1p45}) {
    const auto a = Dense::from_rows({{3 * w, 5 * w, 7 * w}, {1, -1, 2}, {9 * w, 15 * w, 21 * w}});
    expect_everywhere(a, Dense::from_rows({{125 * w}, {18}, {275 * w}}), Dense::from_rows({{4}, {4}, {9}}), 2,
                      1e-12);
  }
}

// x is the sum of the rows without their weights. The last row is thrice the first, and they disagree.
TEST_P(Rank, HeavyRowsThatDisagreeMayHaveZeros) {
  constexpr Index rank = 9;
  constexpr Index n = 16;
  for (int seed = 0; seed < 60; ++seed) {
    const Dense draws = uniform<double>(rank, 2 * n, seed);
    Dense a(n, n);
    Dense x(n, 1);
    for (Index i = 0; i < rank; ++i) {
      for (Index j = 0; j < n; ++j) {
        const double entry = draws(i, n + j) < 0 ? 0 : std::round(9999 * draws(i, j));
        x[j] += entry;
        a(i, j) = std::ldexp(entry, -6 * static_cast<int>(i));
        if (i == 0) a(rank, j) = 3 * entry;
      }
    }
    Dense b = product<double>(a, x);
    b[0] += 3e8;
    b[rank] -= 1e8;
    expect_everywhere(a, b, x, rank, 1e-10);
  }
}

// The second column lies in a light row, and so seems to be in small units. x is the sum of the first two
// rows without their weights.
TEST_P(Rank, TheLeastNormSeesALightRowThatOwnsAColumn) {
  constexpr double w = 0x1p-40;
  const auto a = Dense::from_rows({{4, 0, -3}, {-4 * w, w, (3 + 0x1p-10) * w}, {12, 0, -9}});
  const auto x = Dense::from_rows({{0}, {1}, {0x1p-10}});
  expect_everywhere(a, product<double>(a, x), x, 2, 1e-12);
}

// The first two columns differ only in entries far below their others. Were they taken for parallel, the
// third unknown would be enormous.
TEST_P(Rank, TheLeastNormKeepsTheSmallEntriesOfHeavyColumns) {
  const auto a = Dense::from_rows({{1, 0x1p60, 0}, {0x3p-86, 0x1p-29, 0x1p-187}});
  const auto x = Dense::from_rows({{1}, {0x1p-60}, {0}});
  const Solution<double> found = solve_padded<double>(a, product<double>(a, x), {.device = device()});
  ASSERT_TRUE(found.report.solved()) << found.report.reason;
  EXPECT_LE(relative_distance(found.x, x), 1e-12);
}

// An intercept and dummies for two of three groups, whose means are 1, 3 and 4. The four rows of one group
// are light, and they alone determine a direction: the intercept, or their own dummy.
TEST_P(Rank, AFewLightRowsMayDetermineADirection) {
  for (const double w : {1e-6, 1e-7, 1e-8, 1e-10, 1e-12, 1e-13, 1e-16, 1e-20, 1e-30}) {
    for (const Index light : {0, 1}) {
      SCOPED_TRACE(::testing::Message() << "group " << light << " has the weight " << w);
      const Dense a(100, 3);
      const Dense b(100, 1);
      const auto noise = uniform<double>(50, 1);
      for (Index i = 0; i < 100; ++i) {
        const Index group = i >= 96 ? light : (light + 1 + i / 48) % 3;
        const double weight = group == light ? w : 1;
        a(i, 0) = weight;
        if (group > 0) a(i, group) = weight;
        b[i] = weight * (std::array{1, 3, 4}[group] + (i % 2 == 0 ? 1 : -1) * noise[i / 2]);
      }
      expect_everywhere(a, b, Dense::from_rows({{1}, {2}, {3}}), 3, 1e-11);
    }
  }
}

TEST_P(Rank, EachRightHandSideTellsWeightsFromRounding) {
  const Dense a(21, 2);
  for (Index i = 0; i < 21; ++i) {
    a(i, 0) = i == 10 ? 0 : 1;
    a(i, 1) = i == 10 ? 0x1p-50 : 1;
  }
  Solver<double> solver(a, {.device = device()});
  for (const bool weighted : {true, false, true}) {
    const Dense b(21, 1);
    fill<double>(b, 4);
    if (weighted) b[10] = 3 * a(10, 1);
    Solution<double> found{Dense(2, 1), {}};
    found.report = solver.solve(b, found.x);
    expect_answer(found, weighted ? Dense::from_rows({{1}, {3}}) : Dense::from_rows({{2}, {2}}),
                  weighted ? 2 : 1, 1e-13);
  }
}

// No scaling by the largest entries undoes both the weights and the units of a matrix with zeros.
TEST_P(Rank, WeightsAndUnitsTogetherDoNotStallAMatrixWithZeros) {
  constexpr Index m = 30;
  constexpr Index n = 10;
  for (int seed = 0; seed < 80; seed += 4) {
    const auto a = uniform<double>(m, n, seed);
    const auto pattern = uniform<double>(m, n, seed + 1);
    const auto weights = uniform<double>(m, 1, seed + 2);
    const auto units = uniform<double>(n, 1, seed + 3);
    const Dense wanted(n, 1);
    for (Index j = 0; j < n; ++j) {
      wanted[j] = std::exp2(-36 * units[j]);
      for (Index i = 0; i < m; ++i)
        a(i, j) = (i == j                          ? 2
                   : std::abs(pattern(i, j)) < 0.2 ? a(i, j)
                                                   : 0) *
                  std::exp2(36 * weights[i]) / wanted[j];
    }
    const auto b = product<double>(a, wanted);
    const auto expect_each = [&](const Solution<double>& found) {
      ASSERT_TRUE(found.report.solved()) << seed << ": " << found.report.reason;
      EXPECT_FALSE(found.report.ill_conditioned) << seed;
      for (Index j = 0; j < n; ++j) EXPECT_NEAR(found.x[j] / wanted[j], 1, 1e-6) << seed;
    };
    expect_each(solve_padded(a, b, {.device = device()}));
    if (detail::suitesparse::has_qr()) expect_each(solve(compressed<double>(a), b, {.device = device()}));
  }
}

// The third column is the sum of the others, but for errors that scale with `error`.
TEST_P(Rank, RoundingInTheDataIsCutOrFlagged) {
  const auto with_error = [](double error) {
    auto a = uniform<double>(500, 3);
    for (Index i = 0; i < 500; ++i) a(i, 2) = a(i, 0) + a(i, 1) + error * a(i, 2);
    return a;
  };
  const auto b = uniform<double>(500, 1, 2);
  expect_as_lapack(with_error(3e-13), 2, 1e-10);
  for (const double error : {2e-12, 1e-10}) {
    const Report report = solve(with_error(error), b, {.device = device()}).report;
    EXPECT_EQ(report.rank, 3);
    EXPECT_EQ(report.ill_conditioned, error < 1e-11);
  }
}

TEST_P(Rank, AColumnThatMayBeRoundingIsFlaggedUnlessItExplainsB) {
  struct Case {
    const char* what;
    double size;
    bool constant;
    /// The column's term in b, and the noise in b.
    double term;
    double noise;
    bool flagged;
  };
  constexpr Index m = 200;
  for (const Case& each :
       {Case{"noise", 1e-16, false, 0, 1, true}, Case{"in a close fit", 1e-14, false, 0, 1e-4, true},
        Case{"a centred constant", 1e-16, true, 1, 1, true}, Case{"an exact fit", 1e-16, false, 0, 0, false},
        Case{"tiny units", 1e-16, false, 1, 1, false}, Case{"a tiny intercept", 1e-16, true, 1, 1e-4, false},
        Case{"too large for rounding", 1e-11, false, 0, 1, false},
        Case{"too small", 1e-22, false, 0, 1, false}}) {
    SCOPED_TRACE(each.what);
    const auto a = uniform<double>(m, 3);
    const auto b = uniform<double>(m, 1, 2);
    for (Index i = 0; i < m; ++i) {
      const double entry = each.constant ? 1 : a(i, 2);
      b[i] = a(i, 0) - a(i, 1) + each.term * entry + each.noise * b[i];
      a(i, 2) = each.size * entry;
    }
    const auto expect_each = [&](const Report& report, bool flagged) {
      EXPECT_TRUE(report.solved());
      EXPECT_EQ(report.rank, 3);
      EXPECT_EQ(report.ill_conditioned, flagged);
    };
    Options options = mixed_on(device());
    expect_each(solve_padded(a, b, options).report, each.flagged);
    if (detail::suitesparse::has_qr())
      expect_each(solve(compressed<double>(a), b, options).report, each.flagged);
    options.rcond = 0;
    expect_each(solve_padded(a, b, options).report, false);
  }
}

/// The differences along a path of so many nodes, each taken twice, with the rows weighted by `weight(i)`.
/// Column j has a copy times `copy_factor`, unless that is 0.
template <class Weight>
Csr<double> differences(int nodes, const Weight& weight, double copy_factor) {
  std::vector<int> offsets{0};
  std::vector<int> indices;
  std::vector<double> values;
  const int rows = 2 * nodes;
  for (int i = 0; i < rows; ++i) {
    const int first = i % (nodes - 1);
    indices.insert(indices.end(), {first, first + 1});
    values.insert(values.end(), {-weight(i), weight(i)});
    if (copy_factor != 0) {
      indices.insert(indices.end(), {nodes + first, nodes + first + 1});
      values.insert(values.end(), {-weight(i) * copy_factor, weight(i) * copy_factor});
    }
    offsets.push_back(static_cast<int>(indices.size()));
  }
  return Csr<double>(rows, copy_factor != 0 ? 2 * nodes : nodes, {offsets.data(), std::ssize(offsets)},
                     {indices.data(), std::ssize(indices)}, {values.data(), std::ssize(values)})
      .to(Device::cpu());
}

// x rises by 1 along the path, and has the mean 0. A copy times c takes the share c / (1 + c²) of it.
TEST_P(Rank, ALargeSparseMatrixStaysSparse) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  constexpr int middle = 1500;
  constexpr int nodes = 2 * middle + 1;
  struct Case {
    int heaviest;
    double copy_factor;
    std::optional<double> rcond;
  };
  for (const Case& each :
       {Case{0, 0, {}}, Case{0, 3, {}}, Case{0, 0x1p50, {}}, Case{70, 0, {}}, Case{0, 3, 1e-8}}) {
    SCOPED_TRACE(::testing::Message()
                 << "weights to 2^" << each.heaviest << ", copies times " << each.copy_factor);
    const auto weight = [&](int i) { return std::ldexp(1.0, i % 7 == 0 ? each.heaviest : 0); };
    const Csr<double> a = differences(nodes, weight, each.copy_factor);
    const Dense b(a.rows(), 1);
    for (int i = 0; i < a.rows(); ++i) b[i] = weight(i);
    const Dense wanted(a.columns(), 1);
    for (Index j = 0; j < a.columns(); ++j)
      wanted[j] = static_cast<double>(j % nodes - middle) * (j < nodes ? 1 : each.copy_factor) /
                  (1 + each.copy_factor * each.copy_factor);
    Options options{.device = device(), .method = Method::qr};
    options.rcond = each.rcond;
    const auto found = solve(a, b, options);
    expect_answer(found, wanted, nodes - 1, 1e-10);
    EXPECT_LE(found.report.factor_entries.value(), 40 * nodes);
  }
}

// Each block is a bidiagonal matrix whose null vector halves from one element to the next. No pivot is small.
TEST_P(Rank, NullVectorsThatSparsePivotsMissAreFound) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  constexpr Index n = 2100;
  constexpr Index block = 70;
  const Dense a(n, n);
  const Dense wanted(n, 1);
  for (Index i = 0; i < n; ++i) {
    const bool is_chained = i < 3 * block;
    a(i, i) = 1;
    if (is_chained && (i + 1) % block != 0) a(i, i + 1) = -2;
    // (1, -2) is orthogonal to the null vector (1, 1/2, ...).
    wanted[i] = !is_chained || i % block == 0 ? 1 : i % block == 1 ? -2 : 0;
  }
  const auto found =
      solve(compressed<double>(a), product<double>(a, wanted), {.device = device(), .method = Method::qr});
  expect_answer(found, wanted, n - 3, 1e-12);
  EXPECT_LE(found.report.factor_entries.value(), 4 * n);
}

using RankLarge = DeviceTest;
FELSIC_ON_DEVICES(RankLarge, DeviceKind::gpu);

// [A A] with a right-hand side of 2 A·1 has all ones as its solution of least norm.
TEST_P(RankLarge, HoldsWithTheGpusOwnBlocks) {
  in_double_precisions([&]<class T> {
    constexpr Index n = 1100;
    const auto half = uniform<T>(3 * n, n);
    const Matrix<T> a(3 * n, 2 * n);
    for (const Index first : {Index{0}, n}) copy<T>(Queue(), half, a.block(0, first, 3 * n, n));
    const Matrix<T> ones(2 * n, 1);
    fill<T>(ones, T(1));
    expect_answer(solve(a, product<T>(a, ones), mixed_on(device())), ones, n, 1e-11);
  });
}

}  // namespace
}  // namespace felsic::test
