#include "testing/distributed/layouts.hpp"
#include "testing/mixed/checks.hpp"
#include "testing/mixed/problems.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using enum FactorPrecision;

const Options mixed{.precision = Precision::mixed};

/// Calls `test.operator()<T>(layout)` for each layout and scalar.
template <class Test>
void in_each(const std::vector<Layout>& layouts, const Test& test) {
  for (const Layout& layout : layouts) {
    SCOPED_TRACE(layout);
    in_double_precisions([&]<class T>() { test.template operator()<T>(layout); });
  }
}

template <class T>
Report expect_solved_on(const Layout& layout, View<const T> a, View<const T> b,
                        const Options& options = mixed, Op op = Op::none) {
  auto [x, report] = AnySolver<T>(layout, a, options).solve(b, op);
  EXPECT_TRUE(truly_solved<T>(report, a, x, b, op));
  return report;
}

template <class T>
Matrix<T> general_for(const Layout& layout, int n) {
  return layout.is_sparse()
             ? as_dense<T>(permuted(on_grid({.points = {n, 1, 1}, .drift = 0.3, .shift = 0.1})))
             : uniform<T>(n, n);
}

TEST(OverMpi, LuGivesTheOneMachineAnswer) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    for (const int n : {1, 2, 3, 37, 101}) {
      SCOPED_TRACE(n);
      const Matrix<T> a = general_for<T>(layout, n);
      const Matrix<T> b = uniform<T>(n, 3, 2);
      const Options options{.device = Device::cpu(), .precision = Precision::mixed, .method = Method::lu};
      AnySolver<T> solver(layout, a, options);
      for (const Op op : every_op) {
        const auto [x, report] = solver.solve(b, op);
        EXPECT_TRUE(truly_solved<T>(report, a, x, b, op));
        EXPECT_TRUE(took_fast_path(report));
        EXPECT_EQ(report.engine, layout.is_sparse() ? "mumps" : "scalapack");
        EXPECT_EQ(report.storage, layout.is_sparse() ? Storage::sparse : Storage::dense);
        EXPECT_TRUE(near<T>(x, solve<T>(operated<T>(a, op), b, options).x, 10 * n * n));
      }
    }
  });
}

TEST(OverMpi, CholeskyGivesTheOneMachineAnswer) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    const Matrix<T> a =
        layout.is_sparse() ? as_dense<T>(on_grid({.points = {11, 7, 1}})) : positive_definite<T>(77, 100);
    const Matrix<T> b = uniform<T>(77, 2);
    AnySolver<T> solver(layout, a, mixed);
    for (const Op op : every_op) {
      const auto [x, report] = solver.solve(b, op);
      EXPECT_TRUE(truly_solved<T>(report, a, x, b, op));
      EXPECT_TRUE(took_fast_path(report));
      EXPECT_EQ(report.method == Method::cholesky, !layout.is_sparse() || std::floating_point<T>);
      EXPECT_TRUE(near<T>(x, solve<T>(operated<T>(a, op), b).x, 1000));
    }
  });
}

TEST(OverMpi, OneTriangleIsEnough) {
  in_each(dense_layouts(), []<class T>(const Layout& layout) {
    const Matrix<T> a = positive_definite<T>(43, 100);
    const Matrix<T> b = uniform<T>(43, 1);
    for (const Part stored : {Part::lower, Part::upper}) {
      Matrix<T> half = a.to(Device::cpu());
      for (Index j = 0; j < 43; ++j) {
        for (Index i = 0; i < j; ++i) (stored == Part::lower ? half(i, j) : half(j, i)) = std::nan("");
      }
      const auto [x, report] = AnySolver<T>(layout, half, mixed, stored).solve(b);
      EXPECT_TRUE(truly_solved<T>(report, a, x, b));
      EXPECT_EQ(report.method, Method::cholesky);
    }
  });
}

