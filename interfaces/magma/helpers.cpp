// Small services on the host: printing, tests for NaN and infinity, and the BLAS.
#include "interfaces/magma/printing.hpp"
#include "interfaces/magma/routine.hpp"
#include "magma_v2.h"

namespace felsic::magma {
namespace {

template <class T>
bool is_nan(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}

template <class T>
bool is_infinite(T x) {
  return std::isinf(std::real(x)) || std::isinf(std::imag(x));
}

template <class T>
Index count_not_finite(Part part, View<const T> a, magma_int_t* nan_count, magma_int_t* infinite_count) {
  magma_int_t nans = 0;
  magma_int_t infinities = 0;
  for (Index j = 0; j < a.columns(); ++j) {
    const Index end = part == Part::upper ? std::min(j + 1, a.rows()) : a.rows();
    for (Index i = part == Part::lower ? j : 0; i < end; ++i) {
      nans += is_nan(a(i, j));
      infinities += !is_nan(a(i, j)) && is_infinite(a(i, j));
    }
  }
  if (nan_count != nullptr) *nan_count = nans;
  if (infinite_count != nullptr) *infinite_count = infinities;
  return nans + infinities;
}

/// One matrix of a batch.
template <class Pointer>
auto member(Call& call, Argument<Pointer*> pointers, Index which, Int ld, Size size) {
  return call.in_place(Argument<std::remove_const_t<Pointer>>{pointers, (&*pointers)[which]}, ld, size);
}

}  // namespace

#define FELSIC_EACH "interfaces/magma/each/helpers.hpp"
#include "felsic_magma/each_precision.h"

}  // namespace felsic::magma
