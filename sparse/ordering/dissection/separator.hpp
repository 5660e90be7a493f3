#pragma once

#include <array>
#include <cstdint>
#include <optional>

#include "sparse/ordering/dissection/weighted_graph.hpp"

namespace felsic::detail {

/// The sides are 0 and 1.
inline constexpr std::uint8_t in_separator = 2;

/// A vertex separator: no edge joins the two sides.
struct Separator {
  /// The side of each node, or `in_separator`.
  RawVector<std::uint8_t> sides;
  /// The nodes of the separator itself.
  std::vector<int> nodes;
  /// Of the sides, and then of the separator.
  std::array<int, 3> weights{};
};

/// What makes one separator better than another: lower is better.
double cost_of(const std::array<int, 3>& weights);

/// Lowers the cost by moving nodes out of the separator.
void improve(const WeightedGraph& graph, Separator& separator);

/// The middle level set of a breadth-first search from the graph's rim, not yet improved.
Separator level_set_separator(const WeightedGraph& graph);

enum class Search : std::uint8_t { multilevel, level_sets };

/// What separating a graph has shown. Its sides are much like it, so a search that lost is not run on them.
struct Precedent {
  std::optional<Search> winner{};
  /// The most that a separator by level sets is expected to weigh.
  double weight = 0;
};

/// A light separator between sides of similar weight. A side may be empty, if the graph is nearly complete.
/// Takes the precedent of the graph's parent, and leaves its own.
Separator find_separator(const WeightedGraph& graph, Precedent& precedent);

}  // namespace felsic::detail