TEST(OverMpi, AMatrixThatIsSymmetricButForRoundingGetsCholesky) {
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    const Matrix<double> a = shifted_hermitian<double>(50, 2);
    a(40, 3) = 1e-16;
    a(3, 40) = -1e-16;
    EXPECT_EQ(expect_solved_on<double>(layout, a, uniform<double>(50, 1)).method, Method::cholesky);
  }
}

TEST(OverMpi, AnIndefiniteMatrixGoesToLuOrLdltUnlessCholeskyIsRequired) {
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    const Matrix<double> b = uniform<double>(50, 1);
    Matrix<double> heavy = shifted_hermitian<double>(50, 2);
    heavy(40, 3) = heavy(3, 40) = 1e200;
    for (const Matrix<double>& a : {shifted_hermitian<double>(50, 0.6), std::move(heavy)}) {
      EXPECT_EQ(expect_solved_on<double>(layout, a, b).method,
                layout.is_sparse() ? Method::ldlt : Method::lu);
      const auto [x, report] =
          AnySolver<double>(layout, a, {.precision = Precision::mixed, .method = Method::cholesky}).solve(b);
      EXPECT_EQ(report.status, Status::not_positive_definite);
      EXPECT_TRUE(std::isnan(x(49, 0)));
    }
  }
}

/// [0 Bᵀ; B H], with a tridiagonal H. It equals its transpose, also if it is complex.
template <class T>
Matrix<T> sparse_saddle_point(Index constraints) {
  const Index n = 3 * constraints;
  const Matrix<T> values = uniform<T>(n, 3);
  Matrix<T> a(n, n);
  for (Index k = constraints; k < n; ++k) {
    a(k, k) = values(k, 0) + 4.0;
    if (k > constraints) a(k, k - 1) = a(k - 1, k) = values(k, 1);
    a(k, k % constraints) = a(k % constraints, k) = values(k, 2) + 2.0;
  }
  return a;
}

std::vector<Layout> sparse_layouts() {
  std::vector<Layout> layouts = all_layouts();
  std::erase_if(layouts, [](const Layout& layout) { return !layout.is_sparse(); });
  return layouts;
}

TEST(OverMpi, LdltSolvesASaddlePointSystemWithFewerEntriesThanLu) {
  in_each(sparse_layouts(), []<class T>(const Layout& layout) {
    for (const Index constraints : {1, 40}) {
      const Matrix<T> a = sparse_saddle_point<T>(constraints);
      const Matrix<T> b = uniform<T>(a.rows(), 2);
      const Report by_lu = expect_solved_on<T>(layout, a, b, {.method = Method::lu});
      for (const Method method : {Method::ldlt, Method::automatic}) {
        AnySolver<T> solver(layout, a, {.precision = Precision::mixed, .method = method});
        for (const Op op : every_op) {
          const auto [x, report] = solver.solve(b, op);
          EXPECT_TRUE(truly_solved<T>(report, a, x, b, op));
          EXPECT_TRUE(took_fast_path(report));
          EXPECT_EQ(report.method, Method::ldlt);
          EXPECT_LT(report.factor_entries, by_lu.factor_entries);
        }
      }
    }
  });
}

TEST(OverMpi, LdltScalesSymmetricallyAndRefactors) {
  in_each(sparse_layouts(), []<class T>(const Layout& layout) {
    Matrix<T> a = sparse_saddle_point<T>(14);
    Matrix<T> b = uniform<T>(42, 1);
    AnySolver<T> solver(layout, a, mixed);
    scale<T>(a, 600);
    for (Index k = 0; k < 42; ++k) {
      for (const View<T> line : {row<T>(a, k), column<T>(a, k), row<T>(b, k)})
        scale<T>(line, scattered_exponent(k, 4));
    }
    for (const Method method : {Method::ldlt, Method::lu}) {
      if (method == Method::lu) a(0, 14) *= 2;
      solver.refactor(a);
      const auto [x, report] = solver.solve(b);
      EXPECT_TRUE(truly_solved<T>(report, a, x, b));
      EXPECT_TRUE(took_fast_path(report));
      EXPECT_EQ(report.method, method);
    }
  });
}

