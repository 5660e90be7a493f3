#include "testing/bench/application_matrices.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <vector>

#include "matrices/generators/random_sequence.hpp"
#include "testing/bench/from_rows.hpp"

namespace felsic::bench {
namespace {

using detail::RandomSequence;

/// The terms of one row, as columns and values in any order.
template <class T>
using Terms = std::vector<std::pair<int, T>>;

/// `add_row(i, terms)` appends row i's terms. Those in one column are summed in the order of their coming, so
/// a matrix that is assembled element by element is exactly symmetric.
template <class T, class AddRow>
Csr<T> assembled(Index order, const AddRow& add_row) {
  const auto row = [&](Index i) {
    Terms<T> terms;
    add_row(static_cast<int>(i), terms);
    std::ranges::stable_sort(terms, {}, &std::pair<int, T>::first);
    Terms<T> sums;
    for (const auto& [column, value] : terms) {
      if (sums.empty() || sums.back().first != column) sums.emplace_back(column, 0);
      sums.back().second += value;
    }
    return sums;
  };
  return from_rows<T>(
      order, [&](Index i) { return row(i).size(); },
      [&](Index i, int /*length*/, int* indices, T* values) {
        for (const auto& [column, value] : row(i)) {
          *indices++ = column;
          *values++ = value;
        }
      });
}

/// Uniform on (0, 1).
double chance(const RandomSequence& random, Index k) { return std::abs(random.uniform<double>(k)); }

using Node = std::array<int, 3>;
using Direction = std::array<double, 3>;

/// The points of a box, numbered along its first axis first.
struct Box {
  Node sides;

  [[nodiscard]] int size() const { return sides[0] * sides[1] * sides[2]; }
  [[nodiscard]] int number(const Node& p) const { return p[0] + sides[0] * (p[1] + sides[1] * p[2]); }
  [[nodiscard]] Node node(int i) const {
    return {i % sides[0], i / sides[0] % sides[1], i / sides[0] / sides[1]};
  }
  [[nodiscard]] bool holds(const Node& p) const {
    return std::ranges::equal(p, sides, [](int x, int side) { return x >= 0 && x < side; });
  }
};

Box cube(int side) { return {{side, side, side}}; }

Node moved(Node p, int axis, int step) {
  p[axis] += step;
  return p;
}

/// Bit k of a corner's number is its place along axis k. With `step` -1 this goes from a corner to its cell.
Node corner_of(const Node& cell, int corner, int step = 1) {
  return {cell[0] + step * (corner & 1), cell[1] + step * (corner >> 1 & 1), cell[2] + step * (corner >> 2)};
}

/// Row i of -∇² along the first `axes` axes, with zero boundary values. The box's unknowns begin at `first`.
template <class T>
void add_laplacian(Terms<T>& terms, const Box& box, int axes, int i, int first = 0) {
  terms.emplace_back(first + i, 2 * axes);
  for (int axis = 0; axis < axes; ++axis) {
    for (const int step : {-1, 1}) {
      if (const Node next = moved(box.node(i), axis, step); box.holds(next))
        terms.emplace_back(first + box.number(next), -1);
    }
  }
}

/// ∫ ∂ᵢφ_a ∂ⱼφ_b over the unit cube, for the trilinear hat functions of the corners a and b. It is a product
/// of integrals along the three axes.
double hat_integral(int a, int i, int b, int j) {
  double product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    const int slope_a = 2 * (a >> axis & 1) - 1;
    const int slope_b = 2 * (b >> axis & 1) - 1;
    if (axis == i && axis == j)
      product *= slope_a * slope_b;
    else if (axis == i || axis == j)
      product *= 0.5 * (axis == i ? slope_a : slope_b);
    else
      product *= slope_a == slope_b ? 1.0 / 3 : 1.0 / 6;
  }
  return product;
}

/// The stiffness of a brick, whose unknown 3a + i moves corner a along axis i.
std::array<std::array<double, 24>, 24> brick_stiffness() {
  // Lamé's parameters for Young's modulus 1 and Poisson's ratio 0.3.
  constexpr double lambda = 15.0 / 26;
  constexpr double mu = 5.0 / 13;
  std::array<std::array<double, 24>, 24> stiffness{};
  for (int row = 0; row < 24; ++row) {
    for (int column = 0; column <= row; ++column) {
      const int a = row / 3;
      const int i = row % 3;
      const int b = column / 3;
      const int j = column % 3;
      double sum = lambda * hat_integral(a, i, b, j) + mu * hat_integral(a, j, b, i);
      for (int k = 0; k < 3 && i == j; ++k) sum += mu * hat_integral(a, k, b, k);
      stiffness[row][column] = stiffness[column][row] = sum;
    }
  }
  return stiffness;
}

Direction cross(const Direction& u, const Direction& v) {
  return {u[1] * v[2] - u[2] * v[1], u[2] * v[0] - u[0] * v[2], u[0] * v[1] - u[1] * v[0]};
}

double dot(const Direction& u, const Direction& v) { return u[0] * v[0] + u[1] * v[1] + u[2] * v[2]; }

/// A cube of side + 2 nodes, each moved a little and given a random rank. Every cell and every face is
/// divided from its corner of the lowest rank (a pulling triangulation), so that neighbouring cells agree,
/// and a node has from 6 to 26 neighbours.
class TetrahedralMesh {
 public:
  using Tetrahedron = std::array<Node, 4>;

