// Every way to describe a matrix must give the solution that its right-hand side was made from.
#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "checks.h"

enum { order = 12, ld = order + 1, rhs = 2, room = ld * order };

static int arrays_location;
static int solver_location;

/// Arrays for a matrix in any form. A real value takes one double, and a complex one two.
typedef struct {
  double values[2 * room];
  int32_t narrow[2][room];
  int64_t wide[2][room];
} Storage;

static int is_lower(int triangle) {
  return triangle == FELSIC_SYMMETRIC_LOWER || triangle == FELSIC_HERMITIAN_LOWER;
}

static int is_stored(const felsic_matrix* form, int i, int j) {
  return form->triangle == FELSIC_DEFAULT || (is_lower(form->triangle) ? i >= j : i <= j);
}

/// An element of a diagonally dominant matrix that has the form's scalar and symmetry, and no other symmetry.
static double complex element(const felsic_matrix* form, double diagonal, int i, int j) {
  const int hermitian = form->triangle >= FELSIC_HERMITIAN_LOWER;
  if (form->triangle != FELSIC_DEFAULT && i < j) {
    const double complex mirror = element(form, diagonal, j, i);
    return hermitian ? conj(mirror) : mirror;
  }
  double complex value = (i + 2 * j) % 4 == 0 ? 0 : sin(1 + i + 3 * j) + cos(2 * i + j) * I;
  if (i == j) value = diagonal + i + (hermitian ? 0 : I);
  return form->scalar == FELSIC_REAL ? creal(value) : value;
}

static double complex solution(int scalar, int i, int column) {
  return 1 + i - 3 * column + (scalar == FELSIC_REAL ? 0 : (i % 3) * I);
}

static void put(double* values, int scalar, int k, double complex value) {
  values[scalar == FELSIC_REAL ? k : 2 * k] = creal(value);
  if (scalar == FELSIC_COMPLEX) values[2 * k + 1] = cimag(value);
}

static double complex get(const double* values, int scalar, int k) {
  return scalar == FELSIC_REAL ? values[k] : values[2 * k] + values[2 * k + 1] * I;
}

static const void* placed(const void* array, size_t bytes) {
  return arrays_location == FELSIC_GPU ? test_copy_to_gpu(array, bytes) : array;
}

/// What must not be read holds NaN. Each line's entries are in falling order if `reversed`.
static felsic_matrix stored(felsic_matrix a, double diagonal, int reversed, Storage* storage) {
  for (int k = 0; k < 2 * room; ++k) storage->values[k] = NAN;
  int count = 0;
  for (int line = 0; line <= order; ++line) {
    storage->wide[0][line] = storage->narrow[0][line] = count + a.index_base;
    for (int step = 0; step < order && line < order; ++step) {
      const int place = reversed ? order - 1 - step : step;
      const int i = a.format == FELSIC_CSR ? line : place;
      const int j = a.format == FELSIC_CSR ? place : line;
      const double complex value = element(&a, diagonal, i, j);
      if (!is_stored(&a, i, j)) continue;
      if (a.format == FELSIC_DENSE) {
        put(storage->values, a.scalar, i + j * ld, value);
      } else if (value != 0) {
        storage->wide[1][count] = storage->narrow[1][count] = place + a.index_base;
        put(storage->values, a.scalar, count++, value);
      }
    }
  }
  const int wide = a.index_type == FELSIC_INT64;
  a.entries = count;
  a.location = arrays_location;
  a.values = placed(storage->values, sizeof storage->values);
  a.offsets = wide ? placed(storage->wide[0], sizeof(int64_t[room]))
                   : placed(storage->narrow[0], sizeof(int32_t[room]));
  a.indices = wide ? placed(storage->wide[1], sizeof(int64_t[room]))
                   : placed(storage->narrow[1], sizeof(int32_t[room]));
  return a;
}

static felsic_matrix form_of(int format, int scalar) {
  felsic_matrix a = felsic_sparse(format, scalar, FELSIC_INT32, order, order, 0, NULL, NULL, NULL);
  a.ld = ld;
  return a;
}

static felsic_options usual_options(void) {
  felsic_options options = felsic_default_options();
  options.device = solver_location;
  options.tolerance = 1e-13;
  return options;
}

