// With M P = Q [R₁₁ R₁₂], the columns of N = P [-R₁₁⁻¹ R₁₂; I] span the null space, and I - N (Nᴴ N)⁻¹ Nᴴ
// takes any least-squares solution to the one of least norm (Heath, 1982). Each column of N is found by a
// sparse triangular solve, whose cost is that of the columns it involves and not the order of M.
#include "sparse/rank/null_space.hpp"

#include <algorithm>
#include <queue>

#include "sparse/rank/accumulator.hpp"
#include "sparse/rank/dense_rows.hpp"
#include "sparse/rank/tall_lu.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {
namespace {

/// N, with its row j times 2^scales[j]. An element that is within the `noise` of R is dropped before it is
/// divided by its pivot. Otherwise rounding would fill every null vector, and the scales could magnify it
/// into a false dependence.
template <class T>
SparseColumns<T> null_vectors(const SparseTrapezoid<T>& r, std::span<const int> scales, double noise) {
  SparseColumns<T> vectors{.rows = static_cast<int>(scales.size())};
  const auto add = [&](int place, T value) {
    vectors.add(r.order[place], times_power_of_two(value, scales[r.order[place]]));
  };
  SparseAccumulator<T> rest(r.rank());
  std::priority_queue<int> pending;
  const auto subtract = [&](const SparseColumns<T>& columns, int j, T multiple) {
    columns.for_each_in(j, [&](int i, T value) {
      if (rest.add(i, -(value * multiple))) pending.push(i);
    });
  };
  for (int j = 0; j < r.r12.columns(); ++j) {
    rest.clear();
    subtract(r.r12, j, T(1));
    add(r.rank() + j, T(1));
    for (double largest = 1; !pending.empty();) {
      const int k = pending.top();
      pending.pop();
      if (taxicab(rest[k]) <= noise * largest) continue;
      const T element = rest[k] * reciprocal(r.r11.diagonal[k]);
      largest = larger(largest, taxicab(element));
      subtract(r.r11.above, k, element);
      add(k, element);
    }
    vectors.end_column();
  }
  return vectors;
}

}  // namespace

// The scales can make N as ill-conditioned as they are far apart. The L of N = L U spans the same space and
// is not, and its pivots are the columns of M in the smallest units, which are the ones to leave out.
template <class T>
SparseNullSpace<T>::SparseNullSpace(const SparseTrapezoid<T>& r, std::vector<int> scales, double noise)
    : scales_(std::move(scales)) {
  // Centred scales leave the most room for the vectors that they multiply.
  const int middle = (std::ranges::min(scales_) + std::ranges::max(scales_)) / 2;
  for (int& scale : scales_) scale -= middle;
  TallLu<T> lu = factor_tall(null_vectors(r, scales_, noise), noise, std::span(r.order).subspan(r.rank()));
  basis_ = std::move(lu.l);
  if (const std::vector<int> dense_rows = find_dense_rows(basis_.transposed()); !dense_rows.empty())
    split_ = factor_split<T>(basis_.transposed(), {.dense_rows = dense_rows, .noise = noise});
  if (split_ && split_->singular) split_.reset();
  if (!split_) gram_ = suitesparse::factor_trapezoid(basis_, {}, 0);
  std::ranges::sort(lu.pivot_rows);
  kept_ = r.order;
  std::erase_if(kept_, [&](int j) { return std::ranges::binary_search(lu.pivot_rows, j); });
}

// The seminormal equations touch each element of v only through the null vectors that hold it, where Q would
// spread the errors of the large elements over the small ones. A second pass removes what the first one
// leaves.
template <class T>
void SparseNullSpace<T>::project(T* v, int sign) const {
  constexpr int passes = 2;
  const auto scale = [&](int direction) {
    for (int j = 0; j < basis_.rows; ++j) v[j] = times_power_of_two(v[j], direction * scales_[j]);
  };
  scale(sign);
  for (int pass = 0; pass < passes; ++pass) {
    const std::vector<T> parts = parts_of(v);
    for (int k = 0; k < std::ssize(parts); ++k) basis_.subtract(split_ ? k : gram_.order[k], parts[k], v);
  }
  scale(-sign);
}

template <class T>
std::vector<T> SparseNullSpace<T>::parts_of(const T* v) const {
  if (split_) {
    // With (0, g) on the right, the augmented system's solution ends in -(Nᴴ N)⁻¹ g.
    std::vector<T> both(basis_.rows, T(0));
    for (int k = 0; k < basis_.columns(); ++k) both.push_back(-basis_.dot(k, v));
    split_->solve(false, both.data());
    return {both.begin() + basis_.rows, both.end()};
  }
  std::vector<T> parts(gram_.rank());
  for (int k = 0; k < gram_.rank(); ++k) parts[k] = basis_.dot(gram_.order[k], v);
  gram_.r11.solve_adjoint(parts.data());
  gram_.r11.solve(parts.data());
  return parts;
}

template class SparseNullSpace<double>;
template class SparseNullSpace<Complex<double>>;

}  // namespace felsic::detail
