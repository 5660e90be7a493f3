// Bad input and exhausted memory.
#include <fmt/format.h>

#include <cmath>
#include <limits>
#include <string>

#include "testing/mixed/checks.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

constexpr ErrorCode misuse = ErrorCode::invalid_argument;
constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

using BadInput = DeviceTest;
FELSIC_ON_EVERY_DEVICE(BadInput);

TEST_P(BadInput, NanOrInfinityIsRefusedWhereverItIs) {
  constexpr Index n = 70;
  in_double_precisions([&]<class T> {
    for (const Precision precision : {Precision::mixed, Precision::double_precision}) {
      for (const double value : {nan, infinity, -infinity}) {
        for (const bool in_a : {true, false}) {
          const auto a = uniform<T>(n, n);
          const auto b = uniform<T>(n, 2, 2);
          T& last = in_a ? a(n - 1, n - 1) : b(n - 1, 1);
          if constexpr (std::floating_point<T>) {
            last = value;
          } else {
            last.imag(value);
          }
          const std::string words = fmt::format("{} holds {} in row 70, column {}", in_a ? "A" : "B",
                                                std::isnan(value) ? "NaN" : "infinity", in_a ? n : 2);
          EXPECT_TRUE(throws(misuse, words,
                             [&] { (void)solve(a, b, {.device = device(), .precision = precision}); }));
        }
      }
    }
  });
}

TEST_P(BadInput, MismatchedSizesAreNamed) {
  const auto a = uniform<double>(4, 4);
  Solver<double> solver(a, mixed_on(device()));
  EXPECT_TRUE(throws(misuse, "7", [&] { (void)solver.solve(Vector<double>(7), Vector<double>(7)); }));
  EXPECT_TRUE(throws(misuse, "X", [&] { (void)solver.solve(Vector<double>(4), Vector<double>(7)); }));
  EXPECT_TRUE(throws(misuse, "X", [&] { (void)solver.solve(Vector<double>(4), Matrix<double>(4, 2)); }));
  EXPECT_TRUE(throws(misuse, "5 x 5", [&] { solver.refactor(uniform<double>(5, 5)); }));

  const auto b = uniform<double>(4, 1, 2);
  const Vector<double> x(4);
  EXPECT_TRUE(truly_solved(solver.solve(b, x), a, x, b)) << "a refused call did harm";
}

TEST_P(BadInput, ImpossibleOptionsAreNamed) {
  const auto a = uniform<double>(4, 4);
  const auto refuses = [&](const char* words, const Options& options) {
    return throws(misuse, words, [&] { (void)Solver<double>(a, options); });
  };
  SimulatedGpu other;
  EXPECT_TRUE(refuses("tolerance", {.device = device(), .tolerance = -1}));
  EXPECT_TRUE(refuses("tolerance", {.device = device(), .tolerance = nan}));
  EXPECT_TRUE(refuses("iterations", {.device = device(), .max_iterations = 0}));
  EXPECT_TRUE(refuses("queue", {.device = device(), .queue = Queue(other.device())}));
}

TEST_P(BadInput, ARefusedRefactorLeavesNoStaleAnswer) {
  const auto a = uniform<double>(20, 20);
  const auto spoiled = uniform<double>(20, 20, 3);
  spoiled(3, 3) = nan;
  const auto b = uniform<double>(20, 1, 2);
  const Vector<double> x(20);
  Solver<double> solver(a, mixed_on(device()));
  EXPECT_TRUE(throws(misuse, "NaN", [&] { solver.refactor(spoiled); }));
  EXPECT_TRUE(throws(misuse, "", [&] { (void)solver.solve(b, x); }));
  solver.refactor(a);
  EXPECT_TRUE(truly_solved(solver.solve(b, x), a, x, b));
}

class Exhaustion : public DeviceTest {
 protected:
  /// Fails each allocation of a solve in turn.
  template <class T>
  void expect_no_leak(View<const T> a, Index rhs, const Options& options) {
    const auto b = uniform<T>(a.rows(), rhs, 2);
    Index successes = 0;
    for (;; ++successes) {
      simulated().fail_allocation_after(successes);
      const auto refused =
          throws(ErrorCode::out_of_memory, "out of memory", [&] { (void)solve(a, b, options); });
      if (!simulated().take_allocation_failure()) break;
      EXPECT_TRUE(refused) << "allocation " << successes;
      ASSERT_EQ(simulated().bytes_in_use(), 0);
    }
    EXPECT_GT(successes, 2);
  }

