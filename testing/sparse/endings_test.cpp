// Krylov solves that meet trouble: hard matrices, limits, bad input and exhausted memory.
#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

#include "testing/sparse/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using RealOptions = KrylovOptions<double>;
constexpr ErrorCode misuse = ErrorCode::invalid_argument;
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

::testing::AssertionResult says(const std::string& text, const char* words) {
  return ::testing::AssertionResult(text.find(words) != std::string::npos) << "it says \"" << text << '"';
}

/// Calls `work` for each method and precision, with no preconditioner.
void for_each_solver(Device device, const std::function<void(RealOptions)>& work) {
  for (const Method method : krylov_methods) {
    for (const Precision precision : both_precisions) {
      SCOPED_TRACE(std::string(name(method)) + (precision == Precision::mixed ? ", mixed" : ", double"));
      work({.device = device,
            .precision = precision,
            .method = method,
            .preconditioner = Preconditioner::none});
    }
  }
}

using Endings = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Endings);

TEST_P(Endings, TheIterationLimitKeepsTheProgressSoFar) {
  for_each_solver(device(), [](RealOptions options) {
    options.max_iterations = 35;
    const Outcome outcome = solve_random(on_grid(), options);
    EXPECT_TRUE(ended_by(Ending::iteration_limit, outcome));
    EXPECT_EQ(outcome.report.iterations, 35);
    EXPECT_LT(outcome.residual, 0.1);
  });
}

TEST_P(Endings, ACallbackSeesEachIterationAndCanStop) {
  for_each_solver(device(), [](RealOptions options) {
    std::vector<double> seen;
    options.callback = [&](Index iteration, double residual) {
      seen.push_back(residual);
      EXPECT_EQ(iteration, std::ssize(seen));
      return iteration < 33;
    };
    const Outcome outcome = solve_random(on_grid(), options);
    EXPECT_TRUE(ended_by(Ending::callback, outcome));
    ASSERT_EQ(std::ssize(seen), 33);
    EXPECT_TRUE(outcome.report.iterations == 33 && outcome.report.history.front() == seen.front());
    EXPECT_LT(outcome.residual, 1.1 * seen.back());
  });
}

TEST_P(Endings, TheLastIterateIsKeptAndReportedEvenIfAnEarlierOneWasBetter) {
  const Entries& a = on_grid();
  const Csr<double> matrix = as_csr<double>(a, device());
  Vector<double> b(matrix.rows());
  std::fill_n(b.data(), b.rows(), 1.0);
  for (const bool last_iterate : {false, true}) {
    const RealOptions options{.device = device(),
                              .method = Method::cg,
                              .preconditioner = Preconditioner::none,
                              .max_iterations = 2,
                              .last_iterate = last_iterate};
    Vector<double> x(b.rows());
    const Report report = KrylovSolver<double>(matrix, options).solve(b, x);
    const Outcome outcome{report, true_residual<double>(a, x, b)};
    EXPECT_TRUE(ended_by(Ending::iteration_limit, outcome));
    EXPECT_EQ(outcome.residual > 1.5, last_iterate);
  }
}

TEST_P(Endings, WithLastIterateACallbackSeesTheXThatStoppingWouldGive) {
  const Entries& a = on_grid();
  const Csr<double> matrix = as_csr<double>(a, device());
  const Matrix<double> b = small_integers<double>(matrix.rows(), 1);
  for_each_solver(device(), [&](RealOptions options) {
    for (const Index last : {1, 7, 33}) {
      Vector<double> x(b.rows());
      double seen = 0;
      options.last_iterate = true;
      options.callback = [&](Index iteration, double /*residual*/) {
        seen = true_residual<double>(a, x, b);
        return iteration < last;
      };
      const Report report = KrylovSolver<double>(matrix, options).solve(b, x);
      const Outcome outcome{report, true_residual<double>(a, x, b)};
      EXPECT_TRUE(ended_by(Ending::callback, outcome));
      EXPECT_EQ(seen, options.method == Method::gmres ? 1 : outcome.residual);
    }
  });
}

TEST_P(Endings, AToleranceBeyondDoublePrecisionStagnates) {
  for_each_solver(device(), [](RealOptions options) {
    options.tolerance = 1e-20;
    const Outcome outcome = solve_random(on_grid(), options);
    EXPECT_TRUE(ended_by(Ending::stagnation, outcome));
    EXPECT_LT(outcome.residual, 1e-14);
  });
}

