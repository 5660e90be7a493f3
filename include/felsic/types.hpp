#pragma once

#include <complex>
#include <concepts>
#include <cstdint>

namespace felsic {

/// Sizes and offsets.
using Index = std::int64_t;

/// The four precisions that the routines work in.
template <class T>
concept Scalar = std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, std::complex<float>> ||
                 std::same_as<T, std::complex<double>>;

/// The precisions of systems that are solved by refinement.
template <class T>
concept DoubleScalar = std::same_as<T, double> || std::same_as<T, std::complex<double>>;

/// Which of A, its transpose and its conjugate transpose is meant.
enum class Op : std::uint8_t { none, transpose, adjoint };

}  // namespace felsic
