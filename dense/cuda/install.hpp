#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

void install_blas(DenseKernels& table);
void install_half_blas(DenseKernels& table);
void install_substitution(DenseKernels& table);
void install_pivoting(DenseKernels& table);
void install_cholesky(DenseKernels& table);
void install_indefinite(DenseKernels& table);
void install_householder(DenseKernels& table);
void install_auxiliary(DenseKernels& table);
void install_elementwise(DenseKernels& table);
void install_splitting(DenseKernels& table);
void install_residual(DenseKernels& table);
void install_refining(DenseKernels& table);

}  // namespace felsic::detail::gpu
