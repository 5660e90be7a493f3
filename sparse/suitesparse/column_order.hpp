// The orderings that SuiteSparse is given. Left to itself it would call METIS, which takes over signals and
// the C library's random generator.
#pragma once

#include <cstdint>
#include <vector>

#include "core/export.hpp"
#include "sparse/operands.hpp"

namespace felsic::detail::suitesparse {

/// An order of M's columns that keeps the Cholesky factor of Mᴴ M sparse, and so the R of QR and the factors
/// of LU under any row pivoting. It is a postorder of the column elimination tree. M is given as the
/// compressed rows of Mᵀ, which need not be sorted.
FELSIC_EXPORT std::vector<int> order_columns(const Pattern& transpose);

/// Likewise for SuiteSparseQR, which first removes each column that has one entry left, with that entry's
/// row, if its modulus exceeds `tolerance`. Such rows cause no fill, however long they are.
template <class T>
std::vector<int> order_columns_for_qr(const SparseRows<T>& transpose, double tolerance);

}  // namespace felsic::detail::suitesparse
