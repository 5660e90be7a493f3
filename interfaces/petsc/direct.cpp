// The solver type "felsic": a factored Mat that holds a Solver.
#include <petsc/private/matimpl.h>

#include "interfaces/petsc/errors.hpp"
#include "interfaces/petsc/matrix.hpp"
#include "interfaces/petsc/plugin.hpp"
#include "interfaces/petsc/settings.hpp"

namespace felsic::petsc {
namespace {

struct Factors {
  Options options;
  PetscBool refines = PETSC_TRUE;
  Basis null_space;
  std::optional<Solver<double>> solver;
  /// The solver has the matrix of the last numeric factorization.
  bool is_current = false;
  /// The null space is also that of the transpose, so a right-hand side can be made consistent.
  bool is_two_sided = false;
  bool raises_failures = false;
  /// Of the last factorization or refined solve.
  std::optional<Report> report;
};

Factors& factors_of(Mat f) { return *static_cast<Factors*>(f->data); }

/// PCLU and PCCHOLESKY clear no error but a zero pivot before they factor new values. So every failure that
/// other values could mend is reported as that.
PetscErrorCode fail(Mat f, MatFactorError error, const std::string& reason) {
  f->factorerrortype = error;
  PetscCall(PetscInfo(f, "Felsic: %s\n", reason.c_str()));
  PetscCheck(!factors_of(f).raises_failures, PETSC_COMM_SELF,
             error == MAT_FACTOR_OUTMEMORY ? PETSC_ERR_MEM : PETSC_ERR_MAT_LU_ZRPVT, "Felsic: %s",
             reason.c_str());
  return 0;
}

/// Felsic's analysis depends on A's values too, so the first numeric factorization makes it.
PetscErrorCode begin_analysis(Mat f) {
  return guarded([&] {
    Factors& factors = factors_of(f);
    factors = {};
    PetscOptionsBegin(PETSC_COMM_SELF, f->hdr.prefix, "Felsic's direct solver", "Mat");
    PetscCall(read_common_options(PetscOptionsObject, "-mat_felsic_", factors.options));
    PetscCall(read_direct_options(PetscOptionsObject, "-mat_felsic_", factors.options));
    PetscCall(PetscOptionsBool("-mat_felsic_refine", "Refine and check each solve", nullptr, factors.refines,
                               &factors.refines, nullptr));
    PetscOptionsEnd();
    return 0;
  });
}

bool has_two_sided_null_space(Solver<double>& solver, Index order) {
  try {
    solver.make_consistent(Vector<double>(order));
    return true;
  } catch (const Error& error) {
    if (error.code() != ErrorCode::invalid_argument) throw;
    return false;
  }
}

PetscErrorCode factor_values(Mat f, Mat a) {
  Factors& factors = factors_of(f);
  bool has_changed = false;
  PetscCall(factors.null_space.update(a->nullsp, a->rmap->n, has_changed));
  if (has_changed) factors.solver.reset();
  factors.options.null_space = factors.null_space.columns();
  bool is_finite = false;
  PetscCall(load(a, factors.options, factors.solver, is_finite));
  if (!is_finite || !factors.solver)
    return fail(f, MAT_FACTOR_NUMERIC_ZEROPIVOT, "the matrix holds NaN or infinity");
  factors.is_current = true;
  factors.is_two_sided = !factors.null_space.empty() && has_two_sided_null_space(*factors.solver, a->rmap->n);
  // KSP learns of a failure only from the set-up, so the test for singularity cannot wait for a solve.
  const Report& report = factors.report.emplace(factors.solver->factor_report());
  return report.status == Status::factored ? 0 : fail(f, MAT_FACTOR_NUMERIC_ZEROPIVOT, report.reason);
}

PetscErrorCode factor(Mat f, Mat a, const MatFactorInfo* /*info*/) {
  Factors& factors = factors_of(f);
  factors.is_current = false;
  factors.raises_failures = a->erroriffailure;
  factors.report.reset();
  f->factorerrortype = MAT_FACTOR_NOERROR;
  return guarded([&] {
    try {
      return factor_values(f, a);
    } catch (const Error& error) {
      if (error.code() != ErrorCode::out_of_memory) throw;
      return fail(f, MAT_FACTOR_OUTMEMORY, error.what());
    }
  });
}

Solver<double>& current_solver(Mat f) {
  Factors& factors = factors_of(f);
  if (!factors.is_current || !factors.solver) throw Error(ErrorCode::not_solved, "the matrix has no factors");
  return *factors.solver;
}

/// `Columns` is Vec or Mat.
template <class Columns, Op op>
PetscErrorCode solve_by_factors(Mat f, Columns b, Columns x) {
  Factors& factors = factors_of(f);
  std::optional<std::string> failure;
  PetscCall(map_arrays(b, x, [&](View<const double> sides, View<double> answers) {
    if (f->factorerrortype != MAT_FACTOR_NOERROR) return false;
    Solver<double>& solver = current_solver(f);
    if (factors.is_two_sided) {
      // A Krylov method's last residuals are rounding errors, which need not lie in A's range.
      copy(Queue(), sides, answers);
      solver.make_consistent(answers, op);
      sides = answers;
    }
    if (!factors.refines) {
      solver.apply(sides, answers, op);
      return true;
    }
    const Report& report = factors.report.emplace(solver.solve(sides, answers, op));
    if (!report.solved()) failure = report.reason;
    return report.solved();
  }));
  return failure ? fail(f, MAT_FACTOR_NUMERIC_ZEROPIVOT, *failure) : 0;
}

PetscErrorCode get_inertia(Mat f, PetscInt* negative, PetscInt* zero, PetscInt* positive) {
  return guarded([&] {
    const Inertia inertia = current_solver(f).inertia();
    if (negative != nullptr) *negative = static_cast<PetscInt>(inertia.negative);
    if (zero != nullptr) *zero = static_cast<PetscInt>(inertia.zero);
    if (positive != nullptr) *positive = static_cast<PetscInt>(inertia.positive);
    return 0;
  });
}

PetscErrorCode get_info(Mat f, MatInfoType /*scope*/, MatInfo* sizes) {
  const std::optional<Report>& report = factors_of(f).report;
  *sizes = {};
  sizes->block_size = 1;
  sizes->nz_used = sizes->nz_allocated = report ? static_cast<double>(report->factor_entries.value_or(0)) : 0;
  return 0;
}

PetscErrorCode view_factors(Mat f, PetscViewer viewer) {
  const std::optional<Report>& report = factors_of(f).report;
  return guarded([&] { return report ? view_report(*report, viewer) : 0; });
}

PetscErrorCode get_solver_type(Mat /*f*/, MatSolverType* type) {
  *type = type_name;
  return 0;
}

constexpr const char* solver_type_method = "MatFactorGetSolverType_C";

PetscErrorCode destroy_factors(Mat f) {
  delete static_cast<Factors*>(std::exchange(f->data, nullptr));
  return PetscObjectComposeFunction(&f->hdr, solver_type_method, nullptr);
}

}  // namespace

PetscErrorCode create_factors(Mat a, MatFactorType kind, Mat* result) {
  PetscCall(require_square_and_sequential(a));
  PetscCall(MatCreate(PetscObjectComm(&a->hdr), result));
  Mat f = *result;
  PetscCall(MatSetSizes(f, a->rmap->n, a->cmap->n, a->rmap->N, a->cmap->N));
  PetscCall(PetscLayoutSetUp(f->rmap));
  PetscCall(PetscLayoutSetUp(f->cmap));
  PetscCall(PetscObjectChangeTypeName(&f->hdr, type_name));
  PetscCall(PetscFree(f->solvertype));
  PetscCall(PetscStrallocpy(type_name, &f->solvertype));
  PetscCall(PetscObjectComposeFunction(&f->hdr, solver_type_method, get_solver_type));
  f->factortype = kind;
  f->assembled = f->preallocated = PETSC_TRUE;
  f->canuseordering = PETSC_FALSE;

  f->ops->lufactorsymbolic = [](Mat self, Mat, IS, IS, const MatFactorInfo*) { return begin_analysis(self); };
  f->ops->choleskyfactorsymbolic = [](Mat self, Mat, IS, const MatFactorInfo*) {
    return begin_analysis(self);
  };
  f->ops->lufactornumeric = f->ops->choleskyfactornumeric = factor;
  f->ops->solve = solve_by_factors<Vec, Op::none>;
  f->ops->solvetranspose = solve_by_factors<Vec, Op::transpose>;
  f->ops->matsolve = solve_by_factors<Mat, Op::none>;
  f->ops->matsolvetranspose = solve_by_factors<Mat, Op::transpose>;
  f->ops->getinertia = get_inertia;
  f->ops->getinfo = get_info;
  f->ops->view = view_factors;
  f->ops->destroy = destroy_factors;
  return guarded([&] {
    f->data = new Factors;
    return 0;
  });
}

}  // namespace felsic::petsc
