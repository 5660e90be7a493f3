#include "sparse/strategy/strategy.hpp"

#include <numeric>

#include "sparse/ordering/pairs.hpp"
#include "sparse/strategy/blocks.hpp"

namespace felsic::detail {
namespace {

/// No ordering can gain much on a band of which A fills at least this share.
constexpr double least_band_density = 0.5;
/// A factorization is simplicial below so many flops for each entry of L, as in CHOLMOD.
constexpr double supernodal_from = 40;
/// Up to this order even full fronts take a GPU milliseconds.
constexpr int largest_harmless_order = 2000;

/// It reads two entries of a row, and stops at the first row that is too wide.
std::optional<NarrowBand> narrow_band_of(const Pattern& a) {
  NarrowBand band{.order = a.rows};
  for (int i = 0; i < a.rows; ++i) {
    if (a.offsets[i] == a.offsets[i + 1]) continue;
    band.lower = larger(band.lower, i - a.indices[a.offsets[i]]);
    band.upper = larger(band.upper, a.indices[a.offsets[i + 1] - 1] - i);
    if (larger(band.lower, band.upper) > most_half_width) return std::nullopt;
  }
  const auto corner = [](double width) { return width * (width + 1) / 2; };
  const double places = a.rows * (band.lower + band.upper + 1.0) - corner(band.lower) - corner(band.upper);
  return a.entries >= least_band_density * places ? std::optional(band) : std::nullopt;
}

std::optional<Strategy> by_blocks(const Pattern& a, std::span<const int> matched, StrategyGoal goal) {
  if (!may_be_reducible(a, matched)) return std::nullopt;
  const std::vector<int> row_of_column = inverse_of(matched);
  const BlockTriangularForm form = block_triangular_form(a, row_of_column);
  if (form.blocks() == 1) return std::nullopt;
  if (goal.prefers_fronts && form.blocks() < a.rows && a.rows <= largest_harmless_order) return std::nullopt;
  return strategy_by_blocks(a, row_of_column, form, goal);
}

Index entries_of(const Elimination& elimination) {
  return std::accumulate(elimination.counts.begin(), elimination.counts.end(), Index{0});
}

SimplicialOrder as_one_block(Elimination elimination, std::span<const int> matched) {
  std::vector<int> columns(matched.size());
  for (std::size_t k = 0; k < columns.size(); ++k) columns[k] = matched[elimination.order[k]];
  const Index entries = entries_of(elimination);
  return {.ordering = elimination.ordering,
          .row_order = std::move(elimination.order),
          .column_order = std::move(columns),
          .block_starts = {0, static_cast<int>(matched.size())},
          .parents = std::move(elimination.parents),
          .counts = std::move(elimination.counts),
          .entries = entries,
          .flops = elimination.flops};
}

}  // namespace

bool has_little_fill(const Elimination& elimination) {
  return elimination.flops <= supernodal_from * static_cast<double>(entries_of(elimination));
}

bool is_by_blocks(const Strategy& strategy) {
  const auto* order = std::get_if<SimplicialOrder>(&strategy);
  return std::holds_alternative<BlockStages>(strategy) ||
         (order != nullptr && order->block_starts.size() > 2);
}

Strategy choose_strategy(const Pattern& a, std::span<const int> matched, const OrderingChoice& ordering,
                         StrategyGoal goal) {
  if (ordering != OrderingChoice(Ordering::automatic)) return build_tree(a, matched, ordering);
  const std::optional<NarrowBand> band = narrow_band_of(a);
  // Exchanging columns would fill a triangle that substitution solves as it is.
  const bool is_upper_triangle = band && band->lower == 0 && band->upper > 0;
  if (band && !goal.prefers_fronts && !is_upper_triangle) return *band;
  // The fronts of a band stay narrow, so a GPU may have them.
  if (!goal.is_hermitian && !(band && goal.prefers_fronts)) {
    if (auto strategy = by_blocks(a, matched, goal)) return std::move(*strategy);
  }
  const Graph graph = graph_of(a, matched);
  Elimination elimination = plan_elimination(graph, ordering, goal.shape);
  if (!goal.prefers_fronts && has_little_fill(elimination))
    return as_one_block(std::move(elimination), matched);
  return build_tree(graph, elimination, matched);
}

Strategy choose_paired_strategy(const Pattern& a, std::span<const int> matched,
                                const OrderingChoice& ordering, StrategyGoal goal) {
  const std::vector<int> diagonal = identity_order(a.rows);
  const Graph graph = graph_of(a, diagonal);
  Elimination elimination = plan_elimination(graph, ordering, goal.shape, partners_from(a, matched));
  if (ordering == OrderingChoice(Ordering::automatic) && !goal.prefers_fronts && has_little_fill(elimination))
    return as_one_block(std::move(elimination), matched);
  return build_tree(graph, elimination, diagonal);
}

bool suits_band(const Pattern& a, StrategyGoal goal) { return !goal.prefers_fronts && narrow_band_of(a); }

bool has_mirrored_blocks(const Pattern& a, std::span<const int> matched) {
  if (!may_be_reducible(a, matched)) return false;
  const std::vector<int> blocks = block_triangular_form(a, inverse_of(matched)).block_of_column;
  Index mirrored = 0;
  for (int i = 0; i < a.rows; ++i) mirrored += blocks[i] != blocks[matched[i]] ? 1 : 0;
  return 2 * mirrored > a.rows;
}

}  // namespace felsic::detail
