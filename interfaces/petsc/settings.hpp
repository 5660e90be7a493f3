// Felsic's options in PETSc's database, and what -ksp_view shows of a solver.
#pragma once

#include <petscviewer.h>

#include <set>
#include <string>

#include "felsic/options.hpp"

namespace felsic::petsc {

/// Reads `stem`device and `stem`precision. The macros of PETSc's options need the first parameter's name.
PetscErrorCode read_common_options(PetscOptionItems* PetscOptionsObject, const std::string& stem,
                                   Options& options);
/// Reads the options that only the direct solver has.
PetscErrorCode read_direct_options(PetscOptionItems* PetscOptionsObject, const std::string& stem,
                                   Options& options);

/// Prints the report's fields that have values, if the viewer is for text. `keys` limits them, unless it is
/// empty.
PetscErrorCode view_report(const Report& report, PetscViewer viewer,
                           const std::set<std::string_view>& keys = {});

}  // namespace felsic::petsc
