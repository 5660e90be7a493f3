#pragma once

#include <cstdio>

#include "felsic/matrix.hpp"

namespace felsic::magma {

/// An exact zero has no decimals, so that it stands out from a small number.
template <Scalar T>
void print_element(T value) {
  constexpr int width = std::floating_point<T> ? 6 : 16;
  if (value == T(0))
    std::printf("   %-*s", width, "0.");
  else if constexpr (std::floating_point<T>)
    std::printf(" %8.4f", value);
  else
    std::printf(" %8.4f+%8.4fi", value.real(), value.imag());
}

/// In the form that MATLAB reads. `a` is on the CPU.
template <Scalar T>
void print(View<const T> a) {
  const char* separator = a.rows() == 1 ? " " : "\n";
  std::printf("[%s", separator);
  for (Index i = 0; i < a.rows(); ++i) {
    for (Index j = 0; j < a.columns(); ++j) print_element(a(i, j));
    std::fputs(separator, stdout);
  }
  std::puts("];");
}

}  // namespace felsic::magma
