// PETSc's matrices and vectors as Felsic's.
#pragma once

#include <petscmat.h>

#include <functional>
#include <optional>

#include "felsic/solve.hpp"

namespace felsic::petsc {

/// Raises an error that names the ways around it, unless A is square and lives on one process.
PetscErrorCode require_square_and_sequential(Mat a);

/// Gives A to the solver, which is made with `options` if there is none. The solver copies A, since a program
/// may change A and go on with the old preconditioner. If A holds NaN or infinity the solver does not get it,
/// and `is_finite` is false.
PetscErrorCode load(Mat a, const Options& options, std::optional<Solver<double>>& solver, bool& is_finite);

/// The vectors of a matrix's null space or near-null space, with the constant if it has that.
class Basis {
 public:
  /// `space` may be null. `has_changed` tells whether it is another than at the last call.
  PetscErrorCode update(MatNullSpace space, Index rows, bool& has_changed);
  [[nodiscard]] bool empty() const { return columns_.size() == 0; }
  [[nodiscard]] AnyColumns columns() const { return empty() ? AnyColumns() : View<const double>(columns_); }

 private:
  PetscObjectId id_ = 0;
  Matrix<double> columns_;
};

/// Writes X for a finite B, and returns false if it found none.
using Mapping = std::function<bool(View<const double> b, View<double> x)>;

/// Runs `mapping` on the arrays of two vectors, or of two dense matrices. If it fails or B is not finite, X
/// is filled with infinity, which is how PETSc's preconditioners tell a Krylov method of a failure.
PetscErrorCode map_arrays(Vec b, Vec x, const Mapping& mapping);
PetscErrorCode map_arrays(Mat b, Mat x, const Mapping& mapping);

}  // namespace felsic::petsc
