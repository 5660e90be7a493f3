#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

template <class T>
void set_pointers(Call& call, Argument<T**> output, T* first, Index stride, Index count) {
  Vector<T*> pointers(count);
  for (Index k = 0; k < count; ++k) pointers[k] = first + k * stride;
  call.upload<T*>(pointers, call.column(output, count));
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/batched.hpp"
#include "felsic_magma/each_precision.h"

ROUTINE(magma_iset_pointer, doutput, input, lda, row, column, stride, batchCount, queue) {
  set_pointers(call, doutput, input.value + row + Index{column} * lda, stride, batchCount);
}

}  // namespace felsic::magma
