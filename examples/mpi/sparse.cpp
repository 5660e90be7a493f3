// A tridiagonal system, of which each rank has 1000 rows.
#include <algorithm>
#include <cstdio>
#include <felsic/mpi.hpp>
#include <vector>

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  const int count = 1000;
  const int n = count * ranks;
  std::vector<int> offsets{0};
  std::vector<int> columns;
  std::vector<double> values;
  felsic::Vector<double> b(count);
  for (int k = 0; k < count; ++k) {
    const int i = rank * count + k;
    for (int j = std::max(i - 1, 0); j < std::min(i + 2, n); ++j) {
      columns.push_back(j);
      b[k] += values.emplace_back(j == i ? 4 : -1);
    }
    offsets.push_back(static_cast<int>(columns.size()));
  }
  const felsic::Csr<double> rows(count, n, {offsets.data(), count + 1}, {columns.data(), offsets.back()},
                                 {values.data(), offsets.back()});

  felsic::mpi::SparseSolver<double> solver(MPI_COMM_WORLD, rows);
  felsic::Vector<double> x(count);
  const felsic::Report report = solver.solve(b, x);
  felsic::check(report);
  if (rank == 0)
    std::printf("x begins with %f, after %ld steps\n", x[0], static_cast<long>(report.iterations));
  MPI_Finalize();
}
