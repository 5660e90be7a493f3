/* An ordinary PETSc program, which knows nothing of Felsic and does not link it.
 *
 *   mpicc poisson.c -o poisson $(pkg-config --cflags --libs PETSc)
 *   ./poisson -dll_append PREFIX/lib/libfelsic_petsc.so -pc_type lu -pc_factor_mat_solver_type felsic
 *   ./poisson -dll_append PREFIX/lib/libfelsic_petsc.so -pc_type felsic -ksp_type cg -ksp_view
 */
#include <petscksp.h>

/* The five-point Laplacian on a square grid. */
static PetscErrorCode assemble(PetscInt side, Mat* a) {
  PetscInt first, end;
  PetscCall(MatCreateAIJ(PETSC_COMM_WORLD, PETSC_DECIDE, PETSC_DECIDE, side * side, side * side, 5, NULL, 4,
                         NULL, a));
  PetscCall(MatGetOwnershipRange(*a, &first, &end));
  for (PetscInt row = first; row < end; ++row) {
    const PetscInt i = row % side, j = row / side;
    /* PETSc skips a negative index. */
    const PetscInt columns[] = {row, i > 0 ? row - 1 : -1, i < side - 1 ? row + 1 : -1,
                                j > 0 ? row - side : -1, j < side - 1 ? row + side : -1};
    const PetscScalar values[] = {4, -1, -1, -1, -1};
    PetscCall(MatSetValues(*a, 1, &row, 5, columns, values, INSERT_VALUES));
  }
  PetscCall(MatAssemblyBegin(*a, MAT_FINAL_ASSEMBLY));
  return MatAssemblyEnd(*a, MAT_FINAL_ASSEMBLY);
}

int main(int argc, char** argv) {
  PetscInt side = 100;
  Mat a;
  Vec x, b;
  KSP ksp;
  PetscReal least, most;
  PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
  PetscCall(PetscOptionsGetInt(NULL, NULL, "-side", &side, NULL));
  PetscCall(assemble(side, &a));
  PetscCall(MatCreateVecs(a, &x, &b));
  PetscCall(VecSet(x, 1));
  PetscCall(MatMult(a, x, b));

  PetscCall(KSPCreate(PETSC_COMM_WORLD, &ksp));
  PetscCall(KSPSetOperators(ksp, a, a));
  PetscCall(KSPSetTolerances(ksp, 1e-10, PETSC_DEFAULT, PETSC_DEFAULT, PETSC_DEFAULT));
  PetscCall(KSPSetErrorIfNotConverged(ksp, PETSC_TRUE));
  PetscCall(KSPSetFromOptions(ksp));
  PetscCall(KSPSolve(ksp, b, x));

  PetscCall(VecMin(x, NULL, &least));
  PetscCall(VecMax(x, NULL, &most));
  PetscCall(PetscPrintf(PETSC_COMM_WORLD, "x lies from %.6f to %.6f\n", (double)least, (double)most));
  PetscCall(KSPDestroy(&ksp));
  PetscCall(VecDestroy(&x));
  PetscCall(VecDestroy(&b));
  PetscCall(MatDestroy(&a));
  return PetscFinalize();
}
