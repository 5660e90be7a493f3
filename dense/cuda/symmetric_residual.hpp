#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

/// `ExactResidual` for one or two right-hand sides, from one triangle of a real A that `is_mirrored`.
void compute_symmetric_residual(Stream& stream, ScaledMatrix<double> a, const ResidualBlocks<double>& blocks);

}  // namespace felsic::detail::gpu
