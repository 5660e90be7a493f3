// c++ magma_sparse.cpp $(pkg-config --cflags --libs felsic-magma)
#include <cstdio>

#include "magma.h"
#include "magmasparse.h"

int main() {
  magma_index_t offsets[] = {0, 2, 5, 7};
  magma_index_t indices[] = {0, 1, 0, 1, 2, 1, 2};
  double values[] = {2, -1, -1, 2, -1, -1, 2};
  double right[] = {1, 0, 1};
  double answer[] = {0, 0, 0};

  magma_d_matrix a{}, b{}, x{};
  magma_dcsrset(3, 3, offsets, indices, values, &a);
  magma_dvset(3, 1, right, &b);
  magma_dvset(3, 1, answer, &x);

  magma_dopts opts{};
  opts.solver_par.solver = Magma_PCG;
  opts.solver_par.rtol = 1e-12;
  opts.precond_par.solver = Magma_JACOBI;
  magma_dsolverinfo_init(&opts.solver_par, &opts.precond_par);
  if (magma_d_solver(a, b, &x, &opts) != MAGMA_SUCCESS) return 1;
  std::printf("x = %g %g %g\n", answer[0], answer[1], answer[2]);
}
