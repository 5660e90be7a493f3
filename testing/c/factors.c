// The calls that use a solver's factors, and the tolerance of one solve.
#include <complex.h>
#include <math.h>
#include <stdio.h>

#include "checks.h"

// A = L Lᴴ, where L = [2 0; 1 3] or [2 0; i 3]. Both have det A = 36 and ‖A‖₁ ‖A⁻¹‖₁ = 4.
static const double definite[] = {4, 2, 2, 10};
static const double complex hermitian[] = {4, 2 * I, -2 * I, 10};
static const double indefinite[] = {1, 2, 2, 1};
static const double semidefinite[] = {1, 1, 1, 1};

static felsic_matrix full(int format, int scalar, const void* by_columns) {
  static const int32_t offsets[] = {0, 2, 4}, indices[] = {0, 1, 0, 1};
  if (format == FELSIC_DENSE) return felsic_dense(scalar, 2, 2, by_columns, 2);
  return felsic_sparse(FELSIC_CSC, scalar, FELSIC_INT32, 2, 2, 4, offsets, indices, by_columns);
}

static felsic_solver* solver_for(int format, int scalar, const void* by_columns, int method) {
  const felsic_matrix a = full(format, scalar, by_columns);
  felsic_options options = felsic_default_options();
  felsic_solver* solver = NULL;
  options.method = method;
  options.precision = FELSIC_MIXED;
  if (format != FELSIC_DENSE) options.ordering = FELSIC_NATURAL;
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  return solver;
}

static felsic_matrix pair(int scalar, const void* values) { return felsic_dense(scalar, 2, 1, values, 2); }

static int is_near(double complex found, double complex wanted, double error) {
  return cabs(found - wanted) <= error;
}

static int factored_in(felsic_solver* solver) {
  felsic_report report = {.size = sizeof report};
  CHECK(felsic_factor_report(solver, &report) == FELSIC_OK);
  CHECK(report.status == FELSIC_OK && report.iterations == 0 && isnan(report.backward_error));
  return report.precision;
}

static void test_real(int format) {
  felsic_solver* solver = solver_for(format, FELSIC_REAL, definite, FELSIC_DEFAULT);
  double v[] = {8, 22}, sign = 0, logarithm = 0, rcond = 0;
  felsic_matrix x = pair(FELSIC_REAL, v);
  CHECK(felsic_apply(solver, FELSIC_DEFAULT, &x, &x) == FELSIC_OK);
  CHECK(is_near(v[0], 1, 1e-5) && is_near(v[1], 2, 1e-5));
  CHECK(felsic_slogdet(solver, FELSIC_REAL, &sign, &logarithm, FELSIC_PRESENT_FACTORS) == FELSIC_OK);
  CHECK(sign == 1 && is_near(logarithm, log(36), 1e-5));
  CHECK(felsic_solve_factor(solver, FELSIC_DEFAULT, &x, &x, FELSIC_PRESENT_FACTORS) == FELSIC_OK);
  CHECK(felsic_multiply_factor(solver, FELSIC_DEFAULT, &x, &x, FELSIC_PRESENT_FACTORS) == FELSIC_OK);
  CHECK(factored_in(solver) == FELSIC_MIXED);
  CHECK(felsic_slogdet(solver, FELSIC_REAL, &sign, &logarithm, FELSIC_DEFAULT) == FELSIC_OK);
  CHECK(sign == 1 && is_near(logarithm, log(36), 1e-14));
  CHECK(factored_in(solver) == FELSIC_DOUBLE);
  CHECK(felsic_rcond(solver, &rcond) == FELSIC_OK && is_near(rcond, 0.25, 1e-12));

  const felsic_matrix b = pair(FELSIC_REAL, (const double[]){1, 2});
  CHECK(felsic_multiply_factor(solver, FELSIC_NO_TRANSPOSE, &b, &x, FELSIC_DOUBLE_FACTORS) == FELSIC_OK);
  CHECK(is_near(v[0], 2, 1e-14) && is_near(v[1], 7, 1e-14));
  CHECK(felsic_solve_factor(solver, FELSIC_TRANSPOSE, &b, &x, FELSIC_DEFAULT) == FELSIC_OK);
  CHECK(is_near(v[0], 1.0 / 6, 1e-15) && is_near(v[1], 2.0 / 3, 1e-15));
  felsic_destroy(solver);
}

