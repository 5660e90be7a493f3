/* MAGMA's names for the system's LAPACK and BLAS. Each is only another name for the Fortran symbol, so this
 * header does not clash with any other that declares them. */
#pragma once

#include "magma_types.h"

#define FELSIC_MAGMA_TEXT(name) #name
#define FELSIC_MAGMA_SYMBOL(name) __asm__(FELSIC_MAGMA_TEXT(name) "_")

/* For a program that declares a Fortran routine itself. */
#ifndef FORTRAN_NAME
#define FORTRAN_NAME(lower, UPPER) lower##_
#endif

FELSIC_MAGMA_BEGIN_C
#define FELSIC_EACH "lapack.h"
#include "felsic_magma/each_precision.h"
FELSIC_MAGMA_END_C