  TetrahedralMesh(int side, std::uint64_t seed)
      : all_(cube(side + 2)), random_(seed), unknowns_(all_.size(), -1) {
    const Box inner = cube(side);
    for (int i = 0; i < inner.size(); ++i) nodes_.push_back(corner_of(inner.node(i), 7));
    // The numbering has random keys of its own, so that it says nothing of a node's degree.
    std::ranges::stable_sort(nodes_, {},
                             [&](const Node& p) { return random_.branch(all_.number(p)).bits(4); });
    for (int i = 0; i < inner.size(); ++i) unknowns_[all_.number(nodes_[i])] = i;
  }

  [[nodiscard]] const Node& node_of(int unknown) const { return nodes_[unknown]; }
  /// -1 on the surface.
  [[nodiscard]] int unknown_at(const Node& p) const { return unknowns_[all_.number(p)]; }

  [[nodiscard]] std::vector<Tetrahedron> tetrahedra_in(const Node& cell) const {
    const auto lowest = [&](std::initializer_list<int> corners) {
      return std::ranges::min(corners, {},
                              [&](int c) { return random_.branch(all_.number(corner_of(cell, c))).bits(3); });
    };
    const int apex = lowest({0, 1, 2, 3, 4, 5, 6, 7});
    std::vector<Tetrahedron> found;
    for (int axis = 0; axis < 3; ++axis) {
      // The face that lies opposite the apex along this axis is spanned by the bits u and v.
      const int u = 1 << (axis + 1) % 3;
      const int v = 1 << (axis + 2) % 3;
      const int face = apex ^ 1 << axis;
      const int first = lowest({face, face ^ u, face ^ v, face ^ u ^ v});
      for (const int third : {first ^ u, first ^ v}) {
        found.push_back({corner_of(cell, apex), corner_of(cell, first), corner_of(cell, first ^ u ^ v),
                         corner_of(cell, third)});
      }
    }
    return found;
  }

  /// ∫ ∇φ_a · ∇φ_b over the tetrahedron, for each of its corners b.
  [[nodiscard]] std::array<double, 4> stiffness(const Tetrahedron& corners, int a) const {
    const Direction origin = place(corners[0]);
    std::array<Direction, 3> edges{};
    for (int e = 0; e < 3; ++e)
      std::ranges::transform(place(corners[e + 1]), origin, edges[e].begin(), std::minus());
    // These are the gradients times the determinant.
    std::array<Direction, 4> normals{};
    for (int e = 0; e < 3; ++e) {
      normals[e + 1] = cross(edges[(e + 1) % 3], edges[(e + 2) % 3]);
      std::ranges::transform(normals[0], normals[e + 1], normals[0].begin(), std::minus());
    }
    const double divisor = 6 * std::abs(dot(edges[0], normals[1]));
    std::array<double, 4> row{};
    for (int b = 0; b < 4; ++b) row[b] = dot(normals[a], normals[b]) / divisor;
    return row;
  }

