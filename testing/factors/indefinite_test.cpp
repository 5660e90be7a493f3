// LDLᵀ and the inertia, of dense and sparse matrices.
#include <random>

#include "core/host/thread_pool.hpp"
#include "core/tuning.hpp"
#include "felsic/solve.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/backward_error.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

template <class T>
T mirror_of(T z, bool is_hermitian) {
  if constexpr (std::floating_point<T>)
    return z;
  else
    return is_hermitian ? std::conj(z) : z;
}

/// Each pair of entries is nonzero with this chance, but for a chain that keeps A regular. The diagonal's
/// last half is zero.
template <class T>
Matrix<T> saddle_point(Index n, double chance, bool is_hermitian) {
  const Matrix<T> a = uniform<T>(n, n);
  const Matrix<double> draws = uniform<double>(n, n, 2);
  for (Index j = 0; j < n; ++j) {
    for (Index i = j + 1; i < n; ++i) {
      if (i == n - 1 - j) a(i, j) += 2;
      if (i != n - 1 - j && std::abs(draws(i, j)) > chance) a(i, j) = 0;
      a(j, i) = mirror_of(a(i, j), is_hermitian);
    }
    a(j, j) = 2 * j >= n ? T(0) : is_hermitian ? T(std::real(a(j, j))) : a(j, j);
  }
  return a.to(Device::cpu());
}

/// G S Gᵀ, exactly, for a unit triangle G of small integers with its rows shuffled and scaled, and S of
/// signs.
struct Congruent {
  Matrix<double> a;
  Inertia inertia;

  explicit Congruent(unsigned seed) {
    std::mt19937 random(seed);
    const auto below = [&](Index end) { return static_cast<Index>(random() % end); };
    const Index n = 1 + below(40);
    const Index rarity = 1 + below(n);
    const Index zeros = below(4) == 0 ? below(n) : 0;
    const Index spread = below(2) == 0 ? 1 : 60;
    const Matrix<double> g(n, n);
    const Matrix<double> signed_g(n, n);
    for (Index k = 0; k < n; ++k) {
      const double sign = below(n) < zeros ? 0 : below(2) == 0 ? 1 : -1;
      ++(sign > 0 ? inertia.positive : sign < 0 ? inertia.negative : inertia.zero);
      for (Index i = k; i < n; ++i) {
        g(k, i) = i == k ? 1 : below(rarity) == 0 ? static_cast<double>(below(9) - 4) : 0;
        signed_g(k, i) = sign * g(k, i);
      }
    }
    for (Index i = 0; i < n; ++i) {
      const Index other = below(i + 1);
      const double unit = std::ldexp(1.0, static_cast<int>(below(spread) - spread / 2));
      for (const View<double> each : {View<double>(g), View<double>(signed_g)}) {
        for (Index k = 0; k < n; ++k) std::swap(each(k, i) *= unit, each(k, other));
      }
    }
    a = product<double>(g, signed_g, Op::transpose);
  }
};

class Indefinite : public DeviceTest {
 protected:
  template <class T>
  Solver<T> solver_of(const Matrix<T>& a, bool is_sparse, Precision precision = Precision::automatic,
                      Method method = Method::ldlt) {
    // Only a named ordering gives static pivots to a small matrix on the CPU.
    const Ordering ordering = is_sparse && method == Method::automatic ? Ordering::amd : Ordering::automatic;
    const Options options{.device = device(), .precision = precision, .method = method, .ordering = ordering};
    return is_sparse ? Solver<T>(to_csr<T>(a), options) : Solver<T>(a, options);
  }
};
FELSIC_ON_EVERY_DEVICE(Indefinite);

// The constraints of a flow round a ring sum to zero, so only δ keeps A regular. By the matrix-tree theorem
// its determinant is then (-1)ᵐ δ m Σ dⱼ, but for terms in δ².
TEST_P(Indefinite, TheDeterminantKeepsARegularizationThatTheFactorsLose) {
  constexpr Index m = 41;
  constexpr double delta = 1e-8;
  for (const double barrier : {1e-4, 1e-6, 1e-7}) {
    const Matrix<double> a(2 * m, 2 * m);
    const Matrix<double> draws = uniform<double>(m, 1);
    double sum = 0;
    for (Index j = 0; j < m; ++j) {
      sum += a(j, j) = barrier * (2 + draws[j]);
      a(m + j, m + j) = -delta;
      a(m + j, j) = a(j, m + j) = 1;
      a(m + (j + 1) % m, j) = a(j, m + (j + 1) % m) = -1;
    }
    for (const Method method : {Method::automatic, Method::lu, Method::ldlt}) {
      const auto found = Solver<double>(to_csr<double>(a), {.device = device(), .method = method}).slogdet();
      EXPECT_EQ(found.sign, -1) << barrier;
      EXPECT_NEAR(found.log_modulus, std::log(delta * m * sum), 1e-8) << barrier << ' ' << name(method);
    }
  }
}

