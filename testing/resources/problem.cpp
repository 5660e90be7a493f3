#include "testing/resources/problem.hpp"

#include <algorithm>
#include <cmath>
#include <string_view>

#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

template <class Visit>
void for_each_entry(const Problem& problem, const Visit& visit) {
  for (Index j = 0; j < problem.dense.columns(); ++j) {
    for (Index i = 0; i < problem.dense.rows(); ++i) visit(i, j, problem.dense(i, j));
  }
  if (!problem.sparse) return;
  const Csr<double>& a = *problem.sparse;
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index k = a.offsets()[i]; k < a.offsets()[i + 1]; ++k) visit(i, a.indices()[k], a.values()[k]);
  }
}

Shared with_right_hand_sides(Problem problem, Index rows, Index count) {
  const auto x = uniform<double>(problem.unknowns(), count);
  problem.b = Matrix<double>(rows, count);
  for (Index k = 0; k < count; ++k)
    for_each_entry(problem, [&](Index i, Index j, double value) { problem.b(i, k) += value * x(j, k); });
  return std::make_shared<Problem>(std::move(problem));
}

template <class T>
std::size_t hash_of(View<const T> a) {
  return std::hash<std::string_view>()({reinterpret_cast<const char*>(a.data()), a.size() * sizeof(T)});
}

}  // namespace

double Problem::misfit(View<const double> x, View<const double> y) const {
  double worst = 0;
  for (Index k = 0; k < x.columns(); ++k) {
    std::vector<double> image(y.rows());
    std::vector<double> size(y.rows());
    for_each_entry(*this, [&](Index i, Index j, double value) {
      image[i] += value * x(j, k);
      size[i] += std::abs(value * x(j, k));
    });
    const double largest = std::ranges::max(size);
    for (Index i = 0; i < y.rows(); ++i) {
      const double error = std::abs(y(i, k) - image[i]) / largest;
      if (std::isnan(error)) return error;
      worst = std::max(worst, error);
    }
  }
  return worst;
}

std::size_t Problem::checksum() const {
  const std::size_t of_a =
      sparse ? hash_of(sparse->offsets()) + hash_of(sparse->indices()) + hash_of(sparse->values())
             : hash_of(dense);
  return of_a + hash_of(b);
}

Shared problem_of(Matrix<double> a, Index right_hand_sides) {
  const Index rows = a.rows();
  return with_right_hand_sides({std::move(a), {}, {}}, rows, right_hand_sides);
}

Shared problem_of(const Entries& a) {
  return with_right_hand_sides({{}, as_csr<double>(a, Device::cpu()), {}}, a.rows, 1);
}

Matrix<double> benign(Index rows, Index columns) {
  auto a = uniform<double>(rows, columns);
  const double size = 0.4 / std::sqrt(std::max(rows, columns));
  for (Index j = 0; j < columns; ++j) {
    for (Index i = 0; i < rows; ++i) {
      const double own = i == j ? 2 + a(i, j) : size * a(i, j);
      a(i, j) = i < j && j < rows ? a(j, i) : static_cast<float>(own);
    }
  }
  return a;
}

Matrix<double> indefinite(Index order) {
  auto a = benign(order, order);
  for (Index i = 1; i < order; i += 2) a(i, i) = -a(i, i);
  return a;
}

Matrix<double> beyond_single(Matrix<double> a) {
  for (Index k = 0; k < a.size(); ++k) a[k] = 1 + 4e-9 * a[k];
  return a;
}

Entries nearly_singular_pairs(int pairs, double largest) {
  Entries a{.rows = 2 * pairs, .columns = 2 * pairs, .list = {}};
  for (int i = 0; i < a.rows; ++i) {
    const double share = static_cast<double>(1 + Index{i} * i % 997) / 997;
    a.list.insert(a.list.end(), {{i, i, 1 + largest * share}, {i, i ^ 1, 1}});
  }
  return a;
}

Entries stacked(Entries a) {
  for (const auto& [row, column, value] : std::vector(a.list))
    a.list.push_back({row + a.rows, column, value});
  a.rows *= 2;
  return a;
}

}  // namespace felsic::test
