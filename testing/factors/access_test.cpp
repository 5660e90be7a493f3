// The calls that use the factors without refinement. References are computed here, in long double.
#include <algorithm>

#include "testing/factors/either_form.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Long = std::complex<long double>;

struct Reference {
  std::complex<double> sign;
  double log_modulus;
  double rcond;
};

/// By Gauss-Jordan elimination with partial pivoting.
template <class T>
Reference reference_for(const Entries& entries) {
  const Matrix<T> a = as_dense<T>(entries);
  const Index n = a.rows();
  std::vector<std::vector<Long>> rows(n, std::vector<Long>(2 * n));
  for (Index i = 0; i < n; ++i) {
    for (Index j = 0; j < n; ++j) rows[i][j] = a(i, j);
    rows[i][n + i] = 1;
  }
  const auto norm_from = [&](Index first) {
    long double norm = 0;
    for (Index j = first; j < first + n; ++j) {
      long double sum = 0;
      for (const auto& row : rows) sum += std::abs(row[j]);
      norm = std::max(norm, sum);
    }
    return norm;
  };
  const long double norm = norm_from(0);
  Long sign = 1;
  long double log_modulus = 0;
  for (Index k = 0; k < n; ++k) {
    const auto best = std::ranges::max_element(rows.begin() + k, rows.end(), {},
                                               [&](auto& row) { return std::abs(row[k]); });
    if (best != rows.begin() + k) sign = -sign;
    std::swap(*best, rows[k]);
    const Long pivot = rows[k][k];
    sign *= pivot / std::abs(pivot);
    log_modulus += std::log(std::abs(pivot));
    for (Long& value : rows[k]) value /= pivot;
    for (Index i = 0; i < n; ++i) {
      const Long factor = rows[i][k];
      if (i == k || factor == Long(0)) continue;
      for (Index j = k; j < 2 * n; ++j) rows[i][j] -= factor * rows[k][j];
    }
  }
  return {std::complex<double>(sign), static_cast<double>(log_modulus),
          static_cast<double>(1 / (norm * norm_from(n)))};
}

Entries from_rows(const std::vector<std::vector<double>>& rows) {
  Entries a{static_cast<int>(rows.size()), static_cast<int>(rows.front().size()), {}};
  for (int i = 0; i < a.rows; ++i) {
    for (int j = 0; j < a.columns; ++j) {
      if (rows[i][j] != 0) a.list.push_back({i, j, rows[i][j]});
    }
  }
  return a;
}

/// D A D, for powers of two up to 2^±range.
Entries graded(Entries a, int range) {
  for (Entry& entry : a.list)
    entry.value *=
        std::ldexp(1.0, scattered_exponent(entry.row, range) + scattered_exponent(entry.column, range));
  return a;
}

Entries with_first_rows_exchanged(Entries a) {
  for (Entry& entry : a.list) entry.row = entry.row < 2 ? 1 - entry.row : entry.row;
  return a;
}

/// The Laplacian of a ring, whose null space is the constants.
Entries ring(int n) {
  Entries a{n, n, {}};
  for (int i = 0; i < n; ++i)
    a.list.insert(a.list.end(), {{i, i, 2}, {i, (i + 1) % n, -1}, {(i + 1) % n, i, -1}});
  return a;
}

Entries definite() { return on_grid({.points = {5, 4, 4}}); }
Entries indefinite() { return on_grid({.points = {5, 4, 4}, .shift = -2.3}); }
Entries unsymmetric() { return on_grid({.points = {5, 4, 4}, .drift = 0.7}); }

std::vector<Entries> regular_matrices() {
  return {definite(),
          indefinite(),
          unsymmetric(),
          with_first_rows_exchanged(unsymmetric()),
          graded(definite(), 100),
          times(1e-300, unsymmetric()),
          times(1e300, definite()),
          block_diagonal(30, 7),
          shooting(30),
          on_grid({.points = {60, 1, 1}, .drift = 0.3}),
          diagonal({2, -3, 5})};
}

template <class T>
double relative_difference(View<const T> actual, View<const T> expected) {
  double difference = 0;
  double size = 0;
  for (Index j = 0; j < expected.columns(); ++j) {
    for (Index i = 0; i < expected.rows(); ++i) {
      const double error = modulus(actual(i, j) - expected(i, j));
      if (!(error <= difference)) difference = std::isnan(error) ? HUGE_VAL : error;
      size = std::max(size, modulus(expected(i, j)));
    }
  }
  return difference / size;
}

using Access = DeviceTest;
FELSIC_ON_EVERY_DEVICE(Access);

TEST_P(Access, TheDeterminantHasTheAccuracyOfDoublePrecision) {
  in_double_precisions([&]<class T> {
    for (const Entries& a : regular_matrices()) {
      const Reference expected = reference_for<T>(a);
      in_either_form<T>(a, mixed_on(device()), [&](Solver<T>& solver) {
        const LogDeterminant<T> found = solver.slogdet();
        EXPECT_NEAR(found.log_modulus, expected.log_modulus, 1e-11 + 1e-14 * std::abs(expected.log_modulus))
            << a.rows << " rows";
        EXPECT_LT(std::abs(found.sign - expected.sign), 1e-11);
      });
    }
  });
}

