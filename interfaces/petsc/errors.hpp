// PETSc is written in C, so no exception may leave a function that it calls.
#pragma once

#include <petscsys.h>

#include <new>

#include "felsic/error.hpp"

namespace felsic::petsc {

/// Returns what `work` returns, or raises the PETSc error that matches its exception.
template <class Work>
PetscErrorCode guarded(const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    const PetscErrorCode code = error.code() == ErrorCode::invalid_argument ? PETSC_ERR_ARG_WRONG
                                : error.code() == ErrorCode::out_of_memory  ? PETSC_ERR_MEM
                                                                            : PETSC_ERR_LIB;
    SETERRQ(PETSC_COMM_SELF, code, "Felsic: %s", error.what());
  } catch (const std::bad_alloc&) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_MEM, "Felsic: out of memory");
  } catch (const std::exception& error) {
    SETERRQ(PETSC_COMM_SELF, PETSC_ERR_LIB, "Felsic: %s", error.what());
  }
}

}  // namespace felsic::petsc
