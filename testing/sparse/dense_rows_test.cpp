// Sparse least squares with a few dense rows. The answers are known in closed form.
#include "sparse/rank/dense_rows.hpp"

#include <functional>

#include "felsic/felsic.hpp"
#include "sparse/formats/assembly.hpp"
#include "testing/sparse/problems.hpp"
#include "testing/support/algebra.hpp"
#include "testing/support/devices.hpp"
#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

using Number = std::complex<double>;
using Numbers = std::vector<Number>;

/// Large enough that no matrix below is factored as a dense one.
constexpr int path_nodes = 2400;

/// The differences along a path that is cut into equal pieces, each of which has a null vector.
Entries path_differences(int pieces = 1, int n = path_nodes) {
  Entries a{.rows = 0, .columns = n, .list = {}};
  for (int j = 1; j < n; ++j) {
    if (j % (n / pieces) == 0) continue;
    a.list.push_back({a.rows, j - 1, -1});
    a.list.push_back({a.rows++, j, 1});
  }
  return a;
}

Entries with_row(Entries a, const std::function<Number(int)>& entry) {
  for (int j = 0; j < a.columns; ++j) {
    if (entry(j) != 0.0) a.list.push_back({a.rows, j, entry(j)});
  }
  ++a.rows;
  return a;
}
Entries with_sum(Entries a, Number weight = 1) {
  return with_row(std::move(a), [&](int) { return weight; });
}

Entries adjoint_of(Entries a) {
  for (Entry& entry : a.list) entry = {entry.column, entry.row, std::conj(entry.value)};
  std::swap(a.rows, a.columns);
  return a;
}

Numbers image_of(const Entries& a, const Numbers& x) {
  Numbers y(a.rows);
  for (const auto& [i, j, value] : a.list) y[i] += value * x[j];
  return y;
}

/// Small integers, so that products are exact.
Numbers integers(int size) {
  Numbers x(size);
  for (int j = 0; j < size; ++j) x[j] = j * j % 11 - 4;
  return x;
}

template <class T>
void expect_solution(Device device, const Entries& a, const Numbers& b, const Numbers& wanted, Index rank,
                     double tolerance = 1e-11) {
  const Matrix<T> side(a.rows, 1);
  for (int i = 0; i < a.rows; ++i) side[i] = number<T>(b[i].real(), b[i].imag());
  const auto [x, report] = solve(as_csr<T>(a, Device::cpu()), side, {.device = device, .method = Method::qr});
  ASSERT_TRUE(report.solved()) << report.reason;
  EXPECT_EQ(report.rank, rank);
  EXPECT_FALSE(report.ill_conditioned);
  EXPECT_LE(report.iterations, 4);
  EXPECT_LE(report.factor_entries.value(), 10 * std::ssize(a.list));
  double error = 0;
  double size = 0;
  for (int j = 0; j < a.columns; ++j) {
    error = std::max(error, std::abs(Number(x[j]) - wanted[j]));
    size = std::max(size, std::abs(wanted[j]));
  }
  EXPECT_LE(error, tolerance * size);
}

/// Any x in the range of Aᴴ is the solution of least norm for b = A x.
template <class T = double>
void expect_least_norm(Device device, const Entries& a, Index rank, double tolerance = 1e-11) {
  const Numbers x = image_of(adjoint_of(a), integers(a.rows));
  expect_solution<T>(device, a, image_of(a, x), x, rank, tolerance);
}

class DenseRows : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    if (!detail::suitesparse::has_qr()) GTEST_SKIP() << "this build has no sparse QR";
  }
};
FELSIC_ON_DEVICES(DenseRows, DeviceKind::cpu);

// With x = c, the residual of I x = 0 and Σ x = n + 1 is least at c = 1.
TEST_P(DenseRows, ShareAResidualWithTheSparseRows) {
  const Entries a = with_sum(diagonal(std::vector<double>(path_nodes, 1)));
  Numbers b(a.rows);
  b.back() = path_nodes + 1;
  expect_solution<double>(device(), a, b, Numbers(path_nodes, 1), path_nodes);
}

TEST_P(DenseRows, SupplyTheRankThatTheSparseRowsLackAtAnyWeight) {
  for (const double weight : {0x1p-100, 0x1p-40, 0x1p-12, 1.0, 0x1p12, 0x1p40, 0x1p100}) {
    SCOPED_TRACE(weight);
    // Each difference is given twice, with errors of opposite signs.
    Entries a = path_differences();
    for (const auto& [i, j, value] : path_differences().list) a.list.push_back({a.rows + i, j, value});
    a.rows *= 2;
    a = with_sum(a, weight);
    const Numbers x = integers(path_nodes);
    Numbers b = image_of(a, x);
    for (int i = 0; i + 1 < a.rows; ++i) b[i] += i < path_nodes - 1 ? 0.3 : -0.3;
    expect_solution<double>(device(), a, b, x, path_nodes);
  }
}

