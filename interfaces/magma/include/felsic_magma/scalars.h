/* Complex numbers, and the macros that do arithmetic in each precision. */
#pragma once

#include <math.h> /* NOLINT(modernize-deprecated-headers) */

/* NOLINTBEGIN(modernize-use-using, bugprone-macro-parentheses): C includes this too. */

/* CUDA's types wherever its headers are in reach, so that the order of includes does not matter. The others
 * have the same layout, and are passed in the same way. */
#if __has_include(<cuComplex.h>)
#include <cuComplex.h>
typedef cuFloatComplex magmaFloatComplex;
typedef cuDoubleComplex magmaDoubleComplex;
#else
typedef struct __attribute__((aligned(8))) magmaFloatComplex {
  float x, y;
} magmaFloatComplex;
typedef struct __attribute__((aligned(16))) magmaDoubleComplex {
  double x, y;
} magmaDoubleComplex;
#endif

#ifdef __CUDACC__
#define FELSIC_MAGMA_INLINE static inline __host__ __device__
#else
#define FELSIC_MAGMA_INLINE static inline
#endif

/* Division scales by the divisor's size first, so that its square cannot overflow. */
#define FELSIC_MAGMA_ARITHMETIC(p, T, R, f)                                                           \
  FELSIC_MAGMA_INLINE T felsic_##p##make(R re, R im) {                                                \
    const T made = {re, im};                                                                          \
    return made;                                                                                      \
  }                                                                                                   \
  FELSIC_MAGMA_INLINE T felsic_##p##add(T a, T b) { return felsic_##p##make(a.x + b.x, a.y + b.y); }  \
  FELSIC_MAGMA_INLINE T felsic_##p##sub(T a, T b) { return felsic_##p##make(a.x - b.x, a.y - b.y); }  \
  FELSIC_MAGMA_INLINE T felsic_##p##mul(T a, T b) {                                                   \
    return felsic_##p##make(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);                            \
  }                                                                                                   \
  FELSIC_MAGMA_INLINE R felsic_##p##abs(T a) { return hypot##f(a.x, a.y); }                           \
  FELSIC_MAGMA_INLINE R felsic_##p##abs1(T a) { return fabs##f(a.x) + fabs##f(a.y); }                 \
  FELSIC_MAGMA_INLINE T felsic_##p##div(T a, T b) {                                                   \
    const R size = felsic_##p##abs1(b), re = b.x / size, im = b.y / size, square = re * re + im * im; \
    return felsic_##p##mul(felsic_##p##make(a.x / size, a.y / size),                                  \
                           felsic_##p##make(re / square, -im / square));                              \
  }                                                                                                   \
  FELSIC_MAGMA_INLINE T felsic_##p##conj(T a) { return felsic_##p##make(a.x, -a.y); }                 \
  FELSIC_MAGMA_INLINE T felsic_##p##negate(T a) { return felsic_##p##make(-a.x, -a.y); }              \
  FELSIC_MAGMA_INLINE int felsic_##p##equal(T a, T b) { return a.x == b.x && a.y == b.y; }
FELSIC_MAGMA_ARITHMETIC(c, magmaFloatComplex, float, f)
FELSIC_MAGMA_ARITHMETIC(z, magmaDoubleComplex, double, )
/* NOLINTEND(modernize-use-using, bugprone-macro-parentheses) */

#define MAGMA_S_MAKE(re, im) ((float)(re))
#define MAGMA_S_REAL(a) (a)
#define MAGMA_S_IMAG(a) (0.0f)
#define MAGMA_S_ADD(a, b) ((a) + (b))
#define MAGMA_S_SUB(a, b) ((a) - (b))
#define MAGMA_S_MUL(a, b) ((a) * (b))
#define MAGMA_S_DIV(a, b) ((a) / (b))
#define MAGMA_S_ABS(a) fabsf(a)
#define MAGMA_S_ABS1(a) fabsf(a)
#define MAGMA_S_CONJ(a) (a)
#define MAGMA_S_EQUAL(a, b) ((a) == (b))
#define MAGMA_S_NEGATE(a) (-(a))
#define MAGMA_S_ZERO MAGMA_S_MAKE(0, 0)
#define MAGMA_S_ONE MAGMA_S_MAKE(1, 0)
#define MAGMA_S_HALF MAGMA_S_MAKE(0.5, 0)
#define MAGMA_S_NEG_ONE MAGMA_S_MAKE(-1, 0)
#define MAGMA_S_NEG_HALF MAGMA_S_MAKE(-0.5, 0)

