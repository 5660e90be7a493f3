// Bands, triangles, reducible matrices and those with little fill, which need no fronts or only some.
#include "core/text.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/block_triangular.hpp"
#include "sparse/strategy/strategy.hpp"
#include "testing/sparse/direct_checks.hpp"
#include "testing/support/assertions.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using detail::AssemblyTree;
using detail::BlockStages;
using detail::NarrowBand;
using detail::SimplicialOrder;

Entries turned(Entries a, Op op = Op::transpose) {
  if (op == Op::none) return a;
  for (Entry& entry : a.list)
    entry = {entry.column, entry.row, op == Op::adjoint ? std::conj(entry.value) : entry.value};
  return a;
}

/// A cube whose fronts are large enough to pay.
Entries heavy_mesh() { return on_grid({.points = {11, 11, 11}, .drift = 1, .shift = 0.5}); }

/// Every seventh unknown is fixed by a row of the identity, and stays in the other rows.
Entries with_dirichlet_rows(Entries a) {
  std::erase_if(a.list, [](const Entry& entry) { return entry.row % 7 == 0 && entry.column != entry.row; });
  return a;
}

/// `count` blocks of order 3, coupled one way.
Entries small_blocks(int count) { return block_triangle(std::vector(count, banded(3, 2, 2))); }

detail::Strategy strategy_for(const Entries& a, detail::StrategyGoal goal = {},
                              Ordering ordering = Ordering::automatic) {
  return detail::choose_strategy(detail::rows_of(as_csr<double>(a, Device::cpu())),
                                 detail::identity_order(a.rows), ordering, goal);
}

TEST(BlockTriangularForm, HasTheClassesOfMutualDependenceInOrder) {
  constexpr int n = 40;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto chance = uniform<double>(n, n, seed);
    Entries a = diagonal(std::vector(n, 1.0));
    const Matrix<int> reaches(n, n);
    for (int k = 0; k < n * n; ++k) {
      if (std::abs(chance[k]) < 0.01 * static_cast<double>(1 + seed % 10))
        a.list.push_back({k % n, k / n, 1});
    }
    for (const Entry& entry : a.list) reaches(entry.row, entry.column) = 1;
    for (int via = 0; via < n; ++via) {
      for (int k = 0; k < n * n; ++k) reaches[k] |= reaches(k % n, via) & reaches(via, k / n);
    }
    const auto matrix = as_csr<double>(a, Device::cpu());
    const auto form = detail::block_triangular_form(detail::rows_of(matrix), detail::identity_order(n));
    bool is_coupled = false;
    for (int k = 0; k < n * n; ++k) {
      const int own = form.block_of_column[k % n];
      const int other = form.block_of_column[k / n];
      ASSERT_EQ(own == other, reaches[k] != 0 && reaches(k / n, k % n) != 0) << seed;
      ASSERT_TRUE(reaches[k] == 0 || other <= own) << seed;
      is_coupled |= reaches[k] != 0 && other != own;
    }
    EXPECT_TRUE(!is_coupled || detail::may_be_reducible(detail::rows_of(matrix), detail::identity_order(n)));
  }
}

TEST(BlockTriangularForm, IsNotSoughtWhereQuickTestsRuleItOut) {
  const auto may_be_reducible = [](const Entries& a) {
    return detail::may_be_reducible(detail::rows_of(as_csr<double>(a, Device::cpu())),
                                    detail::identity_order(a.rows));
  };
  Entries mesh = on_grid();
  EXPECT_FALSE(may_be_reducible(permuted(mesh)));
  mesh.list.push_back({100, 3, 1});
  EXPECT_FALSE(may_be_reducible(mesh));
  EXPECT_TRUE(may_be_reducible(with_dirichlet_rows(mesh)));
  // One entry is all that couples the two.
  Entries two = block_diagonal(400, 200);
  two.list.push_back({399, 0, 1});
  EXPECT_TRUE(may_be_reducible(two));
}

