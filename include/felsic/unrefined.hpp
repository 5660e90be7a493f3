// One pass for a band or a sparse triangle on the CPU, with no scaling, refinement or check. Such a solve is
// so cheap that a `Solver`'s analysis and residuals take several times as long.
#pragma once

#include <cstdint>

#include "felsic/sparse.hpp"

namespace felsic::unrefined {

enum class Pass : std::uint8_t { done, zero_pivot, too_wide };

/// X = A⁻¹ X for a band of up to 32 diagonals on each side, with the pivots of LAPACK's gbsv. A's element (i,
/// j) is `band`'s (upper + i - j, j), or with `by_rows` that of its transpose. Unless it is done, X is as it
/// was.
template <DoubleScalar T>
FELSIC_API Pass solve_band(View<const T> band, bool by_rows, int upper, View<T> x);

/// X = A⁻¹ X by substitution, which reads only one triangle of A. Unless it is done, X is undefined.
template <DoubleScalar T>
FELSIC_API Pass solve_triangle(const Csr<T>& a, Uplo uplo, Diag diag, View<T> x);

}  // namespace felsic::unrefined
