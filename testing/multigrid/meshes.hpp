// Model problems for multigrid.
#pragma once

#include <functional>

#include "testing/sparse/problems.hpp"

namespace felsic::test {

/// The conductance from a point of a grid to the next along an axis.
using Conductance = std::function<double(const std::array<int, 3>& point, int axis)>;

/// Diffusion on a grid, which is 1 everywhere by default. It is held at its first face unless it `floats`.
Entries diffusion(const std::array<int, 3>& points, const Conductance& conductance = {}, bool floats = false);

/// A braced framework of bars on a plane grid, held along one short side. Only rigid motions leave its bars
/// unstrained.
struct Truss {
  Entries stiffness;
  Matrix<double> coordinates;
};
Truss truss(int length, int height);

/// D A Dᴴ, where D has random elements from 1 / `spread` to `spread`.
Entries rescaled(Entries a, double spread);
Entries shifted(Entries a, double shift);

}  // namespace felsic::test
