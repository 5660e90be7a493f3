#pragma once

#include "sparse/kernels.hpp"

namespace felsic::detail::gpu {

void install_sorting(SparseKernels& table);
void install_products(SparseKernels& table);

}  // namespace felsic::detail::gpu
