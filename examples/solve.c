// cc solve.c $(pkg-config --cflags --libs felsic)
#include <felsic.h>
#include <stdio.h>

static int solve(const felsic_matrix* a, const felsic_options* options) {
  const double b_values[] = {1, 0, 1};
  double x_values[3];
  const felsic_matrix b = felsic_dense(FELSIC_REAL, 3, 1, b_values, 3);
  felsic_matrix x = felsic_dense(FELSIC_REAL, 3, 1, x_values, 3);
  felsic_report report = {.size = sizeof report};

  felsic_solver* solver = NULL;
  int status = felsic_create(&solver, a, options);
  if (status == FELSIC_OK) status = felsic_solve(solver, FELSIC_NO_TRANSPOSE, &b, &x);
  if (status == FELSIC_OK) status = felsic_get_report(solver, &report);
  if (status == FELSIC_OK) {
    printf("x = %g %g %g, backward error %.1e\n", x_values[0], x_values[1], x_values[2],
           report.backward_error);
  } else {
    fprintf(stderr, "%s\n", felsic_last_error());
  }
  felsic_destroy(solver);
  return status;
}

int main(void) {
  const double columns[] = {2, -1, 0, -1, 2, -1, 0, -1, 2};
  const felsic_matrix dense = felsic_dense(FELSIC_REAL, 3, 3, columns, 3);

  // The same matrix, by the rows of its lower triangle.
  const int32_t offsets[] = {0, 1, 3, 5};
  const int32_t indices[] = {0, 0, 1, 1, 2};
  const double values[] = {2, -1, 2, -1, 2};
  felsic_matrix sparse =
      felsic_sparse(FELSIC_CSR, FELSIC_REAL, FELSIC_INT32, 3, 3, 5, offsets, indices, values);
  sparse.triangle = FELSIC_SYMMETRIC_LOWER;
  felsic_options options = felsic_default_options();
  options.method = FELSIC_CG;
  options.tolerance = 1e-12;

  return solve(&dense, NULL) == FELSIC_OK && solve(&sparse, &options) == FELSIC_OK ? 0 : 1;
}
