// A matrix [H Bᴴ; B -C] with definite H and C has an LDLᵀ with pivots of order 1 in any order (Vanderbei,
// "Symmetric quasi-definite matrices", 1995). So it needs no matching, and no pairs that add to the fill. Its
// factors grow with the reciprocal of the scaled C, which refinement makes up for.
#pragma once

#include <optional>
#include <vector>

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail {

/// The symmetric scaling that gives H a unit diagonal, and each other row a largest entry of about 1.
struct QuasiDefiniteScaling {
  /// As in `Matching`.
  std::vector<int> exponents;
  /// The column of each row's largest scaled entry.
  std::vector<int> largest;
  /// The exponent of the smallest scaled entry on the diagonal.
  int least_diagonal = 0;
};

/// For a Hermitian A on the host. It is empty if the diagonal has a zero, or a minor of order 2 shows that H
/// or C is not definite. Only the factorization can show that they are. H is the block with more rows.
template <class T>
FELSIC_EXPORT std::optional<QuasiDefiniteScaling> scale_as_quasi_definite(const SparseRows<T>& a);

}  // namespace felsic::detail
