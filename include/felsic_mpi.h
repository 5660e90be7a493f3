// Felsic's solvers over MPI, for C99 and later. docs/mpi.md is the manual.
//
// They return the statuses of felsic.h, and leave their causes in `felsic_last_error`. Every function but
// `felsic_mpi_get_report` is collective, and returns the same status on every rank. The methods are LU,
// Cholesky and, for a sparse matrix, LDLT, so the options of the Krylov methods are refused.
#pragma once

// NOLINTBEGIN(modernize-*): this is C
#include <mpi.h>

#include "felsic.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct felsic_mpi_solver felsic_mpi_solver;

/// Factors a ScaLAPACK matrix of `FELSIC_REAL` or `FELSIC_COMPLEX`. It borrows `a`, which with its grid must
/// stay alive and unchanged until a refactor. `triangle` is 0, or such as `FELSIC_HERMITIAN_LOWER` if only
/// that is stored. `options` may be null. On failure `*solver` is null.
FELSIC_API int felsic_mpi_create_dense(felsic_mpi_solver** solver, MPI_Comm communicator, int scalar,
                                       const void* a, const int* a_descriptor, int triangle,
                                       const felsic_options* options);
/// Solves op(A) X = B. B and X may be the same.
FELSIC_API int felsic_mpi_solve_dense(felsic_mpi_solver* solver, int op, const void* b,
                                      const int* b_descriptor, void* x, const int* x_descriptor);
FELSIC_API int felsic_mpi_refactor_dense(felsic_mpi_solver* solver, const void* a, const int* a_descriptor,
                                         int triangle);

/// Factors a sparse matrix. `rows` describes this rank's rows of A, which follow those of the rank before and
/// span all of A's columns.
FELSIC_API int felsic_mpi_create_sparse(felsic_mpi_solver** solver, MPI_Comm communicator,
                                        const felsic_matrix* rows, const felsic_options* options);
/// Solves op(A) X = B. B and X are dense, and each rank holds the same rows of them as of A.
FELSIC_API int felsic_mpi_solve_sparse(felsic_mpi_solver* solver, int op, const felsic_matrix* b,
                                       felsic_matrix* x);
FELSIC_API int felsic_mpi_refactor_sparse(felsic_mpi_solver* solver, const felsic_matrix* rows);

/// Describes the last solve. Set `report->size` first.
FELSIC_API int felsic_mpi_get_report(const felsic_mpi_solver* solver, felsic_report* report);

/// Frees a solver, which may be null.
FELSIC_API void felsic_mpi_destroy(felsic_mpi_solver* solver);

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*)
