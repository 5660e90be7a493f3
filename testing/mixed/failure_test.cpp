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

}  // namespace
}  // namespace felsic::test
