// The forms without a queue that cannot be inline.
#include "magmasparse.h"

#define FELSIC_WITHOUT_QUEUE(name, From, To) /* NOLINTNEXTLINE(bugprone-macro-parentheses) */ \
  magma_int_t name(From x, To* y) { return name(x, y, magmablasGetQueue()); }
FELSIC_MAGMA_VECTOR_CONVERSIONS(FELSIC_WITHOUT_QUEUE)
