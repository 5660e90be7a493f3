! Includes the file that EACH names once for each precision. The preprocessor is the traditional one: it joins
! words that touch, and keeps the spaces in a macro's arguments.
#define WORD(a) a
#define NAME(a,b,c) WORD(a)WORD(b)WORD(c)
#define LETTER PICK(s,d,c,z)
#define LOW PICK(s,s,c,c)
#define MIXED PICK(s,ds,c,zc)
#define HERMITIAN PICK(ssy,dsy,che,zhe)
#define INDEFINITE PICK(ssi,dsi,che,zhe)
#define UNITARY PICK(sor,dor,cun,zun)
#define REAL_RESULT PICK(s,d,sc,dz)
#define LANHE PICK(lansy,lansy,lanhe,lanhe)
#define DOT PICK(dot,dot,dotc,dotc)
#define KIND_OF PICK(4,8,4,8)
#define SCALAR PICK(real,real,complex,complex)(KIND_OF)
#define IS_DOUBLE PICK(0,1,0,1)
#define IS_COMPLEX PICK(0,0,1,1)

#define PICK(p1,p2,p3,p4) p1
#include EACH
#undef PICK

#define PICK(p1,p2,p3,p4) p2
#include EACH
#undef PICK

#define PICK(p1,p2,p3,p4) p3
#include EACH
#undef PICK

#define PICK(p1,p2,p3,p4) p4
#include EACH
#undef PICK
#undef EACH
