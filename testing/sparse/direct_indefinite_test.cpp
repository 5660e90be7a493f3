// Sparse LDLᵀ as `auto` chooses it: static pivots in fronts, the quasi-definite way, and what follows them.
#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/pairs.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Z = std::complex<double>;

/// The lower triangle and its mirror image.
Entries mirrored(const Entries& a, bool is_hermitian) {
  Entries result{a.rows, a.columns, {}};
  for (const auto& [i, j, value] : a.list) {
    if (i == j) result.list.push_back({i, i, is_hermitian ? value.real() : value});
    if (i > j)
      result.list.insert(result.list.end(), {{i, j, value}, {j, i, is_hermitian ? std::conj(value) : value}});
  }
  return result;
}

/// With -`delta` in the zero block of a saddle point whose first rows are `unknowns`.
Entries regularized(Entries a, int unknowns, double delta) {
  for (int i = unknowns; i < a.rows; ++i) a.list.push_back({i, i, -delta});
  return a;
}

class DirectIndefinite : public DeviceTest {
 protected:
  template <class T = double>
  Solver<T> solver_of(const Entries& a, Options options = {}) {
    options.device = device();
    return Solver<T>(as_csr<T>(a, device()), options);
  }
  /// So large that it has fronts of every kind, with several panels and several blocks of them.
  [[nodiscard]] int large() const { return GetParam() == DeviceKind::gpu ? 1200 : 200; }
};
FELSIC_ON_EVERY_DEVICE(DirectIndefinite);

// Random values need swaps and pairs everywhere. The factors' own answer is judged, since refinement would
// hide a fault in them.
TEST_P(DirectIndefinite, FrontsOfEverySizeAreFactoredSoundly) {
  const std::array patterns{on_grid({.points = {9, 8, 4}}), cliques(5, 21, 30, false),
                            cliques(3, 70, 37, false), cliques(2, large() * 2 / 3 + 1, large(), false)};
  in_double_precisions([&]<class T> {
    for (const Entries& pattern : patterns) {
      for (const bool is_hermitian : {true, false}) {
        if (!is_hermitian && std::floating_point<T>) continue;
        const Entries a = mirrored(with_random_values(pattern), is_hermitian);
        const Csr<T> sparse = as_csr<T>(a, device());
        const auto b = uniform<T>(a.rows, 3);
        const auto expected = Solver<T>(as_dense<T>(a), {.device = device(), .method = Method::lu}).slogdet();
        for (const Precision precision : both_precisions) {
          SCOPED_TRACE(::testing::Message() << "order " << a.rows << ", Hermitian " << is_hermitian);
          Solver<T> solver(sparse, in_fronts({.device = device(), .precision = precision}));
          const Matrix<T> x(a.rows, 3);
          solver.apply(b, x);
          EXPECT_LT(true_residual<T>(a, x, b), precision == Precision::mixed ? 0.3 : 1e-8);
          if (precision == Precision::mixed) continue;
          for (const Op op : all_ops) {
            const Report report = expect_answers(solver, a, op, 2);
            EXPECT_EQ(std::tuple(report.method, report.remedy, report.gmres_iterations),
                      std::tuple(Method::ldlt, "", 0));
          }
          const auto found = solver.slogdet();
          EXPECT_NEAR(found.log_modulus, expected.log_modulus, 1e-7);
          EXPECT_LT(std::abs(found.sign - expected.sign), 1e-7);
        }
      }
    }
  });
}

TEST_P(DirectIndefinite, ASaddlePointNeedsNoRegularizationAndHalfOfLusEntries) {
  const Entries h = on_grid({.points = {9, 8, 7}});
  const Entries a = permuted(saddle_point(h));
  in_double_precisions([&]<class T> {
    for (const Precision precision : both_precisions) {
      auto solver = solver_of<T>(a, {.precision = precision});
      const Report report = expect_answers(solver, a, Op::transpose, 5);
      EXPECT_TRUE(has_sound_factors(report, Method::ldlt, precision));
      EXPECT_EQ(report.remedy, "");
      auto by_lu = solver_of<T>(a, {.method = Method::lu});
      EXPECT_LT(report.factor_entries.value_or(0), 0.6 * by_lu.factor_report().factor_entries.value_or(0));
      const Inertia found = solver.inertia();
      EXPECT_EQ(std::tie(found.positive, found.negative, found.certain),
                std::tuple(h.rows, a.rows - h.rows, true));
    }
  });
}

TEST_P(DirectIndefinite, EveryOrderingKeepsThePairsTogether) {
  const Entries a = saddle_point(on_grid({.points = {13, 11, 1}}));
  std::vector<Index> constraints_first(a.rows);
  for (int k = 0; k < a.rows; ++k) constraints_first[k] = a.rows - 1 - k;
  for (const OrderingChoice& ordering :
       {OrderingChoice(Ordering::natural), OrderingChoice(Ordering::dissection),
        OrderingChoice(constraints_first)}) {
    auto solver = solver_of(a, {.ordering = ordering});
    const Report report = expect_answers(solver, a);
    EXPECT_TRUE(has_sound_factors(report, Method::ldlt, Precision::double_precision));
    EXPECT_EQ(report.remedy, "");
  }
}

