// The two constructors that the plug-in registers with PETSc.
#pragma once

#include <petscpc.h>

namespace felsic::petsc {

/// Both the solver type and the preconditioner have this name.
inline constexpr const char* type_name = "felsic";

PetscErrorCode create_factors(Mat a, MatFactorType kind, Mat* result);
PetscErrorCode create_multigrid(PC pc);

}  // namespace felsic::petsc
