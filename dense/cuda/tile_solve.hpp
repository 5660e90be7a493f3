#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

/// B = L⁻¹ B for a lower triangle and many right-hand sides, in one launch. Steps may be negative.
template <class T>
void substitute_by_tiles(Stream& stream, Operand<T> lower, bool unit_diagonal, Block<T> b);

}  // namespace felsic::detail::gpu
