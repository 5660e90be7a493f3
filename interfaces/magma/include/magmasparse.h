/* MAGMA's sparse matrices and iterative solvers, on Felsic. */
#pragma once

#include "magma_v2.h"

#define FELSIC_MATRIX FELSIC_NAME(magma_, _matrix)
#define FELSIC_SOLVER_PAR FELSIC_NAME(magma_, _solver_par)
#define FELSIC_PRECONDITIONER FELSIC_NAME(magma_, _preconditioner)
/* NOLINTBEGIN(bugprone-macro-parentheses, readability-duplicate-include) */
#define FELSIC_EITHER_SIDE(T, name) \
  __extension__ union {             \
    T* name;                        \
    T* d##name;                     \
  };

/* X(name, from, to). y lives where x does, and need not be initialized. The result is 1 if an element
 * overflows. */
#define FELSIC_MAGMA_VECTOR_CONVERSIONS(X)               \
  X(magma_vector_dlag2s, magma_d_matrix, magma_s_matrix) \
  X(magma_vector_slag2d, magma_s_matrix, magma_d_matrix) \
  X(magma_vector_zlag2c, magma_z_matrix, magma_c_matrix) \
  X(magma_vector_clag2z, magma_c_matrix, magma_z_matrix)

FELSIC_MAGMA_BEGIN_C
#define FELSIC_EACH "sparse_types.h"
#include "felsic_magma/each_precision.h"

#define FELSIC_ROUTINE(Result, name, parameters) Result name parameters;
#define FELSIC_EACH "sparse.h"
#include "felsic_magma/each_precision.h"
#undef FELSIC_ROUTINE

#define FELSIC_MAGMA_WITH_QUEUE(name, From, To) magma_int_t name(From x, To* y, magma_queue_t queue);
FELSIC_MAGMA_VECTOR_CONVERSIONS(FELSIC_MAGMA_WITH_QUEUE)
FELSIC_MAGMA_END_C

#if defined(__cplusplus) && !defined(FELSIC_MAGMA_NO_OLD_FORMS)
extern "C++" {
#include "felsic_magma/old_forms.h"

#define FELSIC_ROUTINE FELSIC_MAGMA_OLD_FORMS
#define FELSIC_EACH "sparse.h"
#include "felsic_magma/each_precision.h"
#undef FELSIC_ROUTINE

/* Not inline, since some programs define their own. */
#define FELSIC_MAGMA_WITHOUT_QUEUE(name, From, To) magma_int_t name(From x, To* y);
FELSIC_MAGMA_VECTOR_CONVERSIONS(FELSIC_MAGMA_WITHOUT_QUEUE)
}
#endif
/* NOLINTEND(bugprone-macro-parentheses, readability-duplicate-include) */

/* Earlier names. */
#define magma_s_mtransfer magma_smtransfer
#define magma_s_vtransfer magma_smtransfer
#define magma_s_mconvert magma_smconvert
#define magma_s_mtranspose magma_smtranspose
#define magma_s_vinit magma_svinit
#define magma_s_vread magma_svread
#define magma_s_vvisu magma_sprint_vector
#define magma_s_mvisu magma_sprint_matrix
#define magma_s_mfree magma_smfree
#define magma_s_vfree magma_smfree
#define magma_d_mtransfer magma_dmtransfer
#define magma_d_vtransfer magma_dmtransfer
#define magma_d_mconvert magma_dmconvert
#define magma_d_mtranspose magma_dmtranspose
#define magma_d_vinit magma_dvinit
#define magma_d_vread magma_dvread
#define magma_d_vvisu magma_dprint_vector
#define magma_d_mvisu magma_dprint_matrix
#define magma_d_mfree magma_dmfree
#define magma_d_vfree magma_dmfree
#define magma_c_mtransfer magma_cmtransfer
#define magma_c_vtransfer magma_cmtransfer
#define magma_c_mconvert magma_cmconvert
#define magma_c_mtranspose magma_cmtranspose
#define magma_c_vinit magma_cvinit
#define magma_c_vread magma_cvread
#define magma_c_vvisu magma_cprint_vector
#define magma_c_mvisu magma_cprint_matrix
#define magma_c_mfree magma_cmfree
#define magma_c_vfree magma_cmfree
#define magma_z_mtransfer magma_zmtransfer
#define magma_z_vtransfer magma_zmtransfer
#define magma_z_mconvert magma_zmconvert
#define magma_z_mtranspose magma_zmtranspose
#define magma_z_vinit magma_zvinit
#define magma_z_vread magma_zvread
#define magma_z_vvisu magma_zprint_vector
#define magma_z_mvisu magma_zprint_matrix
#define magma_z_mfree magma_zmfree
#define magma_z_vfree magma_zmfree
