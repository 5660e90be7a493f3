// The routines that Ipopt looks for in the library that its option `pardisolib` names. They have the
// arguments of pardiso-project.org's, and do only what Ipopt asks of those.
#pragma once

extern "C" {

/// Ipopt calls neither of these. It refuses a library without the first, and warns of one without the second.
void pardiso_ipopt_newinterface();
void pardiso_exist_parallel();

/// `handle` has 64 elements, as do `settings` and `real_settings`.
void pardisoinit(void** handle, const int* type, const int* solver, int* settings, double* real_settings,
                 int* error);

/// A is the upper triangle by rows, counted from 1. A factorization leaves the inertia in `settings`.
void pardiso(void** handle, const int* most_factors, const int* number, const int* type, const int* phase,
             const int* order, const double* values, const int* offsets, const int* indices,
             const int* permutation, const int* columns, int* settings, const int* verbosity, double* b,
             double* x, int* error, double* real_settings);
}
