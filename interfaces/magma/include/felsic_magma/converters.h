/* Between MAGMA's options and those of LAPACK and cuBLAS. */
#pragma once

#include "../magma_types.h"

/* X(name, type) */
/* clang-format off */
#define FELSIC_MAGMA_OPTIONS(X) \
  X(bool, magma_bool_t) X(order, magma_order_t) X(trans, magma_trans_t) X(uplo, magma_uplo_t) \
  X(diag, magma_diag_t) X(side, magma_side_t) X(norm, magma_norm_t) X(dist, magma_dist_t) \
  X(sym, magma_sym_t) X(pack, magma_pack_t) X(vec, magma_vec_t) X(range, magma_range_t) \
  X(vect, magma_vect_t) X(direct, magma_direct_t) X(storev, magma_storev_t)
/* clang-format on */

FELSIC_MAGMA_BEGIN_C
/* A letter may be of either case. One that means nothing gives a value that every routine refuses, except
 * that any triangle but U and L is MagmaFull. A value that means nothing gives an empty string. */
#define FELSIC_MAGMA_DECLARE_CONVERTERS(name, Type) \
  Type magma_##name##_const(char letter);           \
  const char* lapack_##name##_const(Type option);   \
  char lapacke_##name##_const(Type option);
FELSIC_MAGMA_OPTIONS(FELSIC_MAGMA_DECLARE_CONVERTERS)
const char* lapack_const_str(int option);
char lapacke_const(int option);
FELSIC_MAGMA_END_C

/* Macros, since only the caller includes the headers of cuBLAS. */
#define cublas_trans_const(trans) ((cublasOperation_t)((int)(trans) - (int)MagmaNoTrans))
#define cublas_uplo_const(uplo) ((uplo) == MagmaLower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER)
#define cublas_diag_const(diag) ((diag) == MagmaUnit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT)
#define cublas_side_const(side) ((side) == MagmaLeft ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT)
