// All that Felsic asks of SuiteSparse. Matrices and vectors are on the host.
#pragma once

#include <memory>
#include <optional>
#include <string_view>

#include "core/export.hpp"
#include "dense/pivot_list.hpp"
#include "sparse/ordering/graph.hpp"
#include "sparse/rank/columns.hpp"

namespace felsic::detail::suitesparse {

/// The graph's nodes in the order of their elimination, by AMD.
std::vector<int> minimum_degree(const Graph& graph);
/// The same of the first `own` nodes, by CAMD. The others count in degrees, and are eliminated later.
/// Neighbours need not be sorted.
std::vector<int> minimum_degree_before_halo(const Graph& graph, int own);

/// A sparse factorization in double precision, held by SuiteSparse.
template <class T>
class Factors {
 public:
  Factors() = default;
  Factors(const Factors&) = delete;
  Factors& operator=(const Factors&) = delete;
  virtual ~Factors() = default;

  /// X = A⁻¹ X or A⁻ᵀ X, for one column.
  virtual void solve(bool transposed, T* x) = 0;
  /// The pivots of LU, whose signed product is the determinant of the matrix that was given. None for QR, or
  /// if the matrix is `singular`.
  [[nodiscard]] virtual std::optional<PivotList<T>> pivots() const { return std::nullopt; }

  /// Whether a pivot is exactly zero, in which case `solve` must not be called.
  bool singular = false;
  /// The entries in the factors.
  Index entries = 0;
};

/// "umfpack", or "klu" in a build without the GPL modules.
FELSIC_EXPORT std::string_view lu_name();
/// LU with threshold partial pivoting over all the rows, which is stable where static pivoting is not.
template <class T>
FELSIC_EXPORT std::unique_ptr<Factors<T>> factor_lu(const SparseRows<T>& a);

/// False in a build without the GPL modules.
FELSIC_EXPORT bool has_qr();
/// QR of a tall M, given as the compressed rows of Mᵀ. Its `solve` is with the augmented matrix [I M; Mᴴ 0]
/// of least squares, and ignores `transposed`.
template <class T>
FELSIC_EXPORT std::unique_ptr<Factors<T>> factor_qr(const SparseRows<T>& transpose);
/// Cholesky factors of Mᴴ M, with M as for `factor_qr`.
template <class T>
std::unique_ptr<Factors<T>> factor_gram(const SparseRows<T>& transpose);
/// The R of a tall M with at least one column. A column goes to R₁₂ if it is `barred`, or if the length of
/// its remainder is at most `tolerance`.
template <class T>
SparseTrapezoid<T> factor_trapezoid(const SparseColumns<T>& m, std::span<const int> barred, double tolerance);

/// Throws `ErrorCode::out_of_memory`, which is the one way that valid input can fail.
[[noreturn]] void fail(std::string_view module);

}  // namespace felsic::detail::suitesparse
