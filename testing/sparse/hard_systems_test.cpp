// Square systems that plain LU gets wrong, with default options, dense and sparse.
#include "sparse/suitesparse/adapter.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

/// The Laplacian of a grid of `side` x `side` nodes, and of so many more that have no edge. With `drift` it
/// is the generator of a Markov chain. Whole weights leave a pivot of exactly zero.
Entries laplacian(int side, bool whole_weights, int isolated = 0, double drift = 0) {
  const int order = side * side + isolated;
  Entries a{order, order, {}};
  const auto join = [&](int i, int j) {
    const double weight = whole_weights ? 1 : 1.1 + std::sin(3 * i + j);
    a.list.insert(a.list.end(),
                  {{i, i, weight + drift}, {i, j, -weight - drift}, {j, j, weight}, {j, i, -weight}});
  };
  for (int i = 0; i < side * side; ++i) {
    if (i % side > 0) join(i, i - 1);
    if (i >= side) join(i, i - side);
  }
  return a;
}

/// The balance equations of a queue whose probabilities are `load` to the power k. The first fixes the scale.
Entries queue(int states, double load) {
  Entries a{states, states, {{0, 0, 1}}};
  for (int i = 1; i < states; ++i) {
    a.list.insert(a.list.end(), {{i, i - 1, load}, {i, i, i + 1 < states ? -1 - load : -1}});
    if (i + 1 < states) a.list.push_back({i, i + 1, 1});
  }
  return a;
}

Entries hilbert(int order) {
  Entries a{order, order, {}};
  for (int i = 0; i < order; ++i) {
    for (int j = 0; j < order; ++j) a.list.push_back({i, j, 1.0 / (1 + i + j)});
  }
  return a;
}

Matrix<double> image(const Entries& a, View<const double> x) {
  return reference_product<double>(1, a, x, 0, x);
}

double largest_of(View<const double> x) {
  double largest = 0;
  for (Index i = 0; i < x.rows(); ++i) largest = std::max(largest, std::abs(x(i, 0)));
  return largest;
}

class HardSystems : public DeviceTest {
 protected:
  /// Calls `check` with a solver of each storage and precision.
  void in_each_way(const Entries& a, const std::function<void(Solver<double>&)>& check,
                   Options options = {}) {
    options.device = device();
    for (const Precision precision : both_precisions) {
      options.precision = precision;
      SCOPED_TRACE(precision == Precision::mixed ? "mixed" : "double");
      Solver<double> dense(as_dense<double>(a), options);
      check(dense);
      for (const Ordering ordering : with_and_without_fronts) {
        SCOPED_TRACE(ordering == Ordering::automatic ? "sparse" : "sparse, in fronts");
        Solver<double> sparse(as_csr<double>(a, device()), ordered_by(ordering, options));
        check(sparse);
      }
    }
  }
};
FELSIC_ON_EVERY_DEVICE(HardSystems);

TEST_P(HardSystems, ASingularSystemIsSolvedIfAndOnlyIfItIsConsistent) {
  for (const Entries& a : {laplacian(9, true), laplacian(9, false), laplacian(9, true, 3),
                           laplacian(9, false, 0, 0.3), laplacian(2, true), laplacian(1, true, 4)}) {
    const auto consistent = image(a, uniform<double>(a.rows, 2));
    in_each_way(a, [&](Solver<double>& solver) {
      // A failure must not spoil the solves after it.
      for (int round = 0; round < 2; ++round) {
        const Matrix<double> x(a.rows, 2);
        const Report report = solver.solve(consistent, x);
        EXPECT_TRUE(report.solved() && report.ill_conditioned) << report.reason;
        EXPECT_LE(true_residual<double>(a, x, consistent), 1e-13);
        EXPECT_LE(largest_of(x), 1e3);
        EXPECT_EQ(solver.solve(uniform<double>(a.rows, 2, 2), x).status, Status::singular);
        EXPECT_TRUE(std::isnan(x[0]));
      }
    });
  }
}

TEST_P(HardSystems, ASemidefiniteMatrixStaysWithCholesky) {
  const Entries a{2, 2, {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1}}};
  in_each_way(a, [&](Solver<double>& solver) {
    const Vector<double> x(2);
    const Report report = solver.solve(Vector<double>{2, -2}, x);
    EXPECT_TRUE(report.solved());
    EXPECT_NEAR(x[0] - x[1], 2, 1e-15);
    EXPECT_EQ(report.method, Method::cholesky);
    EXPECT_NE(report.remedy.find("semidefinite"), std::string::npos);
  });
}

