#include "interfaces/ipopt/pardiso.hpp"

#include <felsic.h>

#include <algorithm>
#include <cstdio>

namespace {

constexpr int array_length = 64;
constexpr int symmetric_indefinite = -2;
enum Phase : signed char { release = -1, analysis = 11, factorization = 22, solution = 33 };
/// Places in `settings`, from 0.
enum Setting : signed char { overwrites_b = 5, positive_count = 21, negative_count = 22 };
enum Outcome : signed char { done = 0, failed = -1, singular = -4 };

/// Ipopt prints only the number of an error, so its cause is printed here.
Outcome fail(const char* cause) {
  static_cast<void>(std::fprintf(stderr, "felsic: %s\n", cause));
  return failed;
}

/// The factors are in double precision, since late in a run the matrix is too ill-conditioned for single.
int load(felsic_solver*& solver, const felsic_matrix& a) {
  if (solver != nullptr) return felsic_refactor(solver, &a);
  felsic_options options = felsic_default_options();
  options.device = FELSIC_CPU;
  options.precision = FELSIC_DOUBLE;
  options.method = FELSIC_LDLT;
  return felsic_create(&solver, &a, &options);
}

/// A barrier makes many sound matrices singular to working precision, and so their inertia uncertain. Ipopt
/// regularizes whatever is called singular, which harms its step. So that takes a pivot of mere rounding.
Outcome factor(felsic_solver*& solver, const felsic_matrix& a, int* settings) {
  felsic_signs signs{};
  if (load(solver, a) != FELSIC_OK || felsic_inertia(solver, &signs) != FELSIC_OK)
    return fail(felsic_last_error());
  settings[positive_count] = static_cast<int>(signs.positive);
  settings[negative_count] = static_cast<int>(signs.negative);
  return signs.zero > 0 ? singular : done;
}

felsic_matrix upper_triangle(int order, const double* values, const int* offsets, const int* indices) {
  felsic_matrix a = felsic_sparse(FELSIC_CSR, FELSIC_REAL, FELSIC_INT32, order, order, offsets[order] - 1,
                                  offsets, indices, values);
  a.index_base = 1;
  a.triangle = FELSIC_SYMMETRIC_UPPER;
  return a;
}

Outcome solve(felsic_solver* solver, int order, int columns, const double* given, const double* answer) {
  const felsic_matrix b = felsic_dense(FELSIC_REAL, order, columns, given, order);
  felsic_matrix x = felsic_dense(FELSIC_REAL, order, columns, answer, order);
  return felsic_apply(solver, FELSIC_DEFAULT, &b, &x) == FELSIC_OK ? done : fail(felsic_last_error());
}

}  // namespace

void pardiso_ipopt_newinterface() {}
void pardiso_exist_parallel() {}

void pardisoinit(void** handle, const int* /*type*/, const int* /*solver*/, int* settings,
                 double* real_settings, int* error) {
  std::fill_n(handle, array_length, nullptr);
  std::fill_n(settings, array_length, 0);
  std::fill_n(real_settings, array_length, 0.0);
  *error = done;
}

void pardiso(void** handle, const int* /*most_factors*/, const int* /*number*/, const int* type,
             const int* phase, const int* order, const double* values, const int* offsets, const int* indices,
             const int* /*permutation*/, const int* columns, int* settings, const int* /*verbosity*/,
             double* b, double* x, int* error, double* /*real_settings*/) {
  auto* solver = static_cast<felsic_solver*>(*handle);
  if (*phase == release || *phase == analysis) {
    // The analysis may be for another order. The next factorization makes it.
    felsic_destroy(solver);
    solver = nullptr;
    *error = done;
  } else if (*type != symmetric_indefinite) {
    *error = fail("the interface for Ipopt has only the matrix type -2");
  } else if (*phase == factorization) {
    *error = factor(solver, upper_triangle(*order, values, offsets, indices), settings);
  } else if (*phase == solution) {
    *error = solve(solver, *order, *columns, b, settings[overwrites_b] != 0 ? b : x);
  } else {
    *error = fail("the interface for Ipopt has only the phases 11, 22, 33 and -1");
  }
  *handle = solver;
}