  /// After each failure in turn, the same solver gives the answer that an undisturbed one does.
  void expect_recovery(View<const double> a, const Options& options) {
    const auto b = uniform<double>(a.rows(), 1, 2);
    const auto expected = solve(a, b, options);
    ASSERT_TRUE(expected.report.solved());
    const Vector<double> x(a.columns());
    for (Index successes = 0;; ++successes) {
      Solver<double> solver(a, options);
      simulated().fail_allocation_after(successes);
      const auto refused =
          throws(ErrorCode::out_of_memory, "out of memory", [&] { (void)solver.solve(b, x); });
      if (!simulated().take_allocation_failure()) break;
      SCOPED_TRACE(::testing::Message() << "after allocation " << successes);
      EXPECT_TRUE(refused);
      const Report report = solver.solve(b, x);
      EXPECT_TRUE(report.solved());
      EXPECT_EQ(report.ill_conditioned, expected.report.ill_conditioned);
      EXPECT_EQ(report.forward_error_bound, expected.report.forward_error_bound);
      EXPECT_TRUE(same_bits(x, expected.x));
    }
  }
};
FELSIC_ON_DEVICES(Exhaustion, DeviceKind::simulated);

TEST_P(Exhaustion, EachAllocationOfEachRungCanFailWithoutALeak) {
  for (const auto& [condition, rhs] : {std::pair{1e2, 1}, {1e2, 20}, {3e8, 1}, {1e14, 1}}) {
    SCOPED_TRACE(condition);
    expect_no_leak(with_condition<double>(40, condition), rhs, mixed_on(device()));
  }
}

TEST_P(Exhaustion, EachAllocationOfEachMethodCanFailWithoutALeak) {
  in_double_precisions([&]<class T> {
    for (const Accuracy accuracy : {Accuracy::backward, Accuracy::forward}) {
      const Options options{.device = device(), .precision = Precision::mixed, .accuracy = accuracy};
      for (const double condition : {1e2, 1e11}) {
        SCOPED_TRACE(condition);
        expect_no_leak(positive_definite<T>(20, condition), 1, options);
        expect_no_leak(rectangle<T>(30, 20, condition), 1, options);
        expect_no_leak(rectangle<T>(20, 30, condition), 20, options);
      }
      expect_no_leak(shifted_hermitian<T>(20, 0.3), 1, options);
    }
  });
}

TEST_P(Exhaustion, ASolverOfEachMethodOutlivesAFailedAllocation) {
  for (const Accuracy accuracy : {Accuracy::backward, Accuracy::forward}) {
    const Options options{.device = device(), .precision = Precision::mixed, .accuracy = accuracy};
    for (const double condition : {1e2, 1e11}) {
      SCOPED_TRACE(condition);
      expect_recovery(with_condition<double>(20, condition), options);
      expect_recovery(positive_definite<double>(20, condition), options);
      expect_recovery(rectangle<double>(30, 20, condition), options);
      expect_recovery(rectangle<double>(20, 30, condition), options);
    }
  }
}

TEST_P(Exhaustion, ASolverOutlivesAFailedAllocation) {
  const auto a = with_condition<double>(40, 1e14);
  const auto b = uniform<double>(40, 1, 2);
  const Vector<double> x(40);
  for (Index successes = 0;; ++successes) {
    Solver<double> solver(a, mixed_on(device()));
    simulated().fail_allocation_after(successes);
    const auto refused = throws(ErrorCode::out_of_memory, "out of memory", [&] { (void)solver.solve(b, x); });
    if (!simulated().take_allocation_failure()) break;
    EXPECT_TRUE(refused);
    EXPECT_TRUE(truly_solved(solver.solve(b, x), a, x, b)) << "after allocation " << successes;
  }
}

}  // namespace
}  // namespace felsic::test