static void test_hermitian(int format) {
  const int ops[] = {FELSIC_NO_TRANSPOSE, FELSIC_TRANSPOSE, FELSIC_ADJOINT};
  const double complex given[] = {1, 2}, products[][2] = {{2, 6 + I}, {2 + 2 * I, 6}, {2 - 2 * I, 6}};
  felsic_solver* solver = solver_for(format, FELSIC_COMPLEX, hermitian, FELSIC_DEFAULT);
  double complex v[2];
  const felsic_matrix b = pair(FELSIC_COMPLEX, given);
  felsic_matrix x = pair(FELSIC_COMPLEX, v);
  for (int k = 0; k < 3; ++k) {
    CHECK(felsic_multiply_factor(solver, ops[k], &b, &x, FELSIC_DEFAULT) == FELSIC_OK);
    CHECK(is_near(v[0], products[k][0], 1e-14) && is_near(v[1], products[k][1], 1e-14));
    CHECK(felsic_solve_factor(solver, ops[k], &x, &x, FELSIC_DEFAULT) == FELSIC_OK);
    CHECK(is_near(v[0], 1, 1e-14) && is_near(v[1], 2, 1e-14));
  }
  double rcond = 0;
  CHECK(felsic_rcond(solver, &rcond) == FELSIC_OK && is_near(rcond, 0.25, 1e-12));
  felsic_destroy(solver);
}

static void test_complex_lu(int format) {
  const double complex a[] = {1, 2, 3 * I, 4 * I};
  felsic_solver* solver = solver_for(format, FELSIC_COMPLEX, a, FELSIC_DEFAULT);
  double complex sign = 0, v[] = {5, -11 * I};
  double logarithm = 0;
  felsic_matrix x = pair(FELSIC_COMPLEX, v);
  CHECK(felsic_slogdet(solver, FELSIC_COMPLEX, &sign, &logarithm, FELSIC_DEFAULT) == FELSIC_OK);
  CHECK(is_near(sign, -I, 1e-15) && is_near(logarithm, log(2), 1e-14));
  CHECK(felsic_apply(solver, FELSIC_ADJOINT, &x, &x) == FELSIC_OK);
  CHECK(is_near(v[0], 1, 1e-13) && is_near(v[1], 2, 1e-13));
  CHECK_FAILS(felsic_slogdet(solver, FELSIC_REAL, &logarithm, &logarithm, FELSIC_DEFAULT),
              FELSIC_INVALID_ARGUMENT, "sign is real, and the solver is complex");
  felsic_destroy(solver);
}

