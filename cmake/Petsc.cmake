# Sets FELSIC_HAS_PETSC, if it is wanted and a PETSc that suits the plug-in is found.
set(FELSIC_HAS_PETSC OFF)
# A wheel has no plug-ins, and Open MPI's leaks would fail a sanitized build's tests.
if(NOT FELSIC_PETSC OR SKBUILD OR FELSIC_SANITIZE)
  return()
endif()

# The plug-in fills in PETSc's private structs, which change from one release to the next.
pkg_check_modules(PETSc QUIET IMPORTED_TARGET PETSc>=3.18 PETSc<3.19)
if(PETSc_FOUND)
  set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Leave out MPI's old C++ bindings")
  find_package(MPI QUIET COMPONENTS CXX)
  find_file(petsc_configuration petscconf.h HINTS ${PETSc_INCLUDE_DIRS} NO_CACHE)
endif()
if(petsc_configuration)
  file(STRINGS ${petsc_configuration} other_types
       REGEX "define PETSC_USE_(COMPLEX|64BIT_INDICES|REAL_SINGLE|REAL___FLOAT128|REAL___FP16) ")
endif()
if(NOT petsc_configuration OR other_types OR NOT MPI_FOUND)
  message(STATUS "Felsic: building without the plug-in for PETSc, which needs MPI and PETSc 3.18 with real doubles "
                 "and 32-bit indices")
  return()
endif()
set(FELSIC_HAS_PETSC ON)

add_library(felsic_with_petsc INTERFACE)
target_link_libraries(felsic_with_petsc INTERFACE PkgConfig::PETSc MPI::MPI_CXX)