TEST(Strategy, FollowsTheStructureAndTheDevice) {
  const auto index_of = []<class Kind>(Kind kind) { return detail::Strategy(std::move(kind)).index(); };
  const std::size_t band = index_of(NarrowBand{});
  const std::size_t rows = index_of(SimplicialOrder{});
  const std::size_t fronts = index_of(AssemblyTree{});
  const std::size_t stages = index_of(BlockStages{});
  const struct {
    const char* name;
    Entries a;
    std::size_t on_cpu;
    std::size_t on_gpu;
  } table[] = {
      {"diagonal", banded(50, 0, 0), band, fronts},
      {"lower bidiagonal", banded(50, 1, 0), band, fronts},
      {"upper bidiagonal", banded(50, 0, 1), rows, fronts},
      {"the widest band", banded(200, 32, 32), band, fronts},
      {"a wider one", banded(200, 33, 1), rows, fronts},
      {"a band half full", on_grid({.points = {4, 50, 1}}), band, fronts},
      {"an emptier one", on_grid({.points = {5, 50, 1}}), rows, fronts},
      {"39 flops an entry", block_diagonal(58, 58), rows, fronts},
      {"41 flops an entry", block_diagonal(61, 61), fronts, fronts},
      {"uncoupled meshes", block_diagonal(400, 200), fronts, fronts},
      {"a triangle", triangle(300), rows, rows},
      {"a few small blocks", small_blocks(666), rows, fronts},
      {"many small blocks", small_blocks(667), rows, rows},
      {"the largest small block", block_triangle({triangle(2000), block_diagonal(127, 127)}), rows, rows},
      {"the least large block", block_triangle({triangle(2000), block_diagonal(128, 128)}), stages, stages},
      {"a large block with little fill", block_triangle({triangle(2000), on_grid()}), rows, stages},
  };
  for (const auto& [name, a, on_cpu, on_gpu] : table) {
    EXPECT_EQ(strategy_for(a).index(), on_cpu) << name;
    EXPECT_EQ(strategy_for(a, {.prefers_fronts = true}).index(), on_gpu) << name;
    EXPECT_EQ(strategy_for(a, {}, Ordering::amd).index(), fronts) << name;
  }
}

TEST(Strategy, LargeBlocksThatDoNotDependOnEachOtherShareAStage) {
  const auto stages = std::get<BlockStages>(strategy_for(with_dirichlet_rows(block_diagonal(800, 200))));
  ASSERT_EQ(stages.stages.size(), 2U);
  EXPECT_TRUE(std::holds_alternative<AssemblyTree>(stages.stages[1].strategy));
}

class Structured : public DeviceTest {
 protected:
  /// For matrices too large for a dense judge.
  template <DoubleScalar T>
  static Report expect_residuals(Solver<T>& solver, const Entries& a, Op op, Index columns = 1) {
    const auto b = uniform<T>(a.rows, columns);
    const Matrix<T> x(a.rows, columns);
    const Report report = solver.solve(b, x, op);
    EXPECT_TRUE(report.solved()) << report.reason;
    EXPECT_LE(true_residual<T>(turned(a, op), x, b), 1e-13) << "order " << a.rows;
    return report;
  }

  /// In four precisions, by each op, and with new values. Returns the last report.
  Report expect_sound(const Entries& a, Method method = Method::lu) {
    Report report;
    in_double_precisions([&]<class T> {
      for (const Precision precision : both_precisions) {
        Solver<T> solver(as_csr<T>(a, device()), {.device = device(), .precision = precision});
        for (const auto& [op, columns] : {std::pair{Op::none, 1}, {Op::transpose, 2}, {Op::adjoint, 6}})
          EXPECT_TRUE(has_sound_factors(expect_residuals(solver, a, op, columns), method, precision));
        const Entries next = times(1.7, a);
        solver.refactor(as_csr<T>(next, device()));
        for (const Op op : {Op::transpose, Op::none}) {
          report = expect_residuals(solver, next, op);
          EXPECT_TRUE(has_sound_factors(report, method, precision));
          EXPECT_EQ(report.reanalysis, "");
        }
      }
    });
    return report;
  }

  Index entries_of(const Entries& a) { return expect_sound(a).factor_entries.value_or(-1); }
};
FELSIC_ON_EVERY_DEVICE(Structured);

TEST_P(Structured, ATriangleIsItsOwnFactorHoweverItIsPermuted) {
  for (const Entries& a : {triangle(700), turned(triangle(700)), shuffled(triangle(700))}) {
    const Report report = expect_sound(a);
    EXPECT_EQ(report.factor_entries, as_csr<double>(a, Device::cpu()).entries());
    EXPECT_EQ(report.ordering, "btf");
    EXPECT_EQ(report.remedy, "");
  }
}

TEST_P(Structured, ANamedOrderingIsObeyed) {
  const Entries a = triangle(700);
  Solver<double> solver(as_csr<double>(a, device()), in_fronts({.device = device()}));
  const Report report = expect_residuals(solver, a, Op::none);
  EXPECT_EQ(report.ordering, "amd");
  EXPECT_GT(report.factor_entries, 10 * std::ssize(a.list));
}

