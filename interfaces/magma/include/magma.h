/* magma_v2.h, and the forms of MAGMA 1 beside it. */
#pragma once

#ifndef MAGMA_API
#define MAGMA_API 1
#endif

#include "magma_v2.h"

static inline void felsic_magma_queue_create(magma_queue_t* queue) {
  magma_device_t device = 0;
  magma_getdevice(&device);
  magma_queue_create(device, queue);
}

#ifdef __cplusplus
extern "C++" {
#include "felsic_magma/old_forms.h"

#define FELSIC_ROUTINE FELSIC_MAGMA_OLD_FORMS
#define FELSIC_EACH "routines.h"
#include "felsic_magma/each_precision.h"
FELSIC_MAGMA_ALL_TRANSFERS
#undef FELSIC_ROUTINE

#define FELSIC_EACH "old_signatures.h"
#include "felsic_magma/each_precision.h" /* NOLINT(readability-duplicate-include) */

inline void magma_queue_create(magma_queue_t* queue) { felsic_magma_queue_create(queue); }
}
#else
#include "felsic_magma/old_forms_in_c.h"
#endif

/* MAGMA 1's names. */
#define MagmaUpperLower MagmaFull

typedef real_Double_t magma_timestr_t;                 /* NOLINT(modernize-use-using) */
static inline magma_timestr_t get_current_time(void) { /* NOLINT(modernize-redundant-void-arg) */
  return magma_sync_wtime(0);                          /* NOLINT(modernize-use-nullptr) */
}
/* In milliseconds. */
static inline double GetTimerValue(magma_timestr_t start, magma_timestr_t end) { return (end - start) * 1e3; }
