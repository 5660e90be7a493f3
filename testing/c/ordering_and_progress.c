// The options `ordering`, `permutation` and `progress`.
#include "checks.h"

enum { order = 3 };

static const int32_t offsets[] = {0, 2, 5, 7};
static const int32_t indices[] = {0, 1, 0, 1, 2, 1, 2};
static const double values[] = {2, -1, -1, 2, -1, -1, 2};
static const double right_side[] = {1, 0, 1};

static felsic_matrix line(void) {
  return felsic_sparse(FELSIC_CSR, FELSIC_REAL, FELSIC_INT32, order, order, 7, offsets, indices, values);
}

static int solve(felsic_solver* solver) {
  double answer[order] = {0};
  const felsic_matrix b = felsic_dense(FELSIC_REAL, order, 1, right_side, order);
  felsic_matrix x = felsic_dense(FELSIC_REAL, order, 1, answer, order);
  const int status = felsic_solve(solver, FELSIC_NO_TRANSPOSE, &b, &x);
  CHECK(status == FELSIC_OK ? answer[1] > 0.999 && answer[1] < 1.001 : answer[1] == 0);
  return status;
}

/// If it solves, the report must name this ordering.
static int solve_with(felsic_options options, const char* ordering) {
  const felsic_matrix a = line();
  felsic_solver* solver = NULL;
  felsic_report report = {.size = sizeof report};
  int status = felsic_create(&solver, &a, &options);
  if (status == FELSIC_OK) status = solve(solver);
  if (status == FELSIC_OK)
    CHECK(felsic_get_report(solver, &report) == FELSIC_OK && strcmp(report.ordering, ordering) == 0);
  felsic_destroy(solver);
  return status;
}

static felsic_options permuted(const int32_t* permutation, int64_t length, int base) {
  felsic_options options = felsic_default_options();
  options.permutation = permutation;
  options.permutation_length = length;
  options.permutation_base = base;
  return options;
}

static void test_orderings(void) {
  const int invalid = FELSIC_INVALID_ARGUMENT;
  const int32_t from_0[] = {2, 0, 1};
  const int32_t from_1[] = {3, 1, 2};
  CHECK(solve_with(permuted(from_0, order, 0), "given") == FELSIC_OK);
  CHECK(solve_with(permuted(from_1, order, 1), "given") == FELSIC_OK);
  CHECK_FAILS(solve_with(permuted(from_1, order, 0), ""), invalid,
              "ordering[0] is 3, and must be from 0 to 2");
  CHECK_FAILS(solve_with(permuted(from_0, order, 1), ""), invalid,
              "ordering[2] is 0, and must be from 1 to 3");
  CHECK_FAILS(solve_with(permuted(from_0, 2, 0), ""), invalid, "permutation_length is 2, and A has 3 rows");
  CHECK_FAILS(solve_with(permuted(from_0, -1, 0), ""), invalid, "permutation_length is -1");
  CHECK_FAILS(solve_with(permuted(from_0, order, 2), ""), invalid, "permutation_base is 2");
  CHECK_FAILS(solve_with(permuted(NULL, order, 0), ""), invalid, "permutation is null");

  felsic_options options = permuted(from_0, order, 0);
  options.ordering = FELSIC_NATURAL;
  CHECK_FAILS(solve_with(options, ""), invalid, "both given");
  options = felsic_default_options();
  options.ordering = FELSIC_NATURAL;
  CHECK(solve_with(options, "natural") == FELSIC_OK);
  options.method = FELSIC_CG;
  CHECK_FAILS(solve_with(options, ""), FELSIC_NOT_SUPPORTED,
              "ordering is only for the methods lu, cholesky and ldlt");
  options.ordering = FELSIC_LU;
  CHECK_FAILS(solve_with(options, ""), invalid, "options.ordering is 700");
}

typedef struct {
  int stops_at;
  int factorizations;
} Watcher;

static int watch(int activity, double done, void* data) {
  Watcher* watcher = data;
  CHECK(activity >= FELSIC_ANALYSIS && activity <= FELSIC_REFINEMENT && done >= 0 && done <= 1);
  if (activity == FELSIC_FACTORIZATION) ++watcher->factorizations;
  return activity == watcher->stops_at;
}

static void test_progress(void) {
  const double square[] = {2, -1, 0, -1, 2, -1, 0, -1, 2};
  const felsic_matrix a = felsic_dense(FELSIC_REAL, order, order, square, order);
  Watcher watcher = {.stops_at = FELSIC_FACTORIZATION};
  felsic_options options = felsic_default_options();
  options.progress = watch;
  options.progress_data = &watcher;
  felsic_solver* solver = NULL;
  test_call_progress_always(1);
  CHECK_FAILS(felsic_create(&solver, &a, &options), FELSIC_INTERRUPTED, "progress");
  CHECK(solver == NULL && watcher.factorizations == 1);

  watcher.stops_at = FELSIC_REFINEMENT;
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  CHECK(solve(solver) == FELSIC_INTERRUPTED);
  watcher.stops_at = FELSIC_FACTORIZATION;
  CHECK(solve(solver) == FELSIC_OK);
  CHECK(felsic_refactor(solver, &a) == FELSIC_INTERRUPTED);
  CHECK_FAILS(solve(solver), FELSIC_INVALID_ARGUMENT, "last refactor failed");
  watcher.stops_at = FELSIC_DEFAULT;
  CHECK(felsic_refactor(solver, &a) == FELSIC_OK && solve(solver) == FELSIC_OK);
  felsic_destroy(solver);

  // To a program from before these members, what lies there is not its own.
  watcher.stops_at = FELSIC_FACTORIZATION;
  options.ordering = -1;
  options.size = offsetof(felsic_options, ordering);
  CHECK(felsic_create(&solver, &a, &options) == FELSIC_OK);
  felsic_destroy(solver);
  test_call_progress_always(0);
}

void test_ordering_and_progress(void) {
  strcpy(context, "orderings and progress");
  test_orderings();
  test_progress();
}