TEST_P(Endings, AnInconsistentSystemIsNeverSolved) {
  for_each_solver(device(), [](const RealOptions& options) {
    for (const Entries& a : {diagonal({1, 2, 0, 3, 4, 5}), diagonal({0, 0}), Entries{3, 3, {}}}) {
      const Outcome outcome = solve_random(a, options);
      EXPECT_TRUE(ended_by(outcome.report.ending.value_or(Ending::converged), outcome));
      EXPECT_LE(outcome.residual, 1);
    }
  });
}

TEST_P(Endings, MinresGivesUpSoonWhereXGrowsWithoutBound) {
  Entries floating = on_grid({.points = {30, 30, 1}});
  for (const Entry& entry : on_grid({.points = {30, 30, 1}}).list)
    floating.list.push_back({entry.row, entry.row, -entry.value.real()});
  for (const Preconditioner preconditioner :
       {Preconditioner::none, Preconditioner::jacobi, Preconditioner::amg}) {
    const Report report = solve_random(floating, RealOptions{.device = device(),
                                                             .method = Method::minres,
                                                             .preconditioner = preconditioner})
                              .report;
    EXPECT_EQ(report.ending, Ending::breakdown);
    EXPECT_TRUE(says(report.reason, "X grew without bound, so if A is singular"));
    EXPECT_LT(report.iterations, 3 * floating.rows);
  }
}

TEST_P(Endings, AnAnswerBeyondTheRangeOfDoubleIsNeverSolved) {
  for_each_solver(device(), [](const RealOptions& options) {
    for (const double size : {1e-200, 1e200}) {
      EXPECT_FALSE(solve_random(times(size, on_grid()), options, 1 / size).report.solved()) << size;
    }
  });
}

TEST_P(Endings, OneFailedColumnFailsTheSolve) {
  KrylovSolver<double> solver(as_csr<double>(diagonal({1, 0}), device()),
                              {.preconditioner = Preconditioner::none});
  const Report report = solver.solve(Matrix<double>::from_rows({{1, 0, 1}, {0, 1, 0}}), Matrix<double>(2, 3));
  EXPECT_FALSE(report.solved());
  EXPECT_TRUE(report.ending != Ending::converged && report.relative_residual == 1);
}

TEST_P(Endings, NanFromACallersFunctionIsABreakdown) {
  for_each_solver(device(), [](RealOptions options) {
    const auto returns_nan = []<class T>(const Queue& queue, View<const T>, View<T> to) {
      copy<T>(queue, column_of(std::vector<T>(to.rows(), std::numeric_limits<T>::quiet_NaN())), to);
    };
    const Operator<double> spoiled{.in_double = returns_nan, .in_single = returns_nan};
    const Vector<double> x(9);
    const Report report = KrylovSolver<double>(9, spoiled, options).solve(uniform<double>(9, 1), x);
    EXPECT_TRUE(!report.solved() && report.ending == Ending::breakdown) << report.reason;
    EXPECT_TRUE(near<double>(x, Vector<double>(9), 0));

    options.preconditioner = Preconditioner::automatic;
    options.own_preconditioner = spoiled;
    EXPECT_TRUE(ended_by(Ending::breakdown, solve_random(on_grid(), options)));
  });
}

TEST_P(Endings, ACallersExceptionPassesThroughAndLeavesTheSolverSound) {
  for_each_solver(device(), [&](RealOptions options) {
    int calls = 0;
    options.callback = [&](Index, double) {
      if (++calls == 3) throw std::domain_error("from the caller");
      return true;
    };
    const Entries a = on_grid();
    const auto b = uniform<double>(a.rows, 1);
    const Vector<double> x(a.rows);
    KrylovSolver<double> solver(as_csr<double>(a, device()), options);
    EXPECT_THROW((void)solver.solve(b, x), std::domain_error);
    EXPECT_TRUE(converged({solver.solve(b, x), true_residual<double>(a, x, b)}));
  });
}

