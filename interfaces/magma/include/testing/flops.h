/* Counts of operations, from LAPACK Working Note 41. FMULS_ and FADDS_ count multiplications and additions,
 * and FLOPS_ the real operations of both. */
#pragma once

#include "magma_types.h"

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FELSIC_FLOPS_IN(p, NAME, COUNT, multiplication, addition, parameters, arguments)  \
  static inline double FLOPS_##p##NAME parameters {                                       \
    return multiplication * FMULS_##COUNT arguments + addition * FADDS_##COUNT arguments; \
  }
/* A routine has one name when it is real and perhaps another when it is complex. */
#define FELSIC_FLOPS_AS(REAL, COMPLEX, parameters, arguments, multiplications, additions) \
  static inline double FMULS_##REAL parameters { return multiplications; }                \
  static inline double FADDS_##REAL parameters { return additions; }                      \
  FELSIC_FLOPS_IN(S, REAL, REAL, 1, 1, parameters, arguments)                             \
  FELSIC_FLOPS_IN(D, REAL, REAL, 1, 1, parameters, arguments)                             \
  FELSIC_FLOPS_IN(C, COMPLEX, REAL, 6, 2, parameters, arguments)                          \
  FELSIC_FLOPS_IN(Z, COMPLEX, REAL, 6, 2, parameters, arguments)
#define FELSIC_FLOPS(NAME, ...) FELSIC_FLOPS_AS(NAME, NAME, __VA_ARGS__)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
FELSIC_FLOPS(GEMV, (double m, double n), (m, n), m * (n + 2), m * n)
FELSIC_FLOPS_AS(SYMV, HEMV, (double n), (n), n * (n + 2), n * n)
FELSIC_FLOPS(GEMM, (double m, double n, double k), (m, n, k), m * n * k, m * n * k)
FELSIC_FLOPS_AS(SYMM, HEMM, (magma_side_t side, double m, double n), (side, m, n),
  m * n * (side == MagmaLeft ? m : n), m * n * (side == MagmaLeft ? m : n))
FELSIC_FLOPS_AS(SYRK, HERK, (double k, double n), (k, n), k * n * (n + 1) / 2, k * n * (n + 1) / 2)
FELSIC_FLOPS_AS(SYR2K, HER2K, (double k, double n), (k, n), k * n * n, k * n * n + n)
FELSIC_FLOPS(TRMM, (magma_side_t side, double m, double n), (side, m, n),
  m * n * ((side == MagmaLeft ? m : n) + 1) / 2, m * n * ((side == MagmaLeft ? m : n) - 1) / 2)
FELSIC_FLOPS(TRSM, (magma_side_t side, double m, double n), (side, m, n),
  FMULS_TRMM(side, m, n), FADDS_TRMM(side, m, n))

FELSIC_FLOPS(GETRF, (double m, double n), (m, n),
  m < n ? FMULS_GETRF(n, m) : n * (m * n / 2 - n * n / 6 + m / 2 - n / 2 + 2. / 3),
  m < n ? FADDS_GETRF(n, m) : n * (m * n / 2 - n * n / 6 - m / 2 + 1. / 6))
FELSIC_FLOPS(GETRS, (double n, double nrhs), (n, nrhs), nrhs * n * n, nrhs * n * (n - 1))
FELSIC_FLOPS(GETRI, (double n), (n), n * (4 * n * n + 3 * n + 5) / 6, n * (4 * n * n - 9 * n + 5) / 6)
FELSIC_FLOPS(POTRF, (double n), (n), n * (n + 1) * (n + 2) / 6, n * (n * n - 1) / 6)
FELSIC_FLOPS(POTRS, (double n, double nrhs), (n, nrhs), nrhs * n * (n + 1), nrhs * n * (n - 1))
FELSIC_FLOPS(POTRI, (double n), (n), n * (n + 1) * (n + 2) / 3, n * (n - 1) * (2 * n - 1) / 6)
FELSIC_FLOPS(TRTRI, (double n), (n), n * (n + 1) * (n + 2) / 6, n * (n - 1) * (n - 2) / 6)

FELSIC_FLOPS(GEQRF, (double m, double n), (m, n),
  m > n ? n * (m * n - n * n / 3 + m + n / 2 + 23. / 6) : m * (n * m - m * m / 3 + 2 * n - m / 2 + 23. / 6),
  m > n ? n * (m * n - n * n / 3 + n / 2 + 5. / 6) : m * (n * m - m * m / 3 + n - m / 2 + 5. / 6))
FELSIC_FLOPS(GEQRS, (double m, double n, double nrhs), (m, n, nrhs),
  nrhs * n * (2 * m - n / 2 + 2.5), nrhs * n * (2 * m - n / 2 + 0.5))
FELSIC_FLOPS_AS(ORGQR, UNGQR, (double m, double n, double k), (m, n, k),
  k * (2 * m * n - (m + n) * k + 2 * k * k / 3 + 2 * n - k - 5. / 3),
  k * (2 * m * n - (m + n) * k + 2 * k * k / 3 + n - m + 1. / 3))
FELSIC_FLOPS_AS(ORMQR, UNMQR, (double m, double n, double k, magma_side_t side), (m, n, k, side),
  side == MagmaLeft ? n * k * (2 * m - k + 2) : k * (2 * m * n - m * k + m + n - k / 2 + 0.5),
  side == MagmaLeft ? n * k * (2 * m - k + 1) : m * k * (2 * n - k + 1))
/* LQ is the QR of the adjoint. */
FELSIC_FLOPS(GELQF, (double m, double n), (m, n), FMULS_GEQRF(n, m), FADDS_GEQRF(n, m))
FELSIC_FLOPS_AS(ORGLQ, UNGLQ, (double m, double n, double k), (m, n, k),
  FMULS_ORGQR(n, m, k), FADDS_ORGQR(n, m, k))
FELSIC_FLOPS_AS(ORMLQ, UNMLQ, (double m, double n, double k, magma_side_t side), (m, n, k, side),
  FMULS_ORMQR(m, n, k, side), FADDS_ORMQR(m, n, k, side))
/* What MAGMA's testers add to GEQRF for the triangle T. */
FELSIC_FLOPS(GEQRT, (double m, double n), (m, n), m * n / 2, m * n / 2)
FELSIC_FLOPS(LARFG, (double n), (n), 2 * n, n)
/* clang-format on */
