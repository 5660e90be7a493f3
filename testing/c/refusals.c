// Bad arguments, systems that have no trustworthy answer, and the edges of what is accepted.
#include <math.h>

#include "checks.h"

static const double columns[] = {2, -1, 0, -1, 2, -1, 0, -1, 2};
static const int32_t offsets[] = {0, 2, 5, 7};
static const int32_t indices[] = {0, 1, 0, 1, 2, 1, 2};
static const double values[] = {2, -1, -1, 2, -1, -1, 2};
static const double right_side[] = {1, 0, 1};
static double answer[3];

static felsic_matrix dense(void) { return felsic_dense(FELSIC_REAL, 3, 3, columns, 3); }
static felsic_matrix sparse(void) {
  return felsic_sparse(FELSIC_CSR, FELSIC_REAL, FELSIC_INT32, 3, 3, 7, offsets, indices, values);
}
static felsic_matrix column(const double* data, int64_t size) {
  return felsic_dense(FELSIC_REAL, size, 1, data, size > 0 ? size : 1);
}

static int create(felsic_matrix a, felsic_options options) {
  felsic_solver* solver = (felsic_solver*)&a;
  const int status = felsic_create(&solver, &a, &options);
  CHECK((solver != NULL) == (status == FELSIC_OK));
  felsic_destroy(solver);
  return status;
}

/// Solves into `answer`. The report's strings are gone when this returns.
static int solve(felsic_matrix a, felsic_options options, felsic_report* report) {
  const felsic_matrix b = column(right_side, a.rows);
  felsic_matrix x = column(answer, a.columns);
  felsic_solver* solver = NULL;
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  const int status = felsic_solve(solver, FELSIC_DEFAULT, &b, &x);
  report->size = sizeof *report;
  CHECK(felsic_get_report(solver, report) == FELSIC_OK && report->status == status);
  CHECK(strcmp(report->reason, status == FELSIC_OK ? "" : felsic_last_error()) == 0);
  felsic_destroy(solver);
  return status;
}

/// Makes a change to `a` or to `options`, after which no solver can be created.
#define REFUSES(start, change, status, words)          \
  do {                                                 \
    felsic_matrix a = start();                         \
    felsic_options options = felsic_default_options(); \
    change;                                            \
    CHECK_FAILS(create(a, options), status, words);    \
  } while (0)
#define INVALID(start, change, words) REFUSES(start, change, FELSIC_INVALID_ARGUMENT, words)

static void test_bad_matrices(void) {
  INVALID(dense, a.size = 0, "a.size is 0");
  INVALID(dense, a.format = FELSIC_REAL, "a.format is 200");
  INVALID(dense, a.scalar = 0, "a.scalar is 0");
  INVALID(dense, a.rows = -1, "-1 x 3");
  INVALID(dense, a.ld = 2, "a.ld is 2");
  INVALID(dense, a.values = NULL, "a.values is null");
  INVALID(dense, a.location = 1, "a.location is 1");
  INVALID(dense, a.triangle = 'L', "a.triangle is 76");
  INVALID(dense, (a.triangle = FELSIC_SYMMETRIC_LOWER, a.columns = 2), "must be square");
  INVALID(dense, a.values = ((double[9]){1, NAN}), "NaN");
  INVALID(sparse, a.values = ((double[7]){1, INFINITY}), "infinity in row 1, column 2");
  INVALID(sparse, a.index_type = 32, "a.index_type is 32");
  INVALID(sparse, a.index_base = 2, "a.index_base is 2");
  INVALID(sparse, a.index_base = 1, "offsets[1] is 0; with the base 1");
  INVALID(sparse, a.offsets = NULL, "a.offsets is null");
  INVALID(sparse, a.indices = NULL, "a.indices is null");
  INVALID(sparse, a.entries = 6, "offsets[3] is 7");
  INVALID(sparse, a.entries = INT64_MAX, "the limit");
  INVALID(sparse, a.columns = 2, "is 2, and must be from 0 to 1");
  INVALID(sparse, (a.columns = 4, options.method = FELSIC_LU), "must be square");
  INVALID(sparse, a.triangle = FELSIC_SYMMETRIC_LOWER, "row 1, column 2");
  INVALID(sparse, a.triangle = FELSIC_HERMITIAN_UPPER, "row 2, column 1");

  // Cut to 32 bits, these would pass.
  const int64_t good_offsets[] = {0, 2, 5, 7};
  const int64_t bad_offsets[] = {0, 2 + (INT64_C(1) << 32), 5, 7};
  const int64_t bad_indices[] = {0, 1, INT64_C(1) << 32, 1, 2, 1, 2};
  INVALID(sparse, (a.index_type = FELSIC_INT64, a.offsets = good_offsets, a.indices = bad_indices),
          "indices[2] is 4294967296");
  INVALID(sparse, (a.index_type = FELSIC_INT64, a.offsets = bad_offsets, a.indices = bad_indices),
          "offsets[2] is 5");
}

