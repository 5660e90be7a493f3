#pragma once

#include <functional>

#include "core/backend.hpp"
#include "core/block.hpp"

namespace felsic::detail {

/// A lower bound on ‖M‖₁ that is rarely low by more than 3, by Hager's method with Higham's safeguard.
/// `apply(transposed, v)` overwrites the column v with M v or Mᵀ v. The result is NaN or infinite if that
/// overflows.
template <class T>
double estimate_norm(Stream& stream, Index order, const std::function<void(bool, Block<T>)>& apply);

}  // namespace felsic::detail