#define MAGMA_D_MAKE(re, im) ((double)(re))
#define MAGMA_D_REAL(a) (a)
#define MAGMA_D_IMAG(a) (0.0)
#define MAGMA_D_ADD(a, b) ((a) + (b))
#define MAGMA_D_SUB(a, b) ((a) - (b))
#define MAGMA_D_MUL(a, b) ((a) * (b))
#define MAGMA_D_DIV(a, b) ((a) / (b))
#define MAGMA_D_ABS(a) fabs(a)
#define MAGMA_D_ABS1(a) fabs(a)
#define MAGMA_D_CONJ(a) (a)
#define MAGMA_D_EQUAL(a, b) ((a) == (b))
#define MAGMA_D_NEGATE(a) (-(a))
#define MAGMA_D_ZERO MAGMA_D_MAKE(0, 0)
#define MAGMA_D_ONE MAGMA_D_MAKE(1, 0)
#define MAGMA_D_HALF MAGMA_D_MAKE(0.5, 0)
#define MAGMA_D_NEG_ONE MAGMA_D_MAKE(-1, 0)
#define MAGMA_D_NEG_HALF MAGMA_D_MAKE(-0.5, 0)

#define MAGMA_C_MAKE(re, im) felsic_cmake(re, im)
#define MAGMA_C_REAL(a) ((a).x)
#define MAGMA_C_IMAG(a) ((a).y)
#define MAGMA_C_ADD(a, b) felsic_cadd(a, b)
#define MAGMA_C_SUB(a, b) felsic_csub(a, b)
#define MAGMA_C_MUL(a, b) felsic_cmul(a, b)
#define MAGMA_C_DIV(a, b) felsic_cdiv(a, b)
#define MAGMA_C_ABS(a) felsic_cabs(a)
#define MAGMA_C_ABS1(a) felsic_cabs1(a)
#define MAGMA_C_CONJ(a) felsic_cconj(a)
#define MAGMA_C_EQUAL(a, b) felsic_cequal(a, b)
#define MAGMA_C_NEGATE(a) felsic_cnegate(a)
#define MAGMA_C_ZERO MAGMA_C_MAKE(0, 0)
#define MAGMA_C_ONE MAGMA_C_MAKE(1, 0)
#define MAGMA_C_HALF MAGMA_C_MAKE(0.5, 0)
#define MAGMA_C_NEG_ONE MAGMA_C_MAKE(-1, 0)
#define MAGMA_C_NEG_HALF MAGMA_C_MAKE(-0.5, 0)

#define MAGMA_Z_MAKE(re, im) felsic_zmake(re, im)
#define MAGMA_Z_REAL(a) ((a).x)
#define MAGMA_Z_IMAG(a) ((a).y)
#define MAGMA_Z_ADD(a, b) felsic_zadd(a, b)
#define MAGMA_Z_SUB(a, b) felsic_zsub(a, b)
#define MAGMA_Z_MUL(a, b) felsic_zmul(a, b)
#define MAGMA_Z_DIV(a, b) felsic_zdiv(a, b)
#define MAGMA_Z_ABS(a) felsic_zabs(a)
#define MAGMA_Z_ABS1(a) felsic_zabs1(a)
#define MAGMA_Z_CONJ(a) felsic_zconj(a)
#define MAGMA_Z_EQUAL(a, b) felsic_zequal(a, b)
#define MAGMA_Z_NEGATE(a) felsic_znegate(a)
#define MAGMA_Z_ZERO MAGMA_Z_MAKE(0, 0)
#define MAGMA_Z_ONE MAGMA_Z_MAKE(1, 0)
#define MAGMA_Z_HALF MAGMA_Z_MAKE(0.5, 0)
#define MAGMA_Z_NEG_ONE MAGMA_Z_MAKE(-1, 0)
#define MAGMA_Z_NEG_HALF MAGMA_Z_MAKE(-0.5, 0)

/* These are objects, since programs take their addresses. */
#define FELSIC_MAGMA_CONSTANT static const __attribute__((unused))
FELSIC_MAGMA_CONSTANT float MAGMA_S_NAN = NAN, MAGMA_S_INF = INFINITY;
FELSIC_MAGMA_CONSTANT double MAGMA_D_NAN = NAN, MAGMA_D_INF = INFINITY;
FELSIC_MAGMA_CONSTANT magmaFloatComplex MAGMA_C_NAN = {NAN, NAN}, MAGMA_C_INF = {INFINITY, INFINITY};
FELSIC_MAGMA_CONSTANT magmaDoubleComplex MAGMA_Z_NAN = {NAN, NAN}, MAGMA_Z_INF = {INFINITY, INFINITY};
