/* Includes the file that FELSIC_EACH names four times, so that what it says once holds for s, d, c and z. */

#ifndef FELSIC_T
/* FELSIC_PICK gives the argument that belongs to the present precision. */
#define FELSIC_T FELSIC_PICK(float, double, magmaFloatComplex, magmaDoubleComplex)
#define FELSIC_R FELSIC_PICK(float, double, float, double)
#define FELSIC_SINGLE FELSIC_PICK(float, float, magmaFloatComplex, magmaFloatComplex)
#define FELSIC_IS_DOUBLE FELSIC_PICK(0, 1, 0, 1)
#define FELSIC_IS_COMPLEX FELSIC_PICK(0, 0, 1, 1)

/* Names, each with an example of what it puts between its arguments. */
/* z */
#define FELSIC_NAME(a, b) FELSIC_PICK(a##s##b, a##d##b, a##c##b, a##z##b)
/* dsy, zhe */
#define FELSIC_HE(a, b) FELSIC_PICK(a##ssy##b, a##dsy##b, a##che##b, a##zhe##b)
/* dsy, zsy */
#define FELSIC_SY(a, b) FELSIC_PICK(a##ssy##b, a##dsy##b, a##csy##b, a##zsy##b)
/* dsi, zhe */
#define FELSIC_SI(a, b) FELSIC_PICK(a##ssi##b, a##dsi##b, a##che##b, a##zhe##b)
/* dor, zun */
#define FELSIC_UN(a, b) FELSIC_PICK(a##sor##b, a##dor##b, a##cun##b, a##zun##b)
/* d, dz */
#define FELSIC_NORM(a, b) FELSIC_PICK(a##s##b, a##d##b, a##sc##b, a##dz##b)
/* zd */
#define FELSIC_BY_REAL(a, b) FELSIC_PICK(, , a##cs##b, a##zd##b)
/* ds, zc */
#define FELSIC_MIXED(a, b) FELSIC_PICK(, a##ds##b, , a##zc##b)
/* ddot, zdotc */
#define FELSIC_CONJ(a, b) FELSIC_PICK(a##s##b, a##d##b, a##c##b##c, a##z##b##c)
/* dlansy, zlanhe */
#define FELSIC_LANHE(a) FELSIC_PICK(a##slansy, a##dlansy, a##clanhe, a##zlanhe)
/* zlag2c and clag2z */
#define FELSIC_NARROW(a, b, end) FELSIC_PICK(, a##d##b##s##end, , a##z##b##c##end)
#define FELSIC_WIDEN(a, b, end) FELSIC_PICK(, a##s##b##d##end, , a##c##b##z##end)
#endif

/* NOLINTBEGIN(readability-duplicate-include) */
#define FELSIC_PICK(s, d, c, z) s
#include FELSIC_EACH
#undef FELSIC_PICK
#define FELSIC_PICK(s, d, c, z) d
#include FELSIC_EACH
#undef FELSIC_PICK
#define FELSIC_PICK(s, d, c, z) c
#include FELSIC_EACH
#undef FELSIC_PICK
#define FELSIC_PICK(s, d, c, z) z
#include FELSIC_EACH
#undef FELSIC_PICK
/* NOLINTEND(readability-duplicate-include) */
#undef FELSIC_EACH
