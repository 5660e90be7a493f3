#pragma once

#include "sparse/ordering/block_triangular.hpp"
#include "sparse/strategy/strategy.hpp"

namespace felsic::detail {

/// A strategy that factors only the diagonal blocks of this form of A. It is empty if no entry lies outside
/// them, since A is then as well ordered whole.
std::optional<Strategy> strategy_by_blocks(const Pattern& a, std::span<const int> row_of_column,
                                           const BlockTriangularForm& form, StrategyGoal goal);

}  // namespace felsic::detail
