// Which rows are set aside, which columns form the border, and the rank of M = [A; D].
#include "sparse/rank/dense_rows.hpp"

#include <algorithm>
#include <random>

#include "sparse/rank/gram_schmidt.hpp"

namespace felsic::detail {
namespace {

/// A row of up to this many entries adds at most a megabyte to R.
constexpr Index longest_harmless_row = 512;
/// Updating has errors of u κ² for a sparse part with the condition number κ. Up to this κ they cost about
/// one step of refinement.
constexpr double harmless_sparse_condition = 0x1p16;
/// A singular value below `tolerance` takes a factorization to remove, so this bounds the time.
constexpr int most_border_rounds = 64;

template <class T>
struct WeakDirection {
  std::vector<T> vector;
  /// The inverse of its singular value.
  double growth = 0;
};

/// The right singular vector of R's least singular value, apart from those `known`, by inverse iteration.
template <class T>
WeakDirection<T> weakest_direction(const SparseTriangle<T>& r, const std::vector<std::vector<T>>& known) {
  constexpr int iterations = 3;
  const Index n = r.order();
  WeakDirection<T> weak{.vector = std::vector<T>(n)};
  std::minstd_rand random(known.size() + 1);
  for (T& element : weak.vector) element = T(static_cast<double>(random()) * 0x1p-30 - 1);
  gram_schmidt::orthogonalize(weak.vector, known, n);
  for (int k = 0; k < iterations; ++k) {
    r.solve_adjoint(weak.vector.data());
    gram_schmidt::normalize(weak.vector, n);
    r.solve(weak.vector.data());
    gram_schmidt::orthogonalize(weak.vector, known, n);
    weak.growth = gram_schmidt::normalize(weak.vector, n);
  }
  return weak;
}

/// The places whose columns best account for these directions: the pivots of their LU.
template <class T>
std::vector<int> pivots_of(std::vector<std::vector<T>> directions) {
  std::vector<int> pivots;
  for (auto v = directions.begin(); v != directions.end(); ++v) {
    const auto pivot =
        std::ranges::max_element(*v, {}, [](T element) { return taxicab(element); }) - v->begin();
    pivots.push_back(static_cast<int>(pivot));
    for (auto later = v + 1; later != directions.end(); ++later)
      gram_schmidt::subtract(*v, (*later)[pivot] * reciprocal((*v)[pivot]), later->data());
  }
  return pivots;
}

/// For each column of R₁₂, what is left of it in M once the columns of R₁₁ are eliminated, in coordinates
/// that keep lengths. With W = D₁ R₁₁⁻¹ and Sᴴ S = I + W Wᴴ, D leaves S⁻ᴴ (D₂ - W R₁₂).
template <class T>
std::vector<std::vector<T>> dense_remainders(const SplitRows<T>& m, const SparseTrapezoid<T>& r) {
  const int rank = r.rank();
  const Index p = std::ssize(m.dense);
  // These become the columns of [Wᴴ; I] S⁻¹.
  std::vector<std::vector<T>> basis;
  for (Index k = 0; k < p; ++k) {
    std::vector<T> column(rank + p, T(0));
    for (int j = 0; j < rank; ++j) column[j] = conjugate(m.dense[k][r.order[j]]);
    r.r11.solve_adjoint(column.data());
    column[rank + k] = T(1);
    gram_schmidt::extend(basis, std::move(column), rank + p);
  }
  std::vector<std::vector<T>> remainders(r.r12.columns(), std::vector<T>(p));
  for (int j = 0; j < r.r12.columns(); ++j) {
    for (Index k = 0; k < p; ++k) {
      T sum = -conjugate(r.r12.dot(j, basis[k].data()));
      for (Index l = 0; l <= k; ++l) sum += conjugate(basis[k][rank + l]) * m.dense[l][r.order[rank + j]];
      remainders[j][k] = sum;
    }
  }
  return remainders;
}

/// Appends what A leaves of the last `count` columns of R₁₂, which were barred. Of the others it leaves
/// nothing.
template <class T>
void append_sparse_remainders(const SparseColumns<T>& a, const SparseTrapezoid<T>& r, int count,
                              std::vector<std::vector<T>>& remainders) {
  const std::size_t first = remainders.front().size();
  for (std::vector<T>& remainder : remainders) remainder.resize(first + count, T(0));
  std::vector<std::vector<T>> basis;
  for (int j = r.r12.columns() - count; j < r.r12.columns(); ++j) {
    std::vector<T> y(r.rank(), T(0));
    r.r12.subtract(j, T(-1), y.data());
    r.r11.solve(y.data());
    std::vector<T> residual(a.rows, T(0));
    a.subtract(r.order[r.rank() + j], T(-1), residual.data());
    for (int k = 0; k < r.rank(); ++k) a.subtract(r.order[k], y[k], residual.data());
    gram_schmidt::extend(basis, residual, a.rows);
    for (std::size_t k = 0; k < basis.size(); ++k)
      remainders[j][first + k] = gram_schmidt::dot(basis[k].data(), residual.data(), a.rows);
  }
}

/// Continues the factorization on the remainders of R₁₂'s columns, with column pivoting. Moves each pivot to
/// R₁₁.
template <class T>
void eliminate_remainders(SparseTrapezoid<T>& r, std::vector<std::vector<T>> remainders,
                          std::span<const int> barred, double tolerance) {
  const int rank = r.rank();
  const std::vector<int> columns(r.order.begin() + rank, r.order.end());
  const Index height = std::ssize(remainders.front());
  std::vector<int> left = identity_order(std::ssize(columns));
  std::vector<std::vector<T>> new_rows;
  const auto move_column = [&](int j, SparseColumns<T>& to) {
    r.r12.for_each_in(j, [&](int i, T value) { to.add(i, value); });
    for (int k = 0; k < std::ssize(new_rows); ++k) {
      if (new_rows[k][j] != T(0)) to.add(rank + k, new_rows[k][j]);
    }
    to.end_column();
    r.order.push_back(columns[j]);
  };
  const auto length = [&](int j) {
    return std::ranges::count(barred, columns[j]) > 0 ? 0
                                                      : gram_schmidt::length_of(remainders[j].data(), height);
  };
  r.order.resize(rank);
  while (!left.empty() && std::ssize(new_rows) < height) {
    const int pivot = std::ranges::max(left, {}, length);
    if (!(length(pivot) > tolerance)) break;
    std::erase(left, pivot);
    std::vector<T>& q = remainders[pivot];
    r.r11.diagonal.push_back(T(gram_schmidt::normalize(q, height)));
    move_column(pivot, r.r11.above);
    std::vector<T>& row = new_rows.emplace_back(columns.size(), T(0));
    for (const int j : left) {
      row[j] = gram_schmidt::dot(q.data(), remainders[j].data(), height);
      gram_schmidt::subtract(q, row[j], remainders[j].data());
    }
  }
  SparseColumns<T> dependent;
  for (const int j : left) move_column(j, dependent);
  r.r12 = std::move(dependent);
}

}  // namespace

// Rows that cover s columns add about s² / 2 entries to R, and updating stores a few vectors for each. The
// threshold begins at COLAMD's, and rises until the rows above it are few enough and far longer than the
// rest.
std::vector<int> find_dense_rows(const Pattern& transpose) {
  constexpr Index least_gain = 16;
  constexpr Index least_contrast = 4;
  const Index n = transpose.rows;
  if (n <= longest_harmless_row) return {};
  std::vector<int> lengths(transpose.columns, 0);
  for (int k = 0; k < transpose.entries; ++k) ++lengths[transpose.indices[k]];
  for (Index threshold = larger<Index>(longest_harmless_row, std::lround(10 * std::sqrt(n)));;
       threshold *= 2) {
    std::vector<int> rows;
    Index longest_other = 0;
    for (int i = 0; i < transpose.columns; ++i) {
      if (lengths[i] > threshold)
        rows.push_back(i);
      else
        longest_other = larger<Index>(longest_other, lengths[i]);
    }
    if (rows.empty()) return rows;
    Index covered = 0;
    for (int j = 0; j < n; ++j) {
      covered +=
          std::any_of(transpose.indices + transpose.offsets[j], transpose.indices + transpose.offsets[j + 1],
                      [&](int i) { return lengths[i] > threshold; })
              ? 1
              : 0;
    }
    if (least_gain * std::ssize(rows) <= covered * covered / n && least_contrast * longest_other <= covered)
      return rows;
  }
}

template <class T>
SplitRows<T>::SplitRows(const SparseRows<T>& transpose, std::span<const int> dense_rows)
    : sparse{.rows = transpose.columns}, dense(dense_rows.size(), std::vector<T>(transpose.rows, T(0))) {
  std::vector<int> place(transpose.columns, -1);
  for (int k = 0; k < std::ssize(dense_rows); ++k) place[dense_rows[k]] = k;
  for (int j = 0; j < transpose.rows; ++j) {
    for (int k = transpose.offsets[j]; k < transpose.offsets[j + 1]; ++k) {
      if (const int i = transpose.indices[k]; place[i] >= 0)
        dense[place[i]][j] = transpose.values[k];
      else
        sparse.add(i, transpose.values[k]);
    }
    sparse.end_column();
  }
}

template <class T>
SparseTrapezoid<T> factor_with_border(const SparseColumns<T>& a, std::vector<int>& barred, double tolerance,
                                      Index most_weak) {
  for (int round = 1;; ++round) {
    SparseTrapezoid<T> r = suitesparse::factor_trapezoid(a, barred, tolerance);
    std::vector<std::vector<T>> directions;
    // A null vector that the pivots missed swamps all other directions, so it ends the round.
    for (bool is_null = false; !is_null && std::ssize(directions) + 1 < r.rank();) {
      WeakDirection<T> weak = weakest_direction(r.r11, directions);
      is_null = weak.growth * tolerance >= 1;
      if (!std::isfinite(weak.growth)) break;
      if (!is_null && (weak.growth <= harmless_sparse_condition || most_weak == 0)) break;
      if (!is_null) --most_weak;
      directions.push_back(std::move(weak.vector));
    }
    if (directions.empty() || round == most_border_rounds) return r;
    for (const int place : pivots_of(std::move(directions))) barred.push_back(r.order[place]);
  }
}

template <class T>
SparseTrapezoid<T> factor_split_trapezoid(const SparseColumns<T>& m, std::span<const int> dense_rows,
                                          std::span<const int> barred, double tolerance) {
  const SplitRows<T> split(m.transposed(), dense_rows);
  std::vector<int> border(barred.begin(), barred.end());
  SparseTrapezoid<T> r = factor_with_border(split.sparse, border, tolerance, std::ssize(dense_rows));
  if (r.r12.columns() == 0) return r;
  std::vector<std::vector<T>> remainders = dense_remainders(split, r);
  append_sparse_remainders(split.sparse, r, static_cast<int>(border.size()), remainders);
  eliminate_remainders(r, std::move(remainders), barred, tolerance);
  return r;
}

#define FELSIC_INSTANTIATE(T)                                     \
  template struct SplitRows<T>;                                   \
  template decltype(factor_with_border<T>) factor_with_border<T>; \
  template decltype(factor_split_trapezoid<T>) factor_split_trapezoid<T>;
FELSIC_EACH_DOUBLE(FELSIC_INSTANTIATE)

}  // namespace felsic::detail