/// Solves in place, and returns the report.
static felsic_report check_solve(felsic_solver* solver, const felsic_matrix* a, double diagonal, int op) {
  double values[2 * ld * rhs] = {0};
  for (int k = 0; k < order * rhs; ++k) {
    const int i = k % order;
    double complex sum = 0;
    for (int j = 0; j < order; ++j) {
      const double complex value =
          op == FELSIC_NO_TRANSPOSE ? element(a, diagonal, i, j) : element(a, diagonal, j, i);
      sum += (op == FELSIC_ADJOINT ? conj(value) : value) * solution(a->scalar, j, k / order);
    }
    put(values, a->scalar, i + k / order * ld, sum);
  }
  felsic_matrix columns = felsic_dense(a->scalar, order, rhs, placed(values, sizeof values), ld);
  columns.location = arrays_location;
  CHECK(felsic_solve(solver, op, &columns, &columns) == FELSIC_OK);
  if (arrays_location == FELSIC_GPU) test_copy_from_gpu(values, columns.values, sizeof values);
  int wrong = get(values, a->scalar, order) != 0;
  for (int k = 0; k < order * rhs; ++k) {
    const double complex found = get(values, a->scalar, k % order + k / order * ld);
    wrong += !(cabs(found - solution(a->scalar, k % order, k / order)) < 1e-11);
  }
  CHECK(wrong == 0);

  felsic_report report = {.size = sizeof report};
  CHECK(felsic_get_report(solver, &report) == FELSIC_OK);
  CHECK(report.status == FELSIC_OK && report.device == solver_location && !report.ill_conditioned);
  CHECK(report.relative_residual <= 1e-13 && report.backward_error < 1e-11);
  CHECK(report.reason != NULL && report.reason[0] == '\0');
  return report;
}

static void test_form(felsic_matrix form, int reversed) {
  snprintf(context, sizeof context,
           "format %d, scalar %d, index %d, base %d, triangle %d, borrow %d, on %d and %d", form.format,
           form.scalar, form.index_type, form.index_base, form.triangle, form.borrow, arrays_location,
           solver_location);
  static Storage storage;
  felsic_options options = usual_options();
  if (form.index_base == 1) options.method = FELSIC_GMRES;
  felsic_solver* solver = NULL;
  felsic_matrix a = stored(form, 20, reversed, &storage);
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  if (!form.borrow) memset(&storage, 0, sizeof storage);
  for (int op = FELSIC_NO_TRANSPOSE; op <= FELSIC_ADJOINT; ++op) check_solve(solver, &a, 20, op);

  a = stored(form, 35, reversed, &storage);
  CHECK(felsic_refactor(solver, &a) == FELSIC_OK);
  if (!form.borrow) memset(&storage, 0, sizeof storage);
  check_solve(solver, &a, 35, FELSIC_NO_TRANSPOSE);
  check_solve(solver, &a, 35, FELSIC_TRANSPOSE);
  felsic_destroy(solver);
}

static void test_forms(int format, int scalar) {
  const int triangles[] = {FELSIC_DEFAULT, FELSIC_SYMMETRIC_LOWER, FELSIC_SYMMETRIC_UPPER,
                           FELSIC_HERMITIAN_LOWER, FELSIC_HERMITIAN_UPPER};
  felsic_matrix form = form_of(format, scalar);
  for (int t = 0; t < 5; ++t) {
    // A dense matrix has no index type. Its index base still selects GMRES in `test_form`.
    for (int variant = 0; variant < (format == FELSIC_DENSE ? 4 : 8); ++variant) {
      form.triangle = triangles[t];
      form.borrow = variant % 2;
      form.index_base = variant / 2 % 2;
      form.index_type = variant / 4 ? FELSIC_INT64 : FELSIC_INT32;
      test_form(form, 0);
      if (t == 0) test_form(form, 1);
    }
  }
}

/// Solves with a positive definite matrix.
static felsic_report solve_with(int format, felsic_options options) {
  snprintf(context, sizeof context, "format %d, method %d, preconditioner %d, on %d and %d", format,
           options.method, options.preconditioner, arrays_location, solver_location);
  static Storage storage;
  felsic_matrix form = form_of(format, FELSIC_COMPLEX);
  form.triangle = FELSIC_HERMITIAN_LOWER;
  const felsic_matrix a = stored(form, 20, 0, &storage);
  felsic_solver* solver = NULL;
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  const felsic_report report = check_solve(solver, &a, 20, FELSIC_NO_TRANSPOSE);
  felsic_destroy(solver);
  return report;
}

static void test_methods(void) {
  felsic_options options = usual_options();
  for (options.method = FELSIC_LU; options.method <= FELSIC_IDR; ++options.method) {
    for (options.precision = FELSIC_MIXED; options.precision <= FELSIC_DOUBLE; ++options.precision) {
      const felsic_report report =
          solve_with(options.method <= FELSIC_QR ? FELSIC_DENSE : FELSIC_CSR, options);
      CHECK(report.method == options.method && report.precision == options.precision);
      CHECK((report.arithmetic == FELSIC_FP64) == (options.precision == FELSIC_DOUBLE));
      CHECK(report.arithmetic >= FELSIC_FP16X3 && report.arithmetic <= FELSIC_FP16);
      CHECK(report.iterations >= 1 && isnan(report.forward_error_bound));
      CHECK(report.analyse_seconds >= 0 && report.factor_seconds > 0 && report.refine_seconds > 0);
    }
  }
}

