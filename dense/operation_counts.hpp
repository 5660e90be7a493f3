// The leading terms of the multiplications in dense routines (LAPACK Working Note 41, 1992), by which their
// progress is measured.
#pragma once

#include "felsic/types.hpp"

namespace felsic::detail {

inline double gemm_multiplications(Index rows, Index columns, Index depth) {
  return static_cast<double>(rows) * static_cast<double>(columns) * static_cast<double>(depth);
}

inline double herk_multiplications(Index order, Index depth) {
  return gemm_multiplications(order, order, depth) / 2;
}

inline double trsm_multiplications(Index order, Index columns) {
  return gemm_multiplications(order, order, columns) / 2;
}

inline double cholesky_multiplications(Index order) { return gemm_multiplications(order, order, order) / 6; }

/// For `rows` ≥ `columns`.
inline double lu_multiplications(Index rows, Index columns) {
  return trsm_multiplications(columns, rows) - cholesky_multiplications(columns);
}

/// For `rows` ≥ `columns`.
inline double qr_multiplications(Index rows, Index columns) { return 2 * lu_multiplications(rows, columns); }

}  // namespace felsic::detail
