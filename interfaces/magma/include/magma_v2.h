/* MAGMA's current interface, on Felsic. docs/magma.md says what is covered and what differs. */
#pragma once

#ifndef MAGMA_API
#define MAGMA_API 2
#endif

#include "felsic_magma/converters.h"
#include "felsic_magma/runtime.h"

FELSIC_MAGMA_BEGIN_C
#define FELSIC_ROUTINE(Result, name, parameters) Result name parameters;
#define FELSIC_EACH "routines.h"
#include "felsic_magma/each_precision.h"
#undef FELSIC_ROUTINE

void magma_iset_pointer(magma_int_t** doutput, magma_int_t* input, magma_int_t lda, magma_int_t row,
                        magma_int_t column, magma_int_t stride, magma_int_t batchCount, magma_queue_t queue);
FELSIC_MAGMA_END_C
