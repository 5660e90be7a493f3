// Stops each of a solver's calls at each of its checkpoints in turn.
#include <algorithm>

#include "core/progress.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"
#include "testing/support/scoped_calls.hpp"

namespace felsic::test {
namespace {

class AlwaysDue {
 public:
  AlwaysDue() { detail::Monitor::is_always_due = true; }
  AlwaysDue(const AlwaysDue&) = delete;
  AlwaysDue& operator=(const AlwaysDue&) = delete;
  ~AlwaysDue() { detail::Monitor::is_always_due = false; }
};

/// Asks to stop once, after `left` more calls.
struct Countdown {
  Index left = -1;

  ProgressCallback callback() {
    return [this](Activity, double) { return left-- != 0; };
  }

  /// Whether `work` reached so many checkpoints, and so was stopped.
  bool stops(Index checkpoints, const std::function<void()>& work) {
    left = checkpoints;
    bool is_stopped = false;
    try {
      work();
    } catch (const Error& error) {
      EXPECT_EQ(error.code(), ErrorCode::interrupted) << error.what();
      is_stopped = true;
    }
    EXPECT_EQ(is_stopped, left < 0);
    left = -1;
    return is_stopped;
  }
};

/// Every early checkpoint, and a share of the later ones, which repeat them.
Index next_checkpoint(Index k) { return k + 1 + k / 8; }

template <class Stored>
void expect_intact_after_each_stop(const Stored& a, View<const double> b, Options options) {
  Matrix<double> expected(a.columns(), b.columns());
  const Report unwatched = Solver<double>(a, options).solve(b, expected);
  ASSERT_TRUE(unwatched.solved()) << unwatched.reason;
  Countdown countdown;
  options.progress = countdown.callback();
  const Matrix<double> zeros(a.columns(), b.columns());
  const auto expect_answer = [&](Solver<double>& solver) {
    Matrix<double> x(a.columns(), b.columns());
    const Report report = solver.solve(b, x);
    EXPECT_TRUE(report.solved()) << report.reason;
    EXPECT_EQ(report.method, unwatched.method);
    EXPECT_EQ(report.factor_precision, unwatched.factor_precision);
    EXPECT_EQ(report.fallback, unwatched.fallback);
    EXPECT_EQ(report.ill_conditioned, unwatched.ill_conditioned);
    EXPECT_TRUE(same_bits<double>(x, expected));
  };
  for (Index k = 0; countdown.stops(k, [&] { Solver<double>(a, options); });) k = next_checkpoint(k);
  for (Index k = 0;; k = next_checkpoint(k)) {
    SCOPED_TRACE(k);
    Solver<double> solver(a, options);
    if (!countdown.stops(k, [&] { solver.refactor(a); })) break;
    EXPECT_TRUE(throws(ErrorCode::invalid_argument, "no matrix", [&] { expect_answer(solver); }));
    solver.refactor(a);
    expect_answer(solver);
  }
  for (Index k = 0;; k = next_checkpoint(k)) {
    SCOPED_TRACE(k);
    Solver<double> solver(a, options);
    Matrix<double> x(a.columns(), b.columns());
    if (!countdown.stops(k, [&] { (void)solver.solve(b, x); })) {
      EXPECT_GT(k, 0);
      break;
    }
    EXPECT_TRUE(same_bits<double>(x, zeros));
    expect_answer(solver);
  }
}

class Interruption : public DeviceTest {
 protected:
  template <class Stored>
  void stop_everywhere(const Stored& a, Options options = {}) const {
    options.device = device();
    options.precision = Precision::mixed;
    expect_intact_after_each_stop(a, uniform<double>(a.rows(), 2), options);
  }

 private:
  AlwaysDue always_due_;
  ScopedShortCalls short_calls_{16};
};
FELSIC_ON_EVERY_DEVICE(Interruption);

TEST_P(Interruption, LeavesADenseSolverIntact) {
  stop_everywhere(uniform<double>(40, 40));
  stop_everywhere(positive_definite<double>(MatrixType::uniform, 40), {.accuracy = Accuracy::forward});
  stop_everywhere(uniform<double>(40, 20));
}

TEST_P(Interruption, LeavesAFallbackToBeTriedAgain) {
  stop_everywhere(with_condition<double>(24, 1e11));
  stop_everywhere(product<double>(uniform<double>(16, 5), uniform<double>(5, 8)));
}

TEST_P(Interruption, LeavesASparseSolverIntact) {
  for (const Grid& grid : {Grid{.points = {9, 9, 1}}, {.points = {9, 9, 1}, .drift = 1}}) {
    for (const Ordering ordering : {Ordering::amd, Ordering::automatic})
      stop_everywhere(as_csr<double>(on_grid(grid), device()), {.ordering = ordering});
  }
}

TEST_P(Interruption, LeavesAKrylovSolverIntact) {
  for (const Method method : {Method::cg, Method::gmres})
    stop_everywhere(as_csr<double>(on_grid({.points = {5, 4, 1}}), device()), {.method = method});
}

TEST(Progress, CountsUpToTheWholeFactorization) {
  const AlwaysDue always_due;
  const ScopedShortCalls short_calls(32);
  const auto expect_counted = [](const auto& a) {
    SCOPED_TRACE(a.rows());
    std::vector<double> shares;
    const auto record = [&](Activity activity, double done) {
      if (activity == Activity::factorization) shares.push_back(done);
      return true;
    };
    const Solver<double> solver(a, {.device = Device::cpu(), .progress = record});
    ASSERT_GT(shares.size(), 10);
    EXPECT_TRUE(std::ranges::is_sorted(shares));
    EXPECT_LT(shares[1], 0.1);
    EXPECT_GT(shares.back(), 0.9);
    // The share is cut off at 1, which would hide work that is counted twice. QR does more than is expected,
    // in its block reflectors and its condition estimate.
    EXPECT_TRUE(a.rows() > a.columns() || shares[shares.size() * 3 / 4] < 1);
  };
  expect_counted(uniform<double>(150, 150));
  expect_counted(positive_definite<double>(MatrixType::uniform, 150));
  expect_counted(uniform<double>(400, 300));
  expect_counted(as_csr<double>(on_grid({.points = {13, 13, 13}}), Device::cpu()));
  expect_counted(as_csr<double>(on_grid({.points = {13, 13, 13}, .drift = 1}), Device::cpu()));
}

TEST(Progress, ItsOwnLackOfMemoryIsNoReasonToIterate) {
  const AlwaysDue always_due;
  bool fails = false;
  const auto failing = [&](Activity, double) {
    if (fails) throw Error(ErrorCode::out_of_memory, "the caller's");
    return true;
  };
  const auto a = as_csr<double>(on_grid(), Device::cpu());
  Solver<double> solver(a, {.progress = failing});
  fails = true;
  EXPECT_TRUE(throws(ErrorCode::out_of_memory, "the caller's", [&] { solver.refactor(a); }));
  Matrix<double> x(a.rows(), 1);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "no matrix",
                     [&] { (void)solver.solve(uniform<double>(a.rows(), 1), x); }));
}

TEST(Progress, MayItselfSolve) {
  const AlwaysDue always_due;
  const auto a = uniform<double>(20, 20);
  int depth = 0;
  const auto solving = [&](Activity, double) {
    EXPECT_EQ(++depth, 1);
    EXPECT_TRUE(solve<double>(a, a).report.solved());
    return --depth == 0;
  };
  EXPECT_TRUE(solve<double>(a, a, {.progress = solving}).report.solved());
}

}  // namespace
}  // namespace felsic::test
