// New values for an analysed matrix, as in a Newton loop.
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

Entries with_entry(Entries a, Entry entry) {
  a.list.push_back(entry);
  return a;
}

class Refactor : public DeviceTest {
 protected:
  Solver<double> solver_for(const Entries& a, Ordering ordering = Ordering::amd) {
    return Solver<double>(as_csr<double>(a, device()), ordered_by(ordering, mixed_on(device())));
  }

  /// Returns why it analysed again.
  std::string expect_refactored(Solver<double>& solver, const Entries& a, Method method) {
    Report report;
    for (const Device home : {Device::cpu(), device()}) {
      solver.refactor(as_csr<double>(a, home));
      const Report latest = expect_answers(solver, a, Op::transpose);
      EXPECT_TRUE(has_sound_factors(latest, method, Precision::mixed));
      if (report.history.empty())
        report = latest;
      else
        EXPECT_EQ(latest.reanalysis, "") << "for the same values again";
    }
    return report.reanalysis;
  }
};
FELSIC_ON_EVERY_DEVICE(Refactor);

TEST_P(Refactor, KeepsTheAnalysisForNewValuesOfAnySize) {
  for (const Ordering ordering : with_and_without_fronts) {
    for (const double drift : {0, 1}) {
      Solver<double> solver = solver_for(on_grid({.drift = drift}), ordering);
      for (const double factor : {1.0, 3.0, 1e-100, 1e200}) {
        EXPECT_EQ(expect_refactored(solver, times(factor, on_grid({.drift = 2 * drift, .shift = 0.3})),
                                    drift == 0 ? Method::cholesky : Method::lu),
                  "");
      }
    }
  }
}

TEST_P(Refactor, TakesNewComplexValues) {
  for (const Ordering ordering : with_and_without_fronts) {
    using T = std::complex<double>;
    Solver<T> solver(as_csr<T>(on_grid({.drift = 1}), device()), ordered_by(ordering, mixed_on(device())));
    Entries a = on_grid({.drift = 2});
    for (Entry& entry : a.list) entry.value *= T(1, entry.row % 3);
    solver.refactor(as_csr<T>(a, device()));
    const Report report = expect_answers(solver, a);
    EXPECT_TRUE(has_sound_factors(report, Method::lu, Precision::mixed));
    EXPECT_EQ(report.reanalysis, "");
  }
}

TEST_P(Refactor, KeepsExplicitZerosAndTakesASubsetOfThePattern) {
  for (const Ordering ordering : with_and_without_fronts) {
    const Entries a = on_grid({.drift = 1});
    Solver<double> solver = solver_for(with_entry(a, {3, 200, 0}), ordering);
    EXPECT_EQ(expect_refactored(solver, a, Method::lu), "");
    EXPECT_EQ(expect_refactored(solver, with_entry(a, {3, 200, 0.5}), Method::lu), "");
    EXPECT_EQ(expect_refactored(solver, diagonal(std::vector(a.rows, 3.0)), Method::cholesky), "");
  }
}

TEST_P(Refactor, AnalysesAgainForANewEntryAndSaysSo) {
  for (const Ordering ordering : with_and_without_fronts) {
    const Entries a = on_grid();
    Solver<double> solver = solver_for(a, ordering);
    EXPECT_EQ(expect_refactored(solver, with_entry(a, {3, 200, 0.5}), Method::lu),
              "the entry in row 4, column 201 is new");
  }
}

TEST_P(Refactor, GoesFromCholeskyToLuInTheSameTree) {
  for (const Ordering ordering : with_and_without_fronts) {
    Solver<double> solver = solver_for(on_grid(), ordering);
    EXPECT_EQ(expect_refactored(solver, on_grid({.drift = 1}), Method::lu), "");
  }
}

TEST_P(Refactor, RenewsAMatchingWhosePivotsHaveVanished) {
  for (const Ordering ordering : with_and_without_fronts) {
    Entries a = on_grid({.points = {12, 10, 1}, .drift = 1});
    Solver<double> solver = solver_for(a, ordering);
    for (Entry& entry : a.list)
      entry.value = entry.column == (entry.row ^ 1) ? 5.1 : entry.column == entry.row ? 0 : 0.7;
    EXPECT_EQ(expect_refactored(solver, a, Method::lu), "the new values need other pivots");
  }
}

/// [H + D Bᵀ; B 0], where the barrier terms in D grow or shrink by `factor` and H is small.
Entries barrier_system(double factor) {
  const Entries grid = on_grid({.points = {12, 10, 1}});
  Entries a = saddle_point(times(0x1p-20, grid));
  for (int i = 0; i < grid.rows; ++i) a.list.push_back({i, i, i % 5 < 2 ? 1 / factor : factor});
  return a;
}

TEST_P(Refactor, KeepsTheAnalysisThroughAnInteriorPointMethod) {
  for (const Ordering ordering : with_and_without_fronts) {
    Solver<double> solver(as_csr<double>(barrier_system(1), device()),
                          ordered_by(ordering, {.device = device()}));
    for (int step = 1; step <= 10; ++step) {
      const double factor = std::pow(7, step);
      solver.refactor(as_csr<double>(barrier_system(factor), device()));
      EXPECT_EQ(expect_answers(solver, barrier_system(factor)).reanalysis, "") << factor;
    }
  }
}