static void test_bad_options(void) {
  INVALID(dense, options.size = 8, "options.size is 8");
  INVALID(dense, options.method = FELSIC_MIXED, "options.method is 600");
  INVALID(dense, options.precision = FELSIC_LU, "options.precision is 700");
  INVALID(dense, options.accuracy = 1, "options.accuracy is 1");
  INVALID(dense, options.device = 1, "options.device is 1");
  INVALID(dense, options.gpu = 1, "FELSIC_GPU");
  INVALID(dense, options.tolerance = NAN, "tolerance");
  INVALID(dense, options.expected_rhs = -1, "expected_rhs");
  INVALID(sparse, options.preconditioner = 1, "options.preconditioner is 1");
  INVALID(sparse, options.max_iterations = -1, "iterations is -1");
  INVALID(sparse, options.restart = -1, "restart");
  INVALID(sparse, (options.method = FELSIC_IDR, options.shadow_dimension = -1), "shadow_dimension");
  INVALID(sparse, (options.preconditioner = FELSIC_BLOCK_JACOBI, options.block_size = 33), "block_size");
  REFUSES(dense, (options.device = FELSIC_GPU, options.gpu = 99), FELSIC_DEVICE_ERROR, "GPU");
  REFUSES(sparse, (options.method = FELSIC_LU, options.preconditioner = FELSIC_ILU0), FELSIC_NOT_SUPPORTED,
          "preconditioner is only for the Krylov methods, not lu");
  REFUSES(sparse, (options.method = FELSIC_CG, options.accuracy = FELSIC_FORWARD), FELSIC_NOT_SUPPORTED,
          "accuracy");
  REFUSES(sparse, (options.method = FELSIC_CG, options.expected_rhs = 9), FELSIC_NOT_SUPPORTED,
          "expected_rhs");
  REFUSES(sparse, (options.method = FELSIC_LU, options.last_iterate = 1), FELSIC_NOT_SUPPORTED,
          "last_iterate");
  const felsic_matrix not_null = column(right_side, 3);
  INVALID(dense, options.null_space = &not_null, "column 1 of null_space is not a null vector");
  const felsic_matrix not_dense = sparse();
  INVALID(dense, options.null_space = &not_dense, "options.null_space must be dense");
  REFUSES(dense, (options.null_space = &not_null, options.method = FELSIC_QR), FELSIC_NOT_SUPPORTED,
          "null_space");
  REFUSES(dense, a.rows = a.columns = a.ld = 500000000, FELSIC_OUT_OF_MEMORY, "out of memory");
}

static void test_bad_calls(felsic_matrix a, felsic_matrix other_kind) {
  const int invalid = FELSIC_INVALID_ARGUMENT;
  const felsic_matrix b = column(right_side, 3);
  felsic_matrix x = column(answer, 3);
  felsic_report report = {.size = sizeof report};
  felsic_solver* solver = NULL;
  CHECK_FAILS(felsic_create(NULL, &a, NULL), invalid, "solver is null");
  CHECK_FAILS(felsic_create(&solver, NULL, NULL), invalid, "a is null");
  CHECK_FAILS(felsic_solve(NULL, 0, &b, &x), invalid, "solver is null");
  CHECK_FAILS(felsic_refactor(NULL, &a), invalid, "solver is null");
  CHECK_FAILS(felsic_get_report(NULL, &report), invalid, "solver is null");

  CHECK(felsic_create(&solver, &a, NULL) == FELSIC_OK);
  CHECK_FAILS(felsic_get_report(solver, &report), invalid, "no report");
  CHECK(felsic_solve(solver, 0, &b, &x) == FELSIC_OK);
  CHECK(felsic_get_report(solver, &report) == FELSIC_OK && strstr(report.device_reason, "too small") != NULL);
  CHECK_FAILS(felsic_get_report(solver, NULL), invalid, "report is null");

  felsic_matrix wrong = column(answer, 2);
  CHECK_FAILS(felsic_solve(solver, 0, &b, &wrong), invalid, "X is 2 x 1");
  CHECK_FAILS(felsic_get_report(solver, &report), invalid, "no report");
  CHECK_FAILS(felsic_solve(solver, 'T', &b, &x), invalid, "op is 84");
  CHECK_FAILS(felsic_solve(solver, 0, &b, NULL), invalid, "x is null");
  wrong = sparse();
  CHECK_FAILS(felsic_solve(solver, 0, &wrong, &x), invalid, "b must be dense");
  wrong.scalar = FELSIC_COMPLEX;
  CHECK_FAILS(felsic_refactor(solver, &wrong), invalid, "a is complex, and the solver is real");
  CHECK_FAILS(felsic_refactor(solver, &other_kind), invalid, "the solver was made from a");
  wrong = a;
  wrong.rows = 2;
  wrong.entries = offsets[2];
  CHECK_FAILS(felsic_refactor(solver, &wrong), invalid, "must be 3 x 3");
  CHECK_FAILS(felsic_solve(solver, 0, &b, &x), invalid, "last refactor failed");
  CHECK(felsic_refactor(solver, &a) == FELSIC_OK && felsic_solve(solver, 0, &b, &x) == FELSIC_OK);
  felsic_destroy(solver);
}

