/* Arithmetic on MAGMA's complex types, for C++. */
#pragma once

#include "magma_types.h"

#ifdef __cplusplus
extern "C++" {
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define FELSIC_MAGMA_OPERATOR(p, T, R, op, name)                                      \
  FELSIC_MAGMA_INLINE T operator op(T a, T b) { return felsic_##p##name(a, b); }      \
  FELSIC_MAGMA_INLINE T operator op(R a, T b) { return felsic_##p##make(a, 0) op b; } \
  FELSIC_MAGMA_INLINE T& operator op## = (T & a, T b) { return a = a op b; }          \
  FELSIC_MAGMA_INLINE T& operator op## = (T & a, R b) { return a = a op b; }

#define FELSIC_MAGMA_OPERATORS(p, T, R)                                                    \
  FELSIC_MAGMA_INLINE T operator+(T a, R b) { return felsic_##p##make(a.x + b, a.y); }     \
  FELSIC_MAGMA_INLINE T operator-(T a, R b) { return felsic_##p##make(a.x - b, a.y); }     \
  FELSIC_MAGMA_INLINE T operator*(T a, R b) { return felsic_##p##make(a.x * b, a.y * b); } \
  FELSIC_MAGMA_INLINE T operator/(T a, R b) { return felsic_##p##make(a.x / b, a.y / b); } \
  FELSIC_MAGMA_OPERATOR(p, T, R, +, add)                                                   \
  FELSIC_MAGMA_OPERATOR(p, T, R, -, sub)                                                   \
  FELSIC_MAGMA_OPERATOR(p, T, R, *, mul)                                                   \
  FELSIC_MAGMA_OPERATOR(p, T, R, /, div)                                                   \
  FELSIC_MAGMA_INLINE T operator-(T a) { return felsic_##p##negate(a); }                   \
  FELSIC_MAGMA_INLINE bool operator==(T a, T b) { return a.x == b.x && a.y == b.y; }       \
  FELSIC_MAGMA_INLINE bool operator==(T a, R b) { return a.x == b && a.y == 0; }           \
  FELSIC_MAGMA_INLINE bool operator==(R a, T b) { return a == b.x && b.y == 0; }           \
  FELSIC_MAGMA_INLINE bool operator!=(T a, T b) { return !(a == b); }                      \
  FELSIC_MAGMA_INLINE bool operator!=(T a, R b) { return !(a == b); }                      \
  FELSIC_MAGMA_INLINE bool operator!=(R a, T b) { return !(a == b); }                      \
  FELSIC_MAGMA_INLINE R real(T a) { return a.x; }                                          \
  FELSIC_MAGMA_INLINE R imag(T a) { return a.y; }                                          \
  FELSIC_MAGMA_INLINE T conj(T a) { return felsic_##p##conj(a); }                          \
  FELSIC_MAGMA_INLINE R fabs(T a) { return felsic_##p##abs(a); }                           \
  FELSIC_MAGMA_INLINE R abs1(T a) { return felsic_##p##abs1(a); }                          \
  FELSIC_MAGMA_INLINE R real(R a) { return a; }                                            \
  FELSIC_MAGMA_INLINE R imag(R) { return 0; }                                              \
  FELSIC_MAGMA_INLINE R conj(R a) { return a; }                                            \
  FELSIC_MAGMA_INLINE R abs1(R a) { return a < 0 ? -a : a; }
/* NOLINTEND(bugprone-macro-parentheses) */
FELSIC_MAGMA_OPERATORS(c, magmaFloatComplex, float)
FELSIC_MAGMA_OPERATORS(z, magmaDoubleComplex, double)
}
#endif
