// In place of pdgesv, on a grid of one row.
#include <felsic_mpi.h>
#include <stdio.h>
#include <stdlib.h>

int Csys2blacs_handle(MPI_Comm communicator);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  int context = Csys2blacs_handle(MPI_COMM_WORLD);
  Cblacs_gridinit(&context, "Row", 1, ranks);

  // Each rank has one block of columns, and the first has b. A is all ones, with n more on its diagonal.
  const int block = 400, n = block * ranks;
  const int of_a[9] = {1, context, n, n, block, block, 0, 0, n};
  const int of_b[9] = {1, context, n, 1, block, block, 0, 0, n};
  double* a = malloc(sizeof(double) * n * block);
  double* b = malloc(sizeof(double) * n);
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < block; ++j) a[i + j * n] = i == rank * block + j ? n + 1 : 1;
    b[i] = 2 * n;
  }

  felsic_mpi_solver* solver;
  felsic_report report = {.size = sizeof report};
  int status = felsic_mpi_create_dense(&solver, MPI_COMM_WORLD, FELSIC_REAL, a, of_a, 0, NULL);
  if (status == FELSIC_OK) status = felsic_mpi_solve_dense(solver, FELSIC_NO_TRANSPOSE, b, of_b, b, of_b);
  if (status == FELSIC_OK) status = felsic_mpi_get_report(solver, &report);
  if (rank == 0 && status == FELSIC_OK)
    printf("x begins with %f, after %ld steps\n", b[0], (long)report.iterations);
  if (rank == 0 && status != FELSIC_OK) fprintf(stderr, "%s\n", felsic_last_error());

  felsic_mpi_destroy(solver);
  free(a);
  free(b);
  MPI_Finalize();
  return status != FELSIC_OK;
}
