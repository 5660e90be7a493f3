#include "dense/kernels.hpp"

#include "dense/host/install.hpp"

namespace felsic::detail {

const DenseKernels& dense_kernels(const Stream& stream) {
  return table_for<DenseKernels>(stream, "felsic_dense_kernels", [](DenseKernels& table) {
    host::install_blas(table);
    host::install_substitution(table);
    host::install_pivoting(table);
    host::install_cholesky(table);
    host::install_indefinite(table);
    host::install_householder(table);
    host::install_auxiliary(table);
    host::install_elementwise(table);
    host::install_residual(table);
  });
}

}  // namespace felsic::detail
