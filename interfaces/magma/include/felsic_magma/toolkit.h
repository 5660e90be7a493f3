/* The headers of CUDA's toolkit, which MAGMA's programs use without including them. magma_config.h says
 * when they come in. */
#pragma once

#ifdef MAGMA_HAVE_CUDA
/* This keeps the program's warning flags from applying to CUDA's headers. */
#pragma GCC system_header

/* The program may include MAGMA within extern "C", and CUDA's headers have overloads. */
#ifdef __cplusplus
extern "C++" {
#endif

#include <cuda.h>

/* cublas.h and cublas_v2.h each refuse to follow the other. If the program has included neither, it gets the
 * one that MAGMA would give it. That one's include guard is then removed, so that either may still follow. */
#if !defined(CUBLAS_H_) && !defined(CUBLAS_V2_H_)
#if defined(MAGMA_API) && MAGMA_API == 1
#include <cublas.h>
#undef CUBLAS_H_
#else
#include <cublas_v2.h>
#undef CUBLAS_V2_H_

/* cublas_v2.h renames cublasDgemm to cublasDgemm_v2, which would garble a later cublas.h. So cublas_names.h
 * has each new name expand to the old one again, wherever the guard of cublas.h is defined, as nothing. */
#define FELSIC_MAGMA_CUBLAS(old_name, new_name) FELSIC_MAGMA_CUBLAS_EXPAND(CUBLAS_H_, old_name, new_name)
#define FELSIC_MAGMA_CUBLAS_EXPAND(guard, old_name, new_name) \
  FELSIC_MAGMA_CUBLAS_PASTE(guard, old_name, new_name)
#define FELSIC_MAGMA_CUBLAS_PASTE(guard, old_name, new_name) FELSIC_MAGMA_GUARD_IS_##guard(old_name, new_name)
#define FELSIC_MAGMA_GUARD_IS_(old_name, new_name) old_name
#define FELSIC_MAGMA_GUARD_IS_CUBLAS_H_(old_name, new_name) new_name
#include "felsic_magma/cublas_names.h"
#endif
#endif

#include <cusparse_v2.h>

#ifdef __cplusplus
#include <cuda_fp16.h>
}
#endif
#endif