TEST_P(Indefinite, SolvesAsAccuratelyAsLuAndHasItsDeterminant) {
  in_double_precisions([&]<class T> {
    for (const auto& [n, chance] :
         {std::pair<Index, double>{1, 1}, {2, 1}, {7, 0.5}, {131, 1}, {300, 0.01}}) {
      for (const int form : {0, 1, 2, 3}) {
        const auto a = saddle_point<T>(n, chance, form < 2);
        const auto b = uniform<T>(n, 3, 3);
        const auto expected = Solver<T>(a, {.device = Device::cpu(), .method = Method::lu}).slogdet();
        auto solver = solver_of(a, form % 2 == 1, Precision::mixed);
        SCOPED_TRACE(::testing::Message() << "order " << n << ", form " << form);
        for (const Op op : {Op::none, Op::transpose, Op::adjoint}) {
          const Matrix<T> x(n, 3);
          const Report report = solver.solve(b, x, op);
          ASSERT_TRUE(report.solved()) << report.reason;
          EXPECT_EQ(report.method, Method::ldlt);
          EXPECT_EQ(report.factor_precision, FactorPrecision::single_precision) << report.fallback;
          EXPECT_EQ(report.gmres_iterations, 0);
          EXPECT_LE(measure_errors<T>(a, x, b, op).backward, 18 * unit_roundoff<T>);
        }
        const auto found = solver.slogdet();
        EXPECT_NEAR(found.log_modulus, expected.log_modulus, 1e-9);
        EXPECT_LT(std::abs(found.sign - expected.sign), 1e-9);
      }
    }
  });
}

TEST_P(Indefinite, ADenseMatrixGetsLdltByDefaultOnlyWhereThatIsFaster) {
  using Z = std::complex<double>;
  const bool is_faster = !device().is_gpu() && detail::thread_count() <= detail::dense_ldlt_most_threads;
  const Index n = GetParam() == DeviceKind::simulated ? 20 : detail::dense_ldlt_from_order;
  const auto b = uniform<Z>(n, 1);
  for (const bool is_hermitian : {true, false}) {
    const auto a = saddle_point<Z>(n, 1, is_hermitian);
    const auto [x, report] = solve(a, b, {.device = device()});
    EXPECT_EQ(report.method, is_faster ? Method::ldlt : Method::lu);
    EXPECT_LE(measure_errors<Z>(a, x, b).backward, 18 * unit_roundoff<Z>);
  }
  EXPECT_EQ(solve(uniform<Z>(n, n), b, {.device = device()}).report.method, Method::lu);
}

TEST_P(Indefinite, AnInertiaThatIsCertainIsRight) {
  const char* wanted = std::getenv("FELSIC_TEST_CASES");
  const int cases = wanted != nullptr ? std::stoi(wanted) : GetParam() == DeviceKind::cpu ? 1000 : 40;
  int regular = 0;
  int certain = 0;
  for (int seed = 0; seed < cases; ++seed) {
    const Congruent known(seed);
    const Inertia found =
        solver_of(known.a, seed % 2 == 1, seed % 4 < 2 ? Precision::mixed : Precision::automatic,
                  seed % 8 < 4 ? Method::ldlt : Method::automatic)
            .inertia();
    ASSERT_EQ(found.positive + found.negative + found.zero, known.a.rows()) << seed;
    regular += known.inertia.zero == 0 ? 1 : 0;
    if (!found.certain) continue;
    ++certain;
    EXPECT_EQ(std::tie(found.positive, found.negative, found.zero),
              std::tie(known.inertia.positive, known.inertia.negative, known.inertia.zero))
        << seed;
  }
  EXPECT_GT(certain, 0.7 * regular) << "the others are singular to working precision";
}

