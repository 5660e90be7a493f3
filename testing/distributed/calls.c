// The functions of felsic_mpi.h, on three ranks that each have one row or column of a 3 x 3 matrix.
#include <felsic_mpi.h>
#include <math.h>

#include "../c/checks.h"

int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_gridinit(int* grid, const char* order, int rows, int columns);

enum { n = 3 };
static const double matrix[n][n] = {{4, 1, 0}, {1, 5, 2}, {0, 2, 6}};
static const double row_sums[n] = {5, 8, 8};

static void test_dense(int rank) {
  int grid = Csys2blacs_handle(MPI_COMM_WORLD);
  Cblacs_gridinit(&grid, "Row", n, 1);
  const int of_a[9] = {1, grid, n, n, 1, 1, 0, 0, 1};
  const int of_b[9] = {1, grid, n, 1, 1, 1, 0, 0, 1};
  felsic_options options = felsic_default_options();
  options.precision = FELSIC_MIXED;
  felsic_mpi_solver* solver = NULL;
  felsic_report report = {.size = sizeof report};
  double x = 0;
  CHECK(felsic_mpi_create_dense(&solver, MPI_COMM_WORLD, FELSIC_REAL, matrix[rank], of_a, 0, &options) ==
        FELSIC_OK);
  CHECK(felsic_mpi_solve_dense(solver, 0, &row_sums[rank], of_b, &x, of_b) == FELSIC_OK &&
        fabs(x - 1) < 1e-15);
  CHECK(felsic_mpi_get_report(solver, &report) == FELSIC_OK);
  CHECK(report.method == FELSIC_CHOLESKY && report.precision == FELSIC_MIXED &&
        strcmp(report.engine, "scalapack") == 0);

  double lower[n];
  for (int j = 0; j < n; ++j) lower[j] = j <= rank ? 2 * matrix[rank][j] : NAN;
  CHECK(felsic_mpi_refactor_dense(solver, lower, of_a, FELSIC_SYMMETRIC_LOWER) == FELSIC_OK);
  CHECK(felsic_mpi_solve_dense(solver, 0, &row_sums[rank], of_b, &x, of_b) == FELSIC_OK &&
        fabs(x - 0.5) < 1e-15);

  CHECK_FAILS(felsic_mpi_solve_dense(solver, rank == 1 ? 7 : 0, &x, of_b, &x, of_b), FELSIC_INVALID_ARGUMENT,
              "op is 7");
  CHECK_FAILS(felsic_mpi_solve_sparse(solver, 0, NULL, NULL), FELSIC_INVALID_ARGUMENT, "other kind");
  CHECK_FAILS(rank == 1 ? felsic_mpi_solve_sparse(solver, 0, NULL, NULL)
                        : felsic_mpi_solve_dense(solver, 0, &x, of_b, &x, of_b),
              FELSIC_INVALID_ARGUMENT, "dense or sparse (on rank 1)");
  CHECK_FAILS(felsic_mpi_refactor_dense(solver, lower, of_a, rank == 2 ? 7 : 0), FELSIC_INVALID_ARGUMENT,
              "triangle is 7");
  CHECK_FAILS(felsic_mpi_solve_dense(solver, 0, &x, of_b, &x, of_b), FELSIC_INVALID_ARGUMENT,
              "last refactor failed");
  const double ones[n] = {1, 1, 1};
  CHECK(felsic_mpi_refactor_dense(solver, ones, of_a, 0) == FELSIC_OK);
  x = rank;
  CHECK_FAILS(felsic_mpi_solve_dense(solver, 0, &x, of_b, &x, of_b), FELSIC_SINGULAR, "singular");
  felsic_mpi_destroy(solver);
  CHECK_FAILS(
      felsic_mpi_create_dense(&solver, MPI_COMM_WORLD, rank == 2 ? 0 : FELSIC_REAL, ones, of_a, 0, NULL),
      FELSIC_INVALID_ARGUMENT, "(on rank 2)");
  CHECK(solver == NULL);
  options.restart = 5;
  CHECK_FAILS(felsic_mpi_create_dense(&solver, MPI_COMM_WORLD, FELSIC_REAL, matrix[rank], of_a, 0, &options),
              FELSIC_INVALID_ARGUMENT, "restart is only for");
}

static void test_sparse(int rank) {
  // i A, with indices as Fortran has them.
  const int64_t offsets[2] = {1, n + 1};
  int64_t indices[n] = {1, 2, 3};
  double values[n][2] = {{0}};
  for (int j = 0; j < n; ++j) values[j][1] = matrix[rank][j];
  felsic_matrix rows =
      felsic_sparse(FELSIC_CSR, FELSIC_COMPLEX, FELSIC_INT64, 1, n, n, offsets, indices, values);
  rows.index_base = 1;
  double x[2] = {row_sums[rank], 0};
  felsic_matrix in_place = felsic_dense(FELSIC_COMPLEX, 1, 1, x, 1);
  felsic_mpi_solver* solver = NULL;
  felsic_options options = felsic_default_options();
  options.method = FELSIC_LDLT;
  felsic_report report = {.size = sizeof report};
  CHECK(felsic_mpi_create_sparse(&solver, MPI_COMM_WORLD, &rows, &options) == FELSIC_OK);
  CHECK(felsic_mpi_refactor_sparse(solver, &rows) == FELSIC_OK);
  CHECK(felsic_mpi_solve_sparse(solver, FELSIC_ADJOINT, &in_place, &in_place) == FELSIC_OK);
  CHECK(fabs(x[0]) < 1e-15 && fabs(x[1] - 1) < 1e-15);
  CHECK(felsic_mpi_get_report(solver, &report) == FELSIC_OK && report.method == FELSIC_LDLT);
  CHECK_FAILS(felsic_mpi_solve_sparse(solver, 0, rank == 1 ? NULL : &in_place, &in_place),
              FELSIC_INVALID_ARGUMENT, "b is null");
  if (rank == 2) indices[1] = 9;
  CHECK_FAILS(felsic_mpi_refactor_sparse(solver, &rows), FELSIC_INVALID_ARGUMENT, "indices[2] is 9");
  felsic_mpi_destroy(solver);
}

int main(int argc, char** argv) {
  felsic_mpi_solver* solver = NULL;
  CHECK_FAILS(felsic_mpi_create_sparse(&solver, MPI_COMM_WORLD, NULL, NULL), FELSIC_INVALID_ARGUMENT,
              "MPI_Init");
  MPI_Init(&argc, &argv);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  test_dense(rank);
  test_sparse(rank);
  MPI_Finalize();
  return failure_count != 0;
}