static void test_indefinite(int format) {
  felsic_solver* solver = solver_for(format, FELSIC_REAL, indefinite, FELSIC_DEFAULT);
  double v[] = {5, 4}, sign = 0, logarithm = 0;
  felsic_matrix x = pair(FELSIC_REAL, v);
  CHECK_FAILS(felsic_solve_factor(solver, 0, &x, &x, 0), FELSIC_NO_FACTORS, "positive definite");
  CHECK_FAILS(felsic_multiply_factor(solver, 0, &x, &x, 0), FELSIC_NO_FACTORS, "positive definite");
  CHECK(v[0] == 5 && v[1] == 4);
  // A refusal leaves the solver fit for the calls that A does suit.
  CHECK(felsic_factor_report(solver, NULL) == FELSIC_OK);
  CHECK(felsic_slogdet(solver, FELSIC_REAL, &sign, &logarithm, 0) == FELSIC_OK);
  CHECK(sign == -1 && is_near(logarithm, log(3), 1e-14));
  CHECK(felsic_solve(solver, 0, &x, &x) == FELSIC_OK && is_near(v[0], 1, 1e-14) && is_near(v[1], 2, 1e-14));
  felsic_destroy(solver);

  felsic_signs signs = {0};
  solver = solver_for(format, FELSIC_REAL, indefinite, FELSIC_LDLT);
  CHECK(felsic_inertia(solver, &signs) == FELSIC_OK);
  CHECK(signs.positive == 1 && signs.negative == 1 && signs.zero == 0 && signs.certain == 1);
  CHECK_FAILS(felsic_inertia(solver, NULL), FELSIC_INVALID_ARGUMENT, "signs is null");
  felsic_destroy(solver);

  solver = solver_for(format, FELSIC_REAL, indefinite, FELSIC_CHOLESKY);
  CHECK(felsic_factor_report(solver, NULL) == FELSIC_NOT_POSITIVE_DEFINITE);
  CHECK_FAILS(felsic_apply(solver, 0, &x, &x), FELSIC_NO_FACTORS, "no factors");
  CHECK_FAILS(felsic_slogdet(solver, FELSIC_REAL, &sign, &logarithm, 0), FELSIC_NO_FACTORS, "no factors");
  CHECK_FAILS(felsic_rcond(solver, &logarithm), FELSIC_NO_FACTORS, "no factors");
  CHECK(sign == -1 && is_near(logarithm, log(3), 1e-14));
  felsic_destroy(solver);
}

static void test_singular(int format) {
  felsic_solver* solver = solver_for(format, FELSIC_REAL, semidefinite, FELSIC_DEFAULT);
  felsic_report report = {.size = sizeof report};
  double sign = 1, logarithm = 0, rcond = 1;
  CHECK_FAILS(felsic_factor_report(solver, NULL), FELSIC_SINGULAR, "singular");
  CHECK(felsic_slogdet(solver, FELSIC_REAL, &sign, &logarithm, 0) == FELSIC_OK);
  CHECK(sign == 0 && logarithm == -INFINITY);
  CHECK(felsic_rcond(solver, &rcond) == FELSIC_OK && rcond == 0);
  CHECK(felsic_get_report(solver, &report) == FELSIC_OK && report.status == FELSIC_SINGULAR);
  CHECK(strstr(report.reason, "singular") != NULL);
  felsic_destroy(solver);
}

#define INVALID(call, words) CHECK_FAILS(call, FELSIC_INVALID_ARGUMENT, words)

static void test_bad_arguments(void) {
  felsic_solver* solver = solver_for(FELSIC_DENSE, FELSIC_REAL, definite, FELSIC_DEFAULT);
  double v[4] = {1, 2}, number = 0;
  felsic_matrix x = pair(FELSIC_REAL, v), complex_x = pair(FELSIC_COMPLEX, v);
  felsic_matrix short_x = felsic_dense(FELSIC_REAL, 1, 1, v, 1);
  const felsic_matrix not_finite = pair(FELSIC_REAL, (const double[]){1, NAN});
  felsic_report unsized = {.size = 0};
  INVALID(felsic_factor_report(solver, &unsized), "report.size is 0");
  INVALID(felsic_apply(solver, FELSIC_LU, &x, &x), "op is 700");
  INVALID(felsic_apply(solver, 0, NULL, &x), "b is null");
  INVALID(felsic_apply(solver, 0, &not_finite, &x), "NaN");
  INVALID(felsic_solve_factor(solver, 0, &x, &complex_x, 0), "x is complex");
  INVALID(felsic_solve_factor(solver, 0, &x, &x, FELSIC_DOUBLE), "factors is 601");
  INVALID(felsic_multiply_factor(solver, 0, &x, &short_x, 0), "X is 1 x 1");
  INVALID(felsic_slogdet(solver, 0, v, &number, 0), "scalar is 0");
  INVALID(felsic_slogdet(solver, FELSIC_COMPLEX, v, &number, 0), "sign is complex");
  INVALID(felsic_slogdet(solver, FELSIC_REAL, NULL, &number, 0), "sign is null");
  INVALID(felsic_slogdet(solver, FELSIC_REAL, v, NULL, 0), "log_modulus is null");
  INVALID(felsic_slogdet(solver, FELSIC_REAL, v, &number, 1), "factors is 1");
  INVALID(felsic_rcond(solver, NULL), "rcond is null");
  INVALID(felsic_solve_to_tolerance(solver, 0, &x, &x, -1), "tolerance is -1");
  INVALID(felsic_solve_to_tolerance(solver, 0, &x, &x, NAN), "tolerance is nan");
  felsic_destroy(solver);
}

