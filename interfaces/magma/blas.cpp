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

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/blas.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
