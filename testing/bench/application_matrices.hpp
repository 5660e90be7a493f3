// Seeded sparse matrices of the kinds that applications bring, whose graphs are not those of plain stencils.
#pragma once

#include <complex>
#include <cstdint>

#include "felsic/sparse.hpp"

namespace felsic::bench {

/// Linear elasticity in side³ trilinear bricks, of which a tenth are 100 times stiffer, with one face
/// clamped. A node has three unknowns. Positive definite.
Csr<double> elasticity(int side, std::uint64_t seed);
/// -∇²u by linear elements on an irregular tetrahedral mesh, whose side³ inner nodes are numbered at random.
/// Positive definite.
Csr<double> tetrahedra(int side, std::uint64_t seed);
/// side² random places in the plane, each linked to its three nearest, as in a power grid. It has little
/// fill, and its values are not symmetric.
Csr<double> network(int side, std::uint64_t seed);
/// -∇²u - k²u on side³ points, ten to a wavelength, with absorbing walls. Complex symmetric, and indefinite.
Csr<std::complex<double>> helmholtz(int side);
/// The KKT system of a late interior-point step in the control of Poisson's equation on side³ points: the
/// states, the controls, and the multipliers, whose diagonal block is zero. Symmetric, and indefinite.
Csr<double> control(int side, std::uint64_t seed);
/// Stokes flow on a staggered grid of side² cells, with one pressure fixed. A symmetric saddle point.
Csr<double> stokes(int side);

}  // namespace felsic::bench
