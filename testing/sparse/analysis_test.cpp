// The analysis, against brute force.
#include <algorithm>
#include <cstdlib>

#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/matching/matching.hpp"
#include "sparse/symbolic/elimination.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using detail::identity_order;

/// Keeps about this share of the elements, with sizes over many orders of magnitude.
Entries scattered(int order, double share, std::uint64_t seed) {
  const auto chance = uniform<double>(order, order, seed);
  Entries a{.rows = order, .columns = order, .list = {}};
  for (int i = 0; i < order; ++i) {
    for (int j = 0; j < order; ++j) {
      if (std::abs(chance(i, j)) < share) a.list.push_back({i, j, std::exp2(20 * chance(i, j) / share)});
    }
  }
  return a;
}

TEST(Matching, HasTheLargestProductAndScalesItToOne) {
  constexpr int n = 6;
  int singular = 0;
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const Entries a = scattered(n, 0.45, seed);
    const auto dense = as_dense<double>(a);
    const auto product_of = [&](const std::vector<int>& columns) {
      double product = 1;
      for (int i = 0; i < n; ++i) product *= dense(i, columns[i]);
      return product;
    };
    double best = 0;
    for (std::vector<int> columns = identity_order(n);
         best = std::max(best, product_of(columns)), std::ranges::next_permutation(columns).found;) {
    }
    const detail::Matching matching =
        detail::match(detail::rows_of(as_csr<double>(a, Device::cpu())), detail::Preference::largest);
    ASSERT_EQ(matching.defect.empty(), best > 0) << seed;
    singular += best > 0 ? 0 : 1;
    if (best == 0) continue;
    EXPECT_NEAR(product_of(matching.columns) / best, 1, 1e-3) << seed;
    for (const auto& [i, j, value] : a.list) {
      const double scaled = std::ldexp(value.real(), matching.exponents[i] + matching.exponents[n + j]);
      EXPECT_TRUE(scaled <= 2.01 && (matching.columns[i] != j || scaled >= 0.49)) << seed;
    }
  }
  EXPECT_TRUE(singular > 5 && singular < 55) << singular;
}

TEST(Elimination, HasTheParentsAndTheCountsOfTheFilledPattern) {
  constexpr int n = 70;
  for (const double share : {0.005, 0.02, 0.1}) {
    const Entries a = scattered(n, share, 1);
    const auto plan = detail::plan_elimination(
        detail::graph_of(detail::rows_of(as_csr<double>(a, Device::cpu())), identity_order(n)));
    const std::vector<int> pivot_index_of = detail::inverse_of(plan.order);
    const Matrix<int> filled(n, n);
    for (const auto& [i, j, value] : a.list)
      filled(pivot_index_of[i], pivot_index_of[j]) = filled(pivot_index_of[j], pivot_index_of[i]) = 1;
    for (int k = 0; k < n; ++k) {
      std::vector<int> below;
      for (int i = k + 1; i < n; ++i) {
        if (filled(i, k) != 0) below.push_back(i);
      }
      for (const int i : below) filled(i, below.front()) = 1;
      EXPECT_EQ(plan.counts[k], 1 + std::ssize(below));
      EXPECT_EQ(plan.parents[k], below.empty() ? detail::no_parent : below.front());
    }
  }
}

}  // namespace
}  // namespace felsic::test
