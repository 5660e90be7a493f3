#include "interfaces/petsc/plugin.hpp"

#include <initializer_list>

/// PETSc calls this when `-dll_append` opens the library, and takes its name from that of the file.
extern "C" PetscErrorCode PetscDLLibraryRegister_felsic_petsc() {
  using namespace felsic::petsc;
  // If a registration has to initialize the package itself, PETSc loses its own solver types.
  PetscCall(MatInitializePackage());
  // The parallel types work on one process, and on more they get an error that says what to do.
  for (const MatType type : {MATSEQAIJ, MATSEQBAIJ, MATSEQSBAIJ, MATMPIAIJ, MATMPIBAIJ, MATMPISBAIJ}) {
    for (const MatFactorType kind : {MAT_FACTOR_LU, MAT_FACTOR_CHOLESKY})
      PetscCall(MatSolverTypeRegister(type_name, type, kind, create_factors));
  }
  return PCRegister(type_name, create_multigrid);
}
