#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "felsic/matrix.hpp"

namespace felsic::bench {

/// Of random points. "kernel" is the covariance of a Gaussian process in four dimensions, with a noise of
/// 1e-2, and "jitter" has only 1e-6. "radial" is cubic interpolation in three, which is indefinite.
inline constexpr std::array<std::string_view, 3> kernel_kinds{"kernel", "jitter", "radial"};

template <Scalar T>
void fill_kernel(View<T> a, std::string_view kind, std::uint64_t seed);

}  // namespace felsic::bench