TEST_P(Endings, WhereSinglePrecisionFailsTheSolveGoesOnInDouble) {
  // Rounded to single precision, each block of order 2 is singular.
  Entries a{.rows = 8, .columns = 8, .list = {}};
  for (int i = 0; i < a.rows; ++i) a.list.insert(a.list.end(), {{i, i, 1 + 1e-8}, {i, i ^ 1, -1}});
  for (const Method method : krylov_methods) {
    const Outcome outcome = solve_random<double>(a, {.device = device(),
                                                     .precision = Precision::mixed,
                                                     .method = method,
                                                     .preconditioner = Preconditioner::none,
                                                     .tolerance = 1e-6});
    SCOPED_TRACE(name(method));
    EXPECT_TRUE(outcome.report.solved() && outcome.residual <= 1e-6) << outcome.report.reason;
    EXPECT_TRUE(outcome.report.factor_precision == FactorPrecision::double_precision);
    EXPECT_TRUE(says(outcome.report.fallback, "at iteration"));
  }
}

TEST_P(Endings, CgFindsOutAnIndefiniteMatrixThatMinresSolves) {
  const Entries a = on_grid({.shift = -1});
  for (const Precision precision : both_precisions) {
    const Outcome outcome =
        solve_random<double>(a, {.device = device(), .precision = precision, .method = Method::cg});
    EXPECT_TRUE(ended_by(Ending::breakdown, outcome));
    EXPECT_TRUE(says(outcome.report.reason, "positive definite"));
    for (const double sign : {1, -1}) {
      EXPECT_TRUE(converged(solve_random<double>(
          times(sign, a), {.device = device(), .precision = precision, .method = Method::minres})));
    }
  }
}

TEST_P(Endings, AMethodThatDoesNotSuitTheMatrixStillReportsTheTruth) {
  for_each_solver(device(), [](RealOptions options) {
    options.max_iterations = 300;
    const Outcome outcome = solve_random(on_grid({.drift = 5}), options);
    const Ending ending = outcome.report.ending.value_or(Ending::converged);
    EXPECT_TRUE(ending == Ending::converged ? converged(outcome) : ended_by(ending, outcome));
  });
}

TEST_P(Endings, AZeroOrMissingDiagonalGetsARemedyThatNamesItsRow) {
  for (const bool missing : {false, true}) {
    // Row 7 is joined to the next alone, so that elimination leaves its pivot zero.
    Entries a = diagonal({1, 2, 3, 4, 5, 6, 0, 7, 8});
    if (missing) a.list.erase(a.list.begin() + 6);
    a.list.insert(a.list.end(), {{6, 7, 2}, {7, 6, 2}});
    for (const Preconditioner preconditioner :
         {Preconditioner::jacobi, Preconditioner::block_jacobi, Preconditioner::ilu0, Preconditioner::ic0}) {
      for (const Precision precision : both_precisions) {
        SCOPED_TRACE(std::string(name(preconditioner)) + (missing ? ", missing" : ", zero"));
        const Outcome outcome = solve_random<double>(a, {.device = device(),
                                                         .precision = precision,
                                                         .method = Method::gmres,
                                                         .preconditioner = preconditioner,
                                                         .block_size = 1});
        EXPECT_TRUE(converged(outcome));
        EXPECT_TRUE(says(outcome.report.remedy, "row 7"));
      }
    }
  }
}

TEST_P(Endings, BlockJacobiPivotsInsideABlock) {
  const Entries a{4, 4, {{0, 1, 2}, {1, 0, 3}, {2, 2, 1e-20}, {2, 3, 1}, {3, 2, 1}, {3, 3, 1}}};
  const Outcome outcome = solve_random<double>(a, {.device = device(),
                                                   .precision = Precision::double_precision,
                                                   .preconditioner = Preconditioner::block_jacobi,
                                                   .block_size = 2});
  EXPECT_TRUE(converged(outcome));
  EXPECT_EQ(outcome.report.iterations, 1);
  EXPECT_EQ(outcome.report.remedy, "");
}

