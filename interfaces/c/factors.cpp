// The functions of felsic.h that use a solver's factors, other than by a refined solve.
#include <cstring>

#include "interfaces/c/handle.hpp"

using namespace felsic;

namespace {

/// Calls `work` with the `Solver`, B, X and the op, and returns the status.
template <class Work>
int with_columns(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x, const Work& work) {
  return c::with_solver(solver, [&]<class T>(Solver<T>& typed) {
    const c::Arrays right = c::read_columns<T>(b, "b");
    const c::Arrays answer = c::read_columns<T>(x, "x");
    work(typed, right.view<T>(), answer.writable<T>(), c::read_op(op));
  });
}

template <class Pointee>
Pointee* not_null(Pointee* pointer, const char* name) {
  if (pointer == nullptr) throw Error(ErrorCode::invalid_argument, detail::text("{} is null", name));
  return pointer;
}

}  // namespace

int felsic_factor_report(felsic_solver* solver, felsic_report* report) {
  return c::guarded([&] {
    const int status = c::keep_report(solver, [](auto& typed) { return typed.factor_report(); });
    if (report != nullptr) c::give_report(solver->report, report);
    return status;
  });
}

int felsic_apply(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x) {
  return with_columns(solver, op, b, x, [](auto& typed, auto... arguments) { typed.apply(arguments...); });
}

int felsic_slogdet(felsic_solver* solver, int scalar, void* sign, double* log_modulus, int factors) {
  return c::with_solver(solver, [&]<class T>(Solver<T>& typed) {
    detail::require(scalar == FELSIC_REAL || scalar == FELSIC_COMPLEX,
                    "scalar is {}, and must be FELSIC_REAL or FELSIC_COMPLEX", scalar);
    c::require_scalar<T>(scalar, "sign");
    void* sign_at = not_null(sign, "sign");
    double* logarithm_at = not_null(log_modulus, "log_modulus");
    const LogDeterminant<T> determinant = typed.slogdet(c::read_factor_choice(factors));
    std::memcpy(sign_at, &determinant.sign, sizeof(T));
    *logarithm_at = determinant.log_modulus;
  });
}

int felsic_rcond(felsic_solver* solver, double* rcond) {
  return c::with_solver(solver, [&](auto& typed) {
    double* estimate_at = not_null(rcond, "rcond");
    *estimate_at = typed.rcond();
  });
}

int felsic_inertia(felsic_solver* solver, felsic_signs* signs) {
  return c::with_solver(solver, [&](auto& typed) {
    felsic_signs* signs_at = not_null(signs, "signs");
    const Inertia counts = typed.inertia();
    *signs_at = {counts.positive, counts.negative, counts.zero, counts.certain ? 1 : 0};
  });
}

int felsic_solve_factor(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x,
                        int factors) {
  return with_columns(solver, op, b, x, [&](auto& typed, auto... arguments) {
    typed.solve_factor(arguments..., c::read_factor_choice(factors));
  });
}

int felsic_multiply_factor(felsic_solver* solver, int op, const felsic_matrix* b, felsic_matrix* x,
                           int factors) {
  return with_columns(solver, op, b, x, [&](auto& typed, auto... arguments) {
    typed.multiply_factor(arguments..., c::read_factor_choice(factors));
  });
}
