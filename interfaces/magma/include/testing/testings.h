/* What MAGMA-style test programs, of any generation, expect of their harness. */
#pragma once

/* NOLINTBEGIN(modernize-*): C includes this too. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "magma_lapack.h"
#include "magma_v2.h"

#define TESTING_CHECK(call) felsic_testing_check(call, #call, __FILE__, __LINE__)
#define TESTING_INIT() (TESTING_CHECK(magma_init()), magma_print_environment())
#define TESTING_FINALIZE() magma_finalize()
#define TESTING_CUDA_INIT TESTING_INIT
#define TESTING_CUDA_FINALIZE TESTING_FINALIZE

#define FELSIC_TESTING_ALLOCATE(how, pointer, T, n) \
  TESTING_CHECK(how((void**)&(pointer), (size_t)(n) * sizeof(T)))
#define TESTING_MALLOC_CPU(pointer, T, n) FELSIC_TESTING_ALLOCATE(magma_malloc_cpu, pointer, T, n)
#define TESTING_MALLOC_PIN(pointer, T, n) FELSIC_TESTING_ALLOCATE(magma_malloc_pinned, pointer, T, n)
#define TESTING_MALLOC_DEV(pointer, T, n) FELSIC_TESTING_ALLOCATE(magma_malloc, pointer, T, n)
#define TESTING_FREE_CPU magma_free_cpu
#define TESTING_FREE_PIN magma_free_pinned
#define TESTING_FREE_DEV magma_free
#define TESTING_MALLOC TESTING_MALLOC_CPU
#define TESTING_HOSTALLOC TESTING_MALLOC_PIN
#define TESTING_DEVALLOC TESTING_MALLOC_DEV
#define TESTING_FREE TESTING_FREE_CPU
#define TESTING_HOSTFREE TESTING_FREE_PIN
#define TESTING_DEVFREE TESTING_FREE_DEV

FELSIC_MAGMA_BEGIN_C
/* What a tester calls the library behind magma_zgemm and its kin. */
extern const char* g_platform_str;
/* These two end the program unless all is well. */
void felsic_testing_check(magma_int_t code, const char* call, const char* file, int line);
void magma_assert(int condition, const char* format, ...) __attribute__((format(printf, 2, 3)));
/* Only prints. */
void magma_assert_warn(int condition, const char* format, ...) __attribute__((format(printf, 2, 3)));
/* Pushes everything else out of a cache of this size. */
void magma_flush_cache(size_t bytes);
/* NaN if either is. */
double magma_max_nan(double x, double y);

#define FELSIC_ROUTINE(Result, name, parameters) Result name parameters;
#define FELSIC_EACH "../testing/test_matrices.h"
#include "felsic_magma/each_precision.h"
#undef FELSIC_ROUTINE
FELSIC_MAGMA_END_C
/* NOLINTEND(modernize-*) */

#ifdef __cplusplus
/* Before min and max become macros. */
#include <algorithm>
#include <cmath>
#include <complex>
#include <iostream>
#include <limits>
#include <string>
#include <vector>

#define MAX_NTEST 1050

enum magma_opts_t { MagmaOptsDefault = 0, MagmaOptsBatched = 1000 }; /* NOLINT(performance-enum-size) */

class magma_opts {
 public:
  magma_opts(magma_opts_t kind = MagmaOptsDefault);
  /* Also creates the queues. Ends the program on a bad option. */
  void parse_opts(int argc, char** argv);
  void cleanup();

  magma_int_t ntest = 0;
  magma_int_t msize[MAX_NTEST] = {}, nsize[MAX_NTEST] = {}, ksize[MAX_NTEST] = {};
  magma_int_t mmax = 0, nmax = 0, kmax = 0;
  magma_int_t default_nstart, default_nend, default_nstep;
  magma_int_t batchcount = 300, device = 0, align = 32, nb = 0, nrhs = 1, nqueue = 1, ngpu = 1, niter = 1;
  magma_int_t nthread = 1, offset = 0, version = 1, check = 0, verbose = 0;
  bool lapack = false, magma = true, warmup = false;
  double tolerance = 30;
  /* No kind of matrix here takes `cond`, and `condD` must stay 1. */
  double cond = 0, condD = 1;
  size_t cache = size_t(2) << 20;
  magma_uplo_t uplo = MagmaLower;
  magma_trans_t transA = MagmaNoTrans, transB = MagmaNoTrans;
  magma_side_t side = MagmaLeft;
  magma_diag_t diag = MagmaNonUnit;
  /* rand, rands or randn, each perhaps with _dominant after it. */
  std::string matrix = "rand";
  magma_int_t iseed[4] = {0, 0, 0, 1};
  magma_queue_t queue = nullptr;
  magma_queue_t queues2[3] = {};
  struct cublasContext* handle = nullptr;
};

inline void parse_opts(int argc, char** argv, magma_opts* opts) { opts->parse_opts(argc, argv); }

/* Fills A as `opts.matrix` says, in `reals` real numbers to an element. A complex type's name depends on
 * which headers are in reach, so no symbol may mention it. */
void felsic_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, float* A, magma_int_t lda,
                            int reals);
void felsic_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, double* A, magma_int_t lda,
                            int reals);

template <class T>
auto magma_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, T* A, magma_int_t lda)
    -> decltype(felsic_generate_matrix(opts, m, n, A, lda, 1)) {
  felsic_generate_matrix(opts, m, n, A, lda, 1);
}
template <class T>
auto magma_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, T* A, magma_int_t lda)
    -> decltype(void(A->x)) {
  felsic_generate_matrix(opts, m, n, reinterpret_cast<decltype(A->x)*>(A), lda, 2);
}
/* `sigma` may be null. It gets NaN, since the singular values of a random matrix are unknown. */
template <class T, class Real>
void magma_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, T* A, magma_int_t lda,
                           Real* sigma) {
  magma_generate_matrix(opts, m, n, A, lda);
  if (sigma != nullptr) std::fill_n(sigma, m < n ? m : n, std::numeric_limits<Real>::quiet_NaN());
}
template <class T>
void magma_generate_matrix(magma_opts& opts, magma_int_t m, magma_int_t n, T* A, magma_int_t lda,
                           std::nullptr_t) {
  magma_generate_matrix(opts, m, n, A, lda);
}
#endif

#ifndef min
#define min(a, b) ((a) < (b) ? (a) : (b))
#endif
#ifndef max
#define max(a, b) ((a) < (b) ? (b) : (a))
#endif