TEST_P(Access, ThePresentFactorsServeOnlyOnRequest) {
  const double expected = reference_for<double>(definite()).log_modulus;
  in_either_form<double>(definite(), mixed_on(device()), [&](Solver<double>& solver) {
    EXPECT_NEAR(solver.slogdet(FactorChoice::present).log_modulus, expected, 1e-3);
    EXPECT_EQ(solver.factor_report().factor_precision, FactorPrecision::single_precision);
    EXPECT_NEAR(solver.slogdet().log_modulus, expected, 1e-12);
    const Report report = solver.factor_report();
    EXPECT_EQ(report.factor_precision, FactorPrecision::double_precision);
    EXPECT_EQ(report.fallback, "slogdet needs factors in double precision");
  });
}

TEST_P(Access, ASingularMatrixSaysSoInEveryCall) {
  for (const Entries& a : {from_rows({{1, 2}, {2, 4}}), from_rows({{1, 1}, {1, 1}}),
                           from_rows({{1, 2, 3}, {0, 0, 0}, {4, 5, 7}}), from_rows({{0, 1}, {0, 0}}),
                           diagonal({1, 0, 2}), from_rows({{0, 0}, {0, 0}})}) {
    in_either_form<double>(a, mixed_on(device()), [&](Solver<double>& solver) {
      for (int repeat = 0; repeat < 2; ++repeat) {
        const LogDeterminant<double> found =
            solver.slogdet(repeat == 0 ? FactorChoice::present : FactorChoice::double_precision);
        EXPECT_EQ(found.sign, 0);
        EXPECT_EQ(found.log_modulus, -HUGE_VAL);
        EXPECT_EQ(solver.rcond(), 0);
        EXPECT_EQ(solver.factor_report().status, Status::singular);
      }
    });
  }
  in_either_form<double>(ring(50), {.device = device()}, [&](Solver<double>& solver) {
    EXPECT_EQ(solver.factor_report().status, Status::singular);
    EXPECT_LT(solver.rcond(), 1e-15);
  });
}

TEST_P(Access, TheConditionEstimateIsOfTheCallersMatrix) {
  in_double_precisions([&]<class T> {
    for (const Entries& a : regular_matrices()) {
      const double expected = reference_for<T>(a).rcond;
      in_either_form<T>(a, mixed_on(device()), [&](Solver<T>& solver) {
        const double found = solver.rcond();
        EXPECT_GT(found, 0.999 * expected);
        EXPECT_LT(found, 3 * expected);
      });
    }
  });
}

TEST_P(Access, AConditionNumberBeyondTheRangeOfDoubleGivesZero) {
  for (const Entries& a : {from_rows({{1e160, 1}, {1, 4e-160}}), graded(definite(), 270)})
    in_either_form<double>(a, mixed_on(device()),
                           [&](Solver<double>& solver) { EXPECT_LT(solver.rcond(), 1e-307); });
}

TEST_P(Access, TheStatusIsKnownWithoutARightHandSide) {
  in_either_form<double>(indefinite(), mixed_on(device(), Method::cholesky), [&](Solver<double>& solver) {
    EXPECT_EQ(solver.factor_report().status, Status::not_positive_definite);
    EXPECT_TRUE(throws(ErrorCode::not_solved, "no factors", [&] { solver.slogdet(); }));
    const auto b = uniform<double>(indefinite().rows, 1);
    EXPECT_TRUE(throws(ErrorCode::not_solved, "no factors", [&] { solver.apply(b, b); }));
  });
  in_either_form<double>(indefinite(), mixed_on(device()), [&](Solver<double>& solver) {
    const Report report = solver.factor_report();
    EXPECT_EQ(report.status, Status::factored);
    EXPECT_EQ(report.method,
              report.storage == Storage::sparse ? method_for_little_fill(device()) : Method::lu);
    EXPECT_FALSE(report.backward_error);
    EXPECT_NO_THROW(check(report));
  });
}

TEST_P(Access, ApplyIsAsGoodAsTheFactors) {
  in_double_precisions([&]<class T> {
    for (const Entries& a : {definite(), unsymmetric(), times(1e-300, unsymmetric())}) {
      const auto x = uniform<T>(a.rows, 3);
      for (const auto& [precision, least, most] :
           {std::tuple{Precision::mixed, 1e-9, 1e-4}, {Precision::double_precision, 0.0, 1e-13}}) {
        in_either_form<T>(a, {.device = device(), .precision = precision},
                          [&, least = least, most = most](Solver<T>& solver) {
                            for (const Op op : every_op) {
                              const Matrix<T> b = product<T>(as_dense<T>(a), x, op);
                              solver.apply(b, b, op);
                              EXPECT_GE(relative_difference<T>(b, x), least);
                              EXPECT_LE(relative_difference<T>(b, x), most);
                            }
                          });
      }
    }
  });
}

