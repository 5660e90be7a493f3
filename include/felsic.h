// Felsic's solvers, for C99 and later. docs/c-and-fortran.md is the manual.
//
// Compiled programs keep working with later releases: constants keep their values, and a struct only grows at
// its end. Its first member, `size`, tells the library how much of it the program knows.
#pragma once

// NOLINTBEGIN(modernize-*, performance-enum-size): this is C
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "felsic/api.h"

#ifdef __cplusplus
extern "C" {
#endif

/// What the functions return. Anything but `FELSIC_OK` leaves its cause in `felsic_last_error`.
enum {
  FELSIC_OK = 0,
  // A solve ran and has a report, but X cannot be trusted.
  FELSIC_SINGULAR = 1,
  FELSIC_NOT_POSITIVE_DEFINITE = 2,
  FELSIC_NOT_CONVERGED = 3,
  FELSIC_ILL_CONDITIONED = 4,  ///< The residual is small, but the matrix may be singular.
  // The call failed.
  FELSIC_INVALID_ARGUMENT = -1,
  FELSIC_NOT_SUPPORTED = -2,  ///< Such as an option that the chosen method cannot use.
  FELSIC_OUT_OF_MEMORY = -3,
  FELSIC_DEVICE_ERROR = -4,
  FELSIC_INTERNAL_ERROR = -5,
  FELSIC_INTERRUPTED = -6,  ///< The options' `progress` asked to stop.
  FELSIC_NO_FACTORS = -7    ///< A has no factors that suit the call, as when it is not positive definite.
};

// No two kinds of choice share a value, so that one in the wrong place is refused.
enum { FELSIC_DEFAULT = 0 };
enum { FELSIC_DENSE = 100, FELSIC_CSR, FELSIC_CSC };
/// A real element is a `double`, and a complex one a pair of doubles, such as `double _Complex`.
enum { FELSIC_REAL = 200, FELSIC_COMPLEX };
enum { FELSIC_INT32 = 300, FELSIC_INT64 };
enum { FELSIC_SYMMETRIC_LOWER = 400, FELSIC_SYMMETRIC_UPPER, FELSIC_HERMITIAN_LOWER, FELSIC_HERMITIAN_UPPER };
enum { FELSIC_CPU = 500, FELSIC_GPU };
enum { FELSIC_MIXED = 600, FELSIC_DOUBLE };
enum {
  FELSIC_LU = 700,
  FELSIC_CHOLESKY,
  FELSIC_QR,
  FELSIC_CG,
  FELSIC_MINRES,
  FELSIC_BICGSTAB,
  FELSIC_GMRES,
  FELSIC_IDR,
  FELSIC_LDLT
};
enum {
  FELSIC_NO_PRECONDITIONER = 800,
  FELSIC_JACOBI,
  FELSIC_BLOCK_JACOBI,
  FELSIC_ILU0,
  FELSIC_IC0,
  FELSIC_AMG
};
enum { FELSIC_BACKWARD = 900, FELSIC_FORWARD };
enum { FELSIC_NO_TRANSPOSE = 1000, FELSIC_TRANSPOSE, FELSIC_ADJOINT };
/// `FELSIC_FP16X3` forms a large product from three FP16 products on tensor cores, to about FP32's accuracy.
/// `FELSIC_FP16` says that one such product was enough for some of Cholesky's updates.
enum { FELSIC_FP16X3 = 1100, FELSIC_FP32, FELSIC_FP64, FELSIC_FP16 };
/// Orderings: approximate minimum degree, nested dissection, and the unknowns' own numbering.
enum { FELSIC_AMD = 1200, FELSIC_DISSECTION, FELSIC_NATURAL };
enum { FELSIC_ANALYSIS = 1300, FELSIC_FACTORIZATION, FELSIC_REFINEMENT };
/// Which factors serve a call whose result refinement cannot improve. Those in double precision, the default,
/// are made on demand and serve later solves too. The present ones may give about six digits or fewer.
enum { FELSIC_DOUBLE_FACTORS = 1400, FELSIC_PRESENT_FACTORS };

/// Gets what the solver is doing, such as `FELSIC_ANALYSIS`, about the share of it that is done, and the
/// options' `progress_data`. Returns 0 to go on, and anything else to stop. It must not use the solver that
/// calls it.
typedef int (*felsic_progress)(int activity, double done, void* data);

/// Describes the caller's arrays. Begin with `felsic_dense` or `felsic_sparse`.
typedef struct felsic_matrix {
  size_t size;
  int32_t format;  ///< `FELSIC_DENSE`, by columns, `FELSIC_CSR` or `FELSIC_CSC`.
  int32_t scalar;  ///< `FELSIC_REAL` or `FELSIC_COMPLEX`.
  int64_t rows;
  int64_t columns;
  const void* values;
  int64_t ld;           ///< Dense: element (i, j) is values[i + j * ld].
  int64_t entries;      ///< Sparse: the length of `indices` and of `values`.
  const void* offsets;  ///< Sparse: where each row or column begins, and where the last ends.
  const void* indices;
  int32_t index_type;  ///< The type of `offsets` and `indices`: `FELSIC_INT32` or `FELSIC_INT64`.
  int32_t index_base;  ///< Whether `offsets` and `indices` count from 0 or from 1.
  int32_t triangle;    ///< 0, or such as `FELSIC_SYMMETRIC_LOWER` if the arrays hold only that triangle.
  int32_t location;    ///< Where the arrays are: `FELSIC_CPU`, the default, or `FELSIC_GPU`.
  int32_t gpu;         ///< Which GPU, from 0.
  int32_t borrow;      ///< Not 0: the arrays stay alive and unchanged, so the solver need not copy them.
} felsic_matrix;

/// Begin with `felsic_default_options`. In every member but `size`, 0 asks for the default. An option
/// that the chosen method cannot use gives `FELSIC_NOT_SUPPORTED`.
typedef struct felsic_options {
  size_t size;
  int32_t device;     ///< `FELSIC_CPU` or `FELSIC_GPU`.
  int32_t gpu;        ///< Which GPU, with `FELSIC_GPU`.
  void* cuda_stream;  ///< A `cudaStream_t` to work in, with `FELSIC_GPU`. It must outlive the solver.
  int32_t precision;  ///< `FELSIC_MIXED` or `FELSIC_DOUBLE`.
  /// By default a direct method, or a Krylov method if one of the options of those methods is set.
  int32_t method;
  int32_t accuracy;  ///< `FELSIC_BACKWARD`, or for a direct method `FELSIC_FORWARD`.
  int32_t preconditioner;
  double tolerance;  ///< The solve stops when ‖b - Ax‖₂ / ‖b‖₂ is at most this.
  int64_t max_iterations;
  int64_t expected_rhs;      ///< How many right-hand sides a direct method will get in all.
  int32_t use_guess;         ///< Not 0: a Krylov method begins from the contents of X.
  int32_t restart;           ///< The iterations of GMRES between restarts, by default 30.
  int32_t shadow_dimension;  ///< The s of IDR(s), by default 4.
  int32_t block_size;        ///< The order of block Jacobi's blocks, from 1 to 32, by default 8.
  /// Dense, and its columns span the null space of a singular, square A. X is then the solution of least
  /// norm. It may be real for a complex A. `felsic_create` copies it.
  const felsic_matrix* null_space;
  /// For QR: directions in which A is smaller than this share of its size count as outside its rank. 0 is the
  /// default, so `DBL_MIN` is the way to cut nothing.
  double rcond;
  int32_t best_if_singular;  ///< Nonzero: after `FELSIC_SINGULAR`, X is the best that was found, and not NaN.
  int32_t reserved;          ///< Always 0. It fills what would be padding.
  /// For the sparse LU, Cholesky and LDLT, such as `FELSIC_AMD`. It stays 0 if a `permutation` is given.
  int32_t ordering;
  int32_t permutation_base;  ///< Whether `permutation` counts from 0 or from 1.
  /// An ordering of the caller's own, on the CPU: the rows in the order of their elimination. `felsic_create`
  /// copies it.
  const int32_t* permutation;
  int64_t permutation_length;
  /// Called about ten times a second during a long create, refactor or solve, on the caller's thread.
  felsic_progress progress;
  void* progress_data;
  /// Dense, with up to 12 columns that A makes small and multigrid must hold, such as those of
  /// `felsic_rigid_body_modes`. It chooses `FELSIC_AMG` where that choice is open. `felsic_create` copies it.
  const felsic_matrix* near_null_space;
  /// Not 0: the solver is for one solve, so for a large, sparse, positive definite A it may try multigrid in
  /// place of factors.
  int64_t one_shot;
  /// Not 0: if `max_iterations` stops a Krylov method, X is the last iterate and not the one of least
  /// residual.
  int64_t last_iterate;
} felsic_options;

/// What a solve did. A figure that it did not measure is NaN. The strings are never null, and last until the
/// solver's next solve, `felsic_factor_report`, refactor or destruction.
typedef struct felsic_report {
  size_t size;
  int32_t status;  ///< What `felsic_solve` or `felsic_factor_report` returned.
  int32_t method;
  int32_t preconditioner;
  int32_t precision;  ///< `FELSIC_MIXED` if single precision did the work, else `FELSIC_DOUBLE`.
  int32_t device;
  int32_t ill_conditioned;
  int64_t iterations;
  double backward_error;
  double relative_residual;
  double forward_error_bound;
  double analyse_seconds;
  double factor_seconds;
  double refine_seconds;
  const char* reason;         ///< Why the status is not `FELSIC_OK`.
  const char* fallback;       ///< Why single precision was given up.
  const char* device_reason;  ///< Why the solver chose the CPU.
  const char* remedy;         ///< What was changed to make the preconditioner or the factors exist.
  const char* engine;         ///< Whose factors gave the answer, such as "felsic", "klu" or "mumps".
  const char* reanalysis;     ///< Why the last refactor of a sparse matrix could not keep the analysis.
  int64_t factor_entries;     ///< The number of entries in sparse factors; otherwise 0.
  int32_t arithmetic;         ///< How the products were formed, such as `FELSIC_FP32`.
  int32_t reserved;      ///< Always 0. It fills what would be padding, so that a new member changes `size`.
  int64_t rank;          ///< A's numerical rank, which only QR finds; otherwise -1.
  const char* ordering;  ///< Of sparse factors, such as "amd", "dissection" or "given".
  int64_t levels;        ///< Of multigrid; otherwise 0.
  double operator_complexity;  ///< The entries of all multigrid's matrices over those of A.
} felsic_report;

/// One thread uses a solver at a time. Different solvers are independent.
typedef struct felsic_solver felsic_solver;

/// Factors A, or sets up its preconditioner. `options` may be null. On failure `*solver` is null.
FELSIC_API int felsic_create(felsic_solver** solver, const felsic_matrix* a, const felsic_options* options);

/// Solves op(A) X = B, and returns when the values of X are written. B and X are dense, and may be the same.
FELSIC_API int felsic_solve(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x);

/// `felsic_solve` with a `tolerance` in place of the options', for this solve alone. 0 keeps the options'.
FELSIC_API int felsic_solve_to_tolerance(felsic_solver* solver, int op, const felsic_matrix* b,
                                         felsic_matrix* x, double tolerance);

/// Removes from B the part that op(A) cannot reach, so that `felsic_solve` then gives the least-squares
/// solution. It needs a `null_space` that is also one of A's transpose or adjoint, and does nothing if none
/// was given.
FELSIC_API int felsic_make_consistent(felsic_solver* solver, int op, felsic_matrix* b);

/// Replaces A by a matrix of the same size and scalar, dense if it was dense and sparse if it was sparse.
/// After a failure the solver refuses to solve until a refactor succeeds.
FELSIC_API int felsic_refactor(felsic_solver* solver, const felsic_matrix* a);

/// Describes the last solve or `felsic_factor_report`. Set `report->size` first.
FELSIC_API int felsic_get_report(const felsic_solver* solver, felsic_report* report);

// The calls from here to `felsic_multiply_factor` need a direct method, and docs/solver.md says what they
// promise. B and X are as for `felsic_solve`, and `factors` is 0 or such as `FELSIC_PRESENT_FACTORS`. All but
// the first may return `FELSIC_NO_FACTORS`, write nothing if they fail, and leave the last report as it is.

/// Tests A without a right-hand side. Returns `FELSIC_OK`, `FELSIC_SINGULAR` if A is singular to working
/// precision, `FELSIC_NOT_POSITIVE_DEFINITE`, or with QR `FELSIC_ILL_CONDITIONED`. `report` may be null;
/// otherwise set its `size` first.
FELSIC_API int felsic_factor_report(felsic_solver* solver, felsic_report* report);

/// X ≈ op(A)⁻¹ B by one pass through the present factors, with no refinement and no check. A solver that
/// iterates with multigrid applies one cycle.
FELSIC_API int felsic_apply(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x);

/// det A = `sign` · exp(`log_modulus`), for a square A. If a pivot is exactly zero they are 0 and -∞. Both
/// are on the CPU. `sign` is one element of the type `scalar`, which must be the solver's.
FELSIC_API int felsic_slogdet(felsic_solver* solver, int scalar, void* sign, double* log_modulus,
                              int factors);

/// An estimate of 1 / (‖A‖₁ ‖A⁻¹‖₁), for a square A.
FELSIC_API int felsic_rcond(felsic_solver* solver, double* rcond);

/// How many eigenvalues are positive, negative and zero. `certain` is 1 if a test has shown that the factors
/// have A's signs, which is never so for a matrix that is singular to working precision.
typedef struct felsic_signs {
  int64_t positive;
  int64_t negative;
  int64_t zero;
  int certain;
} felsic_signs;

/// For a Hermitian A, and the default method, `FELSIC_LDLT` or Cholesky.
FELSIC_API int felsic_inertia(felsic_solver* solver, felsic_signs* signs);

/// X = op(G)⁻¹ B, where A = G Gᴴ is positive definite. G is the lower Cholesky factor L of a dense A. For a
/// sparse one it is Pᵀ L P, where P A Pᵀ = L Lᴴ.
FELSIC_API int felsic_solve_factor(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x,
                                   int factors);

/// X = op(G) B. A may also be semidefinite.
FELSIC_API int felsic_multiply_factor(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x,
                                      int factors);

/// Writes the translations and rotations of a body, for `near_null_space`. Both matrices are dense and real.
/// `coordinates` has a row for each node, and 2 or 3 columns. `modes` has a row for each unknown, with those
/// of a node together, and 3 or 6 columns.
FELSIC_API int felsic_rigid_body_modes(const felsic_matrix* coordinates, felsic_matrix* modes);

/// Frees a solver, which may be null.
FELSIC_API void felsic_destroy(felsic_solver* solver);

/// Why this thread's last call that did not return `FELSIC_OK` did so. It lasts until the next such call.
FELSIC_API const char* felsic_last_error(void);

/// "major.minor.patch".
FELSIC_API const char* felsic_version(void);

/// A status of `felsic_solve_batched` alone: a system's A or B holds NaN or infinity.
enum { FELSIC_NOT_FINITE = 5 };

/// Solves `count` small systems A X = B, each of which is scaled, refined and checked, and returns when X is
/// written. Their matrices lie side by side in the dense `a`, `b` and `x`, so `a` is n × (n `count`). All
/// three are on one device, which does the work, and `x` overlaps neither of the others. The X of a system
/// that is not solved is NaN.
///
/// `statuses` and `backward_errors` are on the CPU, and get an element for each system. `cuda_stream` is a
/// `cudaStream_t` to work in. Each of the three may be null. Returns the status of the first system that is
/// not solved, or else `FELSIC_ILL_CONDITIONED` if any has that status.
FELSIC_API int felsic_solve_batched(int64_t count, const felsic_matrix* a, const felsic_matrix* b,
                                    felsic_matrix* x, int32_t* statuses, double* backward_errors,
                                    void* cuda_stream);

// These are inline so that `size` is the one that the program was compiled with.

static inline felsic_options felsic_default_options(void) {
  felsic_options options;
  memset(&options, 0, sizeof options);
  options.size = sizeof options;
  return options;
}

/// Describes a dense matrix on the CPU.
static inline felsic_matrix felsic_dense(int scalar, int64_t rows, int64_t columns, const void* values,
                                         int64_t ld) {
  felsic_matrix matrix;
  memset(&matrix, 0, sizeof matrix);
  matrix.size = sizeof matrix;
  matrix.format = FELSIC_DENSE;
  matrix.scalar = scalar;
  matrix.rows = rows;
  matrix.columns = columns;
  matrix.values = values;
  matrix.ld = ld;
  return matrix;
}

/// Describes a sparse matrix on the CPU, whose indices count from 0.
static inline felsic_matrix felsic_sparse(int format, int scalar, int index_type, int64_t rows,
                                          int64_t columns, int64_t entries, const void* offsets,
                                          const void* indices, const void* values) {
  felsic_matrix matrix = felsic_dense(scalar, rows, columns, values, 0);
  matrix.format = format;
  matrix.index_type = index_type;
  matrix.entries = entries;
  matrix.offsets = offsets;
  matrix.indices = indices;
  return matrix;
}

#ifdef __cplusplus
}
#endif
// NOLINTEND(modernize-*, performance-enum-size)