TEST_P(Structured, ABandStaysInItsBandOnTheCpu) {
  for (const auto& [lower, upper] : {std::pair{0, 0}, {1, 0}, {1, 1}, {2, 5}, {7, 1}}) {
    const Report report = expect_sound(times(-1, banded(200, lower, upper)),
                                       lower + upper == 0 ? method_for_little_fill(device()) : Method::lu);
    if (device().is_gpu()) continue;
    EXPECT_EQ(report.ordering, "natural");
    EXPECT_EQ(report.factor_entries, 200 * (lower + 2 * upper + 1));
  }
  const Report definite = expect_sound(on_grid({.points = {200, 1, 1}, .shift = 1}), Method::cholesky);
  EXPECT_TRUE(device().is_gpu() || definite.factor_entries == 399);
}

TEST_P(Structured, ABandMayNeedAnExchangeAtAnyStep) {
  for (const auto& [lower, upper] : {std::pair{1, 1}, {3, 3}}) {
    Entries a = banded(100, lower, upper);
    for (Entry& entry : a.list) entry.value *= entry.row == entry.column ? 0 : 1;
    for (int i = 0; i < a.rows; ++i) a.list.push_back({i, i ^ 1, 9});
    (void)expect_sound(a);
  }
}

TEST_P(Structured, CholeskyRefusesAnIndefiniteBandAndAnotherMethodTakesOver) {
  const Entries a = on_grid({.points = {200, 1, 1}, .shift = -0.3});
  const auto b = uniform<double>(a.rows, 1);
  for (const Precision precision : both_precisions) {
    Options options{.device = device(), .precision = precision};
    Solver<double> solver(as_csr<double>(a, device()), options);
    EXPECT_EQ(expect_answers(solver, a).method, method_for_little_fill(device()));
    options.method = Method::cholesky;
    EXPECT_EQ(solve(as_csr<double>(a, device()), b, options).report.status, Status::not_positive_definite);
  }
}

TEST_P(Structured, CouplingsCauseNoFill) {
  const Entries mesh = heavy_mesh();
  const Index alone =
      solve(as_csr<double>(mesh, device()), uniform<double>(mesh.rows, 1), {.device = device()})
          .report.factor_entries.value_or(0);
  const Entries a = shuffled(block_triangle({triangle(300), mesh, diagonal({2, 3}), mesh}));
  const Report report = expect_sound(a);
  EXPECT_LE(report.factor_entries, 2.4 * static_cast<double>(alone));
  EXPECT_EQ(report.remedy, "");
  EXPECT_LE(entries_of(with_dirichlet_rows(mesh)), 1.1 * static_cast<double>(alone));
}

TEST_P(Structured, TheReportSaysWhichFactorsAGpuLeavesToTheCpu) {
  Entries chain = triangle(1100);
  for (int i = 1; i < chain.rows; ++i) chain.list.push_back({i, i - 1, 0.2});
  for (const Entries& a : {small_blocks(700), chain}) {
    const Report report = expect_sound(a);
    EXPECT_EQ(report.factor_entries, as_csr<double>(a, Device::cpu()).entries());
    EXPECT_EQ(report.remedy.starts_with(detail::text("the factors of {} rows are on the CPU", a.rows)),
              device().is_gpu());
  }
}

TEST_P(Structured, AZeroPivotLeavesAConsistentSystemSolvable) {
  std::vector matrices{triangle(300), block_triangle({small_blocks(300), heavy_mesh()})};
  // On a GPU a band has fronts.
  if (!device().is_gpu()) matrices.push_back(banded(300, 1, 1));
  for (Entries& a : matrices) {
    Solver<double> solver(as_csr<double>(a, device()), {.device = device()});
    for (Entry& entry : a.list) entry.value *= entry.row == 150 ? 0 : 1;
    solver.refactor(as_csr<double>(a, device()));
    const auto x = uniform<double>(a.rows, 1);
    const auto b = reference_product<double>(1, a, x, 0, x);
    const Report report = solver.solve(b, x);
    EXPECT_TRUE(report.solved() && report.ill_conditioned) << report.reason;
    EXPECT_LE(true_residual<double>(a, x, b), 1e-13);
    EXPECT_EQ(report.engine, "felsic");
    EXPECT_EQ(solver.solve(uniform<double>(a.rows, 1), x).status, Status::singular);
  }
}

/// The same pattern, with zeros where `is_zeroed(entry)`.
template <class Predicate>
Entries with_zeros(Entries a, const Predicate& is_zeroed) {
  for (Entry& entry : a.list)
    entry.value = is_zeroed(entry) ? 0 : entry.row == entry.column ? std::abs(entry.value) : entry.value;
  return a;
}

