#pragma once

#include <cblas.h>

#include <limits>

#include "core/host/fork_guard.hpp"
#include "core/require.hpp"
#include "dense/operands.hpp"

namespace felsic::detail::host {

/// OpenBLAS's own routine of the same name. Another BLAS in the process may have taken the name, as MKL does
/// under conda's NumPy. It lacks OpenBLAS's extensions, and its threads can deadlock with `ForkGuard` in a
/// fork.
void* in_openblas(void* routine);

/// Of a routine's four precisions, the one for T, made safe against a fork.
template <class T, class... Routines>
auto openblas(Routines... routines) {
  return [routine = for_precision<T>(routines...)](auto... arguments) {
    guarded_from_fork([&] {
      return reinterpret_cast<decltype(routine)>(in_openblas(reinterpret_cast<void*>(routine)))(arguments...);
    });
  };
}

inline blasint narrow(Index size) {
  require(size <= std::numeric_limits<blasint>::max(),
          "a size or ld of {} is above the limit of {} on the CPU", size,
          std::numeric_limits<blasint>::max());
  return static_cast<blasint>(size);
}

/// How the BLAS must read `a` in a call that is column-major, or row-major if `by_rows`.
template <class T>
CBLAS_TRANSPOSE reading(const Operand<T>& a, bool by_rows) {
  const bool conjugated = is_complex<T> && a.conjugated;
  if (a.block.by_rows() == by_rows) return conjugated ? CblasConjNoTrans : CblasNoTrans;
  return conjugated ? CblasConjTrans : CblasTrans;
}

template <class T>
CBLAS_ORDER order_of(const Block<T>& a) {
  return a.by_rows() ? CblasRowMajor : CblasColMajor;
}

/// CBLAS takes complex scalars by address.
template <class T>
auto scalar(const T& value) {
  if constexpr (is_complex<T>)
    return &value;
  else
    return value;
}

}  // namespace felsic::detail::host
