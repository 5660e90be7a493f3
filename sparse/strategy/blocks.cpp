// From the block triangular form to a strategy. The blocks are grouped into stages, which alternate:
//
//     even:  small blocks, which may depend on each other, and are factored one row at a time
//     odd:   large blocks that do not depend on each other, so that one assembly forest serves them all
//
// Each block goes to the earliest stage that its dependencies allow. If no stage needs fronts, they all merge
// into one simplicial order.
#include "sparse/strategy/blocks.hpp"

#include <algorithm>
#include <numeric>

#include "core/progress.hpp"

namespace felsic::detail {
namespace {

/// Up to this order a block is not worth ordering.
constexpr int largest_unordered_block = 4;
/// Level scheduling takes a GPU about as long for each level as the CPU takes for so many rows. Any triangle
/// may have `free_levels`, which take about a millisecond.
constexpr int rows_per_level = 100;
constexpr int free_levels = 1000;

class BlockAnalysis {
 public:
  BlockAnalysis(const Pattern& a, std::span<const int> row_of_column, const BlockTriangularForm& form,
                StrategyGoal goal)
      : a_(a), row_of_column_(row_of_column), form_(&form), goal_(goal) {}

  std::optional<Strategy> run() && {
    assign_stages();
    if (std::ranges::all_of(groups_, [](const Group& group) { return group.couplings == 0; }))
      return std::nullopt;
    sort_by_stage();
    sequence_ = form_->columns;
    local_index_.resize(a_.rows);
    for (Group& group : groups_) order(group);
    if (std::ranges::any_of(groups_, [](const Group& group) { return group.tree.has_value(); }))
      return in_stages();
    return simplicial(groups_, identity_order(form_->blocks()), a_.rows);
  }

 private:
  /// What is known of a stage while it is analysed.
  struct Group {
    /// Its blocks and their columns, each in rising order.
    std::vector<int> blocks{};
    std::vector<int> columns{};
    /// The entries left of its blocks, and those of them that lie in its own columns.
    Index couplings = 0;
    Index inner_couplings = 0;
    int levels = 0;

    std::string_view ordering = "btf";
    Index entries = 0;
    double flops = 0;
    /// If it gets fronts, with the matrix that they are for.
    std::optional<AssemblyTree> tree{};
    Submatrix matrix{};
  };

  [[nodiscard]] int block_of(int column) const { return form_->block_of_column[column]; }
  [[nodiscard]] bool is_large(int block) const { return form_->size_of(block) >= least_large_block; }
  [[nodiscard]] std::span<int> sequence_of(int block) {
    return std::span(sequence_).subspan(form_->starts[block], form_->size_of(block));
  }

  /// Calls `visit(other)` with the block of each entry that lies left of this one.
  template <class Visit>
  void for_each_coupling(int block, const Visit& visit) const {
    for (int k = form_->starts[block]; k < form_->starts[block + 1]; ++k) {
      const int row = row_of_column_[form_->columns[k]];
      for (int e = a_.offsets[row]; e < a_.offsets[row + 1]; ++e) {
        if (const int other = block_of(a_.indices[e]); other != block) visit(other);
      }
    }
  }

  void assign_stages() {
    stage_of_block_.resize(form_->blocks());
    std::vector<int> levels(form_->blocks());
    for (int block = 0; block < form_->blocks(); ++block) {
      // Of the couplings to the latest stage that the block depends on.
      int latest = 0;
      int level = 0;
      Index to_latest = 0;
      Index couplings = 0;
      for_each_coupling(block, [&](int other) {
        ++couplings;
        const int stage = stage_of_block_[other];
        if (stage < latest) return;
        if (stage > latest) to_latest = level = 0;
        latest = stage;
        ++to_latest;
        level = larger(level, levels[other]);
      });
      const int even = latest + latest % 2;
      const int stage = stage_of_block_[block] = is_large(block) ? even + 1 : even;
      if (stage >= std::ssize(groups_)) groups_.resize(stage + 1);
      Group& group = groups_[stage];
      group.couplings += couplings;
      if (stage == latest) group.inner_couplings += to_latest;
      levels[block] = stage == latest ? level + 1 : 1;
      group.levels = larger(group.levels, levels[block]);
    }
  }

  void sort_by_stage() {
    for (int block = 0; block < form_->blocks(); ++block)
      groups_[stage_of_block_[block]].blocks.push_back(block);
    for (int j = 0; j < a_.rows; ++j) groups_[stage_of_block_[block_of(j)]].columns.push_back(j);
    std::erase_if(groups_, [](const Group& group) { return group.blocks.empty(); });
  }

  /// The entries in these columns, which rise, and in their rows, for which `keeps(own block, column)` holds.
  /// It has the matching on its diagonal. It sets the columns' `local_index_`.
  template <class Keeps>
  Submatrix principal(std::span<const int> columns, const Keeps& keeps) {
    std::vector<int> rows(columns.size());
    for (int k = 0; k < std::ssize(columns); ++k) {
      rows[k] = row_of_column_[columns[k]];
      local_index_[columns[k]] = k;
    }
    return extract(a_, rows, static_cast<int>(rows.size()), local_index_,
                   [&](Index i, int j) { return keeps(block_of(columns[i]), j); });
  }

