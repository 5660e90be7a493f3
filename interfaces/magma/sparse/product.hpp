// Products and residuals with a matrix in any format, or with the caller's own function.
#pragma once

#include "interfaces/magma/sparse/storage.hpp"

// The caller's program defines these, or leaves them null.
#pragma weak magma_scustomspmv
#pragma weak magma_dcustomspmv
#pragma weak magma_ccustomspmv
#pragma weak magma_zcustomspmv

namespace felsic::magma {

template <class M>
struct CustomProduct;
#define FELSIC_EACH "interfaces/magma/each/sparse_custom.hpp"
#include "felsic_magma/each_precision.h"

/// The checks that the library's own products make.
template <class M, class T>
void check_operands(Call& call, const M& a, View<const T> x, View<T> y) {
  const Queue queue = queue_at(call, a.memory_location);
  detail::block_on(queue, x, "x", a.num_cols, x.columns());
  detail::block_on(queue, y, "y", a.num_rows, x.columns());
  detail::require(y.size() == 0 || x.data() != y.data(), "y must not overlap x");
}

template <class M, class T>
void multiply_by_function(magma_queue_t queue, T alpha, View<const T> x, T beta, View<T> y) {
  using Theirs = std::remove_pointer_t<decltype(M::val)>;
  const std::string name = CustomProduct<M>::name;
  const auto function = CustomProduct<M>::function();
  if (function == nullptr)
    throw Failure(MAGMA_ERR_NOT_FOUND, "Magma_SPMVFUNCTION needs the program to define and export " + name);
  const magma_int_t code =
      function(static_cast<int>(x.rows()), static_cast<int>(x.columns()), std::bit_cast<Theirs>(alpha),
               std::bit_cast<Theirs>(beta), reinterpret_cast<Theirs*>(const_cast<T*>(x.data())),
               reinterpret_cast<Theirs*>(y.data()), queue);
  if (code != MAGMA_SUCCESS) throw Failure(code, "the program's " + name + " failed");
}

/// Y = alpha A X + beta Y, where A lives. `given` is the routine's queue, for the caller's function.
template <class M, class T = ScalarOf<M>>
void multiply(Call& call, magma_queue_t given, Value<T> alpha, const M& a, Value<View<const T>> x,
              Value<T> beta, Value<View<T>> y) {
  const Queue queue = queue_at(call, a.memory_location);
  if (a.storage_type == Magma_SELLP) return multiply(queue, alpha, sliced_ell_of(call, a), x, beta, y);
  if (a.storage_type == Magma_SPMVFUNCTION) {
    check_operands(call, a, x, y);
    return multiply_by_function<M, T>(given, alpha, x, beta, y);
  }
  if (is_padded(a.storage_type)) {
    check_operands(call, a, x, y);
    return layouts<T>(queue).multiply(queue.stream(), detail::to_device_scalar(alpha), checked_slots(call, a),
                                      detail::block_of(x), detail::to_device_scalar(beta),
                                      detail::block_of(y));
  }
  const Csr<T> rows = csr_of(call, a);
  multiply(queue, alpha, rows, x, beta, y);
  queue.synchronize();
}

/// ‖b - A x‖₂ of each column.
template <class M, class T = ScalarOf<M>>
std::vector<double> residual_norms(Call& call, magma_queue_t given, const M& a, const M& b, const M& x) {
  const Device device = device_at(call, a.memory_location);
  const Matrix<T> r = call.copy_on<T>(device, vectors_of(call, b));
  const Matrix<T> known = call.copy_on<T>(device, vectors_of(call, x));
  multiply(call, given, -1, a, known, 1, r);
  const Queue queue = queue_at(call, a.memory_location);
  std::vector<double> norms(r.columns());
  for (Index j = 0; j < r.columns(); ++j) norms[j] = nrm2<T>(queue, r.block(0, j, r.rows(), 1));
  return norms;
}

}  // namespace felsic::magma
