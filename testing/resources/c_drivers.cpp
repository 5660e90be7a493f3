// The solvers of felsic.h.
#include "testing/resources/driver.hpp"

namespace felsic::test {
namespace {

template <class... Parameters, class... Arguments>
int status_of(int (*function)(Parameters...), Arguments... arguments) {
  try {
    return function(arguments...);
  } catch (...) {
    throw BrokenPromise{"an exception crossed into C"};
  }
}

void check(int status) {
  if (status == FELSIC_OK) return;
  throw Error(status == FELSIC_OUT_OF_MEMORY ? ErrorCode::out_of_memory : ErrorCode::not_solved,
              felsic_last_error());
}

felsic_matrix described(View<const double> a) {
  return felsic_dense(FELSIC_REAL, a.rows(), a.columns(), a.data(), a.ld());
}

felsic_matrix described(const Problem& problem, int format) {
  if (!problem.sparse) return described(problem.dense);
  const Csr<double>& a = *problem.sparse;
  return felsic_sparse(format, FELSIC_REAL, FELSIC_INT32, a.rows(), a.columns(), a.entries(),
                       a.offsets().data(), a.indices().data(), a.values().data());
}

/// Creates the solver, and then refactors it. Compressed columns describe Aᵀ, which is then transposed.
decltype(Driver::work) by_c(int method, int format, int triangle = FELSIC_DEFAULT) {
  return [=](const Problem& problem, Caller& caller) {
    felsic_matrix a = described(problem, format);
    a.triangle = triangle;
    const felsic_matrix b = described(caller.b());
    felsic_matrix x = described(caller.x());
    const int op = format == FELSIC_CSC ? FELSIC_TRANSPOSE : FELSIC_NO_TRANSPOSE;
    if (!caller.c_solver) {
      felsic_options options = felsic_default_options();
      options.device = caller.device.is_gpu() ? FELSIC_GPU : FELSIC_CPU;
      options.precision = FELSIC_MIXED;
      options.method = method;
      felsic_solver* solver = nullptr;
      check(status_of(felsic_create, &solver, &a, &options));
      caller.c_solver.reset(solver);
    }
    felsic_solver* solver = caller.c_solver.get();
    if (std::exchange(caller.refactor_failed, true) && status_of(felsic_solve, solver, op, &b, &x) >= 0)
      throw BrokenPromise{"a solver went on solving after its refactor failed"};
    check(status_of(felsic_refactor, solver, &a));
    caller.refactor_failed = false;
    check(status_of(felsic_solve, solver, op, &b, &x));
  };
}

}  // namespace

std::vector<Driver> c_drivers(const Stock& stock) {
  return {
      {"C, dense triangle", stock.definite, by_c(FELSIC_CHOLESKY, FELSIC_DENSE, FELSIC_SYMMETRIC_LOWER)},
      {"C, sparse LU", stock.drifting_grid, by_c(FELSIC_LU, FELSIC_CSR)},
      {"C, GMRES", problem_of(on_grid(stock.sizes.iterated)), by_c(FELSIC_GMRES, FELSIC_CSC)},
  };
}

}  // namespace felsic::test
