// The factors that SuiteSparse finds in Felsic's orderings.
#include "sparse/formats/assembly.hpp"
#include "sparse/suitesparse/adapter.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

/// The entries of R. Checks that the factors solve M x = b for a b in M's range.
Index entries_of_qr(const Entries& m) {
  Entries transpose{.rows = m.columns, .columns = m.rows, .list = {}};
  for (const auto& [i, j, value] : m.list) transpose.list.push_back({j, i, value});
  const auto factors =
      detail::suitesparse::factor_qr(detail::rows_of(as_csr<double>(transpose, Device::cpu())));
  EXPECT_FALSE(factors->singular);
  std::vector<double> both(m.rows + m.columns, 0);
  for (const auto& [i, j, value] : m.list) both[i] += value.real() * std::cos(j);
  factors->solve(false, both.data());
  double error = 0;
  for (int j = 0; j < m.columns; ++j) error = std::max(error, std::fabs(both[m.rows + j] - std::cos(j)));
  EXPECT_LE(error, 1e-9);
  return factors->entries;
}

// A band of this mesh has 2 · 60 entries a column, and its random order far more.
TEST(SuiteSparseOrder, KeepsTheFactorsOfAShuffledMeshSparse) {
  const Entries a = permuted(on_grid({.points = {60, 60, 1}, .drift = 0.3, .shift = 1}));
  EXPECT_LE(detail::suitesparse::factor_lu(detail::rows_of(as_csr<double>(a, Device::cpu())))->entries,
            45 * a.rows);
  if (!detail::suitesparse::has_qr()) return;
  EXPECT_LE(entries_of_qr(a), 70 * a.rows);
}

TEST(SuiteSparseOrder, RunsAlongAChainInTheDirectionThatIsStable) {
  if (detail::suitesparse::lu_name() != "umfpack") GTEST_SKIP() << "this build has no UMFPACK";
  Entries a = shooting(400);
  for (int turn = 0; turn < 2; ++turn) {
    std::vector<double> x(a.rows, 0);
    for (const auto& [i, j, value] : a.list) x[i] += value.real() * std::cos(j);
    detail::suitesparse::factor_lu(detail::rows_of(as_csr<double>(a, Device::cpu())))->solve(false, x.data());
    for (int j = 0; j < a.rows; ++j) ASSERT_NEAR(x[j], std::cos(j), 1e-10) << turn;
    for (Entry& entry : a.list) std::swap(entry.row, entry.column);
  }
}

TEST(SuiteSparseOrder, IsNotMisledByTheRowsOfSingletons) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  Entries a = on_grid({.points = {40, 40, 1}, .shift = 1});
  const Index alone = entries_of_qr(a);
  // Each new row ties distant columns together, and has a column of its own.
  const int n = a.rows;
  for (int k = 0; k < n; ++k) {
    a.list.push_back({n + k, n + k, 2});
    for (const int stride : {7, 131}) a.list.push_back({n + k, stride * k % n, 0.5});
  }
  a.rows = a.columns = 2 * n;
  EXPECT_LE(entries_of_qr(a), alone * 5 / 4 + 3 * n);
}

// The rows are so long that the graph of Mᵀ M is not formed.
TEST(SuiteSparseOrder, KeepsTheBlocksOfLongRowsApart) {
  if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  constexpr int n = 4000;
  constexpr int blocks = 10;
  Entries a{.rows = n + blocks, .columns = n, .list = {}};
  for (int j = 0; j < n; ++j) {
    a.list.push_back({j, j, 1});
    a.list.push_back({n + j % blocks, j, 0.1});
  }
  EXPECT_LE(entries_of_qr(a), n * (n / blocks + 1) / 2);
}

}  // namespace
}  // namespace felsic::test
