// What the batched routines need from a device. host/ and cuda/ implement it. No stack may be empty, except a
// factorization's right-hand sides. Any may be mixed, unless its kernel says otherwise.
#pragma once

#include "core/backend.hpp"
#include "core/kernel_table.hpp"
#include "dense/batched/stack.hpp"

namespace felsic::detail {

template <class T>
struct BatchLu : Kernels<BatchLu<T>> {
  /// The most rows for which `factor` is fast at any width. Taller matrices should be narrow panels, and can
  /// have no B on a GPU.
  [[nodiscard]] virtual Index tallest_whole() const = 0;
  /// Factors matrices that are stored by columns, and are tall unless the stack is mixed, and solves for B. X
  /// is NaN where a pivot is zero.
  virtual void factor(Stream& stream, Stack<T> a, StackPivots pivots, Stack<T> b) const = 0;
};

template <class T>
struct BatchCholesky : Kernels<BatchCholesky<T>> {
  /// Factors the lower triangles, and solves for B with `cholesky_triangle`. X is NaN where `info` is set.
  virtual void factor(Stream& stream, Stack<T> a, int* info, Stack<T> b) const = 0;
};

/// op(Q) of `BatchQr::factor`, on one side of the matrices that it multiplies.
template <class T>
struct StackQ {
  Stack<const T> reflectors;
  Stack<const T> tau;
  Side side;
  bool adjoined;
};

template <class T>
struct BatchQr : Kernels<BatchQr<T>> {
  /// LAPACK's geqrf, of matrices that are stored by columns.
  virtual void factor(Stream& stream, Stack<T> a, Stack<T> tau) const = 0;
  virtual void apply(Stream& stream, StackQ<T> q, Stack<T> c) const = 0;
};

template <class T>
struct BatchBlas : Kernels<BatchBlas<T>> {
  /// With the conditions of `Blas::gemm`.
  virtual void gemm(Stream& stream, T alpha, Operands<T> a, Operands<T> b, T beta, Stack<T> c) const = 0;
  /// B = T⁻¹ B.
  virtual void solve(Stream& stream, Triangles<T> t, Stack<T> b) const = 0;
};

template <class T>
struct BatchElementwise : Kernels<BatchElementwise<T>> {
  /// Not for mixed stacks.
  virtual void copy(Stream& stream, InStack<T> from, Band band, Stack<T> to) const = 0;
  /// B = alpha A + beta B, which reads neither where its factor is 0.
  virtual void combine(Stream& stream, T alpha, InStack<T> a, T beta, Stack<T> b) const = 0;
  /// Not for mixed stacks.
  virtual void set_identity(Stream& stream, Stack<T> a) const = 0;
  /// Fills the matrices whose `info` is not 0 with NaN.
  virtual void spoil(Stream& stream, const int* info, Stack<T> a) const = 0;
  /// Row interchanges, with the arguments of `Swaps`. A pivot that is out of range fills its matrix with NaN.
  virtual void swap_rows(Stream& stream, Stack<T> a, Stack<const int> numbers, Index first_number,
                         Index first_row, bool backwards) const = 0;
  /// The number of the first zero on each diagonal, or 0.
  virtual void find_zero(Stream& stream, InStack<T> a, int* info) const = 0;
};

/// Conversion to T from the other precision, single or double.
template <class T>
struct BatchRounding : Kernels<BatchRounding<T>> {
  using Other = std::conditional_t<std::is_same_v<T, Single<T>>, Double<T>, Single<T>>;

  /// Sets `info` to 1 where an element overflows. Not for mixed stacks.
  virtual void convert(Stream& stream, InStack<Other> from, Stack<T> to, int* info) const = 0;
};

using BatchKernels =
    Joined<InEachPrecision<BatchLu>, InEachPrecision<BatchCholesky>, InEachPrecision<BatchQr>,
           InEachPrecision<BatchBlas>, InEachPrecision<BatchElementwise>, InEachPrecision<BatchRounding>>;

const BatchKernels& batch_table(const Stream& stream);

template <class K>
const K& batch_kernels(const Stream& stream) {
  return *std::get<const K*>(batch_table(stream));
}

}  // namespace felsic::detail