 private:
  [[nodiscard]] Direction place(const Node& p) const {
    // Larger moves could flatten a tetrahedron.
    constexpr double reach = 0.1;
    const RandomSequence own = random_.branch(all_.number(p));
    return {p[0] + reach * own.uniform<double>(0), p[1] + reach * own.uniform<double>(1),
            p[2] + reach * own.uniform<double>(2)};
  }

  Box all_;
  RandomSequence random_;
  std::vector<Node> nodes_;
  std::vector<int> unknowns_;
};

/// For each of side² random places in a square of that side, the others that are nearest to it.
std::vector<std::vector<int>> nearest_places(int side, std::size_t count, const RandomSequence& random) {
  const Box square{{side, side, 1}};
  const auto place = [&](int i) {
    return std::complex(side * chance(random, 2 * Index{i}), side * chance(random, 2 * Index{i} + 1));
  };
  const auto cell_of = [&](int i) {
    return Node{static_cast<int>(place(i).real()), static_cast<int>(place(i).imag()), 0};
  };
  std::vector<std::vector<int>> in_cell(square.size());
  for (int i = 0; i < square.size(); ++i) in_cell[square.number(cell_of(i))].push_back(i);

  // A cell holds one place on average, so the search need go only this far.
  constexpr int reach = 2;
  constexpr Box window{{2 * reach + 1, 2 * reach + 1, 1}};
  std::vector<std::vector<int>> nearest(square.size());
  for (int i = 0; i < square.size(); ++i) {
    std::vector<std::pair<double, int>> near;
    for (int k = 0; k < window.size(); ++k) {
      const Node cell = moved(moved(cell_of(i), 0, window.node(k)[0] - reach), 1, window.node(k)[1] - reach);
      if (!square.holds(cell)) continue;
      for (const int other : in_cell[square.number(cell)]) {
        if (other != i) near.emplace_back(std::norm(place(other) - place(i)), other);
      }
    }
    std::ranges::sort(near);
    for (std::size_t k = 0; k < std::min(count, near.size()); ++k) nearest[i].push_back(near[k].second);
  }
  return nearest;
}

}  // namespace

Csr<double> elasticity(int side, std::uint64_t seed) {
  const auto stiffness = brick_stiffness();
  const RandomSequence random(seed);
  const Box bricks = cube(side);
  // The clamped nodes, below the first layer of these, have no unknowns.
  const Box nodes{{side + 1, side + 1, side}};
  return assembled<double>(3 * Index{nodes.size()}, [&](int row, Terms<double>& terms) {
    for (int a = 7; a >= 0; --a) {
      const Node brick = corner_of(moved(nodes.node(row / 3), 2, 1), a, -1);
      if (!bricks.holds(brick)) continue;
      const double modulus = chance(random, bricks.number(brick)) < 0.1 ? 100 : 1;
      for (int k = 0; k < 24; ++k) {
        if (const Node other = moved(corner_of(brick, k / 3), 2, -1); nodes.holds(other))
          terms.emplace_back(3 * nodes.number(other) + k % 3, modulus * stiffness[3 * a + row % 3][k]);
      }
    }
  });
}

Csr<double> tetrahedra(int side, std::uint64_t seed) {
  const TetrahedralMesh mesh(side, seed);
  return assembled<double>(cube(side).size(), [&](int row, Terms<double>& terms) {
    const Node& node = mesh.node_of(row);
    for (int corner = 7; corner >= 0; --corner) {
      for (const auto& corners : mesh.tetrahedra_in(corner_of(node, corner, -1))) {
        const int a = static_cast<int>(std::ranges::find(corners, node) - corners.begin());
        if (a == std::ssize(corners)) continue;
        const std::array<double, 4> values = mesh.stiffness(corners, a);
        for (int b = 0; b < 4; ++b) {
          if (const int column = mesh.unknown_at(corners[b]); column >= 0)
            terms.emplace_back(column, values[b]);
        }
      }
    }
  });
}