TEST_P(Access, ApplyServesLeastSquares) {
  const auto a = uniform<double>(30, 12);
  const auto x = uniform<double>(12, 2);
  const Matrix<double> found(12, 2);
  Solver<double> solver(a, {.device = device()});
  solver.apply(product<double>(a, x), found);
  EXPECT_LT(relative_difference<double>(found, x), 1e-13);
  EXPECT_EQ(solver.factor_report().rank, 12);
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "square", [&] { solver.slogdet(); }));
}

TEST_P(Access, TheCholeskyFactorTimesItsAdjointIsA) {
  in_double_precisions([&]<class T> {
    for (const Entries& a : {definite(), graded(definite(), 8), block_diagonal(30, 7),
                             on_grid({.points = {60, 1, 1}}), diagonal({4, 9})}) {
      in_either_form<T>(a, mixed_on(device()), [&](Solver<T>& solver) {
        const Matrix<T> g = identity<T>(a.rows);
        solver.multiply_factor(g, g);
        EXPECT_LT(relative_difference<T>(product<T>(g, applied<T>(Op::adjoint, g)), as_dense<T>(a)), 1e-14);
        const auto x = uniform<T>(a.rows, 2);
        const Matrix<T> y(a.rows, 2);
        for (const Op op : every_op) {
          solver.multiply_factor(x, y, op);
          EXPECT_LT(relative_difference<T>(y, product<T>(g, x, op)), 1e-14);
          solver.solve_factor(y, y, op);
          EXPECT_LT(relative_difference<T>(y, x), 1e-10);
        }
      });
    }
  });
}

TEST_P(Access, ASemidefiniteMatrixHasAFactorButNoInverseOfIt) {
  const Entries a = from_rows({{1, 1, 0}, {1, 1, 0}, {0, 0, 4}});
  in_either_form<double>(a, mixed_on(device()), [&](Solver<double>& solver) {
    // The determinant leaves the solver with LU.
    EXPECT_EQ(solver.slogdet().sign, 0);
    const Matrix<double> g = identity<double>(3);
    solver.multiply_factor(g, g);
    EXPECT_LT(
        relative_difference<double>(product<double>(g, applied<double>(Op::adjoint, g)), as_dense<double>(a)),
        1e-13);
    EXPECT_TRUE(throws(ErrorCode::not_solved, "semidefinite", [&] { solver.solve_factor(g, g); }));
  });
}

TEST_P(Access, APivotOfMereRoundingIsNotInverted) {
  for (const Entries& a : {from_rows({{2, -2}, {-2, 2}}), ring(50), ring(51)}) {
    in_either_form<double>(a, {.device = device()}, [&](Solver<double>& solver) {
      const auto b = uniform<double>(a.rows, 1);
      for (int repeat = 0; repeat < 2; ++repeat)
        EXPECT_TRUE(throws(ErrorCode::not_solved, "semidefinite", [&] { solver.solve_factor(b, b); }));
      EXPECT_NO_THROW(solver.multiply_factor(b, b));
    });
  }
}

TEST_P(Access, ARefusedCholeskyFactorLeavesTheSolverWhole) {
  for (const Entries& a : {indefinite(), unsymmetric()}) {
    in_either_form<double>(a, mixed_on(device()), [&](Solver<double>& solver) {
      const auto b = uniform<double>(a.rows, 1);
      const Matrix<double> x(a.rows, 1);
      EXPECT_TRUE(throws(ErrorCode::not_solved, "positive definite", [&] { solver.multiply_factor(b, x); }));
      EXPECT_TRUE(truly_solved<double>(solver.solve(b, x), as_dense<double>(a), x, b));
    });
  }
  const auto b = uniform<double>(definite().rows, 1);
  Solver<double> by_lu(as_dense<double>(definite()), mixed_on(device(), Method::lu));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "needs Cholesky", [&] { by_lu.solve_factor(b, b); }));
  Solver<double> by_cg(as_csr<double>(definite(), device()), mixed_on(device(), Method::cg));
  EXPECT_TRUE(throws(ErrorCode::invalid_argument, "direct methods", [&] { by_cg.apply(b, b); }));
}

TEST_P(Access, AToleranceHoldsForOneSolve) {
  const auto b = uniform<double>(definite().rows, 1);
  const Matrix<double> x(b.rows(), 1);
  for (const Method method : {Method::automatic, Method::cg}) {
    Solver<double> solver(as_csr<double>(definite(), device()), mixed_on(device(), method));
    const Report usual = solver.solve(b, x);
    const Report loose = solver.solve(b, x, Op::none, 1e-3);
    EXPECT_TRUE(loose.solved());
    EXPECT_LE(true_residual<double>(definite(), x, b), 1e-3);
    EXPECT_LT(loose.iterations, usual.iterations);
    EXPECT_EQ(solver.solve(b, x, Op::none, 1e-30).status, Status::not_converged);
    EXPECT_TRUE(solver.solve(b, x).solved());
    EXPECT_LE(true_residual<double>(definite(), x, b), 1e-10);
    EXPECT_TRUE(
        throws(ErrorCode::invalid_argument, "tolerance", [&] { (void)solver.solve(b, x, Op::none, -1); }));
  }
}

}  // namespace
}  // namespace felsic::test