TEST_P(Endings, ABreakdownOfIc0GetsARemedyThatNamesItsRow) {
  // Kershaw's matrix is positive definite, and the last pivot of its incomplete factor is -5.
  Entries a = diagonal({3, 3, 3, 3});
  for (int i = 0; i < 4; ++i) {
    const double value = i == 3 ? 2 : -2;
    a.list.insert(a.list.end(), {{i, (i + 1) % 4, value}, {(i + 1) % 4, i, value}});
  }
  in_double_precisions([&]<class T> {
    for (const Precision precision : both_precisions) {
      const Outcome outcome = solve_random<T>(a, {.device = device(),
                                                  .precision = precision,
                                                  .method = Method::cg,
                                                  .preconditioner = Preconditioner::ic0});
      EXPECT_TRUE(converged(outcome));
      EXPECT_TRUE(says(outcome.report.remedy, "row 4"));
    }
  });
}

using KrylovInput = DeviceTest;
FELSIC_ON_EVERY_DEVICE(KrylovInput);

TEST_P(KrylovInput, NanOrInfinityIsRefusedWhereverItIs) {
  for (const double value : {not_a_number, -HUGE_VAL}) {
    const std::string holds = std::isnan(value) ? " holds NaN in row " : " holds infinity in row ";
    Entries a = on_grid();
    KrylovSolver<double> solver(as_csr<double>(a, device()), {.use_guess = true});
    const Matrix<double> spoiled(a.rows, 2);
    spoiled(200, 1) = value;
    const auto sound = uniform<double>(a.rows, 2);
    EXPECT_TRUE(throws(misuse, "B" + holds + "201, column 2", [&] { (void)solver.solve(spoiled, sound); }));
    EXPECT_TRUE(throws(misuse, holds + "201, column 2", [&] { (void)solver.solve(sound, spoiled); }));
    a.list.push_back({200, 3, {1, value}});
    EXPECT_TRUE(throws(misuse, "A" + holds + "201, column 4",
                       [&] { (void)solve_random<std::complex<double>>(a, {.device = device()}); }));
  }
}

TEST_P(KrylovInput, ImpossibleOptionsAndSizesAreNamed) {
  const auto a = as_csr<double>(on_grid({.points = {4, 1, 1}, .drift = 1}), device());
  const auto refuses = [&](const char* words, const RealOptions& options) {
    return throws(misuse, words, [&] { (void)KrylovSolver<double>(a, options); });
  };
  SimulatedGpu other;
  EXPECT_TRUE(refuses("tolerance", {.tolerance = -1}));
  EXPECT_TRUE(refuses("tolerance", {.tolerance = not_a_number}));
  EXPECT_TRUE(refuses("iterations", {.max_iterations = -1}));
  EXPECT_TRUE(refuses("restart", {.method = Method::gmres, .restart = 0}));
  EXPECT_TRUE(refuses("shadow", {.method = Method::idr, .shadow_dimension = 0}));
  EXPECT_TRUE(refuses("block", {.preconditioner = Preconditioner::block_jacobi, .block_size = 0}));
  EXPECT_TRUE(refuses("block", {.preconditioner = Preconditioner::block_jacobi, .block_size = 33}));
  EXPECT_TRUE(refuses("lu", {.method = Method::lu}));
  EXPECT_TRUE(refuses("own", {.preconditioner = Preconditioner::own}));
  EXPECT_TRUE(refuses("queue", {.device = device(), .queue = Queue(other.device())}));

  const Operator<double> nothing{.in_double = [](const Queue&, View<const double>, View<double>) {}};
  EXPECT_TRUE(throws(misuse, "in_double", [] { (void)KrylovSolver<double>(4, {}); }));
  EXPECT_TRUE(throws(misuse, "-4", [&] { (void)KrylovSolver<double>(-4, nothing); }));
  EXPECT_TRUE(throws(misuse, "jacobi", [&] {
    (void)KrylovSolver<double>(4, nothing, {.preconditioner = Preconditioner::jacobi});
  }));
  EXPECT_TRUE(
      throws(misuse, "2 x 3", [&] { (void)KrylovSolver<double>(as_csr<double>({2, 3, {}}, device())); }));

  KrylovSolver<double> solver(a);
  EXPECT_TRUE(throws(misuse, "7", [&] { (void)solver.solve(Vector<double>(7), Vector<double>(7)); }));
  EXPECT_TRUE(throws(misuse, "X", [&] { (void)solver.solve(Vector<double>(4), Matrix<double>(4, 2)); }));
}

}  // namespace
}  // namespace felsic::test