TEST(OverMpi, LdltEscalatesToDoublePrecisionAndThenToLuUnlessItIsNamed) {
  in_each(sparse_layouts(), []<class T>(const Layout& layout) {
    const Options named{.precision = Precision::mixed, .method = Method::ldlt};
    const Matrix<T> b = uniform<T>(12, 1);
    Matrix<T> a(12, 12);
    for (Index k = 0; k < 12; ++k) a(k, k) = -1;
    a(2, 9) = a(9, 2) = 1 + 1e-10;
    const Report by_double = expect_solved_on<T>(layout, a, b);
    EXPECT_EQ(by_double.method, Method::ldlt);
    EXPECT_EQ(by_double.factor_precision, double_precision);

    a(2, 9) = a(9, 2) = 1;
    for (const Options& options : {named, mixed}) {
      const Report singular = AnySolver<T>(layout, a, options).solve(b).report;
      EXPECT_EQ(singular.status, Status::singular);
      EXPECT_EQ(singular.method, options.method == Method::ldlt ? Method::ldlt : Method::lu);
    }
    a(5, 5) = 0;
    EXPECT_EQ(AnySolver<T>(layout, a, named).solve(b).report.reason, "the matrix is singular: row 6 is zero");
  });
}

TEST(OverMpi, ASparseComplexHermitianMatrixGoesToLu) {
  using T = std::complex<double>;
  for (const Layout& layout : sparse_layouts())
    EXPECT_EQ(expect_solved_on<T>(layout, shifted_hermitian<T>(20, 0.6), uniform<T>(20, 1)).method,
              Method::lu);
}

TEST(OverMpi, EscalatesWhereRefinementStalls) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    const Matrix<T> b = uniform<T>(90, 1);
    Matrix<T> one_small_value = uniform<T>(90, 90);
    for (Index i = 0; i < 90; ++i)
      one_small_value(i, 50) = 0.3 * one_small_value(i, 0) + 1e-9 * one_small_value(i, 50);
    const Report by_gmres = expect_solved_on<T>(layout, one_small_value, b);
    // MUMPS pivots less, and GMRES may then need more iterations than it is allowed.
    EXPECT_TRUE(by_gmres.factor_precision == single_precision || layout.is_sparse());
    EXPECT_GT(by_gmres.gmres_iterations, 0);

    const Report by_double = expect_solved_on<T>(layout, with_condition<T>(90, 1e13), b);
    EXPECT_EQ(by_double.factor_precision, double_precision);
    EXPECT_NE(by_double.fallback, "");

    const Report direct = expect_solved_on<T>(layout, uniform<T>(90, 90), b, {});
    EXPECT_EQ(direct.factor_precision, double_precision);
    EXPECT_EQ(direct.fallback, "");
  });
}

TEST(OverMpi, SurvivesFactorsThatOverflow) {
  constexpr Index n = 150;
  Matrix<double> a(n, n);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j; i < n; ++i) a(i, j) = i == j ? 1 : -1;
    a(j, n - 1) = 1;
  }
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    const Matrix<double> b = uniform<double>(n, 1);
    const auto [x, report] = AnySolver<double>(layout, a, mixed).solve(b);
    EXPECT_TRUE(report.solved() ? truly_solved<double>(report, a, x, b)
                                : ::testing::AssertionResult(!report.reason.empty()));
  }
}

// It would not, if the ranks rounded their parts of a row's sum.
TEST(OverMpi, ReachesForwardAccuracy) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    const ExactProblem<T> problem = exact_problem<T>(with_condition<T>(61, 1e5), 1e5, 2);
    const auto [x, report] =
        AnySolver<T>(layout, problem.a, {.precision = Precision::mixed, .accuracy = Accuracy::forward})
            .solve(problem.b);
    EXPECT_EQ(report.factor_precision, single_precision);
    EXPECT_LE(problem.error_of(x), report.forward_error_bound.value_or(0));
  });
}