Csr<double> network(int side, std::uint64_t seed) {
  constexpr double backward_share = 0.8;
  constexpr double to_ground = 1e-3;
  const RandomSequence random(seed);
  const auto nearest = nearest_places(side, 3, random.branch(0));
  std::vector<Terms<double>> links(nearest.size());
  Index drawn = 0;
  for (int i = 0; i < std::ssize(nearest); ++i) {
    for (const int other : nearest[i]) {
      const double admittance = std::pow(100, random.branch(1).uniform<double>(drawn++));
      links[i].emplace_back(other, admittance);
      links[other].emplace_back(i, backward_share * admittance);
    }
  }
  return assembled<double>(std::ssize(links), [&](int row, Terms<double>& terms) {
    terms.emplace_back(row, to_ground);
    for (const auto& [other, admittance] : links[row])
      terms.insert(terms.end(), {{row, admittance}, {other, -admittance}});
  });
}

Csr<std::complex<double>> helmholtz(int side) {
  using Complex = std::complex<double>;
  constexpr double k = 2 * std::numbers::pi / 10;
  const Box points = cube(side);
  return assembled<Complex>(points.size(), [&](int row, Terms<Complex>& terms) {
    add_laplacian(terms, points, 3, row);
    terms.emplace_back(row, -k * k);
    // Sommerfeld's condition makes the value beyond a wall (1 + ik) times that at it.
    for (const int x : points.node(row)) {
      if (x == 0 || x == side - 1) terms.emplace_back(row, Complex(-1, -k));
    }
  });
}

Csr<double> control(int side, std::uint64_t seed) {
  const Box points = cube(side);
  const int n = points.size();
  const double control_weight = -1.0 / (side * side);
  // The barrier is huge at the three tenths of the bounds that are active, and tiny at the others.
  const auto barrier = [random = RandomSequence(seed)](Index row) {
    return (chance(random, 2 * row) < 0.3 ? 1e6 : 1e-6) * std::pow(100, random.uniform<double>(2 * row + 1));
  };
  return assembled<double>(3 * Index{n}, [&](int row, Terms<double>& terms) {
    const int i = row % n;
    if (row < n) {
      terms.emplace_back(row, 1 + barrier(row));
      add_laplacian(terms, points, 3, i, 2 * n);
    } else if (row < 2 * n) {
      terms = {{row, 1e-4 + barrier(row)}, {2 * n + i, control_weight}};
    } else {
      add_laplacian(terms, points, 3, i);
      terms.emplace_back(n + i, control_weight);
    }
  });
}

// The velocities along each axis come first, on the walls between cells, and then the pressures but the
// first.
Csr<double> stokes(int side) {
  detail::require(side >= 2, "-n must be at least 2 for stokes");
  const Box cells{{side, side, 1}};
  const std::array walls{Box{{side - 1, side, 1}}, Box{{side, side - 1, 1}}};
  const int velocities = walls[0].size();
  const int before_pressures = 2 * velocities - 1;
  return assembled<double>(before_pressures + cells.size(), [&](int row, Terms<double>& terms) {
    if (row <= before_pressures) {
      const int axis = row / velocities;
      add_laplacian(terms, walls[axis], 2, row % velocities, axis * velocities);
      for (const int step : {0, 1}) {
        if (const int cell = cells.number(moved(walls[axis].node(row % velocities), axis, step)); cell > 0)
          terms.emplace_back(before_pressures + cell, 1 - 2 * step);
      }
      return;
    }
    for (const int axis : {0, 1}) {
      for (const int step : {0, 1}) {
        if (const Node wall = moved(cells.node(row - before_pressures), axis, -step); walls[axis].holds(wall))
          terms.emplace_back(axis * velocities + walls[axis].number(wall), 1 - 2 * step);
      }
    }
  });
}

}  // namespace felsic::bench