static void refuses_every_call(felsic_solver* solver, const char* words) {
  double v[] = {1, 2};
  felsic_matrix x = pair(FELSIC_REAL, v);
  INVALID(felsic_factor_report(solver, NULL), words);
  INVALID(felsic_apply(solver, 0, &x, &x), words);
  INVALID(felsic_slogdet(solver, FELSIC_REAL, v, v + 1, 0), words);
  INVALID(felsic_rcond(solver, v), words);
  INVALID(felsic_solve_factor(solver, 0, &x, &x, 0), words);
  INVALID(felsic_multiply_factor(solver, 0, &x, &x, 0), words);
  felsic_destroy(solver);
}

static void test_unsuitable_solvers(void) {
  refuses_every_call(NULL, "solver is null");
  refuses_every_call(solver_for(FELSIC_DENSE, FELSIC_REAL, definite, FELSIC_CG),
                     "only for the direct methods");
  felsic_solver* solver = solver_for(FELSIC_DENSE, FELSIC_REAL, definite, FELSIC_DEFAULT);
  INVALID(felsic_refactor(solver, NULL), "a is null");
  refuses_every_call(solver, "last refactor failed");

  double rcond = 0;
  solver = solver_for(FELSIC_DENSE, FELSIC_REAL, definite, FELSIC_QR);
  CHECK(felsic_factor_report(solver, NULL) == FELSIC_OK);
  INVALID(felsic_rcond(solver, &rcond), "in place of qr");
  felsic_destroy(solver);
}

static double residual_at(felsic_solver* solver, double tolerance) {
  double v[] = {0.1, 0.7};
  felsic_matrix x = pair(FELSIC_REAL, v);
  felsic_report report = {.size = sizeof report};
  CHECK(felsic_solve_to_tolerance(solver, FELSIC_DEFAULT, &x, &x, tolerance) == FELSIC_OK);
  CHECK(felsic_get_report(solver, &report) == FELSIC_OK);
  return report.relative_residual;
}

static void test_tolerance(void) {
  felsic_solver* solver = solver_for(FELSIC_DENSE, FELSIC_REAL, definite, FELSIC_DEFAULT);
  const double loose = residual_at(solver, 1e-3);
  CHECK(loose <= 1e-3 && loose > 1e-12);
  CHECK(residual_at(solver, 0) < 1e-15);
  felsic_destroy(solver);
}

void test_factors(void) {
  const int formats[] = {FELSIC_DENSE, FELSIC_CSC};
  for (int k = 0; k < 2; ++k) {
    snprintf(context, sizeof context, "the factors, with the format %d", formats[k]);
    test_real(formats[k]);
    test_hermitian(formats[k]);
    test_complex_lu(formats[k]);
    test_indefinite(formats[k]);
    test_singular(formats[k]);
  }
  snprintf(context, sizeof context, "the arguments of the calls that use factors");
  test_bad_arguments();
  test_unsuitable_solvers();
  test_tolerance();
}