TEST(OverMpi, ScalesRowsColumnsAndRightHandSides) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    Matrix<T> a = dominant<T>(41, 41);
    Matrix<T> b = uniform<T>(41, 3);
    for (Index k = 0; k < 41; ++k) {
      scale<T>(row<T>(a, k), scattered_exponent(k, 400));
      scale<T>(row<T>(b, k), scattered_exponent(k, 400));
      scale<T>(column<T>(a, k), scattered_exponent(k + 5, 6));
    }
    scale<T>(column<T>(b, 1), -500);
    fill<T>(column<T>(b, 2), 0);
    EXPECT_TRUE(took_fast_path(expect_solved_on<T>(layout, a, b)));
  });
}

TEST(OverMpi, TakesAnyNumberOfRightHandSides) {
  for (const Layout& layout : all_layouts()) {
    SCOPED_TRACE(layout);
    const Matrix<double> a = general_for<double>(layout, 29);
    for (const Index columns : {20, 300})
      EXPECT_TRUE(took_fast_path(expect_solved_on<double>(layout, a, uniform<double>(29, columns))));
    EXPECT_TRUE(AnySolver<double>(layout, a, mixed).solve(Matrix<double>(29, 0)).report.solved());
    EXPECT_TRUE(
        AnySolver<double>(layout, Matrix<double>(0, 0), mixed).solve(Matrix<double>(0, 1)).report.solved());
  }
}

TEST(OverMpi, StopsAtAToleranceOrALimit) {
  for (const Layout& layout : all_layouts()) {
    const Matrix<double> a = uniform<double>(40, 40);
    const Matrix<double> b = uniform<double>(40, 1);
    const Report early =
        AnySolver<double>(layout, a, {.precision = Precision::mixed, .tolerance = 1e-2}).solve(b).report;
    EXPECT_TRUE(early.solved() && early.iterations == 1);
    const Report cut =
        AnySolver<double>(layout, a, {.precision = Precision::mixed, .max_iterations = 1}).solve(b).report;
    EXPECT_EQ(cut.status, Status::not_converged);
  }
}

TEST(OverMpi, NeverTrustsASingularMatrix) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    const auto report_of = [&](View<const T> a) {
      return AnySolver<T>(layout, a, mixed).solve(product<T>(a, uniform<T>(48, 1))).report;
    };
    Matrix<T> a = uniform<T>(48, 48);
    // Their null vector would miss a probe whose ranks drew the same numbers.
    for (Index i = 0; i < 48; ++i) a(i, 24) = a(i, 0);
    EXPECT_TRUE(report_of(a).ill_conditioned);
    fill<T>(column<T>(a, 45), 0);
    EXPECT_EQ(report_of(a).reason, "the matrix is singular: column 46 is zero");
    fill<T>(row<T>(a, 30), 0);
    EXPECT_EQ(report_of(a).reason, "the matrix is singular: row 31 is zero");
    fill<T>(a, 1);
    EXPECT_EQ(AnySolver<T>(layout, a, mixed).solve(uniform<T>(48, 1)).report.status, Status::singular);
  });
}

TEST(OverMpi, Refactors) {
  in_each(all_layouts(), []<class T>(const Layout& layout) {
    Matrix<T> a = general_for<T>(layout, 33);
    const Matrix<T> b = uniform<T>(33, 1);
    AnySolver<T> solver(layout, a, mixed);
    for (const bool new_pattern : {false, true}) {
      scale<T>(row<T>(a, 32), 3);
      if (new_pattern) fill<T>(row<T>(a, 32), 0.5);
      solver.refactor(a);
      const auto [x, report] = solver.solve(b);
      EXPECT_TRUE(truly_solved<T>(report, a, x, b));
      EXPECT_TRUE(took_fast_path(report));
      EXPECT_EQ(report.reanalysis, new_pattern && layout.is_sparse() ? "the pattern has changed" : "");
    }
  });
}

}  // namespace
}  // namespace felsic::test
