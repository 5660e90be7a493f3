#include "dense/kernels.hpp"

#include "dense/host/install.hpp"

namespace felsic::detail {

const DenseKernels& dense_kernels(const Stream& stream) {
  if (const void* table = stream.backend().kernel_table("felsic_dense_kernels")) {
    return *static_cast<const DenseKernels*>(table);
  }
  static const DenseKernels on_host = [] {
    DenseKernels table;
    host::install_blas(table);
    host::install_substitution(table);
    host::install_pivoting(table);
    host::install_cholesky(table);
    host::install_householder(table);
    host::install_auxiliary(table);
    host::install_elementwise(table);
    host::install_residual(table);
    return table;
  }();
  return on_host;
}

}  // namespace felsic::detail
