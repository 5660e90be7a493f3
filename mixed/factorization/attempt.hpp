// An attempt says in full how a matrix is to be factored. mixed/refinement/escalation.hpp decides which
// attempt follows which.
#pragma once

#include <cstdint>
#include <string_view>

#include "core/precision.hpp"
#include "felsic/report.hpp"

namespace felsic::detail {

enum class PivotStrategy : std::uint8_t {
  /// The engine's own: partial pivoting for a dense matrix, and static pivoting for a sparse one.
  standard,
  /// Static pivoting after a fresh maximum-product matching, where the standard one kept the diagonal or the
  /// matching of earlier values.
  maximum_matching,
  /// Pivots that are large among all the rows of their column, whatever fill that causes.
  strict,
  /// Cholesky of A + δI with a δ near rounding, so that a semidefinite A has positive pivots. Refinement then
  /// is iterated Tikhonov regularization (Riley, 1955), which solves a consistent system.
  shifted,
};

/// Whose code computes the factors. `delayed_pivots` is Felsic's second sparse LDLᵀ, which is stable and runs
/// on the CPU.
enum class Engine : std::uint8_t { felsic, delayed_pivots, suitesparse_lu, suitesparse_qr, scalapack, mumps };

/// The name that `Report::engine` gives.
std::string_view engine_name(Engine engine);

struct Attempt {
  Method method = Method::lu;
  WorkingPrecision precision = double_working;
  PivotStrategy pivoting = PivotStrategy::standard;
  Engine engine = Engine::felsic;

  friend bool operator==(const Attempt&, const Attempt&) = default;
};

}  // namespace felsic::detail
