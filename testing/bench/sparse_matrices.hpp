#pragma once

#include <array>
#include <complex>
#include <cstdint>
#include <string_view>

#include "felsic/sparse.hpp"

namespace felsic::bench {

/// The first four are 7-point stencils on a cube with zero boundary values.
/// - poisson: -∇²u.
/// - diffusion: -∇·(k ∇u), where k is a random double from 1 to 128 on each edge.
/// - convection-diffusion: an implicit time step, σu - ∇²u + w·∇u, upwind, with a spiralling wind.
/// - steady-convection: -∇²u + w·∇u by central differences, with a constant wind.
/// - poisson-2d: the 5-point stencil on a square, of order side².
/// - power-law: random columns, in rows of 1 to 100,000 entries, about 7 on average.
///
/// The rest are in application_matrices.hpp.
inline constexpr std::array sparse_kinds{"poisson",           "diffusion",  "convection-diffusion",
                                         "steady-convection", "poisson-2d", "power-law",
                                         "elasticity",        "tetrahedra", "network",
                                         "helmholtz",         "control",    "stokes"};

inline bool is_complex_kind(std::string_view kind) { return kind == "helmholtz"; }

/// On a cube or a square of this side, on the CPU.
Csr<double> sparse_matrix(std::string_view kind, Index side, std::uint64_t seed);
Csr<std::complex<double>> complex_sparse_matrix(std::string_view kind, Index side);

}  // namespace felsic::bench