  /// Orders all of a stage's blocks in one graph, of which they are the components.
  void order(Group& group) {
    Monitor::checkpoint();
    const bool has_large_blocks = is_large(group.blocks.front());
    const bool is_triangle = group.blocks.size() == group.columns.size();
    const bool needs_fronts = goal_.prefers_fronts && !is_triangle && group.inner_couplings == 0;
    const auto is_ordered = [&](int block) {
      return needs_fronts || form_->size_of(block) > largest_unordered_block;
    };
    for (const int block : group.blocks) {
      for (int count = is_ordered(block) ? 0 : form_->size_of(block); count > 0; --count) {
        group.entries += count;
        group.flops += count * count;
      }
    }
    std::vector<int> columns;
    std::ranges::copy_if(group.columns, std::back_inserter(columns),
                         [&](int j) { return is_ordered(block_of(j)); });
    if (columns.empty()) return;

    Submatrix blocks = principal(columns, [&](int own, int j) { return block_of(j) == own; });
    const std::vector<int> diagonal = identity_order(std::ssize(columns));
    const Graph graph = graph_of(blocks.pattern(), diagonal);
    const Elimination elimination =
        plan_elimination(graph, has_large_blocks ? Ordering::automatic : Ordering::amd, goal_.shape);
    if (needs_fronts || (has_large_blocks && !has_little_fill(elimination))) {
      group.tree = build_tree(graph, elimination, diagonal);
      group.matrix = std::move(blocks);
      return;
    }
    group.ordering = elimination.ordering;
    group.entries = std::accumulate(elimination.counts.begin(), elimination.counts.end(), group.entries);
    group.flops += elimination.flops;
    placed_.resize(form_->blocks());
    for (const int node : elimination.order) {
      const int block = block_of(columns[node]);
      sequence_of(block)[placed_[block]++] = columns[node];
    }
  }

  /// The order of these stages, whose blocks are given, in A's numbering.
  SimplicialOrder simplicial(std::span<const Group> groups, std::span<const int> blocks, Index size) {
    SimplicialOrder all{.ordering = std::ranges::max_element(groups, {}, &Group::flops)->ordering,
                        .row_order = {},
                        .column_order = {},
                        .block_starts = {0}};
    all.row_order.reserve(size);
    all.column_order.reserve(size);
    all.block_starts.reserve(blocks.size() + 1);
    for (const int block : blocks) {
      for (const int column : sequence_of(block)) {
        all.row_order.push_back(row_of_column_[column]);
        all.column_order.push_back(column);
      }
      all.block_starts.push_back(static_cast<int>(all.row_order.size()));
    }
    for (const Group& group : groups) {
      if (all.ordering == "btf") all.ordering = group.ordering;
      all.entries += group.entries;
      all.flops += group.flops;
      all.couplings += group.couplings;
    }
    all.is_shallow_triangle =
        std::ssize(blocks) == size && groups.front().levels <= free_levels + size / rows_per_level;
    return all;
  }

  BlockStage stage_of(Group& group, Range range) {
    if (group.tree) return {range, std::move(group.matrix), std::move(*group.tree)};
    Submatrix matrix = principal(
        group.columns, [&](int own, int j) { return stage_of_block_[block_of(j)] == stage_of_block_[own]; });
    SimplicialOrder order = simplicial({&group, 1}, group.blocks, range.size());
    for (int& column : order.column_order) column = local_index_[column];
    order.row_order = order.column_order;
    order.couplings = group.inner_couplings;
    return {range, std::move(matrix), std::move(order)};
  }

  BlockStages in_stages() {
    BlockStages all;
    for (Group& group : groups_) {
      const Index begin = std::ssize(all.column_order);
      all.column_order.insert(all.column_order.end(), group.columns.begin(), group.columns.end());
      all.stages.push_back(stage_of(group, {begin, std::ssize(all.column_order)}));
    }
    for (const int column : all.column_order) all.row_order.push_back(row_of_column_[column]);
    const auto stage_of_column = [&](int j) { return stage_of_block_[block_of(j)]; };
    all.couplings = extract(a_, all.row_order, a_.columns, inverse_of(all.column_order), [&](Index i, int j) {
      return stage_of_column(j) != stage_of_column(all.column_order[i]);
    });
    return all;
  }

  Pattern a_;
  std::span<const int> row_of_column_;
  const BlockTriangularForm* form_;
  StrategyGoal goal_;
  std::vector<int> stage_of_block_;
  std::vector<Group> groups_;
  /// The form's `columns`, with those of each block in the order of their elimination.
  std::vector<int> sequence_;
  /// How many columns of each block have their place in that order.
  std::vector<int> placed_;
  /// The number of each column in the last `principal` that had it.
  std::vector<int> local_index_;
};

}  // namespace

std::optional<Strategy> strategy_by_blocks(const Pattern& a, std::span<const int> row_of_column,
                                           const BlockTriangularForm& form, StrategyGoal goal) {
  return BlockAnalysis(a, row_of_column, form, goal).run();
}

}  // namespace felsic::detail
