#include "interfaces/magma/routine.hpp"
#include "interfaces/magma/vectors.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

/// A routine of the BLAS that has one vector takes it for empty unless its increment is positive.
template <class T>
View<T> lone_vector(Call& call, Argument<T*> array, Int increment, Index size) {
  return increment > 0 ? call.vector(array, increment, size) : call.column(array, 0);
}

/// Those with two vectors repeat one element if its increment is 0.
template <class T>
View<const T> source_vector(Call& call, Argument<const T*> array, Int increment, Index size) {
  if (increment != 0) return call.vector(array, increment, size);
  if (size == 0) return call.column(array, 0);
  const View<const T> element = call.column(array, 1);
  const View<T> repeated = call.temporary<T>({size, 1});
  // The copies double, so that the element need not come to the host, which a graph could not wait for.
  copy_vector<T>(call.queue(), element, repeated.block(0, 0, 1, 1));
  for (Index done = 1; done < size; done *= 2) {
    const Index more = std::min(done, size - done);
    copy_vector<T>(call.queue(), repeated.block(0, 0, more, 1), repeated.block(done, 0, more, 1));
  }
  return repeated;
}

/// A Hermitian update has no plain transpose, so MagmaTrans stands for the adjoint.
Op hermitian_op_of(Argument<magma_trans_t> trans) {
  return op_of(trans) == Op::none ? Op::none : Op::adjoint;
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/blas.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
