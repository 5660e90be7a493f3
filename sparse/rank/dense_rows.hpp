// Least squares with a few dense rows, M = [A; D]. One such row would make the R of M dense, so only the
// sparse A is factored, and D is brought in by updating (Heath, "Some extensions of an algorithm for sparse
// linear least squares problems", 1982; Björck, "A general updating algorithm for constrained linear least
// squares problems", 1984).
//
// Updating is unstable if A is far worse conditioned than M, as a Laplacian is without its sum constraint. So
// the columns that make it so are set aside as a border, and are eliminated after D. With p dense rows, A has
// at most p singular values below the least of M.
#pragma once

#include <functional>

#include "sparse/rank/columns.hpp"
#include "sparse/suitesparse/adapter.hpp"

namespace felsic::detail {

/// The rows of M that are worth setting aside, in rising order. M is given as the compressed rows of Mᵀ.
FELSIC_EXPORT std::vector<int> find_dense_rows(const Pattern& transpose);

template <class T>
struct SplitRows {
  SplitRows(const SparseRows<T>& transpose, std::span<const int> dense_rows);

  /// A, in which the dense rows of M are empty.
  SparseColumns<T> sparse;
  /// The rows of D.
  std::vector<std::vector<T>> dense;
};

/// Like `suitesparse::factor_trapezoid`, but the columns that keep R₁₁ ill-conditioned go to R₁₂ too, and are
/// added to `barred`. They are those of the singular values up to `tolerance`, and of up to `most_weak` other
/// small ones. A's columns should have about unit length.
template <class T>
SparseTrapezoid<T> factor_with_border(const SparseColumns<T>& a, std::vector<int>& barred, double tolerance,
                                      Index most_weak);

/// Stands in for `suitesparse::factor_trapezoid`. The result has M's rank and null space, but its R₁₁ is not
/// that of M, and so says nothing of M's condition.
template <class T>
SparseTrapezoid<T> factor_split_trapezoid(const SparseColumns<T>& m, std::span<const int> dense_rows,
                                          std::span<const int> barred, double tolerance);

/// Factors a sparse matrix of full rank, whose columns are in an order that keeps the fill low.
template <class T>
using SparseFactorer = std::function<std::unique_ptr<suitesparse::Factors<T>>(const SparseColumns<T>&)>;

template <class T>
struct SplitRequest {
  std::span<const int> dense_rows;
  /// Terms that cancel to this share of their sizes are taken to cancel exactly.
  double noise = 0;
  /// Row i has a size of about 2^weights[i]. Empty if the rows have no weights.
  std::span<const int> weights{};
  /// By default, sparse QR.
  SparseFactorer<T> factor_sparse{};
};

/// Like `suitesparse::factor_qr`. The factors are `singular` if A lacks more rank than D can supply.
template <class T>
std::unique_ptr<suitesparse::Factors<T>> factor_split(const SparseRows<T>& transpose,
                                                      const SplitRequest<T>& request);

}  // namespace felsic::detail
