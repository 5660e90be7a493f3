#include "testing/bench/sparse_matrices.hpp"

#include <algorithm>
#include <cmath>

#include "core/require.hpp"
#include "matrices/generators/random_sequence.hpp"
#include "testing/bench/application_matrices.hpp"
#include "testing/bench/from_rows.hpp"

namespace felsic::bench {
namespace {

using detail::RandomSequence;

using Point = std::array<int, 3>;

/// The way to a neighbour.
struct Link {
  int axis;
  int step;
};

/// Row p is shift u[p] + Σ weight(p, link) (u[p] - u[neighbour]).
template <class Weight>
Csr<double> stencil(int side, double shift, const Weight& weight) {
  // In rising order of column, with the diagonal after the first three.
  static constexpr std::array<Link, 6> links{{{2, -1}, {1, -1}, {0, -1}, {0, 1}, {1, 1}, {2, 1}}};
  const std::array strides{1, side, side * side};
  const auto point_of = [side](int i) { return Point{i % side, i / side % side, i / side / side}; };
  const auto inside = [side](const Point& point, Link link) {
    return point[link.axis] + link.step >= 0 && point[link.axis] + link.step < side;
  };
  const auto length = [&](int i) {
    return 1 +
           std::ranges::count_if(links, [&, point = point_of(i)](Link link) { return inside(point, link); });
  };
  return from_rows(Index{side} * side * side, length,
                   [&](int i, int /*length*/, int* indices, double* values) {
                     const Point point = point_of(i);
                     double sum = shift;
                     int next = 0;
                     int diagonal = 0;
                     for (const Link link : links) {
                       if (link.axis == 0 && link.step == 1) diagonal = next++;
                       const double coupling = weight(point, link);
                       sum += coupling;
                       if (!inside(point, link)) continue;
                       indices[next] = i + link.step * strides[link.axis];
                       values[next++] = -coupling;
                     }
                     indices[diagonal] = i;
                     values[diagonal] = sum;
                   });
}

Csr<double> diffusion(int side, std::uint64_t seed) {
  constexpr int octaves = 7;
  return stencil(side, 0, [side, random = RandomSequence(seed)](Point point, Link link) {
    // An edge is numbered by its upper end, so that both ends see one coefficient.
    if (link.step > 0) ++point[link.axis];
    const Index edge = 3 * (point[0] + (side + 1) * (point[1] + Index{side + 1} * point[2])) + link.axis;
    return (1 + std::abs(random.uniform<double>(2 * edge))) * (1 << random.bits(2 * edge + 1) % octaves);
  });
}

/// Without the time step's term, GMRES(30) needs thousands of iterations on a large grid. With it the count
/// hardly depends on the grid. The wind's cell Péclet number is at most 1 along each axis.
Csr<double> convection_diffusion(int side) {
  constexpr double inverse_time_step = 0.1;
  return stencil(side, inverse_time_step, [side](const Point& point, Link link) {
    const double x = (2.0 * point[0] + 1 - side) / (side + 1);
    const double y = (2.0 * point[1] + 1 - side) / (side + 1);
    const std::array wind{y * (1 - x * x), -x * (1 - y * y), (1 - x * x) * (1 - y * y)};
    return 1 + std::max(0.0, -link.step * wind[link.axis]);
  });
}

Csr<double> poisson_2d(Index side) {
  const auto for_each_entry = [side](Index i, const auto& visit) {
    if (i >= side) visit(i - side, -1);
    if (i % side > 0) visit(i - 1, -1);
    visit(i, 4);
    if (i % side + 1 < side) visit(i + 1, -1);
    if (i + side < side * side) visit(i + side, -1);
  };
  const auto length = [&](Index i) {
    int count = 0;
    for_each_entry(i, [&](Index, double) { ++count; });
    return count;
  };
  return from_rows(side * side, length, [&](Index i, int /*length*/, int* indices, double* values) {
    for_each_entry(i, [&](Index j, double value) {
      *indices++ = static_cast<int>(j);
      *values++ = value;
    });
  });
}

/// A share k^-1.1 of the rows have k entries or more.
Csr<double> power_law(Index n, std::uint64_t seed) {
  constexpr double exponent = 1.1;
  const double longest = std::min(1e5, static_cast<double>(n));
  const RandomSequence rows(seed);
  const auto length = [&](Index i) {
    return std::min(longest, std::pow(std::abs(rows.branch(i).uniform<double>(0)), -1 / exponent));
  };
  return from_rows(n, length, [&](Index i, Index count, int* indices, double* values) {
    const RandomSequence random = rows.branch(i);
    // One column from each of `count` equal ranges, so that they rise and never repeat.
    for (Index k = 0; k < count; ++k) {
      const Index first = k * n / count;
      indices[k] = static_cast<int>(first + random.bits(2 * k + 1) % ((k + 1) * n / count - first));
      values[k] = random.uniform<double>(2 * k + 2);
    }
  });
}

/// Refuses a side at which even the 5-point or 7-point stencil would have more than `most_entries`.
void check_side(std::string_view kind, Index side) {
  const bool is_planar = kind == "poisson-2d" || kind == "network" || kind == "stokes";
  const Index longest_side = is_planar ? 20'000 : 674;
  detail::require(side <= longest_side, "-n is the side of a {} here, and can be at most {}",
                  is_planar ? "square" : "cube", longest_side);
}

}  // namespace

Csr<std::complex<double>> complex_sparse_matrix(std::string_view kind, Index side) {
  check_side(kind, side);
  return helmholtz(static_cast<int>(side));
}

Csr<double> sparse_matrix(std::string_view kind, Index side, std::uint64_t seed) {
  detail::require(!is_complex_kind(kind), "--matrix {} is complex, and only for direct", kind);
  check_side(kind, side);
  if (kind == "poisson-2d") return poisson_2d(side);
  if (kind == "elasticity") return elasticity(side, seed);
  if (kind == "tetrahedra") return tetrahedra(side, seed);
  if (kind == "network") return network(side, seed);
  if (kind == "control") return control(side, seed);
  if (kind == "stokes") return stokes(side);
  if (kind == "power-law") return power_law(side * side * side, seed);
  if (kind == "diffusion") return diffusion(side, seed);
  if (kind == "convection-diffusion") return convection_diffusion(side);
  constexpr double wind = 0.3;
  if (kind == "steady-convection")
    return stencil(side, 0, [](const Point&, Link link) { return 1 - wind * link.step; });
  return stencil(side, 0, [](const Point&, Link) { return 1.0; });
}

}  // namespace felsic::bench
