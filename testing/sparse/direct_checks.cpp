#include "testing/sparse/direct_checks.hpp"

#include <random>

#include "testing/support/matrices.hpp"

namespace felsic::test {

Entries with_random_values(Entries a, unsigned seed) {
  const auto values = uniform<std::complex<double>>(std::ssize(a.list), 1, seed);
  for (Index k = 0; k < values.rows(); ++k) a.list[k].value = values[k];
  return a;
}

Entries saddle_point(Entries a) {
  const int unknowns = a.rows;
  for (int i = 0; i + 1 < unknowns; i += 3, a.columns = ++a.rows) {
    for (const auto& [j, value] : {std::pair{i, 0.7}, {i + 1, -1.3}})
      a.list.insert(a.list.end(), {{a.rows, j, value}, {j, a.rows, value}});
  }
  return a;
}

Entries cliques(int count, int leaf, int separator, bool skewed) {
  const int order = count * leaf + separator;
  const auto values = uniform<std::complex<double>>(order, order);
  Entries a{.rows = order, .columns = order, .list = {}};
  for (int i = 0; i < order; ++i) {
    // A heavy diagonal in every other row leaves LU some pivots to find.
    a.list.push_back({i, i, (skewed && i % 2 == 0 ? 1 : 4) * std::sqrt(skewed ? 2 : order)});
    for (int j = 0; j < i; ++j) {
      if (i < count * leaf && i / leaf != j / leaf) continue;
      a.list.insert(a.list.end(),
                    {{i, j, values(i, j)}, {j, i, skewed ? values(j, i) : std::conj(values(i, j))}});
    }
  }
  return a;
}

Entries banded(int order, int lower, int upper) {
  Entries a{order, order, {}};
  for (int i = 0; i < order; ++i) {
    for (int j = std::max(i - lower, 0); j <= std::min(i + upper, order - 1); ++j)
      a.list.push_back({i, j, 0});
  }
  a = with_random_values(std::move(a));
  for (int i = 0; i < order; ++i) a.list.push_back({i, i, 2.0 * (1 + lower + upper)});
  return a;
}

Entries triangle(int order) {
  std::minstd_rand random;
  Entries a = diagonal(std::vector(order, 3.3));
  for (int i = 1; i < order; ++i) {
    for (const double value : {0.7, -0.3, 0.9})
      a.list.push_back({i, static_cast<int>(random() % i), {value, 0.1}});
  }
  return a;
}

Entries block_triangle(const std::vector<Entries>& blocks) {
  std::minstd_rand random;
  Entries a;
  for (const Entries& block : blocks) {
    const int first = a.rows;
    a.columns = a.rows += block.rows;
    for (const auto& [row, column, value] : block.list)
      a.list.push_back({first + row, first + column, value});
    for (int i = first; first > 0 && i < a.rows; ++i)
      a.list.push_back({i, static_cast<int>(random() % first), {0.03, -0.01}});
  }
  return a;
}

Entries shuffled(Entries a) {
  std::minstd_rand random;
  for (int Entry::* index : {&Entry::row, &Entry::column}) {
    std::vector<int> numbers(a.rows);
    for (int k = 0; k < a.rows; ++k) std::swap(numbers[k] = k, numbers[random() % (k + 1)]);
    for (Entry& entry : a.list) entry.*index = numbers[entry.*index];
  }
  return a;
}

template <DoubleScalar T>
Report expect_answers(Solver<T>& solver, const Entries& a, Op op, Index columns) {
  const auto b = uniform<T>(a.rows, columns, 5);
  const Matrix<T> x(a.rows, columns, solver.device());
  const Report report = solver.solve(b, x, op);
  EXPECT_TRUE(truly_solved<T>(report, as_dense<T>(a), x, b, op))
      << "order " << a.rows << ", op " << static_cast<int>(op);
  EXPECT_EQ(report.storage, Storage::sparse);
  return report;
}

template Report expect_answers(Solver<double>&, const Entries&, Op, Index);
template Report expect_answers(Solver<std::complex<double>>&, const Entries&, Op, Index);

::testing::AssertionResult has_sound_factors(const Report& report, Method method, Precision precision) {
  const bool single = precision == Precision::mixed;
  const bool sound = report.method == method && report.engine == "felsic" && report.fallback.empty() &&
                     (report.factor_precision == FactorPrecision::single_precision) == single &&
                     report.gmres_iterations == 0 && !report.ill_conditioned && !report.history.empty() &&
                     report.history.front() <= (single ? 1e-3 : 1e-11);
  return ::testing::AssertionResult(sound)
         << name(report.method) << " by " << report.engine << " in " << name(report.factor_precision)
         << ", fallback \"" << report.fallback << "\", remedy \"" << report.remedy << "\", "
         << report.gmres_iterations << " of GMRES, history " << ::testing::PrintToString(report.history);
}

}  // namespace felsic::test