TEST_P(Structured, ATriangleStaysOneThroughHermitianValues) {
  const Entries full = triangle(600);
  const Entries zeroed = with_zeros(full, [](const Entry& entry) { return entry.row != entry.column; });
  for (const Entries* first : {&full, &zeroed}) {
    Solver<double> solver(as_csr<double>(*first, device()), {.device = device()});
    for (const Entries* a : {&zeroed, &full, &zeroed}) {
      solver.refactor(as_csr<double>(*a, device()));
      const Report report = expect_answers(solver, *a);
      EXPECT_LE(report.factor_entries.value_or(-1), 2 * std::ssize(full.list));
      EXPECT_EQ(report.reanalysis, "");
    }
  }
}

TEST_P(Structured, TheBlockTriangularFormIsFoundOnceCouplingsAreNotZero) {
  Entries coupled = on_grid({.points = {40, 30, 1}});
  const int half = coupled.rows;
  for (const Entry& entry : on_grid({.points = {40, 30, 1}}).list)
    coupled.list.push_back({half + entry.row, half + entry.column, entry.value});
  for (int k = 0; k < half; ++k) coupled.list.push_back({half + k, 7 * k % half, 0.1});
  coupled.rows = coupled.columns = 2 * half;
  const Entries apart =
      with_zeros(coupled, [&](const Entry& entry) { return entry.row >= half && entry.column < half; });
  Solver<double> solver(as_csr<double>(apart, device()), {.device = device()});
  EXPECT_EQ(expect_answers(solver, apart).method, Method::cholesky);
  solver.refactor(as_csr<double>(coupled, device()));
  Solver<double> fresh(as_csr<double>(coupled, device()), {.device = device()});
  EXPECT_EQ(expect_answers(solver, coupled).factor_entries, expect_answers(fresh, coupled).factor_entries);
}

TEST(RowByRow, KeepsNoPivotThatNewValuesMakeTiny) {
  // Each scale and each matched entry stays, but the first pivot of every cycle cancels the second.
  const auto cycles = [](double diagonal) {
    Entries a{300, 300, {}};
    for (int i = 0; i < a.rows; ++i)
      a.list.insert(a.list.end(), {{i, i, diagonal}, {i, (i + 60) % 300, -1}, {(i + 60) % 300, i, -1}});
    return a;
  };
  const Options options{.precision = Precision::double_precision, .method = Method::lu};
  Solver<double> solver(as_csr<double>(cycles(2.5), Device::cpu()), options);
  for (const double diagonal : {1.0, 1 + 1e-13, 2.5}) {
    solver.refactor(as_csr<double>(cycles(diagonal), Device::cpu()));
    const Report report = expect_answers(solver, cycles(diagonal));
    EXPECT_TRUE(has_sound_factors(report, Method::lu, Precision::double_precision));
    EXPECT_EQ(report.remedy + report.reanalysis, "");
  }
}

TEST(RowByRow, GivesWayToFrontsWhereExchangesWouldFillTooMuch) {
  // Exchanges alone would give this Helmholtz problem over 300,000 entries.
  Entries mesh = on_grid({.points = {50, 50, 1}});
  for (Entry& entry : mesh.list) entry.value = entry.row == entry.column ? 0 : -1;
  for (int i = 0; i < mesh.rows; ++i) mesh.list.push_back({i, i, 0.03});
  for (const Entries& a : {mesh, block_triangle({triangle(100), mesh})}) {
    ASSERT_TRUE(std::holds_alternative<SimplicialOrder>(strategy_for(a)));
    const auto b = uniform<double>(a.rows, 1);
    const Vector<double> x(a.rows);
    Solver<double> solver(as_csr<double>(a, Device::cpu()), {.method = Method::lu});
    for (const Op op : {Op::none, Op::transpose}) {
      const Report report = solver.solve(b, x, op);
      EXPECT_TRUE(report.solved() && report.engine == "felsic") << report.reason << report.remedy;
      EXPECT_LE(true_residual<double>(turned(a, op), x, b), 1e-12);
      EXPECT_LE(report.factor_entries, 200'000);
      solver.refactor(as_csr<double>(a, Device::cpu()));
    }
  }
}

TEST(Stages, MoveToTheCpuIfTheyDoNotFit) {
  SimulatedGpu small(6 << 20);
  const Entries a = block_triangle({triangle(50), on_grid({.points = {16, 16, 16}, .drift = 1})});
  const auto b = uniform<double>(a.rows, 1);
  const Vector<double> x(a.rows);
  Solver<double> solver(as_csr<double>(a, small.device()));
  for (const Op op : {Op::none, Op::transpose}) {
    const Report report = solver.solve(b, x, op);
    EXPECT_TRUE(report.remedy.ends_with("so they are on the CPU")) << report.remedy;
    EXPECT_LE(true_residual<double>(turned(a, op), x, b), 1e-13);
  }
}

}  // namespace
}  // namespace felsic::test
