// The preconditioner "felsic": one cycle of algebraic multigrid.
#include <petsc/private/pcimpl.h>

#include "interfaces/petsc/errors.hpp"
#include "interfaces/petsc/matrix.hpp"
#include "interfaces/petsc/plugin.hpp"
#include "interfaces/petsc/settings.hpp"

namespace felsic::petsc {
namespace {

struct Hierarchy {
  /// A cycle in single precision is linear to only seven digits. PETSc's default Krylov methods presume a
  /// linear preconditioner, and would report residuals that they have not reached.
  Options options{.precision = Precision::double_precision,
                  .krylov = {.preconditioner = Preconditioner::amg}};
  Basis near_null_space;
  std::optional<Solver<double>> solver;
  /// Set only while the solver has the matrix of the last set-up.
  std::optional<Report> report;
};

Hierarchy& hierarchy_of(PC pc) { return *static_cast<Hierarchy*>(pc->data); }

PetscErrorCode fail_set_up(PC pc, PCFailedReason failure, const char* reason) {
  PetscCall(PCSetFailedReason(pc, failure));
  PetscCall(PetscInfo(pc, "Felsic: %s\n", reason));
  PetscCheck(!pc->erroriffailure, PETSC_COMM_SELF, PETSC_ERR_NOT_CONVERGED, "Felsic: %s", reason);
  return 0;
}

PetscErrorCode build_hierarchy(PC pc) {
  Hierarchy& hierarchy = hierarchy_of(pc);
  PetscInt order = 0;
  MatNullSpace space = nullptr;
  PetscCall(MatGetSize(pc->pmat, &order, nullptr));
  PetscCall(MatGetNearNullSpace(pc->pmat, &space));
  bool has_changed = false;
  PetscCall(hierarchy.near_null_space.update(space, order, has_changed));
  if (has_changed || pc->flag == DIFFERENT_NONZERO_PATTERN) hierarchy.solver.reset();
  hierarchy.options.krylov.near_null_space = hierarchy.near_null_space.columns();
  bool is_finite = false;
  PetscCall(load(pc->pmat, hierarchy.options, hierarchy.solver, is_finite));
  if (!is_finite || !hierarchy.solver)
    return fail_set_up(pc, PC_SETUP_ERROR, "the matrix holds NaN or infinity");
  // A solve for b = 0 takes no iteration, and its report describes the hierarchy.
  const Vector<double> zero(order);
  hierarchy.report = hierarchy.solver->solve(zero, zero);
  return 0;
}

PetscErrorCode set_up(PC pc) {
  hierarchy_of(pc).report.reset();
  PetscCall(PCSetFailedReason(pc, PC_NOERROR));
  PetscCall(require_square_and_sequential(pc->pmat));
  return guarded([&] {
    try {
      return build_hierarchy(pc);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      return fail_set_up(pc, PC_FACTOR_OUTMEMORY, error.what());
    }
  });
}

/// `Columns` is Vec or Mat.
template <class Columns, Op op>
PetscErrorCode cycle(PC pc, Columns b, Columns x) {
  Hierarchy& hierarchy = hierarchy_of(pc);
  return map_arrays(b, x, [&](View<const double> sides, View<double> answers) {
    if (!hierarchy.report || !hierarchy.solver) return false;
    hierarchy.solver->apply(sides, answers, op);
    return true;
  });
}

PetscErrorCode set_from_options(PC pc, PetscOptionItems* PetscOptionsObject) {
  PetscOptionsHeadBegin(PetscOptionsObject, "Felsic's multigrid");
  PetscCall(guarded(
      [&] { return read_common_options(PetscOptionsObject, "-pc_felsic_", hierarchy_of(pc).options); }));
  return 0;
}

PetscErrorCode view_hierarchy(PC pc, PetscViewer viewer) {
  const Hierarchy& hierarchy = hierarchy_of(pc);
  if (!hierarchy.report) return 0;
  return guarded([&] {
    return view_report(*hierarchy.report, viewer,
                       {"levels", "operator_complexity", "remedy", "device", "device_name", "device_reason",
                        "factor_precision", "fallback"});
  });
}

PetscErrorCode reset_hierarchy(PC pc) {
  Hierarchy& hierarchy = hierarchy_of(pc);
  hierarchy.solver.reset();
  hierarchy.report.reset();
  hierarchy.near_null_space = {};
  return 0;
}

PetscErrorCode destroy_hierarchy(PC pc) {
  delete static_cast<Hierarchy*>(std::exchange(pc->data, nullptr));
  return 0;
}

}  // namespace

PetscErrorCode create_multigrid(PC pc) {
  PetscCall(guarded([&] {
    pc->data = new Hierarchy;
    return 0;
  }));
  pc->ops->setup = set_up;
  pc->ops->apply = cycle<Vec, Op::none>;
  pc->ops->applytranspose = cycle<Vec, Op::transpose>;
  pc->ops->matapply = cycle<Mat, Op::none>;
  pc->ops->setfromoptions = set_from_options;
  pc->ops->view = view_hierarchy;
  pc->ops->reset = reset_hierarchy;
  pc->ops->destroy = destroy_hierarchy;
  return 0;
}

}  // namespace felsic::petsc
