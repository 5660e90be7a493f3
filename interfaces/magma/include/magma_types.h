/* The types of Felsic's MAGMA interface. */
#pragma once

/* NOLINTBEGIN(modernize-use-using, modernize-deprecated-headers): C includes this too. */
#include <assert.h> /* Programs count on it. */
#include <stddef.h>
#include <stdint.h>

#include "felsic_magma/constants.h"
#include "felsic_magma/scalars.h"
#include "magma_config.h"

/* This reads MAGMA_HAVE_CUDA, so it follows magma_config.h. */
#include "felsic_magma/toolkit.h"

#if defined(MAGMA_ILP64) || defined(MKL_ILP64)
#error "Felsic's MAGMA interface has 32-bit integers only"
#endif

/* Some programs refuse a minor version of 10 or more. */
#define MAGMA_VERSION_MAJOR 2
#define MAGMA_VERSION_MINOR 9
#define MAGMA_VERSION_MICRO 0
#define MAGMA_VERSION_STAGE "felsic"

#define MAGMA_UNUSED(variable) ((void)(variable))

typedef int magma_int_t;
typedef int magma_index_t;
typedef unsigned magma_uindex_t;
typedef magma_int_t magma_err_t;
typedef magma_int_t magma_device_t;
typedef double real_Double_t;

/* CUDA's handles, as it declares them, for a program that is compiled without its headers. */
typedef struct CUstream_st* cudaStream_t;
typedef struct CUevent_st* cudaEvent_t;
typedef struct cublasContext* cublasHandle_t;
typedef struct cusparseContext* cusparseHandle_t;

/* A null queue is the default one, which keeps its order with all others. */
typedef struct magma_queue* magma_queue_t;
typedef struct CUevent_st* magma_event_t;

/* Pointers to the device's memory. */
#define FELSIC_MAGMA_POINTERS(Name, T)                            \
  typedef T* Name##_ptr; /* NOLINT(bugprone-macro-parentheses) */ \
  typedef const T* Name##_const_ptr;
FELSIC_MAGMA_POINTERS(magma, void)
FELSIC_MAGMA_POINTERS(magmaInt, magma_int_t)
FELSIC_MAGMA_POINTERS(magmaIndex, magma_index_t)
FELSIC_MAGMA_POINTERS(magmaUIndex, magma_uindex_t)
FELSIC_MAGMA_POINTERS(magmaFloat, float)
FELSIC_MAGMA_POINTERS(magmaDouble, double)
FELSIC_MAGMA_POINTERS(magmaFloatComplex, magmaFloatComplex)
FELSIC_MAGMA_POINTERS(magmaDoubleComplex, magmaDoubleComplex)
/* NOLINTEND(modernize-use-using, modernize-deprecated-headers) */

/* X(p, T) for each type that has routines to allocate and copy it. */
#define FELSIC_MAGMA_ELEMENTS(X) \
  X(s, float)                    \
  X(d, double)                   \
  X(c, magmaFloatComplex)        \
  X(z, magmaDoubleComplex)       \
  X(i, magma_int_t)              \
  X(index_, magma_index_t)

#ifdef __cplusplus
#define FELSIC_MAGMA_BEGIN_C extern "C" {
#define FELSIC_MAGMA_END_C }
#else
#define FELSIC_MAGMA_BEGIN_C
#define FELSIC_MAGMA_END_C
#endif