static void test_outcomes(void) {
  felsic_report report;
  felsic_options options = felsic_default_options();
  felsic_matrix a = dense();
  a.values = (double[9]){1, 2, 3};
  CHECK(solve(a, options, &report) == FELSIC_SINGULAR && isnan(answer[0]));
  a.values = (double[]){0.1, 0.4, 0.7, 0.2, 0.5, 0.8, 0.3, 0.6, 0.9};
  CHECK(solve(a, options, &report) == FELSIC_SINGULAR && report.ill_conditioned && isnan(answer[0]));
  options.best_if_singular = 1;
  CHECK(solve(a, options, &report) == FELSIC_SINGULAR && isfinite(answer[0]) &&
        report.relative_residual > 1e-8);
  a.values = (double[]){1, 0, 0, 0, 1, 1, 0, 1, 1 + 0x1p-47};
  CHECK(solve(a, options, &report) == FELSIC_ILL_CONDITIONED && report.ill_conditioned);
  a.values = (double[]){1, 0, 0, 0, -1, 0, 0, 0, 1};
  options.method = FELSIC_CHOLESKY;
  CHECK(solve(a, options, &report) == FELSIC_NOT_POSITIVE_DEFINITE);

  options.method = FELSIC_CG;
  options.max_iterations = 1;
  CHECK(solve(sparse(), options, &report) == FELSIC_NOT_CONVERGED && report.iterations == 1);
  options.last_iterate = 1;
  CHECK(solve(sparse(), options, &report) == FELSIC_NOT_CONVERGED && answer[0] != 0);
  answer[0] = answer[1] = answer[2] = 1;
  options.use_guess = 1;
  CHECK(solve(sparse(), options, &report) == FELSIC_OK && report.iterations == 0);

  // The least-squares fit of a constant is the mean.
  CHECK(solve(column((double[]){1, 1, 1}, 3), felsic_default_options(), &report) == FELSIC_OK);
  CHECK(report.method == FELSIC_QR && fabs(answer[0] - 2.0 / 3) < 1e-15);

  a = felsic_sparse(FELSIC_CSC, FELSIC_REAL, FELSIC_INT64, 0, 0, 0, (int64_t[]){0}, NULL, NULL);
  CHECK(solve(a, felsic_default_options(), &report) == FELSIC_OK);
  CHECK(solve(felsic_dense(FELSIC_REAL, 0, 0, NULL, 1), felsic_default_options(), &report) == FELSIC_OK);
}

/// Calls as a program would that was compiled with the header of release 0.1, whose report is shorter.
static void test_shorter_report(void) {
  const felsic_matrix a = dense();
  const felsic_matrix b = column(right_side, 3);
  felsic_matrix x = column(answer, 3);
  felsic_report report = {.size = offsetof(felsic_report, arithmetic), .arithmetic = 7};
  felsic_solver* solver = NULL;
  CHECK(felsic_create(&solver, &a, NULL) == FELSIC_OK && felsic_solve(solver, 0, &b, &x) == FELSIC_OK);
  CHECK(felsic_get_report(solver, &report) == FELSIC_OK);
  CHECK(report.method == FELSIC_CHOLESKY && report.arithmetic == 7);
  felsic_destroy(solver);
}

/// Calls as a program would that was compiled with a later header.
static void test_longer_structs(void) {
  struct {
    felsic_options known;
    int64_t added;
  } options = {.known.size = sizeof options};
  struct {
    felsic_report known;
    int64_t added;
  } report = {.known.size = sizeof report, .added = 7};
  const felsic_matrix a = dense();
  const felsic_matrix b = column(right_side, 3);
  felsic_matrix x = column(answer, 3);
  felsic_solver* solver = NULL;
  CHECK(felsic_create(&solver, &a, &options.known) == FELSIC_OK &&
        felsic_solve(solver, 0, &b, &x) == FELSIC_OK);
  CHECK(felsic_get_report(solver, &report.known) == FELSIC_OK);
  CHECK(report.known.size == sizeof report && report.known.method == FELSIC_CHOLESKY && report.added == 0);
  felsic_destroy(solver);
  options.added = 1;
  CHECK_FAILS(felsic_create(&solver, &a, &options.known), FELSIC_NOT_SUPPORTED, felsic_version());
}

void test_refusals(void) {
  strcpy(context, "refusals");
  CHECK(strcmp(felsic_last_error(), "") == 0 && strchr(felsic_version(), '.') != NULL);
  test_bad_matrices();
  test_bad_options();
  test_bad_calls(dense(), sparse());
  test_bad_calls(sparse(), dense());
  test_outcomes();
  test_shorter_report();
  test_longer_structs();
}