// Updating from the factors of the sparse rows alone would have errors of u / shift².
TEST_P(DenseRows, SteadySparseRowsThatAreNearlySingular) {
  for (const double shift : {0x1p-20, 0x1p-36}) {
    Entries a = path_differences();
    a.list.push_back({a.rows++, 0, shift});
    a.list.push_back({a.rows++, 1, shift});
    a = with_sum(a);
    expect_solution<double>(device(), a, image_of(a, integers(path_nodes)), integers(path_nodes), path_nodes);
  }
}

// The sum's two values average out, and the rounding of the heavy rows constrains nothing else.
TEST_P(DenseRows, MayBeHeavyAndContradictEachOther) {
  for (const double weight : {1.0, 0x1p30, 0x1p70}) {
    SCOPED_TRACE(weight);
    const Entries a = with_sum(with_sum(path_differences(), Number(0, weight)), weight);
    Numbers b = image_of(a, integers(path_nodes));
    b[a.rows - 2] += Number(0, weight);
    b[a.rows - 1] -= weight;
    expect_solution<Number>(device(), a, b, integers(path_nodes), path_nodes);
  }
}

TEST_P(DenseRows, MayJoinSparseRowsThatHaveWeights) {
  Entries a = path_differences();
  a.list.push_back({a.rows++, 5, 1});
  for (Entry& entry : a.list) entry.value *= entry.row % 7 == 0 ? 0x1p50 : 1;
  for (const double weight : {1.0, 0x1p50}) {
    const Entries m = with_sum(a, weight);
    expect_solution<double>(device(), m, image_of(m, integers(path_nodes)), integers(path_nodes), path_nodes);
  }
}

TEST_P(DenseRows, LeaveTheRestOfANullSpaceToTheLeastNorm) {
  const auto wave = [](int j) { return Number(j % 5, j % 7 - std::floor(j / 500.0)); };
  const auto real_wave = [&](int j) { return wave(j).imag(); };
  // The rows that are repeated keep these matrices tall.
  const auto tall = [](const Entries& a) { return with_sum(with_sum(with_sum(a))); };
  expect_least_norm(device(), with_row(tall(path_differences(4)), real_wave), path_nodes - 2);
  expect_least_norm<Number>(device(), with_row(tall(path_differences(4)), wave), path_nodes - 2);
  // A row that is orthogonal to the null vector adds no rank.
  const auto alternating = [](int j) { return j % 2 == 0 ? 1.0 : -1.0; };
  expect_least_norm(device(), with_row(path_differences(), alternating), path_nodes - 1);
}

TEST_P(DenseRows, MayHoldManyUnknownsThatNoOtherRowHas) {
  Entries a{.rows = path_nodes, .columns = path_nodes, .list = {}};
  for (int j = 0; j < path_nodes / 4; ++j) a.list.push_back({j, j, 1});
  expect_least_norm(device(), with_sum(a), path_nodes / 4 + 1);
}

// Each block's null vector halves from one element to the next, so no pivot is small.
TEST_P(DenseRows, SupplyRankThatNoSparsePivotShowsToBeMissing) {
  constexpr int block = 70;
  Entries a = diagonal(std::vector<double>(path_nodes, 1));
  for (int i = 0; i < 2 * block; ++i) {
    if ((i + 1) % block != 0) a.list.push_back({i, i + 1, -2});
  }
  a = with_row(with_sum(a), [](int j) { return j % 3 + j / block; });
  expect_solution<double>(device(), a, image_of(a, integers(path_nodes)), integers(path_nodes), path_nodes);
}

TEST_P(DenseRows, MayBeStoredZeros) {
  const Entries a = times(0, with_sum(with_sum(path_differences())));
  expect_solution<double>(device(), a, integers(a.rows), Numbers(path_nodes), 0);
}

TEST_P(DenseRows, AreDenseColumnsInAWideMatrix) {
  const Entries a = with_row(with_sum(path_differences()), [](int j) { return Number(j % 5, j % 3); });
  expect_least_norm<Number>(device(), adjoint_of(a), path_nodes, 1e-9);
}

TEST(FindDenseRows, TakesAFewRowsThatAreFarLongerThanTheRest) {
  const auto found = [](const std::vector<int>& lengths, int columns) {
    const auto transpose = as_csr<double>(adjoint_of(with_row_lengths(lengths, columns)), Device::cpu());
    return detail::find_dense_rows(detail::rows_of(transpose));
  };
  using Rows = std::vector<int>;
  EXPECT_EQ(found({3, 512, 2}, 512), Rows{});
  EXPECT_EQ(found({3, 513, 2}, 513), Rows{1});
  EXPECT_EQ(found({1000, 3}, 10000), Rows{});
  EXPECT_EQ(found({1001, 3}, 10000), Rows{0});
  EXPECT_EQ(found({600, 500, 3}, 600), Rows{});
  EXPECT_EQ(found(Rows(37, 600), 600).size(), 37);
  EXPECT_EQ(found(Rows(38, 600), 600), Rows{});
}

}  // namespace
}  // namespace felsic::test
