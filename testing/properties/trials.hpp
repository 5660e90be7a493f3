// One random case for each family of solvers: a problem, a way to call the solver, and the verdict.
#pragma once

#include "testing/properties/judge.hpp"

namespace felsic::test {

/// What a case may depend on, besides its seed.
struct Setting {
  Device device;
  /// One case in fifty has up to so many rows and columns.
  Index largest;
  /// Print A, B and X.
  bool verbose = false;
  /// Draw only the problems of hard_problem.hpp, for the direct solvers.
  bool hard = false;
  /// Draw only the patterns of structure.hpp, for the sparse direct solver.
  bool structured = false;
  /// Use multigrid, as a preconditioner or in the place of sparse factors.
  bool multigrid = false;
};

/// With every digit, for `Setting::verbose`.
void print(std::string_view name, View<const Z> a);

/// The seed chooses the family too. `dice` then holds the record of the case.
Finding run_trial(Dice& dice, const Setting& setting);

}  // namespace felsic::test
