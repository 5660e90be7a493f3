// The weighted matching on large problems: its work, its scaling, and the shape of its permutation.
#include "sparse/ordering/matching/matching.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include "sparse/formats/assembly.hpp"
#include "testing/sparse/problems.hpp"

namespace felsic::test {
namespace {

using detail::Matching;
using detail::Preference;

constexpr std::array both_preferences{Preference::diagonal, Preference::largest};

/// With `Preference::diagonal`, near ties are accepted at any size.
Matching matching_of(const Entries& a, Preference preference = Preference::diagonal) {
  return detail::match(detail::rows_of(as_csr<double>(a, Device::cpu())), preference, 0);
}

/// Uniform in [-1, 1].
double signed_fraction(std::minstd_rand& random) { return static_cast<double>(random() % 20001) / 10000 - 1; }

/// Stokes flow on a staggered grid, with the first cell's pressure fixed. Nearly all its entries tie.
Entries staggered_stokes(int side) {
  const int faces = side * (side - 1);
  Entries a{.rows = 2 * faces + side * side - 1, .columns = 2 * faces + side * side - 1, .list = {}};
  const auto couple = [&](int i, int j, double value) {
    a.list.push_back({i, j, value});
    a.list.push_back({j, i, value});
  };
  for (int face = 0; face < 2 * faces; ++face) {
    const int line = face % faces / (side - 1);
    const int place = face % (side - 1);
    a.list.push_back({face, face, 4});
    if (place > 0) couple(face, face - 1, -1);
    if (line > 0) couple(face, face - (side - 1), -1);
    for (const int step : {0, 1}) {
      const int cell = face < faces ? line * side + place + step : (place + step) * side + line;
      if (cell > 0) couple(face, 2 * faces + cell - 1, 1 - 2 * step);
    }
  }
  return a;
}

/// Multiplies each entry by its own factor of up to 2^±bits.
Entries jittered(Entries a, double bits) {
  std::minstd_rand random(2);
  for (Entry& entry : a.list) entry.value *= std::exp2(bits * signed_fraction(random));
  return a;
}

Entries with_shuffled_rows(Entries a) {
  std::vector<int> place(a.rows);
  std::iota(place.begin(), place.end(), 0);
  std::minstd_rand random(3);
  for (int i = 1; i < a.rows; ++i) std::swap(place[i], place[random() % (i + 1)]);
  for (Entry& entry : a.list) entry.row = place[entry.row];
  return a;
}

/// Constraints on a grid, with weights on the unknowns that lie far apart, as late in an interior-point
/// method.
Entries barrier_step(int side) {
  const Entries grid = on_grid({.points = {side, side, 1}});
  const int n = grid.rows;
  Entries a{.rows = 3 * n, .columns = 3 * n, .list = {}};
  std::minstd_rand random(4);
  for (int i = 0; i < 2 * n; ++i)
    a.list.push_back({i, i, std::exp2((random() % 3 == 0 ? 20 : -4) + 3 * signed_fraction(random))});
  const auto constrain = [&](int constraint, int unknown, std::complex<double> value) {
    a.list.push_back({2 * n + constraint, unknown, value});
    a.list.push_back({unknown, 2 * n + constraint, value});
  };
  for (const auto& [i, j, value] : grid.list) constrain(i, j, value);
  for (int i = 0; i < n; ++i) constrain(i, n + i, 1e-3);
  return a;
}

/// The matching is a permutation, no scaled entry is above 2, and none of the matched is below `least`.
void expect_scaled(const Entries& a, const Matching& matching, double least) {
  std::vector<int> columns = matching.columns;
  std::ranges::sort(columns);
  EXPECT_EQ(std::ranges::adjacent_find(columns), columns.end());
  EXPECT_EQ(matching.defect, "");
  const Csr<double> csr = as_csr<double>(a, Device::cpu());
  const auto rows = detail::rows_of(csr);
  double largest = 0;
  double smallest_matched = 1;
  for (int i = 0; i < a.rows; ++i) {
    const auto scaled = [&](int j) {
      return std::ldexp(std::fabs(rows.at(i, j)), matching.exponents[i] + matching.exponents[a.rows + j]);
    };
    for (int k = rows.offsets[i]; k < rows.offsets[i + 1]; ++k)
      largest = std::max(largest, scaled(rows.indices[k]));
    smallest_matched = std::min(smallest_matched, scaled(matching.columns[i]));
  }
  EXPECT_LE(largest, 2.01);
  EXPECT_GE(smallest_matched, 0.99 * least);
}

Index rows_in_long_cycles(const Matching& matching) {
  Index count = 0;
  for (int i = 0; i < std::ssize(matching.columns); ++i)
    count += matching.columns[matching.columns[i]] != i ? 1 : 0;
  return count;
}

TEST(WeightedMatching, ReadsEachEntryAFewTimesOnMeshes) {
  for (const int side : {20, 100}) {
    const Entries stokes = staggered_stokes(side);
    for (const Entries& a : {stokes, permuted(stokes), with_shuffled_rows(stokes), jittered(stokes, 0.1),
                             jittered(on_grid({.points = {side, side, 1}}), 6), barrier_step(side)}) {
      for (const Preference preference : both_preferences) {
        const Matching matching = matching_of(a, preference);
        EXPECT_LE(matching.entries_searched, 25 * std::ssize(a.list));
        expect_scaled(a, matching, preference == Preference::largest ? 0.5 : 0.125);
      }
    }
  }
}

TEST(WeightedMatching, KeepsTheDiagonalOrPairsUnknownsInASaddlePointProblem) {
  constexpr int side = 40;
  const Entries stokes = staggered_stokes(side);
  for (const Entries& a : {stokes, permuted(stokes), permuted(jittered(stokes, 0.1))}) {
    const Matching matching = matching_of(a);
    EXPECT_EQ(rows_in_long_cycles(matching), 0);
    Index moved = 0;
    for (int i = 0; i < a.rows; ++i) moved += matching.columns[i] != i ? 1 : 0;
    EXPECT_EQ(moved, 2 * (side * side - 1));
  }
  for (const Preference preference : both_preferences)
    EXPECT_EQ(rows_in_long_cycles(matching_of(barrier_step(side), preference)), 0);
}

// Each cell is paired with a face, which leads to another cell. A loop of those would be a singular block.
TEST(WeightedMatching, PairsTheCellsOfAMeshWithoutLoops) {
  const Entries a = permuted(staggered_stokes(30));
  const Matching matching = matching_of(a);
  std::vector<bool> is_cell(a.rows, true);
  for (const auto& [i, j, value] : a.list) is_cell[i] = is_cell[i] && i != j;
  constexpr int fixed_cell = -1;
  std::vector<int> next(a.rows, fixed_cell);
  for (const auto& [face, cell, value] : a.list) {
    if (const int own = matching.columns[face]; is_cell[cell] && is_cell[own] && cell != own)
      next[own] = cell;
  }
  for (int first = 0; first < a.rows; ++first) {
    int cell = first;
    for (int step = 0; step < a.rows && cell != fixed_cell; ++step) cell = next[cell];
    ASSERT_EQ(cell, fixed_cell) << first;
  }
}

TEST(WeightedMatching, ScalesASymmetricSaddlePointMatrixSymmetrically) {
  const Entries a = barrier_step(40);
  const Matching matching = matching_of(a);
  EXPECT_TRUE(std::equal(matching.exponents.begin(), matching.exponents.begin() + a.rows,
                         matching.exponents.begin() + a.rows));
  EXPECT_LE(matching.entries_searched, 2 * std::ssize(a.list));
  // Neither moduli that are not symmetric nor an indefinite leading block may spoil the scaling.
  Entries indefinite = a;
  indefinite.list.push_back({0, 1, 0x1p30});
  indefinite.list.push_back({1, 0, 0x1p30});
  for (const Entries& other : {jittered(a, 2), indefinite}) expect_scaled(other, matching_of(other), 0.125);
}

TEST(WeightedMatching, IsProvisionalIfItTookANearTie) {
  const Entries stokes = staggered_stokes(12);
  EXPECT_FALSE(matching_of(stokes).provisional);
  const Entries a = jittered(stokes, 0.1);
  EXPECT_TRUE(matching_of(a).provisional);
  const Matching exact = matching_of(a, Preference::largest);
  EXPECT_FALSE(exact.provisional);
  const Matching by_default =
      detail::match(detail::rows_of(as_csr<double>(a, Device::cpu())), Preference::diagonal);
  EXPECT_FALSE(by_default.provisional);
  EXPECT_EQ(by_default.columns, exact.columns);
}

// Only a path through the whole chain can match the last row, and no search from one row may go so far.
TEST(WeightedMatching, FindsALongPathAndShowsWhenThereIsNone) {
  constexpr int n = 5000;
  Entries a{.rows = n, .columns = n, .list = {}};
  for (int i = 0; i + 1 < n; ++i) {
    a.list.push_back({i, i, 1});
    a.list.push_back({i, i + 1, i == n / 2 ? 0x1p-30 : 1});
  }
  a.list.push_back({n - 1, 0, 1});
  const Matching found = matching_of(a);
  expect_scaled(a, found, 0.5);
  EXPECT_TRUE(found.drifted);

  // Now the first half of the rows, and the last row, have one column too few.
  a.list[n + 1].value = 0;
  for (const Preference preference : both_preferences) {
    EXPECT_EQ(matching_of(a, preference).defect,
              "2502 rows, row 5000 among them, have all their nonzeros in 2501 of the columns");
  }
}

TEST(WeightedMatching, MatchesAsManyRowsAsTheStructuralRank) {
  // The constraints outnumber the unknowns that they hold by `surplus`.
  constexpr int n = 3000;
  constexpr int surplus = 500;
  Entries a{.rows = 2 * n + surplus, .columns = 2 * n + surplus, .list = {}};
  for (int i = 0; i < n + surplus; ++i) {
    for (const int j : {i % n, (i + 1) % n, 7 * i % n}) {
      a.list.push_back({n + i, j, 1});
      a.list.push_back({j, n + i, 1});
    }
  }
  a = permuted(jittered(a, 4));
  for (const Preference preference : both_preferences) {
    const Matching matching = matching_of(a, preference);
    EXPECT_NE(matching.defect, "");
    std::vector<bool> is_matched(a.rows);
    for (const auto& [i, j, value] : a.list) is_matched[i] = is_matched[i] || matching.columns[i] == j;
    EXPECT_EQ(std::ranges::count(is_matched, true), 2 * n);
    EXPECT_LE(matching.entries_searched, 40 * std::ssize(a.list));
  }
}

TEST(WeightedMatching, ScalesEntriesFromSubnormalToHuge) {
  for (const double size : {0x1p-1020, 1e-200, 0.7, 3.0, 1e300}) {
    const Entries a{.rows = 2, .columns = 2, .list = {{0, 0, size / 1024}, {0, 1, size}, {1, 0, size}}};
    expect_scaled(a, matching_of(a), 0.5);
    expect_scaled(diagonal({size, 1}), matching_of(diagonal({size, 1})), 0.5);
  }
}

}  // namespace
}  // namespace felsic::test