TEST_P(HardSystems, ASemidefiniteSystemMayHaveALargeSolution) {
  // Two grids are joined by one weak edge, through which a unit current flows. The rounding of x then leaves
  // a residual far above 10⁻⁸.
  for (const int side : {4, 5, 6, 7}) {
    Entries a = laplacian(side, side % 2 == 0);
    const int half = a.rows;
    a.rows = a.columns = 2 * half;
    for (const Entry& entry : std::vector(a.list))
      a.list.push_back({entry.row + half, entry.column + half, entry.value});
    constexpr double weak = 0x1p-33;
    a.list.insert(a.list.end(), {{0, 0, weak}, {0, half, -weak}, {half, 0, -weak}, {half, half, weak}});
    const Vector<double> b(a.rows);
    b[1] = 1;
    b[half + 2] = -1;
    in_each_way(a, [&](Solver<double>& solver) {
      const Vector<double> x(a.rows);
      const Report report = solver.solve(b, x);
      EXPECT_TRUE(report.solved()) << side << ": " << report.reason;
      EXPECT_NEAR((x[0] - x[half]) * weak, 1, 1e-3) << side;
    });
  }
}

TEST_P(HardSystems, TheUnknownOfAZeroColumnStaysModest) {
  const Entries a{5,
                  5,
                  {{0, 0, 2},
                   {1, 1, -1},
                   {1, 2, 1},
                   {2, 0, -1},
                   {2, 1, -2},
                   {2, 4, 1},
                   {3, 2, -2},
                   {4, 0, 1},
                   {4, 2, -2},
                   {4, 4, 1}}};
  const auto b = image(a, uniform<double>(5, 12));
  in_each_way(a, [&](Solver<double>& solver) {
    for (Index j = 0; j < b.columns(); ++j) {
      const Vector<double> x(5);
      EXPECT_TRUE(solver.solve(column<double>(b, j), x).solved());
      EXPECT_LE(largest_of(x), 1e5) << j;
    }
  });
}

TEST_P(HardSystems, TheBestXOfAnInconsistentSystemIsGivenOnRequest) {
  const Entries a = laplacian(5, true);
  const auto b = uniform<double>(a.rows, 1);
  const auto check = [&](Solver<double>& solver) {
    const Vector<double> x(a.rows);
    const Report report = solver.solve(b, x);
    EXPECT_EQ(report.status, Status::singular);
    EXPECT_NEAR(report.relative_residual.value_or(0) / true_residual<double>(a, x, b), 1, 0.01);
  };
  in_each_way(a, check, {.best_if_singular = true});
}

TEST_P(HardSystems, APenaltyRowDoesNotHideAnInconsistentPart) {
  Entries a = laplacian(5, false, 1);
  a.list.push_back({25, 25, 1e30});
  const auto b = uniform<double>(a.rows, 1);
  // The penalty holds its unknown at a value that is far larger than the other elements of b.
  b[25] = 1e34;
  in_each_way(a, [&](Solver<double>& solver) {
    EXPECT_EQ(solver.solve(b, Vector<double>(a.rows)).status, Status::singular);
  });
}

TEST_P(HardSystems, ALargeResidualIsAcceptedOnlyWithCorrectDigits) {
  for (const auto& [order, status] : {std::pair{11, Status::solved}, {16, Status::singular}}) {
    const Vector<double> b(order);
    b[order - 1] = 1;
    in_each_way(hilbert(order), [&, order = order, status = status](Solver<double>& solver) {
      const Vector<double> x(order);
      const Report report = solver.solve(b, x);
      EXPECT_EQ(report.status, status) << report.reason;
      // The corner of the inverse is (2n - 1) times the square of a binomial coefficient.
      if (report.solved()) {
        EXPECT_NEAR(x[10] / (21.0 * 184756 * 184756), 1, 0.05);
      }
    });
  }
}

TEST_P(HardSystems, QrTakesOverWhereLuGrows) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  const Entries a = shooting(200);
  const auto right = uniform<double>(a.rows, 1);
  in_each_way(a, [&](Solver<double>& solver) {
    for (const Op op : {Op::none, Op::transpose}) {
      const Vector<double> x(a.rows);
      const Report report = solver.solve(product<double>(as_dense<double>(a), right, op), x, op);
      EXPECT_TRUE(report.solved() && !report.ill_conditioned) << report.reason;
      for (Index i = 0; i < a.rows; ++i) ASSERT_NEAR(x[i], right[i], 1e-13) << i;
      EXPECT_EQ(report.method == Method::qr, report.remedy.find("QR") != std::string::npos);
    }
  });
}

