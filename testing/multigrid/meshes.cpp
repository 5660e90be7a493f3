#include "testing/multigrid/meshes.hpp"

#include <cmath>

#include "testing/support/matrices.hpp"

namespace felsic::test {
namespace {

/// Adds the energy `weight` (uᵢ - uⱼ)(uₖ - uₗ), where an index below 0 is of an unknown that is held.
void add_spring(Entries& a, std::array<int, 2> rows, std::array<int, 2> columns, double weight) {
  for (int p = 0; p < 2; ++p) {
    for (int q = 0; q < 2; ++q) {
      if (rows[p] >= 0 && columns[q] >= 0) a.list.push_back({rows[p], columns[q], p == q ? weight : -weight});
    }
  }
}

}  // namespace

Entries diffusion(const std::array<int, 3>& points, const Conductance& conductance, bool floats) {
  const std::array strides{1, points[0], points[0] * points[1]};
  const int n = strides[2] * points[2];
  Entries a{n, n, {}};
  for (int i = 0; i < n; ++i) {
    const std::array point{i % points[0], i / strides[1] % points[1], i / strides[2]};
    for (int axis = 0; axis < 3; ++axis) {
      const double weight = conductance ? conductance(point, axis) : 1;
      const std::array ends{i, i + strides[axis]};
      if (point[axis] + 1 < points[axis]) add_spring(a, ends, ends, weight);
      if (axis == 0 && point[0] == 0 && !floats) a.list.push_back({i, i, weight});
    }
  }
  return a;
}

Truss truss(int length, int height) {
  const int nodes = length * height;
  Truss made{{2 * nodes, 2 * nodes, {}}, Matrix<double>(nodes, 2)};
  for (int node = 0; node < nodes; ++node) {
    const int x = node / height;
    const int y = node % height;
    made.coordinates(node, 0) = x;
    made.coordinates(node, 1) = y;
    for (const std::array<int, 2>& bar : {std::array{0, -1}, {-1, -1}, {-1, 0}, {-1, 1}}) {
      if (y + bar[1] < 0 || y + bar[1] >= height) continue;
      const int other = node + bar[0] * height + bar[1];
      const double weight = 1 / std::pow(std::hypot(bar[0], bar[1]), 3);
      for (int p = 0; p < 2; ++p) {
        for (int q = 0; q < 2; ++q)
          add_spring(made.stiffness, {2 * node + p, 2 * other + p}, {2 * node + q, 2 * other + q},
                     weight * bar[p] * bar[q]);
      }
    }
  }
  return made;
}

Entries rescaled(Entries a, double spread) {
  const Matrix<double> powers = uniform<double>(a.rows, 1);
  for (Entry& entry : a.list) entry.value *= std::pow(spread, powers[entry.row] + powers[entry.column]);
  return a;
}

Entries shifted(Entries a, double shift) {
  for (int i = 0; i < a.rows; ++i) a.list.push_back({i, i, shift});
  return a;
}

}  // namespace felsic::test