TEST_P(Refactor, GivesApplyFreshPivotsIfTheOldOnesAreUnstable) {
  Entries a = on_grid({.points = {12, 10, 1}, .drift = 1});
  Solver<double> solver(as_csr<double>(a, device()),
                        in_fronts({.device = device(), .precision = Precision::double_precision}));
  for (Entry& entry : a.list)
    entry.value = entry.column == (entry.row ^ 1) ? 5.1 : entry.column == entry.row ? 1e-5 : 0.7;
  solver.refactor(as_csr<double>(a, device()));
  const auto b = uniform<double>(a.rows, 1);
  const Vector<double> x(a.rows);
  solver.apply(b, x);
  EXPECT_LT(true_residual<double>(a, x, b), 1e-13);
}

TEST_P(Refactor, RenewsAStaleMatchingBeforeItFallsBack) {
  // Elimination along the diagonal grows by 3 a step, and a new matching takes the band below it.
  const auto cycle = [](double below) {
    Entries a{.rows = 500, .columns = 500, .list = {}};
    for (int i = 0; i < a.rows; ++i)
      a.list.insert(a.list.end(), {{i, i, 1.1}, {i, (i + a.rows - 1) % a.rows, below}});
    return a;
  };
  Solver<double> solver = solver_for(cycle(0.3));
  solver.refactor(as_csr<double>(cycle(3.3), device()));
  const Report report = expect_answers(solver, cycle(3.3));
  EXPECT_TRUE(took_fast_path(report));
  EXPECT_EQ(report.reanalysis, "refinement stalled with the earlier matching");
}

TEST_P(Refactor, WorksAfterEachKindOfFailure) {
  for (const Ordering ordering : with_and_without_fronts) {
    const Entries a = on_grid({.points = {6, 5, 1}});
    const auto b = uniform<double>(a.rows, 1);
    const Vector<double> x(a.rows);
    for (const Method method : {Method::lu, Method::cholesky}) {
      Solver<double> solver(as_csr<double>(times(0, a), device()),
                            ordered_by(ordering, mixed_on(device(), method)));
      EXPECT_FALSE(solver.solve(b, x).solved());
      expect_refactored(solver, a, method);

      solver.refactor(as_csr<double>(
          method == Method::lu ? times(0, a) : on_grid({.points = {6, 5, 1}, .shift = -2}), device()));
      EXPECT_FALSE(solver.solve(b, x).solved());
      EXPECT_EQ(expect_refactored(solver, a, method), "");

      EXPECT_TRUE(throws(ErrorCode::invalid_argument, "NaN",
                         [&] { solver.refactor(as_csr<double>(with_entry(a, {2, 2, NAN}), device())); }));
      EXPECT_TRUE(throws(ErrorCode::invalid_argument, "no matrix", [&] { (void)solver.solve(b, x); }));
      EXPECT_EQ(expect_refactored(solver, a, method), "");
    }
  }
}

TEST_P(Refactor, ReturnsToItsOwnFactorsAfterTheLastResort) {
  Entries a = shooting(400);
  Solver<double> solver = solver_for(a);
  EXPECT_NE(expect_answers(solver, a).engine, "felsic");
  for (Entry& entry : a.list) entry.value *= entry.row == entry.column ? 3 : 1;
  EXPECT_EQ(expect_refactored(solver, a, Method::lu), "");
}

TEST_P(Refactor, NeitherWritesToBorrowedValuesNorReadsThemAfterwards) {
  const Entries a = on_grid({.drift = 1});
  const Csr<double> owner = as_csr<double>(a, device());
  const Matrix<double> values = owner.values().to(device());
  const Csr<double> lent(a.rows, a.rows, owner.offsets(), owner.indices(), View<const double>(values));
  Solver<double> solver(lent, mixed_on(device()), Hold::borrow);
  EXPECT_TRUE(expect_answers(solver, a).solved());
  const Matrix<double> other = uniform<double>(values.rows(), 1);
  copy<double>(Queue(device()), other, values);
  EXPECT_EQ(expect_refactored(solver, times(3, a), Method::lu), "");
  EXPECT_TRUE(same_bits<double>(values.to(Device::cpu()), other));
}

TEST_P(Refactor, RefusesAnotherSizeOrStorage) {
  const Entries a = diagonal({1.1, 2.3});
  Solver<double> sparse = solver_for(a);
  Solver<double> dense(as_dense<double>(a));
  constexpr ErrorCode misuse = ErrorCode::invalid_argument;
  EXPECT_TRUE(
      throws(misuse, "must be 2 x 2", [&] { sparse.refactor(as_csr<double>(diagonal({1}), device())); }));
  EXPECT_TRUE(throws(misuse, "A is dense", [&] { sparse.refactor(as_dense<double>(a)); }));
  EXPECT_TRUE(throws(misuse, "A is sparse", [&] { dense.refactor(as_csr<double>(a, Device::cpu())); }));
  EXPECT_TRUE(expect_answers(sparse, a).solved());
}

}  // namespace
}  // namespace felsic::test