static void test_options(void) {
  felsic_options options = usual_options();
  for (int kind = FELSIC_NO_PRECONDITIONER; kind <= FELSIC_IC0; ++kind) {
    options.preconditioner = kind;
    CHECK(solve_with(FELSIC_CSR, options).preconditioner == kind);
  }
  // One block is the whole inverse.
  options.preconditioner = FELSIC_BLOCK_JACOBI;
  options.block_size = order;
  CHECK(solve_with(FELSIC_CSR, options).iterations == 1);

  options = usual_options();
  options.accuracy = FELSIC_FORWARD;
  options.tolerance = 0;
  CHECK(solve_with(FELSIC_DENSE, options).forward_error_bound < 1e-14);
  options.precision = FELSIC_MIXED;
  for (options.method = FELSIC_LU; options.method <= FELSIC_CHOLESKY; ++options.method) {
    const felsic_report report = solve_with(FELSIC_CSR, options);
    CHECK(report.method == options.method && report.precision == FELSIC_MIXED);
    CHECK(report.forward_error_bound < 1e-14 && report.factor_entries >= order);
  }

  if (solver_location != FELSIC_GPU) return;
  options = usual_options();
  options.cuda_stream = test_cuda_stream();
  CHECK(solve_with(FELSIC_DENSE, options).method == FELSIC_CHOLESKY);
  CHECK(solve_with(FELSIC_CSC, options).method == FELSIC_CHOLESKY);
}

static void test_null_space(void) {
  snprintf(context, sizeof context, "a null space, with the solver on %d", solver_location);
  const double path[] = {1, -1, 0, -1, 2, -1, 0, -1, 1};
  const double b_values[] = {1, 0, -1};
  const double ones[] = {1, 1, 1};
  const felsic_matrix a = felsic_dense(FELSIC_REAL, 3, 3, path, 3);
  const felsic_matrix b = felsic_dense(FELSIC_REAL, 3, 1, b_values, 3);
  const felsic_matrix null_space = felsic_dense(FELSIC_REAL, 3, 1, ones, 3);
  felsic_options options = usual_options();
  options.null_space = &null_space;
  for (int iterates = 0; iterates < 2; ++iterates) {
    double x_values[3] = {0};
    felsic_matrix x = felsic_dense(FELSIC_REAL, 3, 1, x_values, 3);
    felsic_report report = {.size = sizeof report};
    felsic_solver* solver = NULL;
    options.method = iterates ? FELSIC_CG : FELSIC_DEFAULT;
    CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
    CHECK(felsic_solve(solver, FELSIC_NO_TRANSPOSE, &b, &x) == FELSIC_OK);
    CHECK(fabs(x_values[0] - 1) + fabs(x_values[1]) + fabs(x_values[2] + 1) < 1e-9);
    CHECK(felsic_get_report(solver, &report) == FELSIC_OK && report.rank == -1);
    CHECK(felsic_solve(solver, FELSIC_NO_TRANSPOSE, &null_space, &x) == FELSIC_SINGULAR);
    CHECK(isnan(x_values[0]));
    for (int i = 0; i < 3; ++i) x_values[i] = b_values[i] + 5;
    CHECK(felsic_make_consistent(solver, FELSIC_NO_TRANSPOSE, &x) == FELSIC_OK);
    CHECK(fabs(x_values[0] - 1) + fabs(x_values[1]) + fabs(x_values[2] + 1) < 1e-14);
    felsic_destroy(solver);
  }

  // To a program from before these members, what lies there is not its own.
  felsic_solver* solver = NULL;
  options.size = offsetof(felsic_options, null_space);
  options.null_space = &a;
  options.rcond = -1;
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  felsic_destroy(solver);
}

static void test_rank(void) {
  snprintf(context, sizeof context, "the rank, with the solver on %d", solver_location);
  const double values[] = {1, 0, 0, 1, 1e-6, 0};
  const felsic_matrix a = felsic_dense(FELSIC_REAL, 3, 2, values, 3);
  const felsic_matrix b = felsic_dense(FELSIC_REAL, 3, 1, values, 3);
  for (int rank = 1; rank <= 2; ++rank) {
    double x_values[2] = {0};
    felsic_matrix x = felsic_dense(FELSIC_REAL, 2, 1, x_values, 2);
    felsic_report report = {.size = sizeof report};
    felsic_options options = usual_options();
    felsic_solver* solver = NULL;
    options.tolerance = 0;
    options.rcond = rank == 1 ? 1e-3 : 0;
    CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
    CHECK(felsic_solve(solver, FELSIC_NO_TRANSPOSE, &b, &x) == FELSIC_OK);
    CHECK(felsic_get_report(solver, &report) == FELSIC_OK && report.rank == rank);
    felsic_destroy(solver);
  }
}

void test_solves(int arrays_at, int solver_at) {
  arrays_location = arrays_at;
  solver_location = solver_at;
  for (int format = FELSIC_DENSE; format <= FELSIC_CSC; ++format) {
    test_forms(format, FELSIC_REAL);
    test_forms(format, FELSIC_COMPLEX);
  }
  test_methods();
  test_options();
  test_null_space();
  test_rank();
}
