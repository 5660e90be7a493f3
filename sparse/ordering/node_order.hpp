#pragma once

#include <string_view>
#include <vector>

#include "core/block.hpp"

namespace felsic::detail {

/// An order of elimination.
struct NodeOrder {
  /// As a report names it.
  std::string_view name;
  /// The node of the graph at each position.
  std::vector<int> order;
  /// Ranges of positions that cover the order, in stages, if it comes from a dissection. Eliminating one
  /// range needs only earlier stages, and touches nothing that another range of its stage does but later
  /// positions.
  std::vector<std::vector<Range>> stages{};
};

}  // namespace felsic::detail