TEST_P(Indefinite, ARepeatedConstraintIsAnUncertainZero) {
  const auto a = Matrix<double>::from_rows({{2, 0, 1, 0.1}, {0, 3, 3, 0.3}, {1, 3, 0, 0}, {0.1, 0.3, 0, 0}});
  for (const bool is_sparse : {false, true}) {
    const Inertia found = solver_of(a, is_sparse).inertia();
    EXPECT_EQ(std::tie(found.positive, found.negative, found.zero, found.certain),
              std::tuple(2, 1, 1, false));
  }
}

TEST_P(Indefinite, ANullSpaceLeavesAnUncertainInertia) {
  const auto a = Matrix<double>::from_rows({{2, 1, -1}, {1, 0, 0}, {-1, 0, 0}});
  const Vector<double> null_vector{0, 1, 1};
  const Options options{.device = device(), .null_space = View<const double>(null_vector)};
  for (const bool is_sparse : {false, true}) {
    const Inertia found =
        (is_sparse ? Solver<double>(to_csr<double>(a), options) : Solver<double>(a, options)).inertia();
    EXPECT_EQ(std::tie(found.positive, found.negative, found.zero, found.certain),
              std::tuple(1, 1, 1, false));
  }
}

TEST_P(Indefinite, RefactoringFollowsTheSignsAndThePattern) {
  auto solver = solver_of(Matrix<double>::from_rows({{1, 0, 2}, {0, 1, 0}, {2, 0, 5}}), true);
  EXPECT_EQ(solver.inertia().negative, 0);
  solver.refactor(to_csr<double>(Matrix<double>::from_rows({{1, 0, 2}, {0, -1, 0}, {2, 0, 3}})));
  EXPECT_EQ(solver.inertia().negative, 2);
  EXPECT_EQ(solver.factor_report().reanalysis, "");
  solver.refactor(to_csr<double>(Matrix<double>::from_rows({{0, 1, 0}, {1, 0, 0}, {0, 0, 3}})));
  EXPECT_EQ(solver.inertia().negative, 1);
  EXPECT_EQ(solver.factor_report().reanalysis, "the entry in row 2, column 1 is new");
}

TEST_P(Indefinite, WhatHasNoInertiaIsRefused) {
  using Z = std::complex<double>;
  constexpr auto refused = ErrorCode::invalid_argument;
  for (const bool is_sparse : {false, true}) {
    EXPECT_TRUE(throws(refused, "mirror image", [&] { solver_of(uniform<double>(4, 4), is_sparse); }));
    EXPECT_TRUE(throws(refused, "neither", [&] { solver_of(uniform<Z>(4, 4), is_sparse); }));
    EXPECT_TRUE(throws(refused, "complex symmetric",
                       [&] { solver_of(saddle_point<Z>(4, 1, false), is_sparse).inertia(); }));
  }
  EXPECT_TRUE(throws(refused, "ldlt", [&] {
    Solver<double>(saddle_point<double>(4, 1, true), {.device = device(), .method = Method::lu}).inertia();
  }));
  EXPECT_TRUE(throws(refused, "mirror image",
                     [&] { Solver<double>(uniform<double>(4, 4), {.device = device()}).inertia(); }));
}

TEST_P(Indefinite, TheDefaultMethodTurnsToLdltForAnInertia) {
  const Options options{.device = device()};
  const std::array<std::pair<Matrix<double>, Inertia>, 4> cases{
      {{Matrix<double>::from_rows({{2, 1}, {1, 2}}), Inertia{2, 0, 0, true}},
       {Matrix<double>::from_rows({{0, 1}, {1, 0}}), Inertia{1, 1, 0, true}},
       {Matrix<double>::from_rows({{1, 2}, {2, 1}}), Inertia{1, 1, 0, true}},
       {Matrix<double>::from_rows({{1, 1}, {1, 1}}), Inertia{1, 0, 1, false}}}};
  for (const auto& [a, expected] : cases) {
    for (const bool is_sparse : {false, true}) {
      auto solver = is_sparse ? Solver<double>(to_csr<double>(a), options) : Solver<double>(a, options);
      const Inertia found = solver.inertia();
      EXPECT_EQ(std::tie(found.positive, found.negative, found.zero, found.certain),
                std::tie(expected.positive, expected.negative, expected.zero, expected.certain));
    }
  }
  Solver<double> solver(cases[1].first, options);
  EXPECT_EQ(solver.factor_report().method, Method::lu);
  (void)solver.inertia();
  solver.refactor(View<const double>(cases[2].first));
  EXPECT_EQ(solver.factor_report().method, Method::ldlt) << "the next inertia needs no second factorization";
}

}  // namespace
}  // namespace felsic::test
