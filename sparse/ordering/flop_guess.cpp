// The flops of nested dissection go with the cube of the first separator, and the middle level set of a
// breadth-first search from a mesh's rim is such a separator (George and Liu, 1978).
#include "sparse/ordering/flop_guess.hpp"

#include <cmath>
#include <span>

#include "sparse/ordering/breadth_first.hpp"

namespace felsic::detail {
namespace {

/// A tree or a power grid has wide level sets and yet hardly any fill. Every mesh has longer rows than those.
constexpr double shortest_mesh_row = 4.5;
/// Where a stencil has diagonal links, a level set is a shell about a corner, and half again as large as a
/// plane.
constexpr double longest_plain_row = 7.5;
constexpr double plain_flops_per_cube = 6;
constexpr double shell_flops_per_cube = 1.8;
/// After a sixteenth of a 3-D mesh, the search's front has a quarter of the width that it will have halfway.
constexpr int glimpse = 16;
constexpr double growth_after_glimpse = 5;

}  // namespace

double guess_flops(const Pattern& a, const std::function<bool(double, double)>& goes_on) {
  if (a.entries <= shortest_mesh_row * a.rows) return 0;
  const double per_cube =
      a.entries <= longest_plain_row * a.rows ? plain_flops_per_cube : shell_flops_per_cube;
  const auto flops_for = [&](double width) { return per_cube * std::pow(width, 3); };
  const auto row = [&](int i) { return std::span(a.indices + a.offsets[i], a.indices + a.offsets[i + 1]); };
  BreadthFirstSearch first(a.rows, 0, row);
  for (const auto& [count, growth] : {std::pair{a.rows / glimpse, growth_after_glimpse}, {a.rows / 2, 1.0}}) {
    const double width = first.advance_to(count);
    if (!goes_on(flops_for(width), flops_for(growth * width))) return flops_for(width);
  }
  return flops_for(BreadthFirstSearch(a.rows, first.last_of_component(), row).advance_to(a.rows / 2));
}

}  // namespace felsic::detail
