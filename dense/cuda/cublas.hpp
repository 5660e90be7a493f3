// Arguments as cuBLAS wants them.
#pragma once

#include "core/cuda/cuda_stream.hpp"
#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

template <class T>
using Cublas = std::remove_pointer_t<decltype(for_precision<T>(
    std::add_pointer_t<float>{}, std::add_pointer_t<double>{}, std::add_pointer_t<cuComplex>{},
    std::add_pointer_t<cuDoubleComplex>{}))>;

template <class T>
const Cublas<T>* for_cublas(const T* data) {
  return reinterpret_cast<const Cublas<T>*>(data);
}

template <class T>
Cublas<T>* for_cublas(T* data) {
  return reinterpret_cast<Cublas<T>*>(data);
}

template <class T>
cublasOperation_t reading(const Operand<T>& a) {
  if (!a.block.by_rows()) return CUBLAS_OP_N;
  return a.conjugated ? CUBLAS_OP_C : CUBLAS_OP_T;
}

inline cublasSideMode_t cublas(Side side) {
  return side == Side::left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT;
}
inline cublasFillMode_t cublas(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}
inline cublasDiagType_t cublas(Diag diag) {
  return diag == Diag::unit ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT;
}

template <class T>
cublasOperation_t cublas(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return is_complex<T> && op == Op::adjoint ? CUBLAS_OP_C : CUBLAS_OP_T;
}

/// A scalar argument, which cuBLAS takes by address.
template <class T>
struct ByAddress {
  Cublas<T> value;

  explicit ByAddress(T scalar) : value(std::bit_cast<Cublas<T>>(scalar)) {}
  operator const Cublas<T>*() const { return &value; }
};

template <class Routine, class... Arguments>
void call_cublas(Stream& stream, Routine routine, const Arguments&... arguments) {
  const CurrentGpu current(cuda(stream).gpu().index);
  check_cublas(routine(cuda(stream).cublas(), arguments...), "multiplying");
}

}  // namespace felsic::detail::gpu
