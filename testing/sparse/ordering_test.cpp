// The orderings, and the symbolic analysis of graphs that are large enough to be cut into chunks.
#include <cblas.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/random.hpp"
#include "sparse/formats/assembly.hpp"
#include "sparse/ordering/dissection/blocks.hpp"
#include "sparse/symbolic/assembly_tree.hpp"
#include "testing/sparse/problems.hpp"

namespace felsic::test {
namespace {

using detail::identity_order;
using detail::plan_elimination;

detail::Graph graph_of(const Entries& a) {
  return detail::graph_of(detail::rows_of(as_csr<double>(a, Device::cpu())), identity_order(a.rows));
}

/// Each node links to `links` earlier ones. A `bias` above 1 prefers the first, which makes them hubs.
Entries random_links(int nodes, int links, double bias) {
  Entries a{.rows = nodes, .columns = nodes, .list = {}};
  for (int k = links; k < links * nodes; ++k) {
    const int from = k / links;
    a.list.push_back({from, static_cast<int>(from * std::pow(std::abs(detail::noise_at(k)), bias)), 1});
  }
  return a;
}

/// Each entry becomes a full block.
Entries with_blocks(const Entries& a, int size) {
  Entries blocks{.rows = size * a.rows, .columns = size * a.rows, .list = {}};
  for (const Entry& entry : a.list) {
    for (int k = 0; k < size * size; ++k)
      blocks.list.push_back({size * entry.row + k / size, size * entry.column + k % size, 1});
  }
  return blocks;
}

Entries side_by_side(Entries a, const Entries& b) {
  for (const Entry& entry : b.list) a.list.push_back({a.rows + entry.row, a.rows + entry.column, 1});
  a.columns = a.rows += b.rows;
  return a;
}

Entries with_dense_first_row(Entries a) {
  for (int j = 0; j < a.columns; ++j) a.list.push_back({0, j, 1});
  return a;
}

Entries isolated(int nodes) { return {.rows = nodes, .columns = nodes, .list = {}}; }

/// A grid with diagonal edges too, on which level sets are poor separators.
Entries with_diagonal_edges(int side) {
  Entries a = on_grid({.points = {side, side, 1}});
  for (int k = 0; k + side + 1 < a.rows; ++k) {
    if (k % side == side - 1) continue;
    a.list.push_back({k, k + side + 1, 1});
    a.list.push_back({k + 1, k + side, 1});
  }
  return a;
}

std::vector<Entries> varied_graphs() {
  const Entries plane = on_grid({.points = {60, 50, 1}});
  return {on_grid({.points = {190, 170, 1}}),
          permuted(with_diagonal_edges(140)),
          on_grid({.points = {50'000, 1, 1}}),
          with_blocks(on_grid({.points = {9, 8, 7}}), 3),
          with_dense_first_row(plane),
          permuted(side_by_side(side_by_side(plane, isolated(3000)), block_diagonal(4000, 5))),
          random_links(60'000, 1, 1),
          random_links(2000, 2, 3),
          block_diagonal(200, 200),
          isolated(500),
          isolated(0)};
}

/// The rows below the diagonal in each column of the Cholesky factor, by the definition.
std::vector<std::vector<int>> filled_columns(const detail::Graph& graph, const std::vector<int>& order) {
  const std::vector<int> position = detail::inverse_of(order);
  std::vector<std::vector<int>> columns(order.size());
  for (int j = 0; j < graph.nodes(); ++j) {
    std::vector<int>& column = columns[j];
    for (const int neighbour : graph.of(order[j])) {
      if (position[neighbour] > j) column.push_back(position[neighbour]);
    }
    std::ranges::sort(column);
    column.erase(std::unique(column.begin(), column.end()), column.end());
    if (!column.empty())
      columns[column[0]].insert(columns[column[0]].end(), column.begin() + 1, column.end());
  }
  return columns;
}

bool is_permutation(std::vector<int> order, int size) {
  std::ranges::sort(order);
  return order == identity_order(size);
}

TEST(Graph, HasEachEdgeOfTheMatchedMatrixFromBothEnds) {
  const Entries a = random_links(40'000, 4, 2);
  std::vector<int> matched = identity_order(a.rows);
  std::ranges::rotate(matched, matched.begin() + 7);
  const std::vector<int> node_of_column = detail::inverse_of(matched);
  std::vector<std::set<int>> expected(a.rows);
  for (const auto& [i, column, value] : a.list) {
    if (node_of_column[column] == i) continue;
    expected[i].insert(node_of_column[column]);
    expected[node_of_column[column]].insert(i);
  }
  const detail::Graph graph = detail::graph_of(detail::rows_of(as_csr<double>(a, Device::cpu())), matched);
  ASSERT_GT(graph.chunks().count(), 1);
  for (int i = 0; i < a.rows; ++i) ASSERT_TRUE(std::ranges::equal(graph.of(i), expected[i])) << i;
}

TEST(Dissection, GivesAPermutationWhoseTreeAndCountsAreThoseOfTheFilledPattern) {
  for (const Entries& a : varied_graphs()) {
    const detail::Graph graph = graph_of(a);
    for (const Ordering ordering : {Ordering::dissection, Ordering::amd}) {
      const detail::Elimination plan = plan_elimination(graph, ordering);
      ASSERT_TRUE(is_permutation(plan.order, a.rows)) << a.rows;
      const auto columns = filled_columns(graph, plan.order);
      for (int j = 0; j < a.rows; ++j) {
        ASSERT_EQ(plan.counts[j], 1 + std::ssize(columns[j])) << a.rows << " " << j;
        ASSERT_EQ(plan.parents[j], columns[j].empty() ? detail::no_parent : columns[j][0])
            << a.rows << " " << j;
      }
    }
  }
}

TEST(AssemblyTree, ListsTheRowsOfTheFilledPattern) {
  for (const Entries& a : varied_graphs()) {
    const auto tree = detail::build_tree(detail::rows_of(as_csr<double>(a, Device::cpu())),
                                         identity_order(a.rows), Ordering::automatic);
    const auto columns = filled_columns(graph_of(a), tree.row_order);
    for (int f = 0; f < std::ssize(tree.nodes); ++f) {
      const int end = tree.nodes[f].first + tree.nodes[f].pivots;
      std::set<int> rows;
      for (int j = tree.nodes[f].first; j < end; ++j)
        rows.insert(std::ranges::lower_bound(columns[j], end), columns[j].end());
      ASSERT_TRUE(std::ranges::equal(tree.rows_of(f), rows)) << a.rows << " " << f;
    }
  }
}

TEST(AssemblyTree, MergesTheManyLeavesOfOneFront) {
  const Entries star = with_dense_first_row(isolated(5000));
  const auto tree = detail::build_tree(detail::rows_of(as_csr<double>(star, Device::cpu())),
                                       identity_order(star.rows), Ordering::automatic);
  EXPECT_LT(std::ssize(tree.nodes), star.rows / 10);
}

TEST(Dissection, IsTheSameOnAnyNumberOfThreads) {
  const int usual = openblas_get_num_threads();
  for (const Entries& a : varied_graphs()) {
    const detail::Graph graph = graph_of(a);
    const auto order_on = [&](int threads) {
      openblas_set_num_threads(threads);
      return plan_elimination(graph, Ordering::dissection).order;
    };
    const std::vector<int> alone = order_on(1);
    EXPECT_TRUE(order_on(2) == alone && order_on(16) == alone) << a.rows;
  }
  openblas_set_num_threads(usual);
}

// George's dissection of a k × k grid of nine-point stencils takes 829/42 k³ flops as k grows.
TEST(Dissection, MatchesTheGeometricOneOnAPlaneAndBeatsMinimumDegreeOnACube) {
  constexpr double side = 140;
  EXPECT_LT(plan_elimination(graph_of(permuted(with_diagonal_edges(side))), Ordering::dissection).flops,
            829.0 / 42 * std::pow(side, 3));
  const auto cube = graph_of(permuted(on_grid({.points = {24, 24, 24}})));
  EXPECT_LT(plan_elimination(cube, Ordering::dissection).flops,
            0.6 * plan_elimination(cube, Ordering::amd).flops);
}

// The graph is large enough to be renumbered for the cache.
TEST(Dissection, IsUnmovedByARandomNumbering) {
  const Entries a = with_dense_first_row(side_by_side(on_grid({.points = {260, 255, 1}}), isolated(100)));
  const detail::Elimination plan = plan_elimination(graph_of(permuted(a)), Ordering::dissection);
  EXPECT_TRUE(is_permutation(plan.order, a.rows));
  EXPECT_NEAR(plan.flops / plan_elimination(graph_of(a), Ordering::dissection).flops, 1, 0.3);
}

TEST(Dissection, IsUnmovedByBlocksOfUnknownsAndByADenseRow) {
  const Entries mesh = with_diagonal_edges(50);
  const auto entries_of = [](const Entries& a) {
    const std::vector<int> counts = plan_elimination(graph_of(a), Ordering::dissection).counts;
    return static_cast<double>(std::reduce(counts.begin(), counts.end()));
  };
  EXPECT_NEAR(entries_of(with_blocks(mesh, 3)) / entries_of(mesh), 9, 1);
  // Couplings that cancel leave no two unknowns indistinguishable.
  Entries ragged = with_blocks(mesh, 3);
  std::erase_if(ragged.list, [](const Entry& e) {
    return detail::random_bits(e.row + e.column, std::abs(e.row - e.column)) % 5 == 0;
  });
  EXPECT_EQ(detail::block_size_of(graph_of(ragged)), 3);
  EXPECT_EQ(detail::block_size_of(graph_of(mesh)), 1);
  EXPECT_NEAR(entries_of(ragged) / entries_of(mesh), 9, 1);
  const Entries bordered = with_dense_first_row(side_by_side(isolated(1), mesh));
  EXPECT_EQ(entries_of(bordered), entries_of(mesh) + bordered.rows);
}

Ordering first_for(const Entries& a, detail::TreeShape shape = detail::TreeShape::any) {
  return detail::first_ordering(graph_of(a), shape).ordering;
}

TEST(AutomaticOrdering, DissectsMeshesAndNotNetworks) {
  const auto chosen_for = [](const Entries& a) { return plan_elimination(graph_of(a)).ordering; };
  EXPECT_EQ(first_for(on_grid({.points = {36, 36, 36}})), Ordering::dissection);
  EXPECT_EQ(chosen_for(on_grid({.points = {24, 24, 24}})), "dissection");
  EXPECT_EQ(chosen_for(on_grid({.points = {60, 50, 1}})), "amd");
  EXPECT_EQ(chosen_for(random_links(20'000, 1, 1)), "amd");
  EXPECT_EQ(first_for(random_links(50'000, 2, 2)), Ordering::amd);
}

TEST(AutomaticOrdering, DissectsABeamOnlyForAShallowTree) {
  const Entries beam = with_dense_first_row(permuted(on_grid({.points = {6, 6, 3500}})));
  EXPECT_EQ(first_for(beam), Ordering::amd);
  EXPECT_EQ(first_for(beam, detail::TreeShape::shallow), Ordering::dissection);
}

TEST(AutomaticOrdering, SparesMinimumDegreeHubsThatAreNearlyDense) {
  Entries a = on_grid({.points = {220, 220, 1}});
  for (int k = 0; k < 40'000; ++k)
    a.list.push_back({k % 20, static_cast<int>(detail::random_bits(0, k) % a.rows), 1});
  EXPECT_EQ(first_for(a), Ordering::dissection);
}

}  // namespace
}  // namespace felsic::test
