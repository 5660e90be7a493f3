#pragma once

#include "dense/kernels.hpp"

namespace felsic::detail::gpu {

/// The most rows that `substitute_wide` takes.
template <class T>
inline constexpr int wide_rows = sizeof(T) == 4 ? 128 : 64;

/// B = L⁻¹ B, for a B of many columns that is stored by rows.
template <class T>
void substitute_wide(Stream& stream, Operand<T> lower, bool unit_diagonal, Block<T> b);

}  // namespace felsic::detail::gpu
