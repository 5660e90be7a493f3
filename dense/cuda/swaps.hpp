#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

template <class T>
void apply_swaps(Stream& stream, Block<T> a, Swaps swaps, bool backwards);

}  // namespace felsic::detail::gpu
