#pragma once

#include <cstdio>

#include "felsic/matrix.hpp"

namespace felsic::magma {

template <Scalar T>
void print_element(T value) {
  if constexpr (std::floating_point<T>)
    std::printf(" %8.4f", value);
  else
    std::printf(" %8.4f%+.4fi", value.real(), value.imag());
}

/// In the form that MATLAB reads. `a` is on the CPU.
template <Scalar T>
void print(View<const T> a) {
  std::puts("[");
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.columns(); ++j) print_element(a(i, j));
    std::puts("");
  }
  std::puts("];");
}

}  // namespace felsic::magma