TEST_P(DirectIndefinite, AQuasiDefiniteMatrixFillsInNoMoreThanADefiniteOne) {
  for (const Grid& grid : {Grid{.points = {13, 11, 1}}, Grid{.points = {9, 8, 7}}}) {
    const Entries h = on_grid(grid);
    const Entries a = regularized(saddle_point(h), h.rows, 1e-8);
    auto solver = solver_of<Z>(a);
    const Report report = expect_answers(solver, a);
    EXPECT_EQ(std::tie(report.method, report.fallback), std::tuple(Method::ldlt, ""));
    auto definite = solver_of<Z>(regularized(saddle_point(h), h.rows, -1e3));
    EXPECT_EQ(report.factor_entries, definite.factor_report().factor_entries);

    const Entries next = times(1e5, regularized(saddle_point(h), h.rows, 1e-3));
    solver.refactor(as_csr<Z>(next, device()));
    EXPECT_EQ(expect_answers(solver, next).reanalysis, "");
    const Inertia found = solver.inertia();
    EXPECT_EQ(std::tie(found.positive, found.negative, found.certain),
              std::tuple(h.rows, a.rows - h.rows, true));
  }
}

TEST_P(DirectIndefinite, AMatrixThatOnlyLooksQuasiDefiniteIsSolvedAndCountedRightly) {
  const Entries h = on_grid({.points = {13, 11, 1}, .shift = -1.5});
  const Entries a = regularized(saddle_point(h), h.rows, 1e-6);
  const Inertia expected = Solver<double>(as_dense<double>(a), {.device = Device::cpu()}).inertia();
  ASSERT_TRUE(expected.certain && expected.positive < h.rows);
  for (const Method method : {Method::automatic, Method::ldlt}) {
    auto solver = solver_of(a, {.method = method});
    (void)expect_answers(solver, a);
    const Inertia found = solver.inertia();
    EXPECT_EQ(std::tie(found.positive, found.certain), std::tuple(expected.positive, true));
  }
}

// In the natural order the first clique's block is singular, and the rest of its columns are not.
TEST_P(DirectIndefinite, APivotThatCancelsIsPerturbedAndForAnInertiaDelayed) {
  Entries a = cliques(2, 70, 70, false);
  for (auto& [i, j, value] : a.list) {
    if (i < 70 && j < 70) value = i < 2 && j < 2 ? 1 : i == j ? -30 : 0;
  }
  const Inertia expected = Solver<double>(as_dense<double>(a), {.device = Device::cpu()}).inertia();
  auto solver = solver_of(a, {.ordering = Ordering::natural});
  const Report report = expect_answers(solver, a);
  EXPECT_EQ(std::tie(report.method, report.remedy), std::tuple(Method::ldlt, "raised 1 tiny pivot"));
  const Inertia found = solver.inertia();
  EXPECT_EQ(std::tie(found.positive, found.certain), std::tuple(expected.positive, true));
  EXPECT_EQ(expect_answers(solver, a).remedy.find("delayed") != std::string::npos, device().is_gpu());
}

// Without its regularization, the matrix needs the pairs that the first one did without.
TEST_P(DirectIndefinite, ApplyReplacesFactorsThatStaticPivotsHaveSpoilt) {
  const Entries h = on_grid({.points = {9, 8, 7}});
  auto solver = solver_of(regularized(saddle_point(h), h.rows, 1e-6), in_fronts({}));
  const Entries a = regularized(saddle_point(h), h.rows, 1e-30);
  solver.refactor(as_csr<double>(a, device()));
  const auto b = uniform<double>(a.rows, 1);
  const Matrix<double> x(a.rows, 1);
  solver.apply(b, x);
  EXPECT_LT(true_residual<double>(a, x, b), 1e-5);

  // LU's factors of this matrix grow exponentially.
  const Entries growing = shooting(160);
  const auto c = uniform<double>(growing.rows, 1);
  const Matrix<double> y(growing.rows, 1);
  solver_of(growing, in_fronts({})).apply(c, y);
  EXPECT_LT(true_residual<double>(growing, y, c), 1e-5);
}

TEST_P(DirectIndefinite, RefactoringFollowsTheSymmetry) {
  const Entries waves = on_grid({.points = {9, 8, 4}, .shift = -3});
  auto solver = solver_of<Z>(waves, in_fronts({}));
  const std::array<std::pair<Entries, Method>, 4> sequence{
      {{waves, Method::ldlt},
       {mirrored(waves, false), Method::ldlt},
       {mirrored(waves, true), Method::ldlt},
       {on_grid({.points = {9, 8, 4}, .drift = 1}), Method::lu}}};
  for (const auto& [a, method] : sequence) {
    solver.refactor(as_csr<Z>(a, device()));
    const Report report = expect_answers(solver, a, Op::transpose);
    EXPECT_TRUE(has_sound_factors(report, method, Precision::double_precision));
    EXPECT_EQ(report.reanalysis, "");
  }
}

TEST_P(DirectIndefinite, BitsRepeat) {
  const Entries a = mirrored(with_random_values(cliques(3, 70, large(), false)), true);
  const auto b = uniform<double>(a.rows, 1);
  const std::array x{Matrix<double>(a.rows, 1), Matrix<double>(a.rows, 1)};
  for (const Matrix<double>& each : x) solver_of(a, {.precision = Precision::mixed}).apply(b, each);
  EXPECT_TRUE(same_bits<double>(x[0], x[1]));
}

TEST(Pairs, AnOddCycleLeavesARowWithADiagonalEntryAlone) {
  Entries a{7, 7, {{1, 1, 1}, {5, 5, 1}}};
  for (int i = 0; i < 5; ++i) a.list.insert(a.list.end(), {{i, (i + 1) % 5, 1}, {(i + 1) % 5, i, 1}});
  const Csr<double> sparse = as_csr<double>(a, Device::cpu());
  // The last two rows are matched, as in a structurally singular matrix, though they share no entry.
  EXPECT_EQ(detail::partners_from(detail::rows_of(sparse), std::vector{1, 2, 3, 4, 0, 6, 5}),
            (std::vector{4, 1, 3, 2, 0, 5, 6}));
}

}  // namespace
}  // namespace felsic::test
