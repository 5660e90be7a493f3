#pragma once

#include "dense/batched/kernels.hpp"

namespace felsic::detail::gpu {

void install_batch_lu(BatchKernels& table);
void install_batch_cholesky(BatchKernels& table);
void install_batch_qr(BatchKernels& table);
void install_batch_blas(BatchKernels& table);

}  // namespace felsic::detail::gpu
