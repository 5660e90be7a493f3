// The one place where a `Preconditioner` becomes an object.
#pragma once

#include <functional>
#include <memory>

#include "core/export.hpp"
#include "sparse/precond/amg/multigrid.hpp"

namespace felsic::detail {

/// What the preconditioners are made with. Each reads only what applies to it.
template <class T>
struct PreconditionerSettings {
  /// The method needs a positive definite M, which Jacobi then provides.
  bool wants_definite = false;
  /// Block Jacobi's, from 1 to 32.
  Index block_size = 1;
  /// The function behind `Preconditioner::own`.
  std::function<void(const T* from, T* to)> own{};
  /// Multigrid is only for a T in double precision.
  MultigridSettings<Double<T>> multigrid{};
};

/// Returns a preconditioner that is not yet set up; or null for `Preconditioner::none`, since the methods
/// save a vector and a pass when they know that there is none. Throws for `Preconditioner::automatic`.
template <class T>
FELSIC_EXPORT std::unique_ptr<ApproximateInverse<T>> make_preconditioner(
    Preconditioner kind, const PreconditionerSettings<T>& settings);

}  // namespace felsic::detail