TEST_P(HardSystems, SmallComponentsAreAsGoodAsInDoublePrecision) {
  constexpr int states = 150;
  constexpr double load = 0.25;
  const Vector<double> b(states);
  b[0] = 1;
  in_each_way(queue(states, load), [&](Solver<double>& solver) {
    const Vector<double> x(states);
    EXPECT_TRUE(solver.solve(b, x).solved());
    for (int k = 0; k < states; ++k) ASSERT_NEAR(x[k] / std::pow(load, k), 1, 1e-10) << k;
  });
}

TEST_P(HardSystems, AnOverloadedQueueKeepsItsSmallProbabilities) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  constexpr int states = 200;
  Entries a = queue(states, 3);
  for (int j = 1; j < states; ++j) a.list.push_back({0, j, 1});
  const Vector<double> b(states);
  b[0] = 1;
  const auto [x, report] = solve(as_csr<double>(a, device()), b, {.device = device()});
  EXPECT_TRUE(report.solved() && !report.ill_conditioned) << report.reason;
  for (int k = 0; k < states; ++k) ASSERT_NEAR(1.5 * x[k] * std::pow(3, states - 1 - k), 1, 1e-12) << k;
}

TEST_P(HardSystems, ADefiniteMatrixThatIsTooMuchForSinglePrecisionStaysWithCholesky) {
  // The shift is lost when the entries are rounded to single precision, and the last pivot is then exactly 0.
  const Entries a{2, 2, {{0, 0, 1}, {0, 1, -1}, {1, 0, -1}, {1, 1, 1 + 1e-10}}};
  Solver<double> solver(as_csr<double>(a, device()), mixed_on(device()));
  const Report report = expect_answers(solver, a);
  EXPECT_EQ(report.method, Method::cholesky);
  EXPECT_TRUE(report.single_broke_down);
}

// Its pivots in single precision pass from sound to negative, as those of an indefinite matrix do.
TEST_P(HardSystems, ALargePlateStaysWithCholesky) {
  constexpr int side = 300;
  const std::array<std::array<int, 3>, 5> laplacian{
      {{0, 0, 4}, {1, 0, -1}, {-1, 0, -1}, {0, 1, -1}, {0, -1, -1}}};
  const auto is_inside = [](int x, int y) { return std::min(x, y) >= 0 && std::max(x, y) < side; };
  Entries a{side * side, side * side, {}};
  for (int i = 0; i < a.rows; ++i) {
    for (const auto& [x1, y1, first] : laplacian) {
      for (const auto& [x2, y2, second] : laplacian) {
        if (is_inside(i % side + x1, i / side + y1) && is_inside(i % side + x2, i / side + y2))
          a.list.push_back({i + x1 + side * y1, i + x2 + side * y2, 1.0 * first * second});
      }
    }
  }
  Solver<double> solver(as_csr<double>(a, device()), mixed_on(device()));
  const Matrix<double> x(a.rows, 1);
  const Report report = solver.solve(uniform<double>(a.rows, 1), x);
  EXPECT_TRUE(report.solved() && report.method == Method::cholesky) << report.fallback;
}

TEST_P(HardSystems, CholeskyComesBackAfterARefactor) {
  const Entries definite = on_grid();
  const Entries indefinite = on_grid({.shift = -0.9});
  Solver<double> solver(as_csr<double>(definite, device()), mixed_on(device()));
  const auto method_for = [&](const Entries& a) {
    solver.refactor(as_csr<double>(a, device()));
    return expect_answers(solver, a).method;
  };
  for (const Entries& other : {on_grid({.drift = 1}), indefinite, indefinite, times(-1, definite)}) {
    EXPECT_NE(method_for(other), Method::cholesky);
    EXPECT_EQ(method_for(definite), Method::cholesky);
  }
  // After two failures in a row, one matrix skips Cholesky.
  for (const Entries& a : {indefinite, indefinite, definite})
    EXPECT_EQ(method_for(a), method_for_little_fill(device()));
  EXPECT_EQ(method_for(definite), Method::cholesky);
}

}  // namespace
}  // namespace felsic::test
